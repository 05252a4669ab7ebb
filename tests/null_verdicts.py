"""Tune weights that carry no strength, over many seeds, and count the verdicts that say `better`.

    make null                       every kind of game, 200 seeds each
    make null ARGS="uci --seeds 20"

A verdict promises that this happens one time in forty at most. In all but the built-in game the weights do change the
play, as a hash does, so that tuning on a few openings can learn those openings' luck.
"""

import argparse
import logging
import math
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import patch

from plytune.tuner.config.loading import load_config
from plytune.tuner.config.parsing import merged
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.store.folder import job_metadata
from plytune.tuner.store.run_folder import RunFolder

STATED_RATE = 0.025
OPENINGS = {"few": 16, "many": 1 << 30, "ignored": 1}  # that a seed chooses among in a user's own match

# Twelve moves of four choices, and then a hash of the position decides. The first four moves may come in any order.
PYTHON_GAME = """
from random import Random

def start(): return ()
def legal_moves(position): return range({width} if len(position) < 4 else 4)
def play(position, move): return tuple(sorted((*position, move))) if len(position) < 4 else (*position, move)
def turn(position): return len(position) % 2
def result(position): return Random(str(position)).choice([1, 0, -1]) if len(position) == 12 else None
def features(position):
    rng = Random(f"features {{position}}")
    return {{name: rng.uniform(-1, 1) for name in "abcdef"}}
"""
FUNCTION = """
from random import Random

def play_game(first, second, seed):
    return Random(str((seed % {openings}, first, second))).choice([1, 0, -1])
"""
# Scores with a long tail, for one player, and a game for three in which any seats may tie.
SOLO = """
from random import Random

PLAYERS = 1

def play_game(weights, seed):
    return 100 * Random(str((seed % {openings}, weights))).lognormvariate(0, 1)
"""
THREE = """
from random import Random

PLAYERS = 3

def play_game(first, second, third, seed):
    return Random(str((seed % {openings}, first, second, third))).choices(range(4), k=3)
"""
# The first function in awk, with a score as the record, which does not identify the game. The modulus is a prime.
COMMAND = """
function mix(x) {{ hash = (hash + x) % 94906249; hash = (hash * hash + 12345) % 94906249 }}
NR == 1 {{ mix(1000003); mix($1 % {openings}) }}
NR > 1 {{ mix($1 + 1000); mix($2 + 1000) }}
END {{ mix(0); mix(0); print hash % 3 - 1, int(hash / 3) % 4 "-" int(hash / 12) % 4 }}
"""
# It moves at random, by a hash of its options and the position. The referee then counts the material.
UCI_ENGINE = """#!{python}
import sys
from random import Random

import chess

options = {{}}
for line in sys.stdin:
    words = line.split()
    if words == ["uci"]:
        for name in "abcdef":
            print(f"option name {{name}} type spin default 10 min -100 max 100")
        print("uciok", flush=True)
    elif words == ["isready"]:
        print("readyok", flush=True)
    elif words[0] == "setoption":
        options[words[2]] = words[-1]
    elif words[0] == "position":
        board = chess.Board()
        for move in words[3:]:
            board.push(chess.Move.from_uci(move))
    elif words[0] == "go":
        moves = list(board.generate_legal_captures()) or list(board.legal_moves)
        move = Random(f"{{sorted(options.items())}} {{board.move_stack}}").choice(moves)
        print(f"info depth 1 score cp 0\\nbestmove {{move}}", flush=True)
"""
WEIGHTS = {name: {"start": 10, "min": -100, "max": 100, "step": 10} for name in "abcdef"}


def written(file, text):
    file.write_text(text)
    file.chmod(0o755)
    return str(file)


def opening_plies(plies):
    return {"match": {"opening_plies": plies}, "verdict": {"opening_plies": plies}}


def built_in(folder, case):
    """No man can be crowned within the cap, so the one tuned weight is never used. Noise and ties vary the play."""
    plies, noise = {"few": (2, 30), "many": (6, 30), "ignored": (0, 0)}[case]
    frozen = {term.name: {"frozen": True} for term in load_config("checkers").game.evaluation.terms}
    weights = frozen | {"king": {"frozen": False}, "noise": {"start": noise, "frozen": True}}
    settings = {"game": {"name": "checkers"}, "search": {"depth": 1, "quiescence": False}, "weights": weights}
    return merged(settings | opening_plies(plies), {"match": {"max_plies": 10}})


def python(folder, case):
    plies, width = {"few": (4, 3), "many": (4, 30), "ignored": (0, 3)}[case]
    game = {"name": "python", "file": written(folder / "game.py", PYTHON_GAME.format(width=width))}
    return {"game": game, "search": {"depth": 1}, "weights": WEIGHTS} | opening_plies(plies)


def function(folder, case, code=FUNCTION):
    file = written(folder / "game.py", code.format(openings=OPENINGS[case]))
    return {"game": {"name": "function", "file": file}, "weights": WEIGHTS}


def one_player(folder, case):
    return function(folder, case, SOLO)


def three_players(folder, case):
    return function(folder, case, THREE)


def command(folder, case):
    file = written(folder / "game.awk", COMMAND.format(openings=OPENINGS[case]))
    return {"game": {"name": "command", "command": ["awk", "-f", file]}, "weights": WEIGHTS}


def uci(folder, case):
    game = {"name": "uci", "engine": written(folder / "engine", UCI_ENGINE.format(python=sys.executable))}
    settings = {"game": game, "search": {"depth": 1}, "referee": {"margin": 0}, "weights": WEIGHTS}
    return merged(settings | opening_plies({"few": 1, "many": 4, "ignored": 0}[case]), {"match": {"max_plies": 16}})


KINDS = {kind.__name__: kind for kind in (built_in, python, function, one_player, three_players, command, uci)}


def run_unsupervised(command, question, folder, seconds):
    """Starting the supervisor takes ten times as long as such a game, and has no bearing on a verdict."""
    done = subprocess.run(command, input=question, cwd=folder, timeout=seconds, capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


@patch("plytune.engines.user.match_runners.run_supervised", run_unsupervised)
def verdict(kind, case, pairs, seed):
    """The score of one small run."""
    with tempfile.TemporaryDirectory() as scratch:
        run = {"seed": seed, "games": 64, "optimizer": {"name": "auto"}, "verdict": {"pairs": pairs, "checkpoints": 0}}
        config = load_config(merged(KINDS[kind](Path(scratch), case), run), to_tune=True)
        folder = RunFolder(Path(scratch, "run"))
        folder.create(config, job_metadata(config, {"kind": "run"}, [[]]))
        play_job(folder, workers=1)
        return folder.final_score()


def most_allowed(runs):
    """The count of `better` that the stated rate exceeds less than once in a hundred trials."""
    chance = 0
    for count in range(runs + 1):
        chance += math.comb(runs, count) * STATED_RATE**count * (1 - STATED_RATE) ** (runs - count)
        if chance >= 0.99:
            return count


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kinds", nargs="*", default=list(KINDS), help=", ".join(KINDS))
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--pairs", type=int, default=60)
    options, allowed = parser.parse_args(), True
    with ProcessPoolExecutor(initializer=logging.disable, initargs=(logging.WARNING,)) as pool:
        for kind in options.kinds:
            for case in OPENINGS:
                scores = pool.map(partial(verdict, kind, case, options.pairs), range(1, options.seeds + 1))
                counts = Counter(score.verdict for score in scores)
                print(kind, case, *(f"{name} {counts[name]}" for name in ("better", "unclear", "worse")), flush=True)
                allowed &= counts["better"] <= most_allowed(options.seeds)
    print(f"At most {most_allowed(options.seeds)} of {options.seeds} may be better.")
    sys.exit(not allowed)


if __name__ == "__main__":
    main()
