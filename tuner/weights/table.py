"""Weights from a table of names and values, as spreadsheets save one."""

import csv
import io
import re
from collections.abc import Container, Iterable, Iterator

from plytune.engines.errors import InputError, shorten

NUMBER = re.compile(r"[-+]?+(?:[0-9]++(?:[.,][0-9]*+)*+|[.,][0-9]++)(?:e[-+]?+[0-9]++)?+", re.IGNORECASE)
GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}")  # thousands to some, and decimals to others
DELIMITERS = "\t;,|=: "  # the first that stands between a name and a number is the file's


def table_weights(text: str, known: Container[str]) -> dict[str, float]:
    """Titles, headings, empty rows and columns, and columns of notes are passed over. A `known` name is no heading."""
    text = text.replace("\N{MINUS SIGN}", "-").replace("\N{NO-BREAK SPACE}", " ")
    tables = ((delimiter, list(_named_numbers(text, delimiter))) for delimiter in DELIMITERS)
    delimiter, rows = max(tables, key=lambda table: sum(bool(numbers) for _, _, numbers in table[1]))
    while rows and not rows[0][2] and rows[0][1] not in known:
        del rows[0]
    if not rows:
        raise InputError("expected a JSON object, or a table with a name and a number in each row, such as king,130")

    marks = decimal_marks((number for _, _, numbers in rows for number in numbers), delimiter)
    weights: dict[str, float] = {}
    for line, name, numbers in rows:
        try:
            if name in weights:
                raise InputError("is given twice")
            if len(numbers) != 1:
                raise InputError(f"must have one number, but has {shorten(' and '.join(numbers), 60) or 'none'}")
            weights[name] = cell_value(numbers[0], marks)
        except InputError as error:
            raise InputError(f"line {line}: {shorten(name, 40)!r} {error}") from None
    return weights


def _named_numbers(text: str, delimiter: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each row's line, its name, and the numbers after the name or else those before it."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell for raw in row if (cell := raw.strip().removeprefix("'"))]
            place = next((place for place, cell in enumerate(cells) if not NUMBER.fullmatch(cell)), None)
            if place is not None and not cells[0].startswith("#"):
                numbers = list(filter(NUMBER.fullmatch, cells[place:])) or cells[:place]
                yield reader.line_num, cells[place].lower(), numbers
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None


def decimal_marks(numbers: Iterable[str], delimiter: str) -> set[str]:
    """Those that a table's numbers show. Where none does, a point is one, unless semicolons suggest another custom."""
    marks = {mark for number in numbers if not GROUPED.fullmatch(number) for mark in ".," if mark in number}
    return marks or (set() if delimiter == ";" else {"."})


def cell_value(number: str, marks: set[str]) -> float:
    grouped = GROUPED.fullmatch(number)
    if (grouped and marks != {grouped[1]}) or number.count(".") + number.count(",") > 1:
        raise InputError(
            f"is {shorten(number, 40)}, which may be in thousands or have decimals. "
            "Write no thousands separator, and not exactly three decimals"
        )
    value = float(number.replace(",", "."))
    return int(value) if value.is_integer() else value
