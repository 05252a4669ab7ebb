"""The engine's side of UGI, the Universal Game Interface, for a game in Python. It needs only the standard library."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from inspect import signature
from itertools import pairwise
from typing import Any, TextIO

from plytune.engines.kernels.marks import clock_ns
from plytune.engines.python.contents import snapshot_of
from plytune.engines.python.keys import move_text
from plytune.engines.python.rule_functions import takes_random

USUAL_SECONDS = 1.0  # for a `go` that sets no limit which the player can keep
MAX_LIMIT = 10**12  # a larger number in a `go` counts as this one
MOVES_TO_GO = 20  # a clock's time is shared out as if so many moves were left
CONTINUE = "continue"  # in place of startpos, it stands for the last position. An option of this name offers it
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


def serve(rules: Any, choose_move: Callable[..., Any], name: str, author: str = "unknown", players: int = 2) -> None:
    """Answer the commands on standard input, until `quit` or its end.

    `rules` has the functions start, legal_moves, play, turn and result. `choose_move(position, seconds)` returns a
    move. If it also has the parameter `depth` or `nodes`, it is given that limit of a `go`, and `seconds` may be None.
    To keep what is printed as the user's code loads out of the protocol, call `claim_stdout` before loading it.
    """
    claim_stdout()
    board, held = Board(rules), ""
    for line in sys.stdin.buffer:
        command, *words = line.decode(errors="replace").split() or [""]
        try:
            if command == "ugi":
                for reply in (f"id name {name}", f"id author {author}", f"option name {CONTINUE} type button", "ugiok"):
                    send(reply)
            elif command == "isready":
                send("readyok")
            elif command == "uginewgame":
                board.describe(["startpos"])
            elif command == "position":
                board.describe(words)
            elif command == "query":
                send(f"response {response_to(rules, board.position(), words, players)}")
            elif command == "go":
                held = f"bestmove {best_move(board, choose_move, words)}"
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


class Board:
    """The position that the referee has described."""

    def __init__(self, rules: Any) -> None:
        self.rules = rules
        self._position: Any = None
        self._moves: list[str] = []
        self._played = 0  # of the moves, those that have led to the position
        self.describe(["startpos"])

    def describe(self, words: list[str]) -> None:
        """Take in the words of `position`."""
        end = [*words, "moves"].index("moves")
        if words[:end] != [CONTINUE]:
            self._start, self._moves, self._snapshot = words[:end], [], object()
        self._moves += words[end + 1 :]

    def position(self) -> Any:
        """Only new moves are played, so a long game gets no slower, unless a player has changed the position."""
        rules = self.rules
        if snapshot_of(self._position) != self._snapshot:
            self._position, self._played = first_position(rules, self._start), 0
        self._snapshot = object()  # in case a move is illegal
        for word in self._moves[self._played :]:
            legal = {move_text(move): move for move in rules.legal_moves(self._position)}
            if word not in legal:
                raise CommandError(f"{word} is not a legal move")
            after = rules.play(self._position, legal[word])
            self._position = self._position if after is None else after  # `play` may change it in place
        self._played, self._snapshot = len(self._moves), snapshot_of(self._position)
        return self._position


def first_position(rules: Any, words: list[str]) -> Any:
    if words == ["startpos"]:
        return rules.start()
    if takes_random(rules.start):
        seed = re.fullmatch("fen #([0-9]{1,19})", " ".join(words[:2]))
        if seed:
            return rules.start(int(seed[1]))
    raise CommandError("a position must be given as startpos, and then its moves")


def response_to(rules: Any, position: Any, question: list[str], players: int) -> str:
    if question == ["result"]:
        result = rules.result(position)
        if players == 2 or result is None:
            return RESULTS[result]
        return " ".join(map(str, result if players > 2 else [result]))
    if question == ["gameover"]:
        return str(rules.result(position) is not None).lower()
    if question == ["p1turn"]:
        return str(rules.turn(position) == 0).lower()
    raise CommandError("a query must be result, gameover or p1turn")


def best_move(board: Board, choose_move: Callable[..., Any], words: list[str]) -> str:
    began = clock_ns()
    rules, position = board.rules, board.position()
    if rules.result(position) is not None:
        raise CommandError("the game is over")
    seat = int(rules.turn(position))
    if seat < 0:
        raise CommandError("chance is to move")
    numbers = {}
    for key, value in pairwise(words):
        with suppress(ValueError):
            numbers[key] = min(max(int(value), 0), MAX_LIMIT)
    limits = {
        key: max(numbers[key], 1)
        for key in ("depth", "nodes")
        if key in numbers and key in signature(choose_move).parameters
    }
    seconds = seconds_for(numbers, f"p{seat + 1}")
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
