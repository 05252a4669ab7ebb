"""A table's dialect: the delimiter between its cells, and the decimal mark of its numbers."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from typing import Any

from plytune.engines.support.errors import InputError, shorten

DELIMITERS = "\t;,|=: "  # the likelier ones first
NUMBER = re.compile(r"[-+]?+(?:[0-9]++(?:[.,][0-9]*+)*+|[.,][0-9]++)(?:e[-+]?+[0-9]++)?+", re.IGNORECASE)
GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}")  # thousands to some, and decimals to others
COMMENT_MARKS = ("#", "//")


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
    """How one table is written. It learns the decimal mark from the numbers that it is shown."""

    def __init__(self, delimiter: str) -> None:
        self.delimiter = delimiter
        self.decimal_marks: set[str] = set()  # of the numbers that leave no doubt

    @classmethod
    def guess(cls, fit: Callable[[str], Any]) -> "Dialect":
        """The dialect with the first of the delimiters that `fit` rates highest."""
        return cls(max(DELIMITERS, key=fit))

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
