"""The starters that `plytune sample` writes for a user's game: a Python module, and a program that speaks UGI."""

import re
import shlex
from collections.abc import Callable, Mapping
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
LONGEST_PLAYOUT = 400  # plies


def choose_move(position, seconds):
    """Return one of the legal moves, within this time."""
    deadline = time.monotonic() + 0.8 * seconds
    moves = list(legal_moves(position))
    random.shuffle(moves)
    seat = turn(position)
    totals = [0] * len(moves)
    for _ in range(PLAYOUTS):
        ends = [playout(position, move, deadline) for move in moves]
        if any(end is None for end in ends):
            break
        totals = [total + worth(end, seat) for total, end in zip(totals, ends)]
    best = totals.index(max(totals))
    print(f"{moves[best]} did best, with {totals[best]:g} in all", file=sys.stderr)
    return moves[best]


def playout(position, move, deadline):
    """The position after this move and then random ones, or None if the time is up."""
    for _ in range(LONGEST_PLAYOUT):
        if time.monotonic() > deadline:
            return None
        position = play(position, move)
        if result(position) is not None:
            break
        move = random_move(position)
    return position
'''
EVEN_MOVE = """\
def random_move(position):
    return random.choice(list(legal_moves(position)))
"""
WEIGHTED_MOVE = '''\
def random_move(position):
    """Where chance moves, the moves are outcomes, each with its probability."""
    moves = list(legal_moves(position))
    weights = [probability(position, move) for move in moves] if turn(position) < 0 else None
    return random.choices(moves, weights)[0]
'''
WORTH_ALONE = '''\
def worth(position, seat):
    """The final score, or else that so far."""
    outcome = result(position)
    return SO_FAR if outcome is None else outcome
'''
WORTH_FOR_TWO = '''\
def worth(position, seat):
    """1 if the seat has won, -1 if it has lost, and else 0."""
    outcome = result(position) or 0  # a result is the first player's
    return outcome if seat == 0 else -outcome
'''
WORTH_FOR_MANY = '''\
def worth(position, seat):
    """The seat's share of a win. The seats with the highest number have won."""
    outcome = result(position)
    if outcome is None or outcome[seat] < max(outcome):
        return 0
    return 1 / list(outcome).count(outcome[seat])
'''
RESULT_TEXTS = {  # by the number of players
    1: "str(outcome)",
    2: '{1: "p1win", -1: "p2win", 0: "draw"}[outcome]',
    3: '" ".join(map(str, outcome))',
}
UGI_LOOP = '''\
def move_text(move):
    return "".join(str(move).split())


def position_after(position, texts):
    for text in texts:
        position = play(position, {move_text(move): move for move in legal_moves(position)}[text])
    return position


def result_text(outcome):
    return RESULT_TEXT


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
                print("option name continue type button")  # so that only the new moves are sent
                print("ugiok")
            case ["isready"]:
                print("readyok")
            case ["setoption", "name", "Playouts", "value", value]:
                PLAYOUTS = int(value)
            case ["position", "startpos", *words]:
                position = position_after(start(), words[1:])
                random.seed(f"{os.environ.get('PLYTUNE_SEED')} {line}")  # so that a game can be repeated
            case ["position", "fen", set_up, *words]:  # a game with a random set-up begins from a seed, as in #123
                position = position_after(start(int(set_up[1:])), words[1:])
                random.seed(f"{os.environ.get('PLYTUNE_SEED')} {line}")
            case ["position", "continue", *words]:
                position = position_after(position, words[1:])
            case ["go", *words]:
                seconds = seconds_for(words, f"p{turn(position) + 1}")
                print("bestmove", move_text(choose_move(position, seconds)))
            case ["query", "p1turn"]:
                print("response", str(turn(position) == 0).lower())
            case ["query", "gameover"]:
                print("response", str(result(position) is not None).lower())
            case ["query", "result"]:
                print("response", "none" if result(position) is None else result_text(result(position)))
            case ["quit"]:
                return
        sys.stdout.flush()


if __name__ == "__main__":
    main()
'''


def import_rules(module: str, options: Mapping[str, Any], has_set_up: bool = False) -> str:
    """The lines that give a starter the user's module as `rules`, and its `start` with the config's options."""
    is_plain = module.isidentifier() and not iskeyword(module)
    imported = f"import {module} as rules" if is_plain else f"rules = __import__({module!r})"
    arguments = [f"**{dict(options)!r}"] if options else []
    if has_set_up:
        arguments.insert(0, "random=random.Random(seed)")
    if not arguments:
        return f"{imported}\n\nstart = rules.start"
    parameter = "seed=0" if has_set_up else ""
    return f"{imported}\n\n\ndef start({parameter}):\n    return rules.start({', '.join(arguments)})\n\n"


def python_module(rule_functions: str, players: int) -> Starter:
    """`rule_functions` is the source that defines start, legal_moves, play, turn, result and the optional rules."""
    player = _player(rule_functions, players).replace(", file=sys.stderr", "")
    return Starter("my_agent.py", f"{_head(MODULE_HEAD, players)}\n{rule_functions.rstrip()}\n\n\n{player}")


def python_program(rule_functions: str, players: int) -> Starter:
    player = _player(rule_functions, players)
    loop = UGI_LOOP.replace("RESULT_TEXT", RESULT_TEXTS[min(players, 3)])
    return Starter(
        "my_engine.py",
        f"{_head(PROGRAM_HEAD, players)}\n{rule_functions.rstrip()}\n\n\n{player}\n\n{loop}",
        "ugi:{file}",
    )


def _head(text: str, players: int) -> str:
    """A lone player is watched with no opponent."""
    return text.replace(" mcts --watch", " --watch") if players == 1 else text


def _player(rule_functions: str, players: int) -> str:
    """The source of `choose_move`, with only what these rules need."""

    def has_rule(name: str) -> bool:
        return bool(re.search(rf"^(def )?{name}\b", rule_functions, re.MULTILINE))

    worth = {1: WORTH_ALONE, 2: WORTH_FOR_TWO}.get(players, WORTH_FOR_MANY)
    worth = worth.replace("SO_FAR", "score(position)" if has_rule("score") else "0")
    return "\n\n".join([PLAYER, WEIGHTED_MOVE if has_rule("probability") else EVEN_MOVE, worth])


def c_program(rules_file: str, players: int, has_function: Callable[[str], bool]) -> Starter:
    """A program that is linked with the rules."""
    rules = PurePosixPath(rules_file)
    build = BUILDS[rules.suffix.lower()]
    name = shlex.quote(f"./{rules.name}") if rules.name.isprintable() else "RULES"
    text = C_PROGRAM.read_text("utf-8").replace("BUILD", build.format(program="engine", file="THIS_FILE.c", rules=name))
    text = _head(text, players).replace("#define PLAYERS 2", f"#define PLAYERS {players}")
    for function in ("move_text", "probability", "set_up"):
        if not has_function(function):
            text = text.replace(f"#define HAS_{function.upper()} 1", f"#define HAS_{function.upper()} 0")
    return Starter("my_engine.c", text, "ugi:{program}", build)
