"""The limits that other people's agents must keep, and the faults for which they forfeit a game."""

from dataclasses import dataclass
from enum import StrEnum

from plytune.engines.support.errors import check_range

MAX_WAIT_MS = 3_600_000
NO_PLY_LIMIT, HIGHEST_MAX_PLY = -1, 20
RESIGN = "RESIGN!"
RESIGNATION = "resignation"  # as the ending of a game, beside the faults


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
    """Raised when an agent resigns. The message is what it said."""


@dataclass(frozen=True)
class Limits:
    """The depth and times that other people's agents are allowed."""

    max_ply: int = NO_PLY_LIMIT  # for a protocol that tells the agent how deep it may search
    time_ms: int = 1000
    grace_ms: int = 100  # beyond the time for a move, for pipes and a busy machine
    start_ms: int = 30_000
    patience_ms: int = 2000  # how long to wait for an answer that is already late, to tell overtime from a hang

    def __post_init__(self) -> None:
        check_range("maxPly", self.max_ply, NO_PLY_LIMIT, HIGHEST_MAX_PLY)
        check_range("the time for a move, in ms,", self.time_ms, 1, MAX_WAIT_MS)
        check_range("the grace, in ms,", self.grace_ms, 0, MAX_WAIT_MS)
        check_range("the time to start, in ms,", self.start_ms, 1, MAX_WAIT_MS)
