"""Helpers that tests share."""

import csv
import os
import random
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

from plytune.engines.kernels.interface import is_drawn, play
from plytune.tuner.formats.books.pdn import is_pdn
from plytune.tuner.formats.books.reading import as_typed, read_sample
from plytune.tuner.formats.books.sampling import Sample
from plytune.tuner.jobs.new_run import create_run, plan_run
from plytune.tuner.jobs.playing import play_job

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
PLYTUNE = [sys.executable, "-m", "plytune"]
AS_ANY_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []  # root may write anywhere


def read_games(game, text):
    """The games in a text, which is PDN or a list."""
    text = as_typed(text)
    return read_sample(game, Sample([(1, text)], is_pdn(text)))


def optimizer_table(name):
    """The least that a config needs to use this optimizer."""
    return {"name": name} | ({"file": str(ROOT / "tests/own_method.py")} if name == "own" else {})


def new_run(source, changes, out, start_from=None):
    return create_run(*plan_run(source, changes, out, start_from))


def finished(folder):
    play_job(folder, workers=1)
    return folder


def cases(names, long):
    """Parameters for a test. `make test` leaves the `long` ones to CI."""
    return [pytest.param(name, marks=[pytest.mark.slow, pytest.mark.ci] if name in long else []) for name in names]


def shared_file(name):
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"the outside data file ../shared/{name} is absent")
    return path


def shared_rows(name):
    lines = [line for line in shared_file(name).read_text().splitlines() if not line.startswith("#")]
    return list(csv.DictReader(lines, delimiter="\t"))


def random_line(game, seed, plies=200):
    """The positions of a game of random moves, from the start."""
    chance, line = random.Random(seed), [game.rules.start()]
    while len(line) <= plies and (moves := game.rules.moves(line[-1])) and not is_drawn(line[-1]):
        line.append(play(line[-1], chance.choice(moves)))
    return line


def random_weights(game, seed):
    chance = random.Random(seed)
    return {term.name: chance.randint(int(term.min), int(term.max)) or 1 for term in game.evaluation.terms}


def random_tables(game, seed):
    """Every table of the game, with values in thousandths. Most are 0, as in one that has been learned."""
    chance = random.Random(seed)
    choices = [0] * 1000 + [chance.randint(-50_000, 50_000) / 1000 for _ in range(900)]
    return {table.name: chance.choices(choices, k=table.size * table.phases) for table in game.evaluation.tables}


@cache
def oldest_python():
    """Python 3.10, on which exported agents must run, or else this one. pyenv offers it only when asked."""
    with suppress(OSError, subprocess.CalledProcessError):
        command, asked = (
            ["python3.10", "-c", "import sys; print(sys.executable)"],
            os.environ | {"PYENV_VERSION": "3.10"},
        )
        return subprocess.run(command, env=asked, capture_output=True, text=True, check=True).stdout.strip()
    return sys.executable


def run_plytune(*arguments, **options):
    return subprocess.run([*PLYTUNE, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)
