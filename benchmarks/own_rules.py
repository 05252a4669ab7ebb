"""Othello with a user's rules in each of three ways, beside the release fa29384 and beside a program wholly in C.

The ways are the `grid` starter as it is, games/othello.py, which Numba compiles, and the `c` starter. The release plays
its own `grid` starter. Each plays `plytune.match` on one worker in a process of its own, with the same random tables on
both sides. A short match first loads everything, and the time of a second short one is taken off. So a figure is the
CPU time of one more game, with its opening, and with storing it. othello_search.c has the same rules as the `c`
starter, the same patterns and the same search, and is built with `cc -O3`. Three repeats.

Our share of the starter's time is what `plytune check` reports, from 1,000 samples of the stack.
"""

import json
import random
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.measuring import Row, side_by_side
from benchmarks.release import COMMIT, ROOT, run_with, unpack_release
from plytune.engines.evaluation.grid import patterns_of
from plytune.tuner.checks.check import check
from plytune.tuner.checks.time_use import US
from plytune.tuner.config.loading import load_config

STARTER, C_STARTER = ROOT / "examples/grid/config.toml", ROOT / "examples/c/config.toml"
WAYS = {"the `grid` starter": 2.2, "plain loops over an array": 20, "the `c` starter": 35}  # with their targets
MOST_OURS, LEAST_OF_C = 0.2, 0.5
MATCH = """
import sys, time, plytune

def seconds(pairs):
    started = time.process_time()
    plytune.match(config, player, player, pairs=pairs, depth=int(depth), workers=1, progress=False)
    return time.process_time() - started

config, player, depth, pairs = sys.argv[1:]
seconds(2)
fixed = seconds(2)
print(1000 * (seconds(int(pairs) + 2) - fixed) / (2 * int(pairs)))
"""


def compare(quick: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        release = unpack_release(folder / "release")
        shutil.copy(ROOT / "benchmarks/games/othello.py", folder / "othello.py")
        array = folder / "config.toml"
        array.write_text(STARTER.read_text())
        shutil.copy(STARTER.with_name("piece_counter.json"), folder)
        subprocess.run(["cc", "-O3", ROOT / "benchmarks/othello_search.c", "-o", folder / "search"], check=True)
        for depth in (1, 2):
            yield from compare_at(depth, folder, release, array, quick)


def compare_at(depth: int, folder: Path, release: Path, array: Path, quick: bool) -> Iterator[Row]:
    pairs = (4 if quick else 60) // depth**2
    player = random_player(folder)

    def match(package: Path | None, config: Path, pairs: int) -> Callable[[], float]:
        return lambda: float(run_with(package, MATCH, config, player, depth, pairs, folder=folder))

    def in_c() -> float:
        grid = load_config(C_STARTER).game.evaluation.tables[0].grid
        patterns = "".join(f"{len(pattern)} {' '.join(map(str, pattern))}\n" for pattern in patterns_of(grid))
        printed = subprocess.check_output([folder / "search", str(depth), str(60 * pairs)], input=patterns, text=True)
        return 1000 * float(printed.split()[0]) / (60 * pairs)

    sides = [match(None, STARTER, 3 * pairs), match(None, array, 30 * pairs), match(None, C_STARTER, 30 * pairs)]
    released = match(release, release / "examples/grid/config.toml", pairs)
    before, whole_c, *ways = side_by_side(1 if quick else 3, released, in_c, *sides)
    for (way, target), now in zip(WAYS.items(), ways, strict=True):
        gain, detail = before / now, f"{now: ms} a game against {before: ms}"
        yield Row(f"Othello at depth {depth}: {way}", COMMIT, f"{target}×", f"{gain:×}", gain.median >= target, detail)
    for way, now in list(zip(WAYS, ways, strict=True))[1:]:
        speed, detail = whole_c / now, f"{now: ms} a game against {whole_c: ms}"
        heading = f"Othello at depth {depth}: {way}", "the same wholly in C", f"at least {LEAST_OF_C} of its speed"
        yield Row(*heading, f"{speed}", speed.median >= LEAST_OF_C, detail)
    ours = check(load_config(STARTER, {"search.depth": depth}, to_tune=True)).time.shares[US]
    heading = f"Othello at depth {depth}: our share of the `grid` starter's time", "", f"at most {MOST_OURS:.0%}"
    yield Row(*heading, f"{ours:.1%}", ours <= MOST_OURS)


def random_player(folder: Path) -> Path:
    """A weights file with a random value for each cell, which either version spreads over its own patterns."""
    chance, file = random.Random(1), folder / "player.json"
    file.write_text(json.dumps({"patterns": [[chance.randint(-99, 99) for _ in range(8)] for _ in range(8)]}))
    return file
