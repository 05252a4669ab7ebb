"""A table with a column for each weight and one called `result`, as a spreadsheet or a script saves it."""

import csv
import io
from collections import Counter
from collections.abc import Container, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from plytune.engines.core.errors import InputError, shorten
from plytune.tuner.formats.labelled.examples import MAX_COLUMNS, RESULT_RULE, RESULT_WORDS, Examples, game_numbers

DELIMITERS = "\t;,| "
TITLE_LINES = 100  # among which the header must be


class Header(NamedTuple):
    line: int  # from 1
    delimiter: str
    names: list[str]


def find_header(lines: list[str]) -> Header | None:
    for number, line in enumerate(lines[:TITLE_LINES], start=1):
        for delimiter in DELIMITERS if "result" in line.lower() and not line.lstrip().startswith("[") else ():
            try:
                names = [
                    cell.strip()
                    for cell in next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True))
                ]
            except csv.Error:
                continue
            following = next((later for later in lines[number:] if later.strip(DELIMITERS + '"')), "")
            if len(names) > 1 and "result" in map(str.lower, names) and _is_data(following, delimiter, len(names)):
                return Header(number, delimiter, names)
    return None


def _is_data(line: str, delimiter: str, columns: int) -> bool:
    """Whether a line could be the first row under a header, and not more of a title."""
    if delimiter == " ":
        return len(line.split()) == columns and "result" not in line.lower()
    return not line or (delimiter in line and "result" not in line.lower())


def read_table(header: Header, batches: Iterable[list[str]], weights: Container[str]) -> Examples:
    """The rows under the header. A column `game` or `phase` has that meaning, unless `weights` has the name."""
    names = [name.lower() for name in header.names]
    if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
        raise InputError(f"it has two columns called {shorten(repeated[0], 40)!r}")
    if len(names) > MAX_COLUMNS:
        raise InputError(f"it has more than the limit of {MAX_COLUMNS:,} columns")
    special = {name: names.index(name) for name in ("result", "game", "phase") if name in names and name not in weights}
    examples, games, first, columns = Examples(), dict[object, int](), 1, list[int]()
    for lines in batches:
        numbered = enumerate(lines, start=first)
        kept = {
            number: line.strip(" ")
            for number, line in numbered
            if number > header.line and line.strip(DELIMITERS + '"')
        }
        first += len(lines)
        if not kept:
            continue
        frame = _frame(header, kept, special.get("game"))
        columns = columns or _feature_columns(frame, header, special.values(), examples)
        results = frame[special["result"]]
        frame[special["result"]] = (
            results
            if results.dtype.kind in "biuf"
            else results.str.strip().map(lambda word: RESULT_WORDS.get(word, word))
        )
        numbers = _numbers(frame[[*columns, *(at for name, at in special.items() if name != "game")]], header)
        in_games = game_numbers(frame[special["game"]].tolist(), games) if "game" in special else None
        phases = numbers[:, -1] if "phase" in special else None
        examples.add(numbers[:, : len(columns)], numbers[:, len(columns)], in_games, phases)
    examples.names = [header.names[at] for at in columns]
    return examples.finished()


def _frame(header: Header, lines: dict[int, str], game_column: int | None) -> pd.DataFrame:
    """The cells of these lines, with the lines' numbers for an index and the columns' for headings."""
    text, columns = "\n".join(lines.values()), len(header.names)
    separator = r"\s+" if header.delimiter == " " else header.delimiter
    try:
        # One more column catches a row that is too long, which pandas would take for one with an index.
        frame = pd.read_csv(
            io.StringIO(text),
            sep=separator,
            names=range(columns + 1),
            dtype=None if game_column is None else {game_column: str},
            skipinitialspace=True,
            low_memory=False,
        )
    except (ValueError, csv.Error):
        frame = None
    if (
        frame is None
        or len(frame) != len(lines)
        or not isinstance(frame.index, pd.RangeIndex)
        or frame[columns].notna().any()
    ):
        split = None if header.delimiter == " " else header.delimiter
        number = next((number for number, line in lines.items() if len(line.split(split)) > columns), min(lines))
        raise InputError(
            f"line {number:,}, or one soon after it, has more cells than the header's {columns:,}, or an open quote"
        )
    return frame.set_axis(list(lines))


def _feature_columns(frame: pd.DataFrame, header: Header, special: Iterable[int], examples: Examples) -> list[int]:
    """The columns that hold features. One with no name, or with words alone, is left out with a note."""
    others = sorted(set(range(len(header.names))) - set(special))
    columns = [
        at
        for at in others
        if header.names[at] and (frame[at].isna().all() or _as_numbers(frame[at], header).notna().any())
    ]
    if ignored := [repr(header.names[at]) for at in sorted(set(others) - set(columns)) if frame[at].notna().any()]:
        examples.notes.append(
            f"These columns have no name or no numbers, and are left out: {shorten(', '.join(ignored))}."
        )
    return columns


def _as_numbers(cells: "pd.Series[float]", header: Header) -> "pd.Series[float]":
    if cells.dtype.kind in "biuf":
        return cells
    texts = cells.astype(str).str.replace("\N{MINUS SIGN}", "-").str.strip()
    if header.delimiter != ",":  # then a comma is a decimal mark, unless it could as well part thousands
        is_doubtful = texts.str.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}") & (header.delimiter != ";")
        texts = texts.mask(~is_doubtful, texts.str.replace(",", "."))
    return pd.to_numeric(texts, errors="coerce")


def _numbers(frame: pd.DataFrame, header: Header) -> np.ndarray:
    texts = frame.select_dtypes(exclude=["number", "bool"]).columns
    numbers = frame.copy() if len(texts) else frame
    for at in texts:
        numbers[at] = _as_numbers(frame[at], header)
    values = numbers.to_numpy(np.float64)
    for row, column in np.argwhere(~np.isfinite(values))[:1].tolist():
        name, cell = header.names[int(frame.columns[column])], frame.iloc[row, column]
        rule = RESULT_RULE if name.lower() == "result" else "a number, with no thousands separator"
        found = "empty" if pd.isna(cell) else shorten(repr(str(cell)), 40)
        raise InputError(f"line {frame.index[row]:,}: {shorten(name, 40)!r} is {found}, but must be {rule}")
    return values
