"""The engine's side of UGI, the Universal Game Interface, for a game in Python. It needs only the standard library."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from inspect import signature
from itertools import pairwise
from typing import Any, TextIO

from plytune.engines.kernels.marks import clock_ns
from plytune.engines.python.keys import move_text

USUAL_SECONDS = 1.0  # for a `go` that sets no limit which the player can keep
MOVES_TO_GO = 20  # a clock's time is shared out as if so many moves were left
RESULTS = {1: "p1win", -1: "p2win", 0: "draw", None: "none"}


@cache
def claim_stdout() -> TextIO:
    """Return standard output, for the protocol alone. Whatever else is printed from now on goes to standard error."""
    sys.stdout.flush()
    output = os.fdopen(os.dup(1), "w", encoding="utf-8", closefd=False)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return output


def send(line: str) -> None:
    print(*line.split(), file=claim_stdout(), flush=True)


def serve(rules: Any, choose_move: Callable[..., Any], name: str, author: str = "unknown") -> None:
    """Answer the commands on standard input, until `quit` or its end.

    `rules` has the functions start, legal_moves, play, turn and result. `choose_move(position, seconds)` returns a
    move. If it also has the parameter `depth` or `nodes`, it is given that limit of a `go`, and `seconds` may be None.
    To keep what is printed as the user's code loads out of the protocol, call `claim_stdout` before loading it.
    """
    claim_stdout()
    setup, held = ["startpos"], ""
    for line in sys.stdin.buffer:
        command, *words = line.decode(errors="replace").split() or [""]
        try:
            if command == "ugi":
                for reply in (f"id name {name}", f"id author {author}", "ugiok"):
                    send(reply)
            elif command == "isready":
                send("readyok")
            elif command == "uginewgame":
                setup = ["startpos"]
            elif command == "position":
                setup = words
            elif command == "query":
                send(f"response {response_to(rules, position_after(rules, setup), words)}")
            elif command == "go":
                held = f"bestmove {best_move(rules, choose_move, setup, words)}"
            elif command == "quit":
                return
            elif command not in ("", "stop"):
                raise CommandError(f"this engine has no command {command}")
        except CommandError as error:
            send(f"info string {error}")
            held = "bestmove 0000" if command == "go" else held  # a referee waits for an answer
        if held and command in ("go", "stop") and "infinite" not in words:
            send(held)
            held = ""


class CommandError(Exception):
    """A command that cannot be obeyed."""


def position_after(rules: Any, setup: list[str]) -> Any:
    """The position that the words of `position` describe. It is made anew each time, since a player may change it."""
    if setup[:2] not in (["startpos"], ["startpos", "moves"]):
        raise CommandError("a position must be given as startpos, and then its moves")
    position = rules.start()
    for word in setup[2:]:
        legal = {move_text(move): move for move in rules.legal_moves(position)}
        if word not in legal:
            raise CommandError(f"{word} is not a legal move")
        played = rules.play(position, legal[word])
        position = position if played is None else played  # `play` may change it in place
    return position


def response_to(rules: Any, position: Any, question: list[str]) -> str:
    if question == ["result"]:
        return RESULTS[rules.result(position)]
    if question == ["gameover"]:
        return str(rules.result(position) is not None).lower()
    if question == ["p1turn"]:
        return str(rules.turn(position) == 0).lower()
    raise CommandError("a query must be result, gameover or p1turn")


def best_move(rules: Any, choose_move: Callable[..., Any], setup: list[str], words: list[str]) -> str:
    began = clock_ns()
    position = position_after(rules, setup)
    if rules.result(position) is not None:
        raise CommandError("the game is over")
    numbers = {}
    for key, value in pairwise(words):
        with suppress(ValueError):
            numbers[key] = max(int(value), 0)
    limits = {
        key: max(numbers[key], 1)
        for key in ("depth", "nodes")
        if key in numbers and key in signature(choose_move).parameters
    }
    seconds = seconds_for(numbers, "p2" if rules.turn(position) else "p1")
    if seconds:
        seconds = max(0, seconds - (clock_ns() - began) // 10**6 / 1000)  # setting up the position took some of it
    if seconds is None and not limits:
        seconds = USUAL_SECONDS
        send(f"info string this engine keeps no such limit, and thinks for {seconds:g} s")
    return move_text(choose_move(position, seconds, **limits))


def seconds_for(numbers: dict[str, int], player: str) -> float | None:
    """The time for this move, from the numbers of a `go`. None if they give no time."""
    if "movetime" in numbers:
        return numbers["movetime"] / 1000
    left = numbers.get(f"{player}time")
    if left is None:
        return None
    return min(left / MOVES_TO_GO + numbers.get(f"{player}inc", 0), left / 2) / 1000
