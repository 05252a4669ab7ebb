"""Tables in a weights file: their values, which are checked as they are read, and their layouts."""

import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain
from math import prod
from operator import index
from typing import Any

from plytune.engines.evaluation.grid import CellGrid, pattern_starts, patterns_of, place_values, shapes_of
from plytune.engines.evaluation.packed_text import PACKED_PREFIX, packed_parts, unpacked_text
from plytune.engines.evaluation.precision import significant
from plytune.engines.evaluation.tables import MAX_TABLE_ENTRIES, MAX_TABLE_VALUE, Table
from plytune.engines.game.game import Game
from plytune.engines.support.errors import InputError, check_range, shorten, unknown_name
from plytune.engines.support.wording import counted
from plytune.tuner.formats.own_tables import shape_lists
from plytune.tuner.support.sections import as_table, spelled_as

TableValues = dict[str, list[float]]
MAX_NUMBER_BYTES = 3  # in a packed table


def layouts(tables: Iterable[Table]) -> dict[str, dict[str, Any]]:
    """The shape or grid and the phases of each table, with which a file can be read without its game's code."""
    return {table.name: layout_of(table) for table in tables}


def layout_of(table: Table) -> dict[str, Any]:
    grid = table.grid
    if not grid:
        return {"shape": list(table.shape), "phases": table.phases}
    layout = {"states": grid.states, "each_side": grid.each_side, "phases": table.phases}
    if grid.is_shapeless:
        return {"cells": grid.cell_count} | layout
    return {"grid": [grid.rows, grid.columns]} | layout | {"shapes": shape_lists(shapes_of(grid))}


def pattern_list(grid: CellGrid) -> list[dict[str, Any]]:
    """For other programs: each pattern's cells, from its lowest digit up, and its first entry for each side to move."""
    return [
        {"cells": list(pattern), "first": [grid.first_entry_of(turn, number) for turn in (0, 1)]}
        for number, pattern in enumerate(patterns_of(grid))
    ]


def check_layouts(game: Game, given: Mapping[str, Any], used: Iterable[str]) -> None:
    """Refuse a table that was made for another layout than the game's. It could well have the same size."""
    ours = layouts(game.evaluation.tables)
    given = spelled_as(given, ours)
    for name in used:
        if name not in given or name not in ours:
            continue
        theirs, own = as_table(f"layouts.{name}", given[name]), ours[name]
        if theirs == own:
            continue
        made, has = _layout_text(theirs), _layout_text(own)
        if made == has:
            raise InputError(
                f"table {name!r} was made with other shapes than {game.label} has. To use it, set "
                f"tables.{name}.shapes = {shorten(str(theirs.get('shapes')), 1000)}"
            )
        raise InputError(f"table {name!r} was made with {made}, but {game.label} has {has}")


def tables_for(game: Game, made_for: Game, given: TableValues) -> TableValues:
    """Another game's tables for this one. A grid may have gained shapes, whose values are then 0."""
    ours = {table.name: table for table in game.evaluation.tables}
    theirs = spelled_as({table.name: table for table in made_for.evaluation.tables}, ours)
    values = spelled_as(given, ours)
    for name in [name for name in values if name in ours and name in theirs]:
        if _has_patterns_of(ours[name], theirs[name]):
            values[name] = _carried_over(values[name], theirs[name], ours[name])
        else:
            check_layouts(game, {name: layout_of(theirs[name])}, [name])
    return read_tables(game, values)


def _has_patterns_of(table: Table, other: Table) -> bool:
    """Whether two tables differ at most by their shapes, and the first has all the patterns of the other."""
    if not (table.grid and other.grid and table.phases == other.phases):
        return False
    is_same_board = table.grid._replace(shapes=()) == other.grid._replace(shapes=())
    return is_same_board and set(patterns_of(other.grid)) <= set(patterns_of(table.grid))


def _carried_over(values: list[float], old: Table, new: Table) -> list[float]:
    """A grid's values in a table that has more patterns, or has them in another order."""
    assert old.grid and new.grid
    if old.grid == new.grid:
        return values
    numbers = {pattern: number for number, pattern in enumerate(patterns_of(new.grid))}
    carried: list[float] = [0] * (new.size * new.phases)
    for turn in range(new.shape[0]):
        for number, pattern in enumerate(patterns_of(old.grid)):
            length = new.phases * new.grid.states ** len(pattern)
            source = new.phases * old.grid.first_entry_of(turn, number)
            target = new.phases * new.grid.first_entry_of(turn, numbers[pattern])
            carried[target : target + length] = values[source : source + length]
    return carried


def _layout_text(layout: Mapping[str, Any]) -> str:
    return shorten(" and ".join(f"{key} = {value}" for key, value in layout.items() if key != "shapes")) or "no layout"


def read_tables(game: Game, given: Mapping[str, Any]) -> TableValues:
    """Each given table as one flat list, in the game's order. One that is all 0 is left out."""
    tables = {table.name: table for table in game.evaluation.tables}
    given = spelled_as(given, tables)
    for name in given:
        if name in game.evaluation.start_weights():
            raise InputError(f'{name!r} is a term and not a table, so its number belongs under "weights"')
        if name not in tables:
            raise unknown_name(f"{game.label} table", name, tables)
    found = {name: _values_of(table, given[name]) for name, table in tables.items() if name in given}
    return {name: values for name, values in found.items() if any(values)}


def _values_of(table: Table, given: Any) -> list[float]:
    """A table's checked values. A file with no layouts, as a Python export is, may have only the basic shapes."""
    try:
        return _checked(table, _flat(table, given))
    except InputError:
        if table.grid and table.grid.shapes:
            grid = table.grid._replace(shapes=())
            basic = table._replace(shape=grid.table_shape, grid=grid)
            if patterns_of(grid) and _has_patterns_of(table, basic):
                with suppress(InputError):
                    return _carried_over(_checked(basic, _flat(basic, given)), basic, table)
        raise


def _flat(table: Table, given: Any) -> list[Any]:
    """A table's values, from a flat list, from lists nested in its shape, or from the text in an exported agent."""
    if isinstance(given, str) and given.startswith(PACKED_PREFIX):
        return _unpacked(table, given)
    if isinstance(given, str):
        try:
            return list(map(float, given.split()))
        except ValueError:
            pass
    if not isinstance(given, list):
        raise InputError(f"table {table.name!r} is {shorten(repr(given), 60)}, but must be a list of numbers")
    if not (given and isinstance(given[0], list)):
        return given
    shape = [*table.shape, table.phases] if table.phases > 1 else list(table.shape)
    if table.grid and given[0] and not isinstance(given[0][0], list) and [len(given), len(given[0])] != shape:
        return _from_cell_values(table, table.grid, given)
    values = [given]
    for length in shape:
        if not all(isinstance(part, list) and len(part) == length for part in values):
            raise InputError(f"table {table.name!r} has nested lists, which must have the shape {shape}")
        values = list(chain.from_iterable(values))
    return values


def _unpacked(table: Table, text: str) -> list[float]:
    """A packed table's values. Their number is checked first, since a short text can stand for very many."""
    try:
        _, width, blocks, _ = packed_parts(text)
        lengths = [block if isinstance(block, int) else prod(map(index, block[1::2])) for block in blocks]
        if 1 <= width <= MAX_NUMBER_BYTES and sum(map(abs, lengths)) <= 2 * MAX_TABLE_ENTRIES and 0 not in lengths:
            return unpacked_text(text)
    except (zlib.error, ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
        pass
    raise InputError(f"the packed text of table {table.name!r} is damaged. Export it again")


def _from_cell_values(table: Table, grid: CellGrid, rows: list[Any]) -> list[float]:
    """A grid's table from a weighted piece counter: each cell's value counts for the state 1, and against 2."""
    is_board = len(rows) == grid.rows and all(isinstance(row, list) and len(row) == grid.columns for row in rows)
    if not (is_board and grid.states == 3 and all(type(value) in (int, float) for row in rows for value in row)):
        raise InputError(
            f"table {table.name!r} has rows of numbers, which must be a value for each of {grid.rows} by "
            f"{counted(grid.columns, 'cell')}, in a grid of 3 states"
        )
    sides, starts = table.shape[0], pattern_starts(grid)
    values = [0.0] * starts[-1]
    for cell, (value, places) in enumerate(zip(chain.from_iterable(rows), place_values(grid), strict=True)):
        if places:
            pattern, step = places[0]
            for filling in range(starts[pattern + 1] - starts[pattern]):
                values[starts[pattern] + filling] += (0, value, -value)[filling // step % 3]
        elif value:
            place = list(divmod(cell, grid.columns))
            raise InputError(f"table {table.name!r} has a value for the cell {place}, which none of its shapes covers")
    return [value for value in values * sides for _ in range(table.phases)]


def _checked(table: Table, values: list[Any]) -> list[float]:
    size = table.size * table.phases
    if len(values) != size:
        each = "an early and a late one" if table.phases == 2 else "one"
        raise InputError(
            f"table {table.name!r} has {counted(len(values), 'value')}, but must have {size:,}: "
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
