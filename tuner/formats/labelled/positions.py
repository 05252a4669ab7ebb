"""Positions and games with their results: EPD with c9, lines such as `FEN [1.0]`, PGN and PDN."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from plytune.engines.game.game import Game
from plytune.engines.game.history import Variation
from plytune.engines.game.notation import DIGIT, Entry
from plytune.engines.game.transcript import END_OF_OPENING
from plytune.engines.support.errors import InputError, shorten
from plytune.tuner.formats.books.pdn import is_pdn, pdn_entries
from plytune.tuner.formats.books.reading import as_typed, entry_line
from plytune.tuner.formats.books.sampling import pdn_games
from plytune.tuner.formats.labelled.examples import RESULT_WORDS
from plytune.tuner.support.numbers import counted

RESULT = r"1/2-1/2|½-½|[12]-0|0-[12]|1-1|1/2|[01](?:[.,][0-9]{1,9})?"
# A bare 1 or 0 at the end of a line could be a FEN's counter, so it needs a mark before it or a decimal point.
LABEL = re.compile(
    rf"""\bc9\s+"({RESULT})"\s*;?|\[\s*({RESULT})\s*\]|"({RESULT})"\s*;?\s*$|[|;\t]\s*({RESULT})\s*;?\s*$"""
    rf"""|[ ,]\s*((?=[01][.]|[012][-/]|½)(?:{RESULT}))\s*;?\s*$""",
    re.IGNORECASE,
)
# How a game ended that was not decided on the board, as the PGN standard, match runners and servers put it.
FORFEIT = re.compile(
    r"\b(?:forfeit\w*|on time|time ?(?:out|loss)|out of time|abandon\w*|illegal|infraction|disconnect\w*|stall(?:s|ed)?"
    r"|crash(?:es|ed)?|unterminated|emergency|death)\b",
    re.IGNORECASE,
)
LAST_COMMENT = re.compile(r"\{([^{}]*+)\}\s*+\S++\s*+\Z")  # before the result
OPENING_COMMENT = re.compile(r"\{\s*+(?:book|" + END_OF_OPENING.replace(" ", r"\s") + r")\s*+\}", re.IGNORECASE)
MAX_LINE = 2000
FAULTY_SHARE, ALWAYS_ALLOWED = 0.05, 100  # of the games; with more faults, the file is probably not what it seems
EXPECTED = 'a position with its result, as in FEN [1.0] or EPD c9 "1-0";'


class Labelled(NamedTuple):
    variation: Variation  # a position alone has no moves
    result: float  # from 0 to 1, for the side that starts the game
    game: int | None = None  # if it is a whole game, a number that only the other game of its pair shares
    first_ply: int = 0  # the plies before this were no player's choice


def forfeits_note(games: int) -> str:
    return f"Left out: {counted(games, 'game')} lost on time or otherwise forfeited."


class LabelledReader:
    """Reads the lines of a file. A faulty game is left out with a note, as long as there are few."""

    def __init__(self, game: Game) -> None:
        self._label, self._reader = game.label, game.rules.opening_reader()
        self._notation: Any = None if self._reader else game.rules.notation()
        self._read = self._unfinished = self._forfeits = 0  # counts of entries
        self._faults: list[str] = []
        self._unpaired: tuple[object, int] | None = None  # the last game's set opening, and its number

    @property
    def notes(self) -> list[str]:
        notes = []
        if self._faults:
            first = self._faults[0].rstrip(".")
            notes.append(f"Left out: {len(self._faults):,} of {self._read:,} entries, the first at {first}.")
        if self._unfinished:
            notes.append(f"Left out: {counted(self._unfinished, 'game')} with no result.")
        if self._forfeits:
            notes.append(forfeits_note(self._forfeits))
        return notes

    def read(self, batches: Iterator[list[str]]) -> Iterator[Labelled]:
        first = next(batches, [])
        lines = map(as_typed, chain(first, chain.from_iterable(batches)))
        yield from self._games(lines) if is_pdn("\n".join(first)) else self._positions(lines)
        if self._faults and len(self._faults) == self._read:
            raise InputError(f"none of it can be read as {self._label}. At {self._faults[0]}")
        if self._forfeits and self._forfeits == self._read:
            raise InputError("all its games were lost on time or otherwise forfeited, so there is nothing to fit")

    def _games(self, lines: Iterable[str]) -> Iterator[Labelled]:
        for line, written in pdn_games(lines):
            text = self._reader.as_pdn(written) if self._reader else written
            entries = list(pdn_entries(text, line))
            for entry in entries:
                if not (entry.tags or any(map(DIGIT.search, entry.words))):
                    continue  # a title
                self._read += 1
                results = {RESULT_WORDS.get(one or "") for one in (entry.tags.get("result"), entry.result)} - {None}
                try:
                    if len(results) > 1:
                        raise InputError("its Result tag and the result after its moves differ")
                    result = next(iter(results), None)
                    if result is None:
                        self._unfinished += 1
                    elif _is_forfeit(entry, text if entry is entries[-1] else ""):
                        self._forfeits += 1
                    else:
                        yield self._labelled_game(entry, result, text, line)
                except InputError as error:
                    self._reject(entry.line, error)

    def _labelled_game(self, entry: Entry, result: float, text: str, line: int) -> Labelled:
        """The game of an entry, which is in the text that begins at that line."""
        variation, first_ply = self._variation(entry), 0
        marks = list(OPENING_COMMENT.finditer(text))
        if marks:
            for opening in pdn_entries(text[: marks[-1].start()], line):
                if opening.line == entry.line and opening.result is None:
                    first_ply = len(self._variation(opening).moves)
        # Neighbours with one set opening are a pair, and are held out together.
        set_opening = (entry.position, variation.moves[:first_ply]) if entry.position or first_ply else None
        if set_opening and self._unpaired and self._unpaired[0] == set_opening:
            number, self._unpaired = self._unpaired[1], None
        else:
            number, self._unpaired = self._read, (set_opening, self._read)
        return Labelled(variation, result, number, first_ply)

    def _positions(self, lines: Iterable[str]) -> Iterator[Labelled]:
        for number, line in enumerate(lines, start=1):
            text = line.strip()
            if text.startswith(("#", "//")) or not DIGIT.search(text):
                continue
            self._read += 1
            try:
                label = LABEL.search(text[:MAX_LINE])
                if not label:
                    raise InputError(f"{shorten(text, 60)!r} must be {EXPECTED}")
                word = label[label.lastindex or 0]
                result = RESULT_WORDS[word] if word in RESULT_WORDS else float(word.replace(",", "."))
                if result > 1:
                    raise InputError(f"its result is {word}, but must be from 0 to 1")
                position = text[: label.start()].partition("|")[0].strip(' \t",;')
                yield Labelled(self._variation(Entry(number, position=position or "?")), result)
            except InputError as error:
                self._reject(number, error)

    def _variation(self, entry: Entry) -> Variation:
        if entry.error:
            raise InputError(entry.error)
        if self._reader:
            return self._reader.game(entry)
        self._notation.tidy(entry)
        return entry_line(self._notation, entry)

    def _reject(self, line: int, error: InputError) -> None:
        self._faults.append(f"line {line:,}: {error}")
        if len(self._faults) > max(ALWAYS_ALLOWED, FAULTY_SHARE * self._read):
            raise InputError(
                f"{len(self._faults):,} of its first {self._read:,} entries are faulty, as at {self._faults[0]}"
            )


def _is_forfeit(entry: Entry, text: str) -> bool:
    """Whether a game was forfeited, by its Termination tag or else by the comment with which its text ends."""
    ending = entry.tags.get("termination")
    if ending:
        for name in filter(None, (entry.tags.get(side) for side in ("white", "black"))):
            ending = ending.removeprefix(f"{name} ")  # a player may be called Crash
        return bool(FORFEIT.search(ending))
    comment = LAST_COMMENT.search(text)
    return bool(comment and FORFEIT.search(comment[1]))
