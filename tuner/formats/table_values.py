"""Tables in a weights file: their values, which are checked as they are read, and their layouts."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from plytune.engines.evaluation.grid import CellGrid, place_values
from plytune.engines.evaluation.precision import significant
from plytune.engines.evaluation.tables import MAX_TABLE_VALUE, Table
from plytune.engines.game.game import Game
from plytune.engines.support.errors import InputError, check_range, shorten, unknown_name
from plytune.tuner.support.sections import as_table, spelled_as

TableValues = dict[str, list[float]]


def layouts(tables: Iterable[Table]) -> dict[str, dict[str, Any]]:
    """The shape or grid and the phases of each table, with which a file can be read without its game's code."""
    return {table.name: layout_of(table) for table in tables}


def layout_of(table: Table) -> dict[str, Any]:
    grid = table.grid
    if grid:
        cells = {"grid": [grid.rows, grid.columns], "states": grid.states, "each_side": grid.each_side}
        return cells | {"phases": table.phases}
    return {"shape": list(table.shape), "phases": table.phases}


def check_layouts(game: Game, given: Mapping[str, Any], used: Iterable[str]) -> None:
    """Refuse a table that was made for another layout than the game's. It could well have the same size."""
    ours = layouts(game.evaluation.tables)
    given = spelled_as(given, ours)
    for name in used:
        if name not in given or name not in ours:
            continue
        theirs = as_table(f"layouts.{name}", given[name])
        if theirs != ours[name]:
            raise InputError(
                f"table {name!r} was made with {_layout_text(theirs)}, but {game.label} has {_layout_text(ours[name])}"
            )


def _layout_text(layout: Mapping[str, Any]) -> str:
    return shorten(" and ".join(f"{key} = {value}" for key, value in layout.items())) or "no layout"


def read_tables(game: Game, given: Mapping[str, Any]) -> TableValues:
    """Each given table as one flat list, in the game's order. One that is all 0 is left out."""
    tables = {table.name: table for table in game.evaluation.tables}
    given = spelled_as(given, tables)
    for name in given:
        if name in game.evaluation.start_weights():
            raise InputError(f'{name!r} is a term and not a table, so its number belongs under "weights"')
        if name not in tables:
            raise unknown_name(f"{game.label} table", name, tables)
    found = {name: _checked(table, _flat(table, given[name])) for name, table in tables.items() if name in given}
    return {name: values for name, values in found.items() if any(values)}


def _flat(table: Table, given: Any) -> list[Any]:
    """A table's values, from a flat list, from lists nested in its shape, or from the text in an exported agent."""
    if isinstance(given, str):
        try:
            return list(map(float, given.split()))
        except ValueError:
            pass
    if not isinstance(given, list):
        raise InputError(f"table {table.name!r} is {shorten(repr(given), 60)}, but must be a list of numbers")
    if not (given and isinstance(given[0], list)):
        return given
    if table.grid and given[0] and not isinstance(given[0][0], list):
        return _from_cell_values(table, table.grid, given)
    shape = [*table.shape, table.phases] if table.phases > 1 else list(table.shape)
    values = [given]
    for length in shape:
        if not all(isinstance(part, list) and len(part) == length for part in values):
            raise InputError(f"table {table.name!r} has nested lists, which must have the shape {shape}")
        values = list(chain.from_iterable(values))
    return values


def _from_cell_values(table: Table, grid: CellGrid, rows: list[Any]) -> list[float]:
    """A grid's table from a weighted piece counter: each cell's value counts for the state 1, and against 2."""
    is_board = len(rows) == grid.rows and all(isinstance(row, list) and len(row) == grid.columns for row in rows)
    if not (is_board and grid.states == 3 and all(type(value) in (int, float) for row in rows for value in row)):
        raise InputError(
            f"table {table.name!r} has rows of numbers, which must be a value for each of {grid.rows} by "
            f"{grid.columns} cells, in a grid of 3 states"
        )
    sides, _, fillings = table.shape
    values = [0.0] * (table.size // sides)
    for value, ((pattern, step), *_) in zip(chain.from_iterable(rows), place_values(grid), strict=True):
        for filling in range(fillings):
            values[pattern * fillings + filling] += (0, value, -value)[filling // step % 3]
    return [value for value in values * sides for _ in range(table.phases)]


def _checked(table: Table, values: list[Any]) -> list[float]:
    size = table.size * table.phases
    if len(values) != size:
        each = "an early and a late one" if table.phases == 2 else "one"
        raise InputError(
            f"table {table.name!r} has {len(values):,} values, but must have {size:,}: "
            f"{each} for each entry of the shape {list(table.shape)}"
        )
    for place, value in enumerate(values):
        if type(value) not in (int, float):
            raise InputError(
                f"value {place:,} of table {table.name!r} is {shorten(repr(value), 60)}, but must be a number"
            )
        if not -MAX_TABLE_VALUE <= value <= MAX_TABLE_VALUE:  # asked first, since the message takes time to make
            check_range(f"value {place:,} of table {table.name!r}", value, -MAX_TABLE_VALUE, MAX_TABLE_VALUE)
    return plain_values(values)


def plain_values(values: list[float]) -> list[float]:
    """The values with whole ones as ints, however they were spelled. Most occur many times, so each is done once."""
    plain = {value: significant(value) for value in set(values)}
    return [plain[value] for value in values]
