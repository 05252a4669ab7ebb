"""A game or position of a file, before and after its moves are checked."""

from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

from plytune.engines.interface import play


@dataclass
class Entry:
    """As it is written."""

    line: int  # where it begins in the file
    tags: dict[str, str] = field(default_factory=dict)  # names in lower case
    position: str | None = None  # None is the game's start
    words: list[str] = field(default_factory=list)  # the moves
    final: str | None = None  # the position that the moves are said to reach
    unmarked: str | None = None  # a list's line that may be a position rather than these moves
    ignored: list[str] = field(default_factory=list)  # labels and prose
    doubt: str | None = None  # about how its position is read
    flaw: str | None = None  # in its layout


class BookLine(NamedTuple):
    """Legal moves from a position."""

    start: Any
    moves: tuple[int, ...] = ()

    @property
    def end(self) -> Any:
        return reduce(play, self.moves, self.start)
