"""Our search over a game in plain Python, beside easyAI's.

The game is examples/python, and both sides call its functions for the rules and the features. easyAI's Negamax gets
`unmake_move`, so that it never copies a game; it runs with and without its transposition table, and the faster counts.
The 20 positions come from 4 to 13 random plies. Both must give the same value in every position that is not decided.
Five repeats, in CPU time. Our side plays as it does by default, with the rules compiled, and then with them as Python.
There the target is also met if the user's functions take over 80% of our time. Their time is that of making the
search's very calls again, from a loop in C.
"""

import operator
import os
import random
import runpy
import sys
from collections import deque
from collections.abc import Callable, Iterator
from itertools import starmap
from pathlib import Path
from types import FrameType
from typing import Any
from unittest import mock

from easyAI import Negamax, TranspositionTable, TwoPlayerGame

from benchmarks.measuring import Row, side_by_side, timed
from plytune.engines.python.link.runner import runner_of
from plytune.engines.search.searcher import SearchSettings, is_decided
from plytune.engines.support.errors import Failure
from plytune.tuner.config.loading import load_config

EXAMPLE = Path(__file__).parent.parent / "examples/python"
WEIGHTS = {"centre": 30, "edge": -10, "threats": 20, "lasting_threats": 40}
WIN = 10_000
_rules = runpy.run_path(str(EXAMPLE / "connect_four.py"))
start, turn, legal_moves, play, result, features = (
    _rules[name] for name in ("start", "turn", "legal_moves", "play", "result", "features")
)


class ConnectFour(TwoPlayerGame):
    def __init__(self, position: Any) -> None:
        self.line, self.current_player = [position], 1 + turn(position)

    def possible_moves(self) -> Any:
        return legal_moves(self.line[-1])

    def make_move(self, move: int) -> None:
        self.line.append(play(self.line[-1], move))

    def unmake_move(self, move: int) -> None:
        self.line.pop()

    def is_over(self) -> bool:
        return result(self.line[-1]) is not None

    def scoring(self) -> float:
        position = self.line[-1]
        if (winner := result(position)) is None:
            value = sum([WEIGHTS[name] * amount for name, amount in features(position).items()])
        else:
            value = WIN * winner
        return value if self.current_player == 1 else -value

    def ttentry(self) -> Any:
        return self.line[-1]


def compare(quick: bool) -> Iterator[Row]:
    for is_compiled in (True, False):
        with mock.patch.dict(os.environ, PLYTUNE_COMPILE=str(int(is_compiled))):
            runner_of.cache_clear()
            for depth in (3,) if quick else (2, 4, 6):
                yield compare_at(depth, is_compiled, repeats=1 if quick else 5)
    runner_of.cache_clear()


def compare_at(depth: int, is_compiled: bool, repeats: int) -> Row:
    game = load_config(EXAMPLE / "config.toml").game
    lines = [random_line(4 + number // 2, number) for number in range(20)]
    if game.chooser.way().is_compiled != is_compiled:
        raise Failure(game.chooser.way().text)
    engine = game.new_engine(WEIGHTS, SearchSettings(depth=depth, table_mb=1))
    nodes = [game.rules.parse_position(" ".join(map(str, moves))) for moves, _ in lines]
    passes = max(1, 4 ** (6 - depth) // 8)

    def our_values() -> list[float]:
        engine.new_game()
        return [engine.think(node).value for node in nodes]

    def their_values(with_table: bool) -> list[float]:
        search, values = Negamax(depth, tt=TranspositionTable() if with_table else None), []
        for _, position in lines:
            search(ConnectFour(position))
            values.append(search.alpha)
        return values

    for ours, theirs in zip(our_values(), their_values(False), strict=True):
        if not (abs(theirs) >= WIN if is_decided(ours) else theirs == ours):
            raise Failure(f"easyAI gives a position the value {theirs}, not {ours}")

    def milliseconds(search: Any, *arguments: object) -> float:
        return 1000 * timed(lambda: [search(*arguments) for _ in range(passes)]) / passes

    calls = [] if is_compiled else users_calls(game.rules.code.owns, our_values)
    our_time, plain, with_table, users_time = side_by_side(
        repeats,
        lambda: milliseconds(our_values),
        *(lambda on=on: milliseconds(their_values, on) for on in (False, True)),
        lambda: milliseconds(call_all, calls),
    )
    their_time = min(plain, with_table, key=lambda samples: samples.median)
    speed, share = their_time / our_time, users_time / our_time
    way = "compiled from Python" if is_compiled else "as plain Python"
    heading = f"Connect Four {way}: time to depth {depth}, 20 positions", "easyAI's Negamax"
    detail = f"{our_time: ms} against {their_time: ms}"
    if is_compiled:
        return Row(*heading, "2×", f"{speed:×}", speed.median >= 2, detail)
    is_met = speed.median >= 2 or share.median > 0.8
    return Row(*heading, "2×, or 0.8 of it the user's", f"{speed:×}; {share}", is_met, detail)


def users_calls(owns: Callable[[str], bool], search: Callable[[], object]) -> list[tuple[Any, ...]]:
    """The calls that a search makes to the user's functions, without those that they make themselves."""
    calls = []

    def note(frame: FrameType, event: str, _: object) -> None:
        code = frame.f_code
        if event == "call" and owns(code.co_filename) and not owns(frame.f_back.f_code.co_filename):
            arguments = tuple(frame.f_locals[name] for name in code.co_varnames[: code.co_argcount])
            calls.append((frame.f_globals[code.co_name], *arguments))

    sys.setprofile(note)
    try:
        search()
    finally:
        sys.setprofile(None)
    return calls


def call_all(calls: list[tuple[Any, ...]]) -> None:
    deque(starmap(operator.call, calls), maxlen=0)


def random_line(plies: int, seed: int) -> tuple[list[int], Any]:
    chance, moves, position = random.Random(seed), [], start()
    while len(moves) < plies:
        move = chance.choice(legal_moves(position))
        if result(after := play(position, move)) is None:
            moves, position = [*moves, move], after
    return moves, position
