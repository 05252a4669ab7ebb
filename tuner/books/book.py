"""A book of one of our games: its openings, and what was found in reading it."""

from dataclasses import dataclass
from typing import Any

from plytune.engines.errors import InputError
from plytune.engines.game import Game
from plytune.engines.interface import is_drawn
from plytune.engines.searcher import position_key
from plytune.tuner.books.entry import BookLine
from plytune.tuner.books.openings import Openings
from plytune.tuner.books.reading import Contents, read_games
from plytune.tuner.words import counted


@dataclass(frozen=True)
class Book:
    contents: Contents
    openings: Openings
    plies: int  # taken from a longer line
    finished: int  # lines that leave no game to play

    @property
    def summary(self) -> str:
        contents = self.contents
        return (
            f"{counted(contents.games, 'game')}, {counted(contents.plies, 'ply', 'plies')}, "
            f"{len(contents.problems):,} rejected. {counted(len(self.openings), 'different opening')}: "
            f"{len(self.openings.tuning):,} for tuning and {len(self.openings.measuring):,} for measuring."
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
            "openings": len(self.openings),
            "tuning_openings": len(self.openings.tuning),
            "measuring_openings": len(self.openings.measuring),
        }


def read_book(game: Game[Any], text: str, plies: int) -> Book:
    """Lines that reach the same position are one opening."""
    if (rules := game.plain()) is None:
        raise InputError(f"books of this kind are for checkers, kalah and tridchess, not for a {game.name!r} game")
    contents = read_games(rules, text)
    if not contents.games:
        raise InputError("it holds no game, position or list of moves")
    openings: dict[int, str] = {}
    finished = 0
    for start, moves in contents.lines:
        end = BookLine(start, moves[:plies]).end
        if is_drawn(end) or not rules.moves(end):
            finished += 1
        else:
            key, position = position_key(end), rules.position_text(end)
            openings[key] = min(position, openings.get(key, position))  # their counters may differ
    return Book(contents, Openings.halved(openings), plies, finished)
