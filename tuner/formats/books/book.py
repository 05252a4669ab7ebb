"""A book's openings, in two halves: one for tuning and one for measuring."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from plytune.engines.game.game import Game
from plytune.engines.game.history import Variation
from plytune.engines.game.notation import OpeningReader
from plytune.engines.kernels.interface import is_drawn
from plytune.engines.search.searcher import position_key
from plytune.engines.support.errors import InputError, error_prefix, log
from plytune.engines.support.wording import counted
from plytune.engines.user.inputs import MAX_BYTES
from plytune.tuner.formats.books.pdn import pdn_entries
from plytune.tuner.formats.books.reading import Contents, as_typed, read_openings, read_sample
from plytune.tuner.formats.books.sampling import Sample, sample, whole_or_sample
from plytune.tuner.formats.books.unpacking import text_chunks
from plytune.tuner.support.files import read_bytes

SHOWN_PROBLEMS = 5


@dataclass(frozen=True, eq=False)
class Openings:
    """The openings of a book, each as a position's text."""

    tuning: tuple[str, ...]
    measuring: tuple[str, ...]

    @classmethod
    def halved(cls, by_key: Mapping[int, str]) -> "Openings":
        """Divide the openings. The hash of a position decides its half, as it does for random openings.

        So an opening stays in its half when the book is edited, and the order of the lines makes no difference.
        """
        keys = sorted(by_key)
        halves = [[key for key in keys if key & 1 == parity] for parity in (0, 1)]
        if not all(halves):  # only in a tiny book
            halves = [keys[1::2], keys[::2]]
        return cls(*(tuple(by_key[key] for key in half) for half in halves))

    def whole(self) -> "Openings":
        """These openings, with all of them for measuring."""
        return Openings((), self.measuring + self.tuning)

    def __len__(self) -> int:
        return len(self.tuning) + len(self.measuring)

    def opening(self, seed: int) -> str:
        """The opening of a seed. Even seeds are for tuning, and odd ones for measuring."""
        half = self.measuring if seed & 1 else self.tuning
        return half[(seed >> 1) % len(half)]

    def warn_if_few(self, tuning_pairs: int, measuring_pairs: int) -> None:
        for purpose, half, pairs, consequence in (
            ("tuning", self.tuning, tuning_pairs, "the weights may suit only these"),
            ("measuring", self.measuring, measuring_pairs, "the Elo interval will be wider"),
        ):
            if pairs > len(half):
                asked = counted(pairs, "pair of games is", "pairs of games are")
                counts = f"{counted(len(half), 'opening')} for {purpose}, and {asked} asked"
                log.warning("The book is small: it has %s. Openings will repeat, and %s.", counts, consequence)


@dataclass(frozen=True)
class Book:
    """The openings of a file, and what was found in reading it."""

    contents: Contents
    openings: Openings
    plies: int  # taken from a longer line
    cut: int  # how many lines are longer
    finished: list[int]  # where the lines begin that leave no game to play
    sampling: list[str]  # a note, if only some of its games are read

    def text(self) -> str:
        contents = self.contents
        summary = (
            f"{counted(contents.games, 'game')}, {counted(contents.plies, 'ply', 'plies')}, "
            f"{len(contents.problems):,} rejected. {counted(len(self.openings), 'different opening')}: "
            f"{len(self.openings.tuning):,} for tuning and {len(self.openings.measuring):,} for measuring."
        )
        return "\n  ".join([summary, *self.findings()])

    @property
    def notes(self) -> list[str]:
        notes = [*self.sampling, *map(str, self.contents.remarks.values())]
        if self.cut:
            cut, plies = counted(self.cut, "game"), counted(self.plies, "ply", "plies")
            verb = "is" if self.plies == 1 else "are"
            notes.append(f"only the first {plies} (match.book_plies) {verb} taken from {cut}")
        if self.finished:
            finished = f"{counted(len(self.finished), 'game')} with nothing left to play"
            notes.append(f"no opening comes from {finished} (the first is at line {self.finished[0]})")
        return notes

    def findings(self, most: int | None = None) -> list[str]:
        """A line for each of the first `most` rejected games, and one for each note."""
        rejected = [f"Rejected {problem}" for problem in self.contents.problems[:most]]
        return rejected + [f"Note: {note}" for note in self.notes]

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


def read_book(game: Game, content: bytes, plies: int, seed: int) -> Book:
    """The book in a file's content. Lines that reach the same position are one opening."""
    chunks = map(as_typed, text_chunks(content))
    reader = game.rules.opening_reader()
    if reader:
        book = _by_reader(game, reader, sample(chunks, seed), plies)
    else:
        with game.rules.running():
            book = _by_notation(game, whole_or_sample(chunks, seed), plies)
    if not book.contents.games:
        raise InputError("it holds no game, position or list of moves")
    return book


def _by_notation(game: Game, drawn: Sample, plies: int) -> Book:
    rules, contents = game.rules, read_sample(game, drawn)
    openings: dict[int, str] = {}
    finished = []
    for number, (start, moves) in zip(contents.line_numbers, contents.lines, strict=True):
        end = Variation(start, moves[:plies]).end
        if is_drawn(end) or not rules.moves(end):
            finished.append(number)
        else:
            key, position = position_key(end), rules.position_text(end)
            openings[key] = min(position, openings.get(key, position))  # their counters may differ
    cut = sum(len(line.moves) > plies for line in contents.lines)
    return Book(contents, Openings.halved(openings), plies, cut, finished, drawn.notes)


def _by_reader(game: Game, reader: OpeningReader, drawn: Sample, plies: int) -> Book:
    openings: dict[int, str] = {}
    contents = Contents()
    finished, cut = [], 0
    for entry, opening in read_openings(game, reader, drawn, plies, contents):
        cut += len(entry.words) > plies
        if opening:
            key, position = opening
            openings[key] = position
        else:
            finished.append(entry.line)
    if contents.problems and not openings:
        raise InputError(f"none of its games can be played. Rejected {contents.problems[0]}")
    return Book(contents, Openings.halved(openings), plies, cut, finished, drawn.notes)


def options_in(game: Game, file: Path) -> list[str]:
    """The options that the tags of a file's first game set differently from `game`, as KEY=VALUE. It logs a note."""
    content = read_bytes(file, MAX_BYTES)
    with error_prefix(f"{file}: "):
        first = next(pdn_entries(next(text_chunks(content), "")), None)
    tags = {name: first.tags[name].strip() for name in game.options() if first and name in first.tags}
    changes = [
        f"game.{name}={tag}"
        for name, tag in tags.items()
        if tag.isalnum() or tag.isidentifier()
        if tag.lower() != str(game.options()[name]).lower()
    ]
    if changes:
        log.warning(
            "Note: its tags say %s, so it is read with those. A config that uses it must say the same.",
            " and ".join(changes),
        )
    return changes


def read_book_file(game: Game, file: Path, plies: int, seed: int) -> Book:
    content = read_bytes(file, MAX_BYTES)
    with error_prefix(f"{file}: "):
        return read_book(game, content, plies, seed)


@lru_cache(maxsize=2)
def book_openings(game: Game, content: bytes, plies: int, seed: int) -> Openings:
    """The openings to play from. A game that is rejected or already over is left out, with a warning."""
    book = read_book(game, content, plies, seed)
    left_out = len(book.contents.problems) + len(book.finished)
    if left_out:
        findings = "\n  ".join(book.findings(SHOWN_PROBLEMS))
        log.warning("%s of the book's games are left out. `plytune book` lists all.\n  %s", f"{left_out:,}", findings)
    elif book.sampling:
        log.warning("Note: %s.", *book.sampling)
    if len(book.openings) < 2:
        raise InputError(
            "it must hold at least two different openings. Games from one cannot show which player is stronger, "
            "and a run measures on other openings than it tunes on"
        )
    return book.openings
