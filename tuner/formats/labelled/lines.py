"""A line of a list of labelled positions: `FEN | score | result`, `FEN [1.0]`, EPD with c9, or a row of CSV."""

import csv
import math
import re
from collections.abc import Container
from typing import NamedTuple

from plytune.engines.support.errors import InputError, shorten
from plytune.engines.support.wording import counted
from plytune.tuner.formats.labelled.examples import RESULT_WORDS, TITLE_LINES
from plytune.tuner.formats.spreadsheet import GROUPED, NUMBER

DELIMITERS = "|\t;,"  # those that a position is least likely to hold come first
PADDING = " \t\"'"
MAX_LINE = 20_000  # a position of a user's game is all the moves that led to it
RESULT = r"1/2-1/2|½-½|[12]-0|0-[12]|1-1|1/2|(?:-1|[0-9])(?:[.,][0-9]{1,20})?(?:e[-+]?[0-9]{1,3})?"
RESULT_CELL = re.compile(rf"\[?\s*\+?({RESULT})\s*\]?", re.IGNORECASE)
MARKED_RESULT = re.compile(rf'\bc9\s+"({RESULT})"|\[\s*({RESULT})\s*\]', re.IGNORECASE)
# A bare 1 or 0 after a space could be a FEN's counter, so it needs quotes or a decimal point.
LAST_RESULT = re.compile(rf'(?:"({RESULT})"|[ ,]((?=[01][.]|[012][-/]|½)(?:{RESULT})))$', re.IGNORECASE)
EPD_SCORE = re.compile(r"\bce\s++([^\s;]++)")
MATE = re.compile(r"([-+]?)(?:#|M|mate ?)([-+]?)[0-9]*", re.IGNORECASE)
HEADINGS = {
    "position": ("fen", "epd", "position", "pos", "board", "state"),
    "result": ("result", "label", "outcome", "wdl", "game_result"),
    "score": ("score", "eval", "evaluation", "cp"),
    "game": ("game", "game_id"),
}
EXPECTED = 'a position with its result, as in FEN | score | 1.0, FEN [1.0] or EPD c9 "1-0";'


class Line(NamedTuple):
    position: str
    result: float  # as it is written. Only the whole file shows whether a win is 1 or 2
    score: float = math.nan  # which it is if there is none
    game: str | None = None
    cells: int = 0  # how many it has, if its place among them tells the result


class Headings(NamedTuple):
    """The header of a list of positions, with the place of each column."""

    line: int  # from 1
    delimiter: str
    columns: int
    position: int
    result: int
    score: int | None = None
    game: int | None = None

    def read(self, text: str) -> Line:
        cells = _cells(text, self.delimiter)
        if len(cells) <= max(self.position, self.result) or any(cells[self.columns :]):
            raise InputError(f"it has {counted(len(cells), 'cell')}, but the header has {self.columns}")
        found = RESULT_CELL.fullmatch(cells[self.result])
        if not found:
            raise InputError(f"its result is {shorten(cells[self.result], 40)!r}, but must be such as 1.0, 0.5 or 0-1")
        named = dict[int | None, str](enumerate(cells))
        game = None if self.game is None else named.get(self.game, "")
        return Line(cells[self.position], _result(found[1]), _score(named.get(self.score, ""), self.delimiter), game)


def find_headings(lines: list[str], weights: Container[str], any_columns: bool) -> Headings | None:
    """The first line that names a column of positions and one of results, unless it heads a table of features.

    It does so if it names one of the `weights`, or without `any_columns`, if it has a column that we do not know.
    """
    known = {name for names in HEADINGS.values() for name in names}
    for number, line in enumerate(lines[:TITLE_LINES], start=1):
        for delimiter in DELIMITERS:
            names = [cell.lower().lstrip("#/ ").replace(" ", "_") for cell in _cells(line[:MAX_LINE], delimiter)]
            places = {key: _place(names, choices) for key, choices in HEADINGS.items()}
            position, result = places["position"], places["result"]
            if position is None or result is None:
                continue
            first_row = next((row for row in lines[number:] if row.strip(PADDING + DELIMITERS)), "")
            first_position = "".join(_cells(first_row[:MAX_LINE], delimiter)[position : position + 1])
            has_features = any(name in weights or not (any_columns or name in known) for name in names if name)
            if has_features or (NUMBER.fullmatch(first_position) and not any_columns):
                return None
            return Headings(number, delimiter, len(names), position, result, places["score"], places["game"])
    return None


def read_line(text: str, has_commas: bool) -> Line:
    """A line of a list with no header. `has_commas` says whether the game's positions hold commas."""
    text = text.strip(" " + DELIMITERS)
    found = _in_cells(text, "|") or _marked(text) or _in_cells(text, "\t") or _in_cells(text, ";")
    if not found and (text.startswith('"') or not has_commas):
        found = _in_cells(text, ",")
    if found:
        return found
    last = LAST_RESULT.search(text)
    if not last:
        raise InputError(f"{shorten(text, 60)!r} must be {EXPECTED}")
    return Line(_position(text[: last.start()]), _result(last[1] or last[2]))


def _place(names: list[str], choices: tuple[str, ...]) -> int | None:
    return next((names.index(name) for name in choices if name in names), None)


def _cells(text: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True)) if '"' in text else None
    except csv.Error:
        cells = None
    return [cell.strip(PADDING) for cell in cells or text.split(delimiter)]


def _in_cells(text: str, delimiter: str) -> Line | None:
    """A position, perhaps a score, and a result."""
    if delimiter not in text:
        return None
    *cells, last = _cells(text, delimiter)
    found = RESULT_CELL.fullmatch(last)
    if not (cells and found):
        return None
    has_score = len(cells) == 2 and bool(NUMBER.fullmatch(cells[1]) or MATE.fullmatch(cells[1]))
    position = cells[0] if has_score else delimiter.join(cells)
    score = _score(cells[1], delimiter) if has_score else math.nan
    return Line(_position(position), _result(found[1]), score, cells=len(cells) + 1)


def _marked(text: str) -> Line | None:
    """EPD with c9 and perhaps ce, or a result in brackets that a score may follow."""
    found = MARKED_RESULT.search(text)
    if not found:
        return None
    operation = EPD_SCORE.search(text)
    score = operation[1] if operation else text[found.end() :].strip(PADDING + DELIMITERS)
    return Line(_position(text[: found.start()]), _result(found[1] or found[2]), _score(score, " "))


def _position(text: str) -> str:
    return text.partition("|")[0].strip(PADDING + DELIMITERS)


def _result(word: str) -> float:
    result = RESULT_WORDS[word] if word in RESULT_WORDS else float(word.replace(",", "."))
    if not (0 <= result <= 1 or result in (-1, 2)):
        raise InputError(f"its result is {word}, but must be from 0 to 1")
    return result


def _score(cell: str, delimiter: str) -> float:
    """A cell's score, which is infinite for a mate. One that may be in thousands or have decimals counts as none."""
    if NUMBER.fullmatch(cell):
        is_doubtful = GROUPED.fullmatch(cell) and ("," in cell or delimiter == ";")
        has_groups = cell.count(".") + cell.count(",") > 1
        return math.nan if is_doubtful or has_groups else float(cell.replace(",", "."))
    mate = MATE.fullmatch(cell)
    if not mate:
        return math.nan
    return -math.inf if "-" in mate.groups() else math.inf
