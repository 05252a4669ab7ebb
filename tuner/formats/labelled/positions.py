"""Positions and games with their results: lists of positions, PGN and PDN.

A file is cut into batches, which is quick. Each batch is then read by itself, and so by any worker.
"""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from plytune.engines.game.history import Variation
from plytune.engines.game.notation import DIGIT, Entry
from plytune.engines.game.rules import Rules
from plytune.engines.game.transcript import END_OF_OPENING
from plytune.engines.kernels.hashing import stable_hash
from plytune.engines.support.errors import InputError
from plytune.engines.support.wording import counted
from plytune.tuner.formats.books.pdn import is_pdn, pdn_entries
from plytune.tuner.formats.books.reading import as_typed, entry_line, tidy
from plytune.tuner.formats.books.sampling import Passage, pdn_games
from plytune.tuner.formats.labelled.examples import RESULT_WORDS
from plytune.tuner.formats.labelled.lines import MAX_LINE, Headings, Line, read_line

# How a game ended that was not decided on the board, as the PGN standard, match runners and servers put it.
FORFEIT = re.compile(
    r"\b(?:forfeit\w*|on time|time ?(?:out|loss)|out of time|abandon\w*|illegal|infraction|disconnect\w*|stall(?:s|ed)?"
    r"|crash(?:es|ed)?|unterminated|emergency|death)\b",
    re.IGNORECASE,
)
LAST_COMMENT = re.compile(r"\{([^{}]*+)\}\s*+\S++\s*+\Z")  # before the result
OPENING_COMMENT = re.compile(r"\{\s*+(?:book|" + END_OF_OPENING.replace(" ", r"\s") + r")\s*+\}", re.IGNORECASE)
BATCH_LETTERS = 1 << 16
FAULTY_SHARE, ALWAYS_ALLOWED = 0.05, 100  # of the games; with more faults, the file is probably not what it seems


class Labelled(NamedTuple):
    variation: Variation
    result: float  # for the side that starts the game. In a list of positions, it is as it was written
    game: int | None = None  # a number for its game, if that is known
    first_ply: int = 0  # the plies before this were no player's choice
    set_opening: int = 0  # a hash of those plies, if there are any. Neighbours that share it are a pair
    score: float = math.nan
    is_position: bool = False  # and not a whole game


@dataclass
class Tally:
    """How many games or positions were read, and how many of them were left out. A few may be faulty."""

    read: int = 0
    unfinished: int = 0
    forfeits: int = 0
    faults: int = 0
    first_fault: str = ""

    def reject(self, line: int, error: InputError) -> None:
        self.faults += 1
        self.first_fault = self.first_fault or f"line {line:,}: {error}"

    def add(self, later: "Tally") -> None:
        """Count a further batch. Raises InputError if there are now too many faults."""
        self.read += later.read
        self.unfinished += later.unfinished
        self.forfeits += later.forfeits
        self.faults += later.faults
        self.first_fault = self.first_fault or later.first_fault
        if self.faults > max(ALWAYS_ALLOWED, FAULTY_SHARE * self.read):
            raise self._too_many_faults("its first")

    def check(self, label: str) -> None:
        """Raise InputError if, at the end, most entries are faulty, or none is of any use."""
        if self.faults and self.faults == self.read:
            raise InputError(f"none of it can be read as {label}. At {self.first_fault}")
        if self.faults > self.read / 2:
            raise self._too_many_faults("its")
        if self.unfinished and self.unfinished == self.read:
            raise InputError(
                "none of its games has a result. If it lists positions, begin each line with the position, or name the "
                "columns in a header such as result,fen"
            )
        if self.forfeits and self.forfeits == self.read:
            raise InputError("all its games were lost on time or otherwise forfeited, so there is nothing to fit")

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.faults:
            first = self.first_fault.rstrip(".")
            notes.append(f"Left out: {self.faults:,} of {self.read:,} entries, the first at {first}.")
        if self.unfinished:
            notes.append(f"Left out: {counted(self.unfinished, 'game')} with no result.")
        if self.forfeits:
            notes.append(f"Left out: {counted(self.forfeits, 'game')} lost on time or otherwise forfeited.")
        return notes

    def _too_many_faults(self, which: str) -> InputError:
        return InputError(f"{self.faults:,} of {which} {self.read:,} entries are faulty, as at {self.first_fault}")


class PositionBatch(NamedTuple):
    """Some lines of a list of positions."""

    first_line: int
    text: str
    headings: Headings | None

    def read(self, rules: Rules[Any], tally: Tally) -> Iterator[Labelled]:
        entries, lines = EntryReader(rules), dict(self._lines(rules))
        cells = [line.cells for line in lines.values() if isinstance(line, Line)]
        has_scores = cells.count(3) > cells.count(2)
        for number, line in lines.items():
            tally.read += 1
            try:
                if isinstance(line, InputError):
                    raise line
                if has_scores and line.cells == 2:  # or a score of 0 would pass for a loss
                    raise InputError("it lacks its score or its result, which the lines around it have")
                variation = entries.variation(Entry(number, position=line.position or "?"))
            except InputError as error:
                tally.reject(number, error)
            else:
                game = None if line.game is None else stable_hash(line.game)
                yield Labelled(variation, line.result, game, score=line.score, is_position=True)

    def _lines(self, rules: Rules[Any]) -> Iterator[tuple[int, Line | InputError]]:
        """The number of each line that is no title or comment, and what it holds or what is wrong with it."""
        has_commas = "," in rules.position_text(rules.start())
        for number, text in enumerate(as_typed(self.text).split("\n"), start=self.first_line):
            is_title = self.headings is not None and number <= self.headings.line
            if is_title or text.lstrip(' \t"').startswith(("#", "//")) or not DIGIT.search(text):
                continue
            try:
                if len(text) > MAX_LINE:
                    raise InputError(f"it is longer than the limit of {MAX_LINE:,} characters")
                yield number, self.headings.read(text) if self.headings else read_line(text, has_commas)
            except InputError as error:
                yield number, error


class GameBatch(NamedTuple):
    """Some games of PGN, PDN or the like."""

    passages: list[Passage]

    def read(self, rules: Rules[Any], tally: Tally) -> Iterator[Labelled]:
        reader = EntryReader(rules)
        for line, written in self.passages:
            text = reader.as_pdn(written)
            entries = list(reader.entries(text, line))
            for place, entry in enumerate(entries):
                if not (entry.tags or any(map(DIGIT.search, entry.words))):
                    continue  # a title
                tally.read += 1
                results = {RESULT_WORDS.get(one or "") for one in (entry.tags.get("result"), entry.result)} - {None}
                try:
                    if len(results) > 1:
                        raise InputError("its Result tag and the result after its moves differ")
                    result = next(iter(results), None)
                    if result is None:
                        tally.unfinished += 1
                    elif _is_forfeit(entry, text if entry is entries[-1] else ""):
                        tally.forfeits += 1
                    else:
                        variation, first_ply = reader.variation(entry), reader.set_plies(entry, text, line)
                        number = line << 32 | place  # several games may share a line
                        yield Labelled(variation, result, number, first_ply, _set_opening(entry, variation, first_ply))
                except InputError as error:
                    tally.reject(entry.line, error)


class EntryReader:
    """Reads the positions and moves of entries, by a game's own reader or else by its notation."""

    def __init__(self, rules: Rules[Any]) -> None:
        self._reader = rules.opening_reader()
        self._notation: Any = None if self._reader else rules.notation()

    def as_pdn(self, text: str) -> str:
        return self._reader.as_pdn(text) if self._reader else text

    def entries(self, text: str, line: int) -> Iterator[Entry]:
        return pdn_entries(text, line, free_moves=not self._reader and self._notation.has_free_moves)

    def variation(self, entry: Entry) -> Variation:
        if entry.error:
            raise InputError(entry.error)
        if self._reader:
            return self._reader.game(entry)
        tidy(self._notation, entry)
        return entry_line(self._notation, entry)

    def set_plies(self, entry: Entry, text: str, line: int) -> int:
        """The length of an entry's set opening, by the comments in the text, which begins at that line."""
        plies = 0
        marks = list(OPENING_COMMENT.finditer(text))
        if marks:
            # The ellipsis shows that the game goes on, so that a last move such as 0-1 is no result.
            # It has its own line, or a last move such as 4 would be taken for a move's number.
            for opening in self.entries(f"{text[: marks[-1].start()].rstrip()}\n...", line):
                if opening.line == entry.line and opening.result is None:
                    plies = len(self.variation(opening).moves)
        return plies


def text_batches(lines: Iterator[list[str]], headings: Headings | None) -> Iterator[PositionBatch | GameBatch]:
    """Cut up a file, whose lines come in lists. A batch stays the same when more is added to the file's end."""
    first = next(lines, [])
    every_line = chain(first, chain.from_iterable(lines))
    if not headings and is_pdn(as_typed("\n".join(first))):
        return map(GameBatch, _gathered(pdn_games(map(as_typed, every_line))))
    return (
        PositionBatch(batch[0][0], "\n".join([line for _, line in batch]), headings)
        for batch in _gathered(enumerate(every_line, start=1))
    )


def _gathered(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    batch, letters = [], 0
    for passage in passages:
        batch.append(passage)
        letters += len(passage[1]) + 1
        if letters >= BATCH_LETTERS:
            yield batch
            batch, letters = [], 0
    if batch:
        yield batch


def _set_opening(entry: Entry, variation: Variation, plies: int) -> int:
    return stable_hash(repr((entry.position, variation.moves[:plies]))) if entry.position or plies else 0


def _is_forfeit(entry: Entry, text: str) -> bool:
    """Whether a game was forfeited, by its Termination tag or else by the comment with which its text ends."""
    ending = entry.tags.get("termination")
    if ending:
        for name in filter(None, (entry.tags.get(side) for side in ("white", "black"))):
            ending = ending.removeprefix(f"{name} ")  # a player may be called Crash
        return bool(FORFEIT.search(ending))
    comment = LAST_COMMENT.search(text)
    return bool(comment and FORFEIT.search(comment[1]))
