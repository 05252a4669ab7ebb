"""What only the CSV files of an older contest hold."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plytune.engines.support.errors import InputError
from plytune.tuner.support.files import MAX_TABLES_BYTES, read_text
from plytune.tuner.support.sections import typed_value

MEASURED_TABLES = ("cost", "agreement", "prediction", "calibration")  # of a study: those that take its game's rules
NAME_COLUMNS = ("first", "second", "winner", "evaluation", "optimizer", "note")


def read_sheet(file: Path) -> list[dict[str, Any]]:
    rows = csv.DictReader(io.StringIO(read_text(file, MAX_TABLES_BYTES)))
    return [{column: _value(column, cell) for column, cell in row.items()} for row in rows]


def _value(column: str, cell: str) -> Any:
    if column in NAME_COLUMNS:  # a quote keeps a spreadsheet from running a name as a formula
        return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell
    return typed_value(cell) if cell else None


def final_margins(folder: Path) -> dict[int, float]:
    """The final margin of each game that games.csv has, by its id."""
    try:
        rows = read_sheet(folder / "games.csv")
        return {row["game"]: row["final_margin"] for row in rows if row["final_margin"] is not None}
    except (InputError, LookupError, csv.Error):
        return {}


def study_tables(folder: Path, result: Mapping[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """The tables that a study has measured, from its stored result or else from its files."""
    files = {name: folder / f"{name}.csv" for name in MEASURED_TABLES if name not in result}
    stored = {name: result[name] for name in MEASURED_TABLES if name in result}
    return stored | {name: read_sheet(file) for name, file in files.items() if file.is_file()}
