"""Positions and games with their results: EPD with c9, lines such as `FEN [1.0]`, PGN and PDN."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from plytune.engines.base.game import Game
from plytune.engines.base.line import Variation
from plytune.engines.base.notation import DIGIT, Entry
from plytune.engines.core.errors import InputError, shorten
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
MAX_LINE = 2000
FAULTY_SHARE, ALWAYS_ALLOWED = 0.05, 100  # of the games; with more faults, the file is probably not what it seems
EXPECTED = 'a position with its result, as in FEN [1.0] or EPD c9 "1-0";'


class Labelled(NamedTuple):
    variation: Variation  # a position alone has no moves
    result: float  # from 0 to 1, for the side that starts the game
    game: int | None = None  # its number, if it is a whole game
    first_ply: int = 0  # the plies before this were no player's choice


class LabelledReader:
    """Reads the lines of a file. A faulty game is left out with a note, as long as there are few."""

    def __init__(self, game: Game) -> None:
        self._game, self._reader = game, game.opening_reader()
        self._notation: Any = None if self._reader else game.notation()
        self._read, self._faults, self._unfinished = 0, list[str](), 0

    @property
    def notes(self) -> list[str]:
        faulty = f"Left out: {len(self._faults):,} of {self._read:,} entries, the first at {{}}."
        notes = [faulty.format(fault.rstrip(".")) for fault in self._faults[:1]]
        return notes + [f"Left out: {counted(self._unfinished, 'game')} with no result."] * bool(self._unfinished)

    def read(self, batches: Iterator[list[str]]) -> Iterator[Labelled]:
        first = next(batches, [])
        lines = map(as_typed, chain(first, chain.from_iterable(batches)))
        yield from self._games(lines) if is_pdn("\n".join(first)) else self._positions(lines)
        if self._faults and len(self._faults) == self._read:
            raise InputError(f"none of it can be read as {self._game.label}. At {self._faults[0]}")

    def _games(self, lines: Iterable[str]) -> Iterator[Labelled]:
        for line, text in pdn_games(lines):
            for entry in pdn_entries(self._reader.as_pdn(text) if self._reader else text, line):
                if not (entry.tags or any(map(DIGIT.search, entry.words))):
                    continue  # a title
                self._read += 1
                results = {RESULT_WORDS.get(one or "") for one in (entry.tags.get("result"), entry.result)} - {None}
                try:
                    if len(results) > 1:
                        raise InputError("its Result tag and the result after its moves differ")
                    if (result := next(iter(results), None)) is None:
                        self._unfinished += 1
                    else:
                        yield Labelled(self._variation(entry), result, self._read)
                except InputError as error:
                    self._reject(entry.line, error)

    def _positions(self, lines: Iterable[str]) -> Iterator[Labelled]:
        for number, line in enumerate(lines, start=1):
            if not (text := line.strip()) or text.startswith(("#", "//")) or not DIGIT.search(text):
                continue
            self._read += 1
            try:
                if not (label := LABEL.search(text[:MAX_LINE])):
                    raise InputError(f"{shorten(text, 60)!r} must be {EXPECTED}")
                word = label[label.lastindex or 0]
                if (result := RESULT_WORDS[word] if word in RESULT_WORDS else float(word.replace(",", "."))) > 1:
                    raise InputError(f"its result is {word}, but must be from 0 to 1")
                position = text[: label.start()].partition("|")[0].strip(' \t",;')
                yield Labelled(self._variation(Entry(number, position=position or "?")), result)
            except InputError as error:
                self._reject(number, error)

    def _variation(self, entry: Entry) -> Variation:
        if entry.error:
            raise InputError(entry.error)
        rules = self._game.rules()
        if self._reader:
            return self._reader.game(entry)
        self._notation.tidy(entry)
        start, moves = entry_line(self._notation, entry)
        is_own = self._notation.game is rules  # or else it has the same rules, but not the user's terms
        return Variation(start if is_own else rules.parse_position(self._notation.game.position_text(start)), moves)

    def _reject(self, line: int, error: InputError) -> None:
        self._faults.append(f"line {line:,}: {error}")
        if len(self._faults) > max(ALWAYS_ALLOWED, FAULTY_SHARE * self._read):
            raise InputError(
                f"{len(self._faults):,} of its first {self._read:,} entries are faulty, as at {self._faults[0]}"
            )
