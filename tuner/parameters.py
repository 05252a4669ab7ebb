"""SPSA parameter lists, as Fishtest and OpenBench write them, turned into a config's weights."""

import csv
import math
from collections.abc import Iterator
from typing import Any

from plytune.engines.errors import InputError, shorten
from plytune.engines.searcher import SCALE
from plytune.tuner.files import decoded
from plytune.tuner.inputs import Inputs
from plytune.tuner.sections import as_table, spelled_as
from plytune.tuner.space import tidy

COLUMNS = "name, start, min, max, c_end, r_end; or with int or float after the name"


def with_parameters(table: dict[str, Any], inputs: Inputs) -> dict[str, Any]:
    """The config with the list that `parameters` names written out. What its own [weights] say comes first."""
    table = dict(table)
    if (path := table.pop("parameters", None)) is None:
        return table
    if not isinstance(path, str):
        raise InputError(f"parameters is {shorten(repr(path))}, but must name a file")
    listed = {}
    for line, name, weight in _rows(path, decoded(inputs.read("parameters", path), path)):
        if name.lower() in listed:
            raise InputError(f"{path}, line {line}: {name!r} is given twice")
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
    for number, line in enumerate(text.splitlines(), start=1):
        if not line.strip(' \t,;"') or line.lstrip(' "').startswith(("#", "//")):
            continue
        mark = "\t" if "\t" in line.strip() and ", " not in line else ";" if line.count(";") >= 5 else ","
        name, *cells = (
            cell.strip() for cell in next(csv.reader([line[:10_000]], delimiter=mark, skipinitialspace=True))
        )
        while cells and not cells[-1]:
            cells.pop()
        kind = cells.pop(0).lower() if cells and cells[0].lower() in ("int", "float") else "int"
        if "c_end" in map(str.lower, cells):  # a heading
            continue
        try:
            start, low, high, c_end, r_end = numbers = [float(cell.replace(",", ".")) for cell in cells]
            if not all(map(math.isfinite, numbers)) or c_end <= 0 or r_end <= 0:
                raise ValueError
        except ValueError:
            raise InputError(f"{path}, line {number}: {shorten(line)!r} must be: {COLUMNS}") from None
        if kind == "int":  # a tune that goes on from an earlier one starts from its unrounded result
            start, low, high = round(start), math.ceil(low), math.floor(high)
        weight = {"start": start, "min": low, "max": high, "step": max(tidy(c_end), 1 / SCALE)}
        yield number, name, weight | {"integer": kind == "int", "r_end": r_end}
