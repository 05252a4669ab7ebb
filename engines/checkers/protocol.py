"""The agent's side of the checkers protocol: check the request, follow the game, move in time, and comment."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from threading import Lock
from typing import Any

from plytune.engines.checkers.commentary import Commentator
from plytune.engines.checkers.evaluation import MAN
from plytune.engines.checkers.grid import COLOURS, board_from_state, state_from_board
from plytune.engines.checkers.rules import DRAW_PLIES, START, Board
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import list_moves, play
from plytune.engines.kernels.marks import clock_ns
from plytune.engines.programs.faults import HIGHEST_MAX_PLY, NO_PLY_LIMIT
from plytune.engines.search.engine import Engine, SearchResult
from plytune.engines.search.searcher import MAX_PLY, SearchSettings, is_decided
from plytune.engines.support.errors import InputError, shorten

LONGEST_MOVE_MS = 10**9
HOPELESS_MEN = 4
MIN_SELECTIVE_PLIES = 12  # a lower limit is reached in time, and at equal depth full width is stronger


def timed_search(depth: int, table_mb: int, changes: Mapping[str, Any]) -> SearchSettings:
    """Settings that deepen one ply at a time, so that each move can bring its own time limit."""
    return replace(SearchSettings(depth=depth, time_ms=LONGEST_MOVE_MS, table_mb=table_mb), **changes)


class GameMemory:
    """A record of repetitions and the draw clock, since the states that an agent is given have no history."""

    def __init__(self, first: Board) -> None:
        self.boards = [first]  # since the last capture or man's move, before which nothing can recur
        self.drawn = False  # by a third repetition

    def follow(self, board: Board) -> bool:
        """Advance to `board` and return True if it is one move on, or the same, as when one agent plays both sides."""
        if self.drawn:
            return False  # the next game may well start from the very position that was repeated
        latest = self.boards[-1]
        for move in list_moves(latest):
            if same_position(play(latest, move), board):
                self.add_move(move)
                return True
        return same_position(latest, board)

    def add_move(self, move: int) -> None:
        board = play(self.boards[-1], move)
        self.boards = [*self.boards, board] if board.quiet_plies else [board]
        self.drawn |= sum(same_position(board, earlier) for earlier in self.boards) >= 3

    @property
    def present(self) -> Board:
        """The latest board. A draw clock that has run out starts again, since otherwise every move would be a draw."""
        latest = self.boards[-1]
        return latest._replace(quiet_plies=latest.quiet_plies % DRAW_PLIES)

    @property
    def earlier(self) -> list[Board]:
        return self.boards[-1 - self.present.quiet_plies : -1]


def same_position(one: Board, other: Board) -> bool:
    return (one.black, one.white, one.kings, one.turn) == (other.black, other.white, other.kings, other.turn)


class CheckersAgent:
    def __init__(self, engine: Engine[Board], seed: int, selective: int | None = None) -> None:
        """With `selective` None, the search is selective wherever time is what limits it."""
        self.engine, self.selective = engine, selective
        self.man_value = max(abs(engine.weights.terms[MAN]) / SCALE, 1)
        self.commentator = Commentator(seed, self.man_value)
        self.memory = GameMemory(START)
        self.max_ply = MAX_PLY
        self.busy = Lock()  # some hosts call from threads, and two searches must not share the engine

    def answer(self, state: object, max_ply: int, max_time: float, may_resign: bool = False) -> list[Any]:
        """[the new state, a comment, statistics]. A bad request raises InputError, and changes nothing."""
        started = clock_ns()
        board = board_from_state(state)
        check_move_limits(max_ply, max_time)
        with self.busy:
            self._follow_game(board, MAX_PLY if max_ply == NO_PLY_LIMIT else max_ply)
            result = self._think(min(max_time, LONGEST_MOVE_MS) - (clock_ns() - started) / 1e6)
            comment = self._move_and_comment(result, may_resign)
            new_state = state_from_board(self.memory.present)
        return [new_state, comment, replace(result, seconds=(clock_ns() - started) / 1e9).statistics]

    def _follow_game(self, board: Board, max_ply: int) -> None:
        same_game = self.memory.follow(board)
        if not same_game:
            self.memory = GameMemory(board)
            self.commentator.forget_game()
        if not same_game or max_ply != self.max_ply:  # the table may know what lies beyond the new limit
            self.engine.new_game()
        self.max_ply = max_ply

    def _think(self, time_ms: float) -> SearchResult:
        max_ply = self.max_ply if time_ms > 0 else 0
        settings = self.engine.settings
        is_deep = min(max_ply, settings.depth) >= MIN_SELECTIVE_PLIES
        self.engine.searcher.selective = is_deep if self.selective is None else self.selective
        time_ms = min(time_ms, settings.time_ms or time_ms)
        return self.engine.think(self.memory.present, self.memory.earlier, max_ply=max_ply, time_ms=time_ms)

    def _move_and_comment(self, result: SearchResult, may_resign: bool) -> str:
        board, say = self.memory.present, self.commentator.say
        if result.move is None:
            return f"{COLOURS[1 - board.turn].upper()} HAS WON! {say('lost')}"
        self.memory.add_move(result.move)
        if not list_moves(self.memory.present):
            return f"{COLOURS[board.turn].upper()} HAS WON! {say('won')}"
        if self.memory.drawn:
            return f"DRAW! {say('drawn')}"
        if may_resign and self._is_hopeless(board, result):
            return f"RESIGN! {say('resigned')}"
        return self.commentator.comment(board, result.move, result.value if result.depth else None)

    def _is_hopeless(self, board: Board, result: SearchResult) -> bool:
        # A search that the clock stopped may have refuted its first move and not yet have found the rescue.
        if result.value < 0 and is_decided(result.value) and not self.engine.searcher.stopped:
            return True
        as_it_stands = self.engine.static_value(board) * (-1 if board.turn else 1)
        return max(result.value, as_it_stands) <= -HOPELESS_MEN * self.man_value


def check_move_limits(max_ply: object, max_time: object) -> None:
    if not (isinstance(max_ply, Integral) and NO_PLY_LIMIT <= int(max_ply) <= HIGHEST_MAX_PLY):
        allowed = f"a whole number from {NO_PLY_LIMIT} (no limit) to {HIGHEST_MAX_PLY}"
        raise InputError(f"maxPly is {shorten(repr(max_ply), 40)}, but must be {allowed}")
    if not (isinstance(max_time, Real) and float(max_time) >= 0):
        raise InputError(f"maxTime is {shorten(repr(max_time), 40)}, but must be a number of milliseconds, 0 or more")
