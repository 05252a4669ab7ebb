"""An engine as an agent."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from plytune.engines.driver.check import value_problems
from plytune.engines.driver.clock import Clock, clocks_text
from plytune.engines.driver.dialect import Dialect
from plytune.engines.driver.engine import RunningEngine, SearchResult, limits_text, started_engine
from plytune.engines.driver.options import Value
from plytune.engines.game.agent import Agent, Reply
from plytune.engines.game.history import GameHistory
from plytune.engines.game.move_info import MoveInfo
from plytune.engines.kernels.interface import seat_of
from plytune.engines.programs.conversation import Said
from plytune.engines.programs.faults import Fault, Forfeit
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, log


class EngineAgent(Agent):
    """One side of a game. The engine is set up on its first move, so that a crash on its weights is its forfeit."""

    def __init__(self, dialect: Dialect, name: str, weights: Mapping[str, Value], search: SearchSettings) -> None:
        self._dialect, self._name, self._weights, self._search = dialect, name, weights, search
        self._playing: RunningEngine | None = None
        self._told: int | None = None  # the moves that the engine knows

    def choose(self, history: GameHistory) -> Reply:
        engine = self._playing or self._new_game(history)
        position, search = self._position(engine, history), self._search
        if search.clock:
            answer = self._search_by_clock(engine, position, history)
        elif search.time_ms:
            answer = self._search_in_time(engine, position, limits_text(search), search.time_ms)
        else:
            answer = engine.search(position, search)
        move = self._dialect.move(history, answer.move)
        info = MoveInfo(answer.score, answer.mate, answer.depth, round(engine.elapsed_ms), answer.nodes)
        return Reply(move, stats=f"{info.time_ms} ms", info=info)

    def printed(self) -> str:
        return self._playing.output if self._playing else ""

    def conversation(self) -> list[Said]:
        return self._playing.conversation() if self._playing else []

    @abstractmethod
    def _engine(self) -> RunningEngine:
        """The engine, with its fixed options set."""

    @abstractmethod
    def _search_in_time(self, engine: RunningEngine, position: str, limits: str, time_ms: float) -> SearchResult:
        """Raises Forfeit if the answer is late."""

    def _position(self, engine: RunningEngine, history: GameHistory) -> str:
        told, self._told = self._told, len(history.moves)
        if told is None:
            return self._dialect.position(history)
        return self._dialect.later_position(history, told, engine.options)

    def _new_game(self, history: GameHistory) -> RunningEngine:
        engine = self._playing = self._engine()
        problems = list(value_problems(engine.options, self._weights))  # as in a weights file of another engine
        if problems:
            raise InputError(problems[0].text)
        engine.set_rules(self._dialect.rule_options(history, engine.options, self._name))
        engine.new_game(self._weights)
        return engine

    def _search_by_clock(self, engine: RunningEngine, position: str, history: GameHistory) -> SearchResult:
        seat, search = seat_of(history.present), self._search
        own = history.clocks[seat] = history.clocks[seat] or Clock.started(search.clock)
        # An opponent with no clock seems to have the same.
        clocks = {side: clock or own for side, clock in zip(self._dialect.clocks, history.clocks, strict=False)}
        limits = f"{clocks_text(clocks, own)} {limits_text(search)}".rstrip()
        answer = self._search_in_time(engine, position, limits, min(own.left_ms, search.time_ms or own.left_ms))
        own.press(engine.elapsed_ms)
        return answer


@dataclass(frozen=True)
class EngineSetup:
    dialect: Dialect
    command: tuple[str, ...]
    fixed: Mapping[str, Value]
    hang_seconds: float
    margin_ms: int
    folder: str

    def started(self) -> RunningEngine:
        return started_engine(self.dialect, self.command, self.fixed, self.hang_seconds, self.folder)


class RunningEngines:
    """The engines of this process: at most one for the player and one for the opponent."""

    def __init__(self) -> None:
        self._engines: dict[int, tuple[EngineSetup, RunningEngine]] = {}

    def engine(self, role: int, setup: EngineSetup) -> RunningEngine:
        if role not in self._engines or self._engines[role][0] != setup:
            self._stop(role)
            self._engines[role] = setup, setup.started()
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


class LastingAgent(EngineAgent):
    """An engine whose process lasts from one game to the next."""

    def __init__(self, setup: EngineSetup, role: int, weights: Mapping[str, Value], search: SearchSettings) -> None:
        super().__init__(setup.dialect, Path(setup.command[0]).name, weights, search)
        self._setup, self._role = setup, role

    def choose(self, history: GameHistory) -> Reply:
        try:
            return super().choose(history)
        except Forfeit as forfeit:
            reason = self._dialect.forfeit_reason(history, str(forfeit))
            whose = f"with {self._weights}" if self._weights else f"as {self._setup.command[0]}"
            ENGINES.note_forfeit(self._role, f"{reason}, {whose}, after: position {self._dialect.position(history)}")
            raise Forfeit(forfeit.fault, reason) from None

    def _engine(self) -> RunningEngine:
        return ENGINES.engine(self._role, self._setup)

    def _search_in_time(self, engine: RunningEngine, position: str, limits: str, time_ms: float) -> SearchResult:
        try:
            return engine.go(position, limits, int(time_ms) + self._setup.margin_ms, is_timed=True)
        except Forfeit as forfeit:
            if forfeit.fault == Fault.CRASH:
                raise
            allowed = f"its {time_ms:,.0f} ms and the margin of {self._setup.margin_ms:,} ms"
            raise Forfeit(Fault.OVERTIME, f"lost on time, taking more than {allowed}") from None
