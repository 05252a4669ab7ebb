"""The openings of a book, in two halves: one for tuning and one for measuring."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from plytune.engines.errors import InputError
from plytune.engines.game import Game
from plytune.engines.interface import is_drawn
from plytune.engines.searcher import position_key
from plytune.tuner.books.entry import Line
from plytune.tuner.books.reading import Contents, read_games

BOOK_PLIES = 20


@dataclass(frozen=True)
class Book:
    contents: Contents
    tuning: list[Line]
    measuring: list[Line]
    plies: int  # taken from a longer line
    finished: int  # lines that leave no game to play

    @property
    def size(self) -> int:
        return len(self.tuning) + len(self.measuring)

    @property
    def summary(self) -> str:
        contents = self.contents
        return (
            f"{counted(contents.games, 'game')}, {counted(contents.plies, 'ply', 'plies')}, "
            f"{len(contents.problems):,} rejected. {counted(self.size, 'different opening')}: "
            f"{len(self.tuning):,} for tuning and {len(self.measuring):,} for measuring."
        )

    @property
    def notes(self) -> list[str]:
        notes = list(map(str, self.contents.remarks.values()))
        if cut := sum(len(line.moves) > self.plies for line in self.contents.lines):
            notes.append(f"only the first {self.plies} plies (match.book_plies) are taken from {counted(cut, 'game')}")
        if self.finished:
            notes.append(f"no opening comes from {counted(self.finished, 'game')} with nothing left to play")
        return notes

    def findings(self, most: int | None = None) -> list[str]:
        """The first few problems, and the notes."""
        return [*(f"Rejected {it}" for it in self.contents.problems[:most]), *(f"Note: {it}" for it in self.notes)]

    def table(self) -> dict[str, object]:
        contents = self.contents
        return {
            "games": contents.games,
            "plies": contents.plies,
            "problems": [problem._asdict() for problem in contents.problems],
            "notes": self.notes,
            "openings": self.size,
            "tuning_openings": len(self.tuning),
            "measuring_openings": len(self.measuring),
        }

    def opening(self, seed: int) -> Line:
        """Even seeds are for tuning, and odd ones for measuring."""
        half = self.measuring if seed & 1 else self.tuning
        return half[(seed >> 1) % len(half)]


@lru_cache(maxsize=2)
def read_book(game: Game[Any], text: str, plies: int) -> Book:
    """Lines that reach the same position are one opening, and the order of the lines makes no difference.

    The hash of a position decides its half, as it does for random openings. So an opening stays in its half when
    the book is edited, and weights tuned with one book can be measured with another.
    """
    contents = read_games(game, text)
    if not contents.games:
        raise InputError("it holds no game, position or list of moves")
    openings: dict[int, Line] = {}
    finished = 0
    for start, moves in contents.lines:
        line = Line(start, moves[:plies])
        end = line.end
        if is_drawn(end) or not game.moves(end):
            finished += 1
        else:
            key = position_key(end)
            openings[key] = min(line, openings.get(key, line))
    keys = sorted(openings)
    halves = [[key for key in keys if key & 1 == parity] for parity in (0, 1)]
    if not all(halves):  # only in a tiny book
        halves = [keys[1::2], keys[::2]]
    tuning, measuring = ([openings[key] for key in half] for half in halves)
    return Book(contents, tuning, measuring, plies, finished)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
