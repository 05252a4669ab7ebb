"""The tables that a config or a weights file declares for a user's game."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from math import prod
from typing import Annotated, Any

from pydantic import Field

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.evaluation.grid import CellGrid, patterns_of
from plytune.engines.evaluation.tables import MAX_TABLE_ENTRIES, MIRRORS, Table
from plytune.engines.kernels.interface import MAX_ENTRIES
from plytune.engines.support.errors import InputError, unknown_name
from plytune.engines.user.sources import UserSource
from plytune.tuner.support.sections import as_table, parse_section, spelled_as

MAX_TABLES = 256
MAX_DIMENSIONS = 16
MAX_CELLS = 23 * 23


@dataclass(frozen=True)
class Layout:
    """The keys of [tables.NAME] that declare a table: a shape, or else a grid whose patterns it holds."""

    shape: tuple[Annotated[int, Field(ge=1, le=MAX_TABLE_ENTRIES)], ...] = ()
    phases: Annotated[int, Field(ge=1, le=2)] = 1
    mirrors: tuple[str, ...] = ()
    grid: tuple[Annotated[int, Field(ge=1, le=MAX_CELLS)], ...] = ()
    states: Annotated[int, Field(ge=2, le=256)] = 3
    each_side: bool = False

    def __post_init__(self) -> None:
        key, sizes = ("grid", list(self.grid)) if self.grid else ("shape", list(self.shape))
        if self.grid and self.shape:
            raise InputError("it has both a shape and a grid. The shape of a grid's table follows from the grid")
        if self.grid and (len(sizes) != 2 or prod(sizes) > MAX_CELLS):
            raise InputError(f"grid is {sizes}, but must be rows and columns, of at most {MAX_CELLS} cells in all")
        if not 1 <= len(sizes) <= MAX_DIMENSIONS:
            raise InputError(f"shape has {len(sizes)} sizes, but must have from 1 to {MAX_DIMENSIONS}, as in [6, 7]")
        for mirror in map(str.lower, self.mirrors):
            if mirror not in MIRRORS:
                raise unknown_name("mirror", mirror, MIRRORS)
            if mirror != "left-right" and len(sizes) < 2:
                raise InputError(f"the mirror {mirror!r} needs rows and columns, but the {key} is {sizes}")
            if mirror == "diagonal" and sizes[-2] != sizes[-1]:
                raise InputError(f"the mirror 'diagonal' needs as many rows as columns, but the {key} is {sizes}")

    def table(self, name: str) -> Table:
        mirrors = tuple(dict.fromkeys(map(str.lower, self.mirrors)))
        if not self.grid:
            return Table(name, self.shape, phases=self.phases, mirrors=mirrors)
        grid = CellGrid(self.grid[0], self.grid[1], self.states, self.each_side)
        if not patterns_of(grid):
            raise InputError(
                f"tables.{name}: a grid of {list(self.grid)} with {self.states} states has more than {MAX_ENTRIES} "
                "patterns of every kind. List the entries yourself, with tables(position)"
            )
        return Table(name, grid.table_shape, phases=self.phases, mirrors=mirrors, grid=grid)


LAYOUT_KEYS = [key.name for key in fields(Layout)]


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
        given = source.completed_table(given)
        for_grid = given.keys() & {"states", "each_side"}
        if "grid" in given:
            given = {"phases": 2} | given
        elif for_grid:
            raise InputError(f"tables.{name}.{min(for_grid)} goes with a grid, as in grid = [8, 8]")
        elif "shape" not in given:
            raise InputError(f"tables.{name}.shape is missing. For the patterns of a board, give its grid instead")
        tables.append(parse_section(Layout, f"tables.{name}", given).table(name))
    grids = [table.name for table in tables if table.grid]
    if len(grids) > 1:
        raise InputError(f"the tables {' and '.join(grids)} each have a grid, but a game has only one `cells`")
    if len(tables) > MAX_TABLES:
        raise InputError(f"[tables] lists {len(tables):,} tables of your own, but may list at most {MAX_TABLES}")
    size = sum(table.size for table in (*evaluation.tables, *tables))
    if size > MAX_TABLE_ENTRIES:
        raise InputError(f"the game's tables have {size:,} entries in all, but may have at most {MAX_TABLE_ENTRIES:,}")
    return tuple(tables)
