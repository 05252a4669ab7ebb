"""Tables as CSV, Markdown and aligned text. Names in them come from other people, so they are escaped."""

import csv
import json
import re
from collections.abc import Callable, Container, Iterable
from typing import Any

import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@")
MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")  # an underscore within a word is harmless
FIGURE = re.compile(r"([-+]?[0-9][0-9,.]*%?( to | / | ±)?)*")


def escape_formula(cell: object) -> object:
    """Put ' before text that a spreadsheet would run as a formula, which it does even in quotes."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def csv_header(names: Iterable[str]) -> str:
    return pd.DataFrame(columns=list(map(escape_formula, names))).to_csv(index=False, lineterminator="\n")


def _rounded(table: pd.DataFrame, exact: Container[str]) -> pd.DataFrame:
    """The table with four decimals, except in the `exact` columns, which hold settings and not measurements."""
    return table.round({name: 4 for name in table if name not in exact}) if exact else table.round(4)


def csv_text(table: pd.DataFrame, exact: Container[str] = ()) -> str:
    safe = (
        _rounded(table, exact)
        .astype(object)
        .apply(lambda column: pd.Series(map(escape_formula, column), column.index, object))
    )
    return safe.rename(columns=escape_formula).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")


def markdown_text(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", text)


def markdown_table(table: pd.DataFrame) -> str:
    columns = []
    for cells, is_figures in _aligned(table, markdown_text):
        rule = "-" * (len(cells[0]) - 1) + (":" if is_figures else "-")
        columns.append([cells[0], rule, *cells[1:]])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))


def text_table(table: pd.DataFrame) -> str:
    columns = [cells for cells, _ in _aligned(table, str)]
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def cell_rows(table: pd.DataFrame) -> dict[str, Any]:
    """The headings and the rows as text, and which columns are figures."""
    columns = _aligned(table, str)
    headings, *rows = ([cell.strip() for cell in row] for row in zip(*(cells for cells, _ in columns), strict=True))
    return {"columns": headings, "rows": rows, "figures": [is_figures for _, is_figures in columns]}


def _aligned(table: pd.DataFrame, escape: Callable[[str], str]) -> list[tuple[list[str], bool]]:
    """Return each column's heading and cells at one width, and whether they are figures, which go to the right."""
    columns = []
    for heading, column in table.items():
        cells = [escape(_cell_text(cell)) for cell in [heading, *column]]
        width, is_figures = max(2, *map(len, cells)), all(map(FIGURE.fullmatch, cells[1:]))
        columns.append(([cell.rjust(width) if is_figures else cell.ljust(width) for cell in cells], is_figures))
    return columns


def _cell_text(cell: object) -> str:
    if cell is None or cell is pd.NA or cell != cell:
        return ""
    return f"{cell:g}" if isinstance(cell, float) else str(cell)


def elo_cells(table: pd.DataFrame) -> dict[str, list[str]]:
    """Format the Elo and the interval of a table with the columns of a Rating. An anchor has no interval."""
    return {
        "Elo": [f"{round(elo):+}" for elo in table["elo"]],
        "95% interval": [
            f"{round(low):+} to {round(high):+}" if low < high else ""
            for low, high in zip(table["elo_low"], table["elo_high"], strict=True)
        ],
    }


def percent_cells(shares: "pd.Series[float]") -> list[str]:
    return ["" if pd.isna(share) else f"{share:.1%}" for share in shares]


def json_rows(table: pd.DataFrame, exact: Container[str] = ()) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads(
        _rounded(table, exact).to_json(orient="records", double_precision=10 if exact else 4)
    )
    return rows
