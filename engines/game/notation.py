"""The ways in which people write a game's moves and positions in books, besides the game's own spelling."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.game.history import Variation
from plytune.engines.support.errors import InputError, shorten

ANNOTATIONS = "!?*+#."
DIGIT = re.compile("[0-9]")
MAX_REPEATED_PLIES = 20  # about a line of print

Opening = tuple[int, str]  # the key of the position that it reaches, and its text


@dataclass
class Entry:
    """A game or position of a book as it is written, before its moves are checked."""

    line: int  # where it begins in the file
    tags: dict[str, str] = field(default_factory=dict)  # names in lower case
    position: str | None = None  # None is the game's start
    words: list[str] = field(default_factory=list)  # the moves
    final: str | None = None  # the position that the moves are said to reach
    unmarked: str | None = None  # a list's line that may be a position rather than these moves
    result: str | None = None  # that ends its moves, such as 1-0
    ignored: list[str] = field(default_factory=list)  # labels and prose
    warning: str | None = None  # about how its position was read
    error: str | None = None  # in its syntax, such as an unclosed comment


class MoveError(InputError):
    def __init__(self, ply: int, problem: str) -> None:
        super().__init__(problem)
        self.ply = ply  # from 1


def illegal_move(words: list[str], ply: int, problem: str) -> MoveError:
    """The error for a word that is no legal move. It says so if a move, a turn or a longer run was written twice."""
    at = ply - 1
    for back in range(1, min(at, MAX_REPEATED_PLIES) + 1):
        length = back if back > 2 else 1  # further back, one equal word would be chance
        if words[at - back : at - back + length] == words[at : at + length]:
            return MoveError(ply, f"{shorten(words[at], 40)!r} repeats ply {ply - back}. {problem}")
    return MoveError(ply, problem)


class OpeningReader(ABC):
    """A game's own reader of the entries in a book, for rules that a library keeps."""

    @abstractmethod
    def as_pdn(self, text: str) -> str:
        """The text of a game, in PDN's syntax."""

    @abstractmethod
    def game(self, entry: Entry) -> Variation:
        """All the moves of an entry. Raises InputError for a fault."""

    @abstractmethod
    def opening(self, entry: Entry, plies: int) -> Opening | None:
        """The opening in an entry's first `plies`, or None if the game is then over. Raises InputError for a fault.

        The entry is left with one word for each ply.
        """


class Notation:
    """The default notation, which suits any game. A game may subclass it."""

    has_free_moves = False  # whether a move may look like a result or a variation, as 0-1 and (2,3) do

    def __init__(self, rules: BasicRules[Any]) -> None:
        self.rules = rules
        self._parse_move = lru_cache(maxsize=10_000)(rules.parse_move)  # the lines of a book share their first moves

    def tags(self, start: str) -> dict[str, object]:
        """The tags that tell a transcript's rules, and its first position if that is not the game's own."""
        tags: dict[str, object] = {option.title(): value for option, value in self.rules.options().items()}
        return tags if start == self.rules.position_text(self.rules.start()) else tags | {"SetUp": 1, "FEN": start}

    def check_tags(self, tags: dict[str, str]) -> None:
        """Refuse a game that was played by other rules."""
        for option, value in self.rules.options().items():
            if tags.get(option, str(value)).strip().lower() != str(value).lower():
                raise InputError(f"its {option} tag is {shorten(tags[option], 40)!r}, but game.{option} is {value}")

    def is_clearly_position(self, cell: str) -> bool:
        """Whether a cell of a list is meant as a position, valid or not."""
        return False

    def may_be_position(self, text: str) -> bool:
        """Whether a line that fails as moves may have been meant as a position."""
        return len(text.split()) >= len(self.rules.position_text(self.rules.start()).split()) - 1

    def warning_about(self, position: Any) -> str | None:
        """A warning, if a valid position may not have been meant as one."""
        return None

    def without_labels(self, cells: list[str]) -> tuple[list[str], list[str]]:
        """The cells of a list's line that hold moves, and the others."""
        return cells[:1], cells[1:]

    def tidy(self, entry: Entry) -> None:
        """Normalize the entry in place, so that it has one word for each ply."""

    def meanings(self, position: Any, word: str) -> list[tuple[int, bool]]:
        """The legal moves that `word` can mean, each with whether a likelier one exists. Raises InputError if none."""
        try:
            return [(self._parse_move(position, word), False)]
        except InputError:
            return [(self._parse_move(position, word.rstrip(ANNOTATIONS) or word), False)]


def partition_cells(cells: list[str], wanted: list[bool]) -> tuple[list[str], list[str]]:
    """The cells that are wanted, and the others that are not blank."""
    pairs = list(zip(cells, wanted, strict=True))
    return [cell for cell, keep in pairs if keep], [cell for cell, keep in pairs if not keep and cell.strip()]
