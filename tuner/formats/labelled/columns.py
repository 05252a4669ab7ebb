"""A spreadsheet with a column for each weight and one called `result`."""

import csv
import io
import re
from collections import Counter
from collections.abc import Container, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from plytune.engines.support.errors import InputError, error_prefix, shorten
from plytune.tuner.formats.labelled.examples import (
    MAX_COLUMNS,
    RESULT_RULE,
    RESULT_WORDS,
    TITLE_LINES,
    Examples,
    game_numbers,
)
from plytune.tuner.formats.spreadsheet import COMMENT_MARKS, GROUPED, NUMBER, Dialect, plain, split_rows

COLUMN_DELIMITERS = "\t;,| "  # the others only part a name from its value
COMMENT_LINES = tuple(f"{mark} " for mark in COMMENT_MARKS)  # with no space, it may be a cell such as #12 or #N/A
# These only pick the lines whose cells are worth a look, so they begin with a literal, which is quick to find.
SIGN_OF_DECIMALS = {mark: re.compile(rf"\{mark}[0-9]") for mark in ".,"}
SIGN_OF_GROUPS = {mark: re.compile(rf"\{mark}(?<![^0-9]0.)(?<![0-9]{{4}}.)[0-9]{{3}}(?![0-9])") for mark in ".,"}
SIGN_OF_QUOTED_COMMA = re.compile(r'"[-+ 0-9]*+,[0-9]')


class Header(NamedTuple):
    line: int  # from 1
    delimiter: str
    names: list[str]


def find_header(lines: list[str]) -> Header | None:
    """The first line that has a cell `result`, and data under it."""
    headers = (_first_header(lines, delimiter) for delimiter in COLUMN_DELIMITERS)
    return min(filter(None, headers), key=lambda header: header.line, default=None)


def _first_header(lines: list[str], delimiter: str) -> Header | None:
    for number, line in enumerate(lines[:TITLE_LINES], start=1):
        if "result" not in line.lower() or line.lstrip().startswith("["):
            continue
        try:
            names = _cells(_uncommented(line), delimiter)
        except InputError:
            continue
        following = next(filter(_has_cells, lines[number:]), "")
        if len(names) > 1 and "result" in map(str.lower, names) and _is_data(following, delimiter, len(names)):
            return Header(number, delimiter, names)
    return None


def _uncommented(header: str) -> str:
    """A header without the mark that NumPy, for one, puts before it. If other names have it too, it is theirs."""
    for mark in COMMENT_MARKS:
        if header.count(mark) == 1:
            header = re.sub(f'^( *"?){mark} *', r"\1", header)
    return header


def _cells(line: str, delimiter: str) -> list[str]:
    return next(split_rows(line.strip(" "), delimiter), (1, []))[1]


def _has_cells(line: str) -> bool:
    return bool(line.strip(COLUMN_DELIMITERS + '"')) and not line.startswith(COMMENT_LINES)


def _is_data(line: str, delimiter: str, columns: int) -> bool:
    """Whether a line could be the first row under a header, and not more of a title."""
    if delimiter == " ":
        return len(line.split()) == columns and "result" not in line.lower()
    return not line or (delimiter in line and "result" not in line.lower())


def read_columns(header: Header, batches: Iterable[list[str]], weights: Container[str]) -> Examples:
    """The rows under the header. A column `game` or `phase` has that meaning, unless `weights` has the name."""
    names = [name.lower() for name in header.names]
    repeated = [name for name, times in Counter(names).items() if name and times > 1]
    if repeated:
        raise InputError(f"it has two columns called {shorten(repeated[0], 40)!r}")
    if len(names) > MAX_COLUMNS:
        raise InputError(f"it has more than the limit of {MAX_COLUMNS:,} columns")
    special = {name: names.index(name) for name in ("result", "game", "phase") if name in names and name not in weights}
    examples = Examples()
    games: dict[object, int] = {}
    columns: list[int] = []  # those that hold features
    first = 1  # the number of the next batch's first line
    marks = MarkCheck(header)
    for lines in batches:
        numbered = enumerate(lines, start=first)
        kept = {number: line.strip(" ") for number, line in numbered if number > header.line and _has_cells(line)}
        first += len(lines)
        if not kept:
            continue
        text = plain("\n".join(kept.values()))
        frame = _frame(header, kept, text, special.get("game"))
        columns = columns or _feature_columns(frame, header, special.values(), examples)
        results = frame[special["result"]]
        if results.dtype.kind not in "biuf":
            frame[special["result"]] = results.str.strip().map(lambda word: RESULT_WORDS.get(word, word))
        numeric = [*columns, *(at for name, at in special.items() if name != "game")]
        marks.observe(kept, text, numeric)
        numbers = _numbers(frame[numeric], header)
        in_games = game_numbers(frame[special["game"]].tolist(), games) if "game" in special else None
        phases = numbers[:, -1] if "phase" in special else None
        examples.add(numbers[:, : len(columns)], numbers[:, len(columns)], in_games, phases)
    marks.finish()
    examples.names = [header.names[at] for at in columns]
    if any("\N{REPLACEMENT CHARACTER}" in name for name in examples.names):
        raise InputError(f"line {header.line}: this is not UTF-8 text. Save the file as UTF-8")
    return examples.finished()


class MarkCheck:
    """Every point and comma is read as a decimal mark. This checks at the end that none may part thousands."""

    def __init__(self, header: Header) -> None:
        self._header, self._dialect = header, Dialect(header.delimiter)
        self._doubtful: dict[str, tuple[int, int, str]] = {}  # for each mark, the first line, column and cell

    def observe(self, lines: dict[int, str], text: str, columns: list[int]) -> None:
        """Look at these columns of some lines, which `text` has joined."""
        for mark in ".,":
            decimals, groups = SIGN_OF_DECIMALS[mark], SIGN_OF_GROUPS[mark]
            if mark == self._header.delimiter:
                decimals = groups = SIGN_OF_QUOTED_COMMA
            for sign, found in ((decimals, self._dialect.decimal_marks), (groups, self._doubtful)):
                if mark in found or not sign.search(text):
                    continue
                for number, line in lines.items():
                    if mark not in found and sign.search(plain(line)):
                        self._observe_line(number, line, columns)

    def finish(self) -> None:
        for line, column, cell in sorted(self._doubtful.values()):
            with error_prefix(f"line {line:,}: {shorten(self._header.names[column], 40)!r} "):
                self._dialect.value(cell)

    def _observe_line(self, number: int, line: str, columns: list[int]) -> None:
        cells = _cells(line, self._header.delimiter)
        for column in columns:
            cell = cells[column] if column < len(cells) else ""
            if NUMBER.fullmatch(cell):
                self._dialect.observe(cell)
                if grouped := GROUPED.fullmatch(cell):
                    self._doubtful.setdefault(grouped[1], (number, column, cell))


def _frame(header: Header, lines: dict[int, str], text: str, game_column: int | None) -> pd.DataFrame:
    """The cells of these lines, with the lines' numbers for an index and the columns' for headings."""
    columns = len(header.names)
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
        at for at in others if header.names[at] and (frame[at].isna().all() or _as_numbers(frame[at]).notna().any())
    ]
    ignored = [repr(header.names[at]) for at in sorted(set(others) - set(columns)) if frame[at].notna().any()]
    if ignored:
        examples.notes.append(
            f"These columns have no name or no numbers, and are left out: {shorten(', '.join(ignored))}."
        )
    return columns


def _as_numbers(cells: "pd.Series[float]") -> "pd.Series[float]":
    if cells.dtype.kind in "biuf":
        return cells
    texts = cells.astype(str).str.strip().str.removeprefix("'").str.replace(",", ".")
    return pd.to_numeric(texts, errors="coerce")


def _numbers(frame: pd.DataFrame, header: Header) -> np.ndarray:
    texts = frame.select_dtypes(exclude=["number", "bool"]).columns
    numbers = frame.copy() if len(texts) else frame
    for at in texts:
        numbers[at] = _as_numbers(frame[at])
    values = numbers.to_numpy(np.float64)
    faults = np.argwhere(~np.isfinite(values))
    if len(faults):
        row, column = faults[0].tolist()
        name, cell = header.names[int(frame.columns[column])], frame.iloc[row, column]
        rule = RESULT_RULE if name.lower() == "result" else "a number, with no thousands separator"
        found = "empty" if pd.isna(cell) else shorten(repr(str(cell)), 40)
        raise InputError(f"line {frame.index[row]:,}: {shorten(name, 40)!r} is {found}, but must be {rule}")
    return values
