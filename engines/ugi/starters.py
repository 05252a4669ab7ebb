"""The starters that `plytune sample` writes for a user's game: a Python module, and a program that speaks UGI."""

import shlex
from collections.abc import Mapping
from keyword import iskeyword
from pathlib import Path, PurePosixPath
from typing import Any

from plytune.engines.game.protocol import Starter

C_PROGRAM = Path(__file__).with_name("starter.c")
BUILDS = {  # by the suffix of the rules
    **dict.fromkeys((".c", ".so", ".dylib"), "cc -O2 -o {program} {file} {rules} -lm"),
    **dict.fromkeys((".cc", ".cpp", ".cxx"), "c++ -std=c++20 -O2 -o {program} -x c++ {file} {rules}"),
    ".rs": "rustc --edition 2021 -O --crate-type staticlib -o rules.a {rules} && cc -o {program} {file} rules.a -lm",
}
MODULE_HEAD = '''\
"""A simple agent: after each legal move it plays some games at random, and then picks the move that did best.

To make it yours, change choose_move. To see it play, with all that it prints:
    plytune tournament CONFIG THIS_FILE.py mcts --watch
"""

import random
import time
'''
PROGRAM_HEAD = '''\
"""A simple engine that speaks UGI: after each legal move it plays some games at random, and picks the best.

To make it yours, change choose_move, or write the same in any language. To see it play, with all that it prints:
    plytune tournament CONFIG ugi:THIS_FILE.py mcts --watch
"""

import math
import os
import random
import sys
import time
'''
PLAYER = '''\
PLAYOUTS = 20  # for each legal move, if the time allows
LONGEST_PLAYOUT = 400  # plies, after which it counts as a draw


def choose_move(position, seconds):
    """Return one of the legal moves, within this time."""
    deadline = time.monotonic() + 0.8 * seconds
    moves = list(legal_moves(position))
    random.shuffle(moves)
    sign = 1 if turn(position) == 0 else -1  # a result is the first player's
    totals = [0] * len(moves)
    for _ in range(PLAYOUTS):
        results = [playout(position, move, deadline) for move in moves]
        if None in results:
            break
        totals = [total + sign * outcome for total, outcome in zip(totals, results)]
    best = totals.index(max(totals))
    print(f"{moves[best]} is {totals[best]} wins ahead", file=sys.stderr)
    return moves[best]


def playout(position, move, deadline):
    """The result of this move and then random ones, or None if the time is up."""
    for _ in range(LONGEST_PLAYOUT):
        if time.monotonic() > deadline:
            return None
        position = play(position, move)
        outcome = result(position)
        if outcome is not None:
            return outcome
        move = random.choice(list(legal_moves(position)))
    return 0
'''
UGI_LOOP = '''\
def move_text(move):
    return "".join(str(move).split())


def position_after(texts):
    position = start()
    for text in texts:
        position = play(position, {move_text(move): move for move in legal_moves(position)}[text])
    return position


def seconds_for(words, player):
    """The time that the words of a `go` allow. This engine has no depth, and counts no nodes."""
    limits = dict(zip(words[::2], words[1::2]))
    if "movetime" in limits:
        return int(limits["movetime"]) / 1000
    if f"{player}time" in limits:
        return int(limits[f"{player}time"]) / 1000 / 20  # a twentieth of what is left
    return math.inf


def main():
    global PLAYOUTS
    position = start()
    for line in sys.stdin:
        match line.split():
            case ["ugi"]:
                print("id name Starter")
                print(f"option name Playouts type spin default {PLAYOUTS} min 1 max 100000")
                print("ugiok")
            case ["isready"]:
                print("readyok")
            case ["setoption", "name", "Playouts", "value", value]:
                PLAYOUTS = int(value)
            case ["position", "startpos", *words]:
                position = position_after(words[1:])
                random.seed(f"{os.environ.get('PLYTUNE_SEED')} {words}")  # so that a game can be repeated
            case ["go", *words]:
                seconds = seconds_for(words, "p2" if turn(position) else "p1")
                print("bestmove", move_text(choose_move(position, seconds)))
            case ["query", "p1turn"]:
                print("response", str(turn(position) == 0).lower())
            case ["query", "gameover"]:
                print("response", str(result(position) is not None).lower())
            case ["query", "result"]:
                print("response", {1: "p1win", -1: "p2win", 0: "draw", None: "none"}[result(position)])
            case ["quit"]:
                return
        sys.stdout.flush()


if __name__ == "__main__":
    main()
'''


def import_rules(module: str, options: Mapping[str, Any]) -> str:
    """The lines that give a starter the user's module as `rules`, and its `start` with the config's options."""
    is_plain = module.isidentifier() and not iskeyword(module)
    imported = f"import {module} as rules" if is_plain else f"rules = __import__({module!r})"
    if not options:
        return f"{imported}\n\nstart = rules.start"
    return f"{imported}\n\n\ndef start():\n    return rules.start(**{dict(options)!r})\n\n"


def python_module(rule_functions: str) -> Starter:
    """`rule_functions` is the source that defines start, legal_moves, play, turn and result."""
    return Starter(
        "my_agent.py", f"{MODULE_HEAD}\n{rule_functions.rstrip()}\n\n\n{PLAYER.replace(', file=sys.stderr', '')}"
    )


def python_program(rule_functions: str) -> Starter:
    return Starter(
        "my_engine.py", f"{PROGRAM_HEAD}\n{rule_functions.rstrip()}\n\n\n{PLAYER}\n\n{UGI_LOOP}", "ugi:{file}"
    )


def c_program(rules_file: str, has_move_text: bool) -> Starter:
    """A program that is linked with the rules."""
    rules = PurePosixPath(rules_file)
    build = BUILDS[rules.suffix.lower()]
    name = shlex.quote(f"./{rules.name}") if rules.name.isprintable() else "RULES"
    text = C_PROGRAM.read_text("utf-8").replace("BUILD", build.format(program="engine", file="THIS_FILE.c", rules=name))
    if not has_move_text:
        text = text.replace("#define HAS_MOVE_TEXT 1", "#define HAS_MOVE_TEXT 0")
    return Starter("my_engine.c", text, "ugi:{program}", build)
