"""The tables that a config or a weights file declares for a user's game."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from math import prod
from typing import Annotated, Any

from pydantic import Field

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.evaluation.grid import MAX_CELLS, CellGrid, patterns_of
from plytune.engines.evaluation.shapes import (
    BASIC_SHAPES,
    DEFAULT_SHAPES,
    MIRRORS,
    Shape,
    fitting_shapes,
    in_the_corner,
    placements,
    with_mirror_images,
)
from plytune.engines.evaluation.tables import MAX_TABLE_ENTRIES, Table
from plytune.engines.kernels.interface import MAX_ENTRIES
from plytune.engines.support.errors import InputError, error_prefix, shorten, unknown_name
from plytune.engines.user.sources import UserSource
from plytune.tuner.support.sections import as_table, parse_section, spelled_as

MAX_TABLES = 256
MAX_DIMENSIONS = 16
MAX_SHAPE_CELLS = 22  # with more, one pattern of two states would pass MAX_TABLE_ENTRIES


@dataclass(frozen=True)
class Layout:
    """The keys of [tables.NAME] that declare a table: a shape, or else a board whose patterns it holds."""

    shape: tuple[Annotated[int, Field(ge=1, le=MAX_TABLE_ENTRIES)], ...] = ()
    phases: Annotated[int, Field(ge=1, le=2)] = 1
    mirrors: tuple[str, ...] = ()
    grid: tuple[Annotated[int, Field(ge=1, le=MAX_CELLS)], ...] = ()
    states: Annotated[int, Field(ge=2, le=256)] = 3
    each_side: bool = False
    shapes: tuple[Shape, ...] = ()
    cells: Annotated[int, Field(ge=1, le=MAX_ENTRIES)] | None = None

    def __post_init__(self) -> None:
        key, sizes = ("grid", list(self.grid)) if self.grid else ("shape", list(self.shape))
        if self.grid and self.shape:
            raise InputError("it has both a shape and a grid. The shape of a grid's table follows from the grid")
        if self.cells and sizes:
            raise InputError(f"it has both cells and a {key}. `cells` counts the cells of a board that has no grid")
        if self.grid and (len(sizes) != 2 or prod(sizes) > MAX_CELLS):
            raise InputError(f"grid is {sizes}, but must be rows and columns, of at most {MAX_CELLS} cells in all")
        if not (self.cells or 1 <= len(sizes) <= MAX_DIMENSIONS):
            raise InputError(f"shape has {len(sizes)} sizes, but must have from 1 to {MAX_DIMENSIONS}, as in [6, 7]")
        for mirror in map(str.lower, self.mirrors):
            if mirror not in MIRRORS:
                raise unknown_name("mirror", mirror, MIRRORS)
            if mirror != "left-right" and len(sizes) < 2:
                given = "the board has no grid" if self.cells else f"the {key} is {sizes}"
                raise InputError(f"the mirror {mirror!r} needs rows and columns, but {given}")
            if mirror == "diagonal" and sizes[-2] != sizes[-1]:
                raise InputError(f"the mirror 'diagonal' needs as many rows as columns, but the {key} is {sizes}")

    def table(self, name: str) -> Table:
        mirrors = tuple(dict.fromkeys(map(str.lower, self.mirrors)))
        if self.cells:
            grid = CellGrid(1, self.cells, self.states, self.each_side, is_shapeless=True)
        elif self.grid:
            with error_prefix(f"tables.{name}: "):
                grid = self._cell_grid(mirrors)
        else:
            return Table(name, self.shape, phases=self.phases, mirrors=mirrors)
        return Table(name, grid.table_shape, phases=self.phases, mirrors=mirrors, grid=grid)

    def _cell_grid(self, mirrors: tuple[str, ...]) -> CellGrid:
        rows, columns = self.grid
        for shape in self.shapes:
            _check_shape(shape, rows, columns)
        listed = self.shapes or fitting_shapes(DEFAULT_SHAPES, rows, columns, self.states)
        if not listed:
            raise InputError(
                f"a grid of {list(self.grid)} with {self.states} states has more than {MAX_ENTRIES} "
                "patterns of every kind. List the entries yourself, with tables(position)"
            )
        shapes = with_mirror_images(listed, mirrors)
        is_basic = shapes == fitting_shapes(BASIC_SHAPES, rows, columns, self.states)
        grid = CellGrid(rows, columns, self.states, self.each_side, () if is_basic else shapes)
        count = len(patterns_of(grid))
        if count > MAX_ENTRIES:
            images = " and their mirror images" if len(shapes) > len(listed) else ""
            raise InputError(
                f"the shapes{images} fit the grid in {count:,} places, but a position may look up only "
                f"{MAX_ENTRIES} entries. List fewer shapes"
            )
        return grid


def _check_shape(shape: Shape, rows: int, columns: int) -> None:
    named = f"the shape {shorten(str([list(offset) for offset in shape]))}"
    if not 1 <= len(shape) <= MAX_SHAPE_CELLS:
        raise InputError(f"{named} has {len(shape)} cells, but must have from 1 to {MAX_SHAPE_CELLS}")
    if len(set(shape)) < len(shape):
        raise InputError(f"{named} has a cell twice")
    if not any(placements(in_the_corner(shape), rows, columns)):
        raise InputError(f"{named} fits nowhere on a grid of {[rows, columns]}")


def _check_offsets(key: str, shapes: object) -> None:
    """Refuse shapes that are nested wrongly, with an example."""

    def is_list(value: Any) -> bool:
        return isinstance(value, list | tuple)

    def is_shape(value: Any) -> bool:
        return is_list(value) and all(is_list(offset) and len(offset) == 2 for offset in value)

    if not (isinstance(shapes, list | tuple) and 1 <= len(shapes) <= MAX_ENTRIES and all(map(is_shape, shapes))):
        raise InputError(
            f"{key} is {shorten(repr(shapes))}, but must list from 1 to {MAX_ENTRIES} shapes, each a list of "
            "[row, column], as in [[[0, 0], [0, 1], [1, 0]]]"
        )


LAYOUT_KEYS = [key.name for key in fields(Layout)]
SIZE_KEYS = ("shape", "grid", "cells", "states")


def with_basic_shapes(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Stored layouts or [tables], in which a grid that lists no shapes gets the basic ones, and not the default."""
    tables = dict(stored)
    for name, given in stored.items():
        if isinstance(given, Mapping) and given.get("grid") and "shapes" not in given:
            with suppress(InputError):  # it is refused when the table is read
                layout = parse_section(Layout, name, {key: given[key] for key in ("grid", "states") if key in given})
                shapes = fitting_shapes(BASIC_SHAPES, layout.grid[0], layout.grid[1], layout.states)
                tables[name] = {**given, "shapes": shape_lists(shapes)} if shapes else given
    return tables


def shape_lists(shapes: tuple[Shape, ...]) -> list[list[list[int]]]:
    """Shapes as a file has them."""
    return [[list(offset) for offset in shape] for shape in shapes]


def _sized_by_options(table: str, layout: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """The layout with the value of each option that stands for a size, as in grid = ["size", "size"]."""

    def resolved(key: str, size: object) -> object:
        if isinstance(size, list):
            return [resolved(key, one) for one in size]
        if not (isinstance(size, str) and size.isidentifier()):
            return size
        if size not in options:
            raise InputError(f"tables.{table}.{key} names {shorten(size)!r}, so [game.options] must give that a value")
        return options[size]

    return {key: resolved(key, value) if key in SIZE_KEYS else value for key, value in layout.items()}


def own_tables(source: UserSource, evaluation: Evaluation, listed: Mapping[str, Any]) -> tuple[Table, ...]:
    """The tables in `listed` that the evaluation does not have already. Keys other than a `Layout`'s are ignored."""
    if listed and not evaluation.values_positions:
        raise InputError(f"[tables] is for a game that plytune searches, and not for one of the kind {source.name!r}")
    taken, tables = [table.name for table in evaluation.tables], []
    for name, value in spelled_as(listed, taken).items():
        if name in taken:
            continue
        given = {key: item for key, item in as_table(f"tables.{name}", value).items() if key in LAYOUT_KEYS}
        if taken and not given:
            raise InputError(f"{unknown_name(f'{source.name} table', name, taken)}. A table of your own needs a shape.")
        given = source.completed_table(_sized_by_options(name, given, source.game_options.by_name()))
        for_grid = given.keys() & {"states", "each_side"}
        if "shapes" in given:
            if not given.get("grid"):
                raise InputError(f"tables.{name}.shapes goes with a grid, as in grid = [8, 8]")
            _check_offsets(f"tables.{name}.shapes", given["shapes"])
        if "grid" in given or "cells" in given:
            given = {"phases": 2} | given
        elif for_grid:
            raise InputError(f"tables.{name}.{min(for_grid)} goes with a grid, as in grid = [8, 8]")
        elif "shape" not in given:
            raise InputError(f"tables.{name}.shape is missing. For the patterns of a board, give its grid instead")
        tables.append(parse_section(Layout, f"tables.{name}", given).table(name))
    grids = [table.name for table in tables if table.grid]
    if len(grids) > 1:
        raise InputError(f"the tables {' and '.join(grids)} each have a grid or cells, but a game has only one `cells`")
    if len(tables) > MAX_TABLES:
        raise InputError(f"[tables] lists {len(tables):,} tables of your own, but may list at most {MAX_TABLES}")
    size = sum(table.size for table in (*evaluation.tables, *tables))
    if size > MAX_TABLE_ENTRIES:
        raise InputError(f"the game's tables have {size:,} entries in all, but may have at most {MAX_TABLE_ENTRIES:,}")
    return tuple(tables)
