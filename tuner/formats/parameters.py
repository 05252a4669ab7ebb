"""SPSA parameter lists, as Fishtest and OpenBench read and write them."""

import math
from collections.abc import Mapping
from typing import Any

from plytune.engines.evaluation.precision import number_text, significant
from plytune.engines.support.errors import InputError, error_prefix, log, shorten
from plytune.tuner.formats.spreadsheet import NUMBER, Sheet, SheetRow, note_repeat
from plytune.tuner.formats.tuner_configs import read_tuner_config
from plytune.tuner.support.files import is_meant_as_json

COLUMNS = "name, start, min, max, c_end, r_end; or with int or float after the name"
NUMBERS = 5
HEADINGS = ["min", "max", "c_end", "r_end"]


def read_parameters(text: str) -> dict[str, dict[str, Any]]:
    """Each parameter as a config's weight, with its `r_end` if it has one. Titles and headings are skipped."""
    is_config = is_meant_as_json(text) and not text.lstrip().startswith("[")  # a list's title may be in brackets
    weights = read_tuner_config(text) if is_config else _read_list(text)
    return {
        name: _made_whole(name, weight) if weight.get("integer") and "start" in weight else weight
        for name, weight in weights.items()
    }


def _read_list(text: str) -> dict[str, dict[str, Any]]:
    sheet = Sheet(text, NUMBERS)
    _check_column_order(sheet)
    listed: dict[str, tuple[str, dict[str, Any]]] = {}  # by the name in lower case
    for row in sheet.body(_is_parameter):
        key = row.name.lower()
        with error_prefix(f"line {row.line}: "):
            weight = _weight(sheet, row)
            if key in listed:
                if listed[key][1] != weight:
                    raise InputError(f"{row.name!r} is given twice, with different numbers")
                note_repeat(row)
            elif listed and key in ("total", "sum"):
                raise InputError(f"{row.name!r} looks like a spreadsheet's sum. Delete or rename the row.")
            else:
                listed[key] = row.name, weight
    if not listed:
        raise InputError(f"which lists no parameter. Each line must be: {COLUMNS}")
    return dict(listed.values())


def openbench_list(weights: Mapping[str, dict[str, Any]]) -> str:
    """The last line has no line end, since OpenBench refuses the empty line that would follow."""
    spaced = [name for name in weights if " " in name]
    if spaced:
        log.warning("OpenBench splits options at spaces, so rename these in the engine first: %s", ", ".join(spaced))
    rows = (_row(name, weight, "int" if weight["integer"] else "float") for name, weight in weights.items())
    return "\n".join(map(", ".join, rows))


def fishtest_list(weights: Mapping[str, dict[str, Any]]) -> str:
    real = [name for name, weight in weights.items() if not weight["integer"]]
    if real:
        log.warning(
            "Fishtest sends only whole numbers, so it will round these: %s. To keep their decimals, make them 100 "
            "times as large, and divide them in the engine.",
            ", ".join(real),
        )
    return "".join(",".join(_row(name, weight)) + "\n" for name, weight in weights.items())


def _row(name: str, weight: dict[str, Any], *kind: str) -> list[str]:
    if "," in name:
        raise InputError(f"the weight {name!r} has a comma in its name, which a parameter list cannot hold")
    return [name, *kind, *(number_text(significant(weight[key])) for key in ("start", "min", "max", "step", "r_end"))]


def _check_column_order(sheet: Sheet) -> None:
    """Refuse a header that has the columns in another order, since numbers are taken by their place."""
    for row in sheet.rows:
        headings = [word for word in map(str.lower, row.words) if word in HEADINGS]
        if headings != HEADINGS and sorted(headings) == sorted(HEADINGS):
            raise InputError(f"line {row.line}: the columns must be in the order {COLUMNS}")


def _is_parameter(row: SheetRow) -> bool:
    """Whether a row is meant as a parameter, even if it is faulty or has another delimiter than the rest."""
    return len(row.numbers) >= 2 or sum(bool(NUMBER.fullmatch(word)) for word in row.words) >= NUMBERS


def _weight(sheet: Sheet, row: SheetRow) -> dict[str, Any]:
    name, cells = shorten(row.name, 40), list(row.after)
    kind = cells.pop(0).lower() if cells and cells[0].lower() in ("int", "float") else None
    if row.before or len(cells) != NUMBERS or row.numbers != cells:
        raise InputError(f"the row of {name!r} must be: {COLUMNS}. All rows must have the same delimiter")
    with error_prefix(f"a number of {name!r} "):
        start, low, high, c_end, r_end = numbers = [float(sheet.dialect.value(cell)) for cell in cells]
        if not all(map(math.isfinite, numbers)) or c_end <= 0 or r_end <= 0:
            raise InputError("is not finite, or is a c_end or r_end that is not above 0")
    # The start does not tell the kind: a tune that goes on from an earlier one starts from its unrounded result.
    integer = kind == "int" if kind else low.is_integer() and high.is_integer()
    return {"start": start, "min": low, "max": high, "step": c_end, "integer": integer, "r_end": r_end}


def _made_whole(name: str, weight: dict[str, Any]) -> dict[str, Any]:
    """The weight with a whole start and range. It warns of each number that changes."""
    start = round(weight["start"])
    low = math.ceil(weight["min"])
    high = math.floor(weight["max"])
    if weight["min"] <= weight["start"] <= weight["max"]:
        start = min(max(start, low), high)
    whole = {"start": start, "min": low, "max": high}
    changes = [f"{key} {weight[key]} becomes {value}" for key, value in whole.items() if value != weight[key]]
    if changes:
        advice = "For real values, write float after its name."
        log.warning("%r takes whole values, so its %s. %s", name, " and its ".join(changes), advice)
    return weight | whole
