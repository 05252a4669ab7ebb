"""A UCI engine as an agent. Its process lasts from one game to the next."""

import random
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import chess

from plytune.engines.chess.board import ChessHistory, move_number
from plytune.engines.chess.clock import Clock, clocks_text
from plytune.engines.chess.uci_check import value_problems
from plytune.engines.chess.uci_engine import SearchResult, UciEngine, Value, limits_text, started_engine
from plytune.engines.game.agent import Agent, Reply
from plytune.engines.game.history import GameHistory
from plytune.engines.programs.faults import Fault, Forfeit
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, log, shorten


@dataclass(frozen=True)
class EngineSetup:
    command: tuple[str, ...]
    fixed: Mapping[str, Value]
    hang_seconds: float
    margin_ms: int


class RunningEngines:
    """The engines of this process: at most one for the player and one for the opponent."""

    def __init__(self) -> None:
        self._engines: dict[int, tuple[EngineSetup, UciEngine]] = {}

    def engine(self, role: int, setup: EngineSetup) -> UciEngine:
        if role not in self._engines or self._engines[role][0] != setup:
            self._stop(role)
            self._engines[role] = setup, started_engine(setup.command, setup.fixed, setup.hang_seconds)
        return self._engines[role][1]

    def note_forfeit(self, role: int, details: str) -> None:
        """Close an engine that has forfeited, to be restarted."""
        self._stop(role)
        log.warning("A game is forfeited, and the engine restarted: %s", details)

    def close(self) -> None:
        for role in list(self._engines):
            self._stop(role)

    def _stop(self, role: int) -> None:
        if running := self._engines.pop(role, None):
            running[1].close()


ENGINES = RunningEngines()


@dataclass
class UciAgent(Agent):
    """One side of a game. The engine is set up on its first move, so that a crash on its weights is its forfeit."""

    setup: EngineSetup
    role: int
    weights: Mapping[str, Value]
    search: SearchSettings
    _engine: UciEngine | None = field(default=None, init=False)

    def choose(self, history: GameHistory) -> Reply:
        assert isinstance(history, ChessHistory)
        board = history.present.board
        try:
            engine = self._engine or self._new_game(history)
            position = history.uci_text.removesuffix(" moves")
            if self.search.clock:
                answer = self._search_by_clock(engine, position, history)
            elif self.search.time_ms:
                answer = self._search_in_time(engine, position, limits_text(self.search), self.search.time_ms)
            else:
                answer = engine.search(position, self.search)
            return Reply(_legal_move(board, answer.move), nodes=answer.nodes, score=answer.score)
        except Forfeit as forfeit:
            reason = f"{chess.COLOR_NAMES[board.turn]}'s engine {forfeit}"
            whose = f"with {self.weights}" if self.weights else f"as {self.setup.command[0]}"
            details = f"{reason}, {whose}, after: position {history.uci_text}"
            ENGINES.note_forfeit(self.role, details)
            raise Forfeit(forfeit.fault, reason) from None

    def _new_game(self, history: ChessHistory) -> UciEngine:
        engine = ENGINES.engine(self.role, self.setup)
        problems = list(value_problems(engine.options, self.weights))  # as in a weights file of another engine
        if problems:
            raise InputError(problems[0].text)
        engine.new_game(self.weights, history.present.board.chess960)
        self._engine = engine
        return engine

    def _search_by_clock(self, engine: UciEngine, position: str, history: ChessHistory) -> SearchResult:
        turn = history.present.turn
        own = history.clocks[turn] = history.clocks[turn] or Clock.started(self.search.clock)
        white, black = (clock or own for clock in history.clocks)  # an opponent with no clock seems to have the same
        limits = f"{clocks_text(white, black, own)} {limits_text(self.search)}".rstrip()
        time_ms = min(own.left_ms, self.search.time_ms or own.left_ms)
        answer = self._search_in_time(engine, position, limits, time_ms)
        own.press(engine.elapsed_ms)
        return answer

    def _search_in_time(self, engine: UciEngine, position: str, limits: str, time_ms: float) -> SearchResult:
        try:
            return engine.go(position, limits, int(time_ms) + self.setup.margin_ms, is_timed=True)
        except Forfeit as forfeit:
            if forfeit.fault == Fault.CRASH:
                raise
            allowed = f"its {time_ms:,.0f} ms and the margin of {self.setup.margin_ms:,} ms"
            raise Forfeit(Fault.OVERTIME, f"lost on time, taking more than {allowed}") from None


class RandomMover(Agent):
    def __init__(self, seed: int) -> None:
        self._rng = random.Random(seed)

    def choose(self, history: GameHistory) -> Reply:
        return Reply(move_number(self._rng.choice(sorted(history.present.board.legal_moves, key=chess.Move.uci))))


def _legal_move(board: chess.Board, text: str) -> int:
    with suppress(ValueError):
        if move := board.parse_uci(text):
            return move_number(move)
    raise Forfeit(Fault.ILLEGAL, f"played the illegal move {shorten(text, 20)!r}")
