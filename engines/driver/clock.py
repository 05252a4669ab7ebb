"""Time controls such as 10+0.1 and 40/60, and the clock of one side in one game."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from plytune.engines.game.transcript import NO_TIME_CONTROL
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, shorten

SECONDS = r"[0-9]{1,6}(?:\.[0-9]{1,3})?|\.[0-9]{1,3}"
TIME_CONTROL = re.compile(rf"(?:([1-9][0-9]{{0,3}})/)?(?:([0-9]{{1,4}}):)?({SECONDS})s?(?:\+({SECONDS})s?)?")


class TimeControl(NamedTuple):
    moves: int  # after which the time is added again; 0 if it must last the whole game
    time_ms: int
    increment_ms: int

    @classmethod
    def parse(cls, text: str) -> "TimeControl":
        """Read MOVES/MINUTES:SECONDS+INCREMENT, as cutechess and fastchess do. Only the seconds are required."""
        if found := TIME_CONTROL.fullmatch("".join(text.lower().split())):
            moves, minutes, seconds, increment = (float(part or 0) for part in found.groups())
            if minutes or seconds or increment:
                return cls(int(moves), round(1000 * (60 * minutes + seconds)), round(1000 * increment))
        raise InputError(
            f"clock is {shorten(text, 40)!r}, but must be seconds with an increment, not both 0, as in 10+0.1, "
            "or moves and seconds, as in 40/60"
        )

    def __str__(self) -> str:
        """As PGN's TimeControl tag has it."""
        moves = f"{self.moves}/" if self.moves else ""
        increment = f"+{self.increment_ms / 1000:g}" if self.increment_ms else ""
        return f"{moves}{self.time_ms / 1000:g}{increment}"


@dataclass
class Clock:
    control: TimeControl
    left_ms: float
    moves_to_go: int

    @classmethod
    def started(cls, text: str) -> "Clock":
        control = TimeControl.parse(text)
        # cutechess and fastchess give the increment before the first move too.
        return cls(control, control.time_ms + control.increment_ms, control.moves)

    def press(self, taken_ms: float) -> None:
        """Count a move. One that overran within the margin leaves the clock at 0, and not in debt."""
        self.left_ms = max(0, self.left_ms - taken_ms) + self.control.increment_ms
        if self.control.moves:
            self.moves_to_go -= 1
            if not self.moves_to_go:
                self.left_ms, self.moves_to_go = self.left_ms + self.control.time_ms, self.control.moves


def time_control_text(search: SearchSettings) -> str:
    """A player's limit on time, as cutechess and fastchess write it in PGN."""
    if search.clock:
        return str(TimeControl.parse(search.clock))
    return f"{search.time_ms / 1000:g}/move" if search.time_ms else NO_TIME_CONTROL


def clocks_text(clocks: Mapping[str, Clock], mover: Clock) -> str:
    """Each side's clock as `go` takes it. Some engines read a time of 0 as no limit, so the least is 1."""
    words = [f"{side}time {max(1, int(clock.left_ms))}" for side, clock in clocks.items()]
    words += [f"{side}inc {clock.control.increment_ms}" for side, clock in clocks.items()]
    if mover.moves_to_go:
        words.append(f"movestogo {mover.moves_to_go}")
    return " ".join(words)
