"""Reading rows of names and numbers, as spreadsheets save them and as people type them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from plytune.engines.support.errors import InputError, log, shorten

DELIMITERS = "\t;,|=: "  # the likelier ones first
NUMBER = re.compile(r"[-+]?+(?:[0-9]++(?:[.,][0-9]*+)*+|[.,][0-9]++)(?:e[-+]?+[0-9]++)?+", re.IGNORECASE)
GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}")  # thousands to some, and decimals to others
COMMENT_MARKS = ("#", "//")
WORD = re.compile(f'[^{DELIMITERS}"\\s]+')


def plain(text: str) -> str:
    """Text with the minus signs and spaces of a keyboard in place of typeset ones."""
    return text.replace("\N{MINUS SIGN}", "-").replace("\N{NO-BREAK SPACE}", " ")


def split_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and its cells, without the apostrophe by which a spreadsheet marks text."""
    reader = csv.reader(io.StringIO(plain(text)), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, [cell.strip().removeprefix("'") for cell in row]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None


class Dialect:
    """A sheet's delimiter and decimal mark. It learns the mark from the numbers that it is shown."""

    def __init__(self, delimiter: str) -> None:
        self.delimiter = delimiter
        self.decimal_marks: set[str] = set()  # of the numbers that leave no doubt

    def observe(self, number: str) -> None:
        if not GROUPED.fullmatch(number):
            self.decimal_marks |= set(".,") & set(number)

    def value(self, number: str) -> float:
        """A cell's number. If it is ambiguous, the error's message is meant to follow the cell's name."""
        # Where no number shows the decimal mark, it is the point, unless semicolons suggest another custom.
        marks = self.decimal_marks or (set() if self.delimiter == ";" else {"."})
        grouped = GROUPED.fullmatch(number)
        if (grouped and marks != {grouped[1]}) or number.count(".") + number.count(",") > 1:
            raise InputError(
                f"is {shorten(number, 40)}, which may be in thousands or have decimals. "
                "Write no thousands separator, and not exactly three decimals"
            )
        value = float(number.replace(",", "."))
        return int(value) if value.is_integer() else value


class SheetRow(NamedTuple):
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
        """The row's parts between delimiters of any kind, since one row may use another delimiter than the rest."""
        return WORD.findall(self.text)


class Sheet:
    """The rows of a spreadsheet, without comments and empty cells."""

    def __init__(self, text: str, numbers: int) -> None:
        """Guess the delimiter: the first that gives the most rows with at least `numbers` numbers."""

        def fit(delimiter: str) -> list[int]:
            named = [row for row in _rows(text, delimiter) if row.name]
            return [sum(len(row.numbers) >= least for row in named) for least in (numbers, 1)]

        self.dialect = Dialect(max(DELIMITERS, key=fit))
        self.rows = list(_rows(text, self.dialect.delimiter))
        for row in self.rows:
            for number in row.numbers:
                self.dialect.observe(number)

    def body(self, is_data: Callable[[SheetRow], bool]) -> Iterator[SheetRow]:
        """The rows from the first that `is_data`. A title with a number in it is skipped with a note."""
        first = next((place for place, row in enumerate(self.rows) if is_data(row)), len(self.rows))
        for row in self.rows[:first]:
            if any(map(NUMBER.fullmatch, row.words)):
                log.warning("Line %d is taken for a title, and skipped: %r", row.line, shorten(row.text, 60))
        for row in self.rows[first:]:
            if not row.name:
                raise InputError(f"line {row.line}: {shorten(row.text, 60)!r} has no name")
            yield row


def note_repeat(row: SheetRow) -> None:
    log.warning("Line %d gives %r again with the same numbers, so it counts once.", row.line, shorten(row.name, 40))


def _rows(text: str, delimiter: str) -> Iterator[SheetRow]:
    for line, row in split_rows(text, delimiter):
        cells = list(filter(None, row))
        place = next((place for place, cell in enumerate(cells) if not NUMBER.fullmatch(cell)), None)
        if place is None:
            if cells:
                yield SheetRow(line, cells, "", [])
        elif not cells[0].startswith(COMMENT_MARKS):
            yield SheetRow(line, cells[:place], cells[place], cells[place + 1 :])
