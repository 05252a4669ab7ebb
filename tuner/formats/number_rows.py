"""Reading tables of names and numbers, as spreadsheets save them and as people type them."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from plytune.engines.support.errors import InputError, log, shorten
from plytune.tuner.formats.dialect import COMMENT_MARKS, DELIMITERS, NUMBER, Dialect, split_rows

WORD = re.compile(f'[^{DELIMITERS}"\\s]+')


class TableRow(NamedTuple):
    line: int
    before: list[str]  # numbers in front of the name
    name: str  # the first cell that is no number, if there is one
    after: list[str]

    @property
    def numbers(self) -> list[str]:
        """The numbers after the name, or else those before it."""
        return list(filter(NUMBER.fullmatch, self.after)) or self.before

    @property
    def text(self) -> str:
        return " ".join(filter(None, [*self.before, self.name, *self.after]))

    @property
    def words(self) -> list[str]:
        """Its parts between delimiters of any kind, since a row may have another one than its table."""
        return WORD.findall(self.text)


class NumberTable:
    """A table's rows. Comments and empty cells are left out."""

    def __init__(self, text: str, numbers: int) -> None:
        """Guess the delimiter: the first that gives the most rows with at least `numbers` numbers."""

        def fit(delimiter: str) -> list[int]:
            named = [row for row in _rows(text, delimiter) if row.name]
            return [sum(len(row.numbers) >= least for row in named) for least in (numbers, 1)]

        self._dialect = Dialect.guess(fit)
        self.rows = list(_rows(text, self._dialect.delimiter))
        for row in self.rows:
            for number in row.numbers:
                self._dialect.observe(number)

    def body(self, is_data: Callable[[TableRow], bool]) -> Iterator[TableRow]:
        """The rows from the first that `is_data`. A title with a number in it is skipped with a note."""
        first = next((place for place, row in enumerate(self.rows) if is_data(row)), len(self.rows))
        for row in self.rows[:first]:
            if any(map(NUMBER.fullmatch, row.words)):
                log.warning("Line %d is taken for a title, and skipped: %r", row.line, shorten(row.text, 60))
        for row in self.rows[first:]:
            if not row.name:
                raise InputError(f"line {row.line}: {shorten(row.text, 60)!r} has no name")
            yield row

    def value(self, number: str) -> float:
        """A cell's number. If it is ambiguous, the error's message is meant to follow the cell's name."""
        return self._dialect.value(number)


def note_repeat(row: TableRow) -> None:
    log.warning("Line %d gives %r again with the same numbers, so it counts once.", row.line, shorten(row.name, 40))


def _rows(text: str, delimiter: str) -> Iterator[TableRow]:
    for line, row in split_rows(text, delimiter):
        cells = list(filter(None, row))
        place = next((place for place, cell in enumerate(cells) if not NUMBER.fullmatch(cell)), None)
        if place is None:
            if cells:
                yield TableRow(line, cells, "", [])
        elif not cells[0].startswith(COMMENT_MARKS):
            yield TableRow(line, cells[:place], cells[place], cells[place + 1 :])
