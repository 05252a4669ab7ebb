"""One side of a tournament's game, and the ways in which it can lose off the board."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, NamedTuple

from plytune.engines.checkers.protocol import HIGHEST_MAX_PLY, NO_PLY_LIMIT
from plytune.engines.engine import Engine, value_text
from plytune.engines.errors import check_range
from plytune.engines.interface import P
from plytune.engines.line import Line

MAX_WAIT_MS = 3_600_000
RESIGN = "RESIGN!"


class Fault(StrEnum):
    NO_MOVE = "no_move"
    ILLEGAL = "illegal"
    FALSE_CLAIM = "false_claim"
    CRASH = "crash"
    HANG = "hang"
    OVERTIME = "overtime"


class Forfeit(Exception):
    def __init__(self, fault: Fault, reason: str) -> None:
        super().__init__(reason)
        self.fault = fault


class Resignation(Exception):
    """The message is what the agent said."""


@dataclass(frozen=True)
class Limits:
    """What outside agents are allowed."""

    max_ply: int = NO_PLY_LIMIT  # checkers' maxPly
    time_ms: int = 1000
    grace_ms: int = 100  # beyond the time for a move, for pipes and a busy machine
    start_ms: int = 30_000
    patience_ms: int = 2000  # how long to wait for an answer that is already late, to tell overtime from a hang

    def __post_init__(self) -> None:
        check_range("maxPly", self.max_ply, NO_PLY_LIMIT, HIGHEST_MAX_PLY)
        check_range("the time for a move, in ms,", self.time_ms, 1, MAX_WAIT_MS)
        check_range("the grace, in ms,", self.grace_ms, 0, MAX_WAIT_MS)
        check_range("the time to start, in ms,", self.start_ms, 1, MAX_WAIT_MS)


class Claim(NamedTuple):
    """That the game is over."""

    text: str
    result: int  # 1, 0 or -1 for the side that starts the game


class Reply(NamedTuple):
    move: int  # a legal one
    comment: str = ""
    stats: str = ""
    claim: Claim | None = None


class Contestant(ABC, Generic[P]):
    """Plays a single game, and must then be closed."""

    def introduce(self) -> str:
        """Get ready to play, and say who plays. May raise Forfeit."""
        return ""

    @abstractmethod
    def choose(self, line: Line) -> Reply:
        """Asked only where a move is legal. May raise Forfeit or Resignation."""

    def observe(self, position: P, move: int) -> None:
        """The opponent has played `move` in `position`."""

    def close(self) -> None:
        pass


class OwnPlayer(Contestant[P]):
    """Our own search. Its depth limits it, not the clock."""

    def __init__(self, engine: Engine[P]) -> None:
        self._engine = engine

    def choose(self, line: Line) -> Reply:
        thought = self._engine.think(line.present, line.earlier)
        assert thought.move is not None
        return Reply(thought.move, f"value: {value_text(thought.value)}" if thought.depth else "", thought.statistics)
