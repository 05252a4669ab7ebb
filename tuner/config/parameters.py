"""SPSA parameter lists, as Fishtest and OpenBench write them, turned into a config's weights."""

import csv
import io
import math
from collections.abc import Iterator
from itertools import dropwhile
from typing import Any

from plytune.engines.errors import InputError, shorten
from plytune.engines.searcher import SCALE
from plytune.tuner.config.inputs import Inputs
from plytune.tuner.files import decoded
from plytune.tuner.sections import as_table, spelled_as
from plytune.tuner.space import tidy
from plytune.tuner.weights.table import NUMBER, cell_value, decimal_marks

COLUMNS = "name, start, min, max, c_end, r_end; or with int or float after the name"


def with_parameters(table: dict[str, Any], inputs: Inputs) -> dict[str, Any]:
    """The config with the list that `parameters` names written out. What its own [weights] say comes first."""
    table = dict(table)
    if (path := table.pop("parameters", None)) is None:
        return table
    if not isinstance(path, str):
        raise InputError(f"parameters is {shorten(repr(path))}, but must name a file")
    listed: dict[str, tuple[str, dict[str, Any]]] = {}
    for line, name, weight in _rows(path, decoded(inputs.read("parameters", path), path)):
        if name.lower() in listed:
            raise InputError(f"{path}, line {line}: {name!r} is given twice")
        if listed and name.lower() in ("total", "sum"):
            raise InputError(f"{path}, line {line}: {name!r} looks like a spreadsheet's sum. Delete or rename the row.")
        listed[name.lower()] = name, weight
    if not listed:
        raise InputError(f"{path} lists no parameter. Each line must be: {COLUMNS}")

    weights = dict(listed.values())
    rates = {name: weight.pop("r_end") for name, weight in weights.items()}
    for name, own in spelled_as(as_table("weights", table.get("weights", {})), weights).items():
        weights[name] = weights.get(name, {}) | as_table(f"weights.{name}", own)
    optimizer = as_table("optimizer", table.get("optimizer", {}))
    if optimizer.get("name") == "spsa" and "r_end" not in optimizer:
        table["optimizer"] = {"r_ends": rates} | optimizer
    return table | {"weights": weights}


def _rows(path: str, text: str) -> Iterator[tuple[int, str, dict[str, Any]]]:
    """Titles, headings, comments, and empty rows and columns are passed over."""
    tables = ((delimiter, list(_cells(text, delimiter))) for delimiter in ",;\t")
    delimiter, rows = max(tables, key=lambda table: sum(len(_numbers(cells)) >= 5 for _, cells in table[1]))
    marks = decimal_marks((number for _, cells in rows for number in _numbers(cells)), delimiter)
    for line, (name, *cells) in dropwhile(lambda row: len(_numbers(row[1])) < 2, rows):
        kind = cells.pop(0).lower() if cells and cells[0].lower() in ("int", "float") else "int"
        if len(cells) != 5 or _numbers(cells) != cells:
            raise InputError(f"{path}, line {line}: the row of {shorten(name, 40)!r} must be: {COLUMNS}")
        try:
            start, low, high, c_end, r_end = numbers = [float(cell_value(cell, marks)) for cell in cells]
            if not all(map(math.isfinite, numbers)) or c_end <= 0 or r_end <= 0:
                raise InputError("is not finite, or is a c_end or r_end that is not above 0")
        except InputError as error:
            raise InputError(f"{path}, line {line}: a number of {shorten(name, 40)!r} {error}") from None
        if kind == "int":  # a tune that goes on from an earlier one starts from its unrounded result
            start, low, high = round(start), math.ceil(low), math.floor(high)
        weight = {"start": start, "min": low, "max": high, "step": max(tidy(c_end), 1 / SCALE)}
        yield line, name, weight | {"integer": kind == "int", "r_end": r_end}


def _cells(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text.replace("\N{MINUS SIGN}", "-")), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if (cells := [cell for raw in row if (cell := raw.strip())]) and not cells[0].startswith(("#", "//")):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"parameters, line {reader.line_num}: {error}") from None


def _numbers(cells: list[str]) -> list[str]:
    return list(filter(NUMBER.fullmatch, cells))
