"""A config's [tables]: which of the game's tables a run has, and where their values start."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from plytune.engines.evaluation.shapes import Shape
from plytune.engines.evaluation.tables import MAX_TABLE_VALUE, Table
from plytune.engines.game.game import Game
from plytune.engines.support.errors import InputError, check_range, error_prefix, unknown_name
from plytune.engines.support.wording import counted
from plytune.engines.user.inputs import Inputs
from plytune.tuner.formats.own_tables import LAYOUT_KEYS
from plytune.tuner.formats.table_values import TableValues, layout_of, tables_for
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.optimizers.table_space import Tuned
from plytune.tuner.support.files import decoded
from plytune.tuner.support.sections import as_table, parse_section, spelled_as

Name = Annotated[str, Field(min_length=1, max_length=60)]


@dataclass(frozen=True)
class TableSettings:
    frozen: bool = False
    """Keep the start values."""
    start: str = ""
    """A weights file that has this table. With none, its values start at 0."""
    random_start: Annotated[float, Field(ge=0, le=1000)] = 0
    """Start at random values, with this standard deviation."""
    rows: Annotated[int, Field(ge=0)] = 0
    """Tune only the first so many along the table's first index, or all of it with 0."""
    min: Annotated[float, Field(ge=-MAX_TABLE_VALUE)] = -MAX_TABLE_VALUE
    """The least value that evolution may give an entry."""
    max: Annotated[float, Field(le=MAX_TABLE_VALUE)] = MAX_TABLE_VALUE
    """The greatest such value."""
    step: Annotated[float, Field(ge=0.001)] = 2
    """The size of one mutation of an entry."""
    shape: tuple[int, ...] = ()
    """For a table of your own, the size of each index, as in `[2, 6, 7]`. A built-in table needs only its heading."""
    phases: int = 1
    """With 2, each entry has an early and a late value, which the game's phase blends. A grid has 2 by default."""
    mirrors: tuple[str, ...] = ()
    """Entries that are mirror images share a value. `left-right` reverses the last index, `up-down` the one before it,
    `half-turn` both at once, and `diagonal` swaps the two. With a grid they reflect the board."""
    grid: tuple[int, ...] = ()
    """In place of `shape`, the rows and columns of a board whose patterns the table holds. Here and in `shape`, `cells`
    and `states`, a key of `[game.options]` may stand for its value, as in `["size", "size"]`."""
    states: int = 3
    """How many states a cell of the grid has."""
    each_side: bool = False
    """Give each side entries of its own in the grid, for when it is to move. It is on for OpenSpiel's games."""
    shapes: tuple[Shape, ...] = ()
    """The grid's patterns, in place of the default ones. Each shape is a list of `[row, column]`, and is laid wherever
    it fits, as are its images in the `mirrors`."""
    cells: int = 0
    """In place of `grid`, the number of cells of a board of any shape. Its patterns are each cell and each pair."""
    state_names: tuple[Name, ...] = ()
    """For the report's heat maps, what each state of a cell is called, as in `["empty", "my disc", "their disc"]`."""
    index_names: tuple[Name, ...] = ()
    """For the axes of a heat map, what each index of the `shape` is called, as in `["side", "row", "column"]`."""

    def __post_init__(self) -> None:
        if self.min > self.max:
            raise InputError(f"min {self.min:g} is above max {self.max:g}")

    @property
    def tuned(self) -> Tuned:
        return Tuned(self.min, self.max, self.step, self.rows)

    def section(self) -> dict[str, Any]:
        """The keys of [tables.NAME]. A table has a grid, cells or a shape, and a built-in one needs none."""
        not_its_own = LAYOUT_KEYS
        if self.grid:
            not_its_own = ["shape", "cells"]
        elif self.cells:
            not_its_own = ["shape", "grid", "shapes"]
        elif self.shape:
            not_its_own = ["grid", "states", "each_side", "shapes", "cells"]
        unnamed = [key for key in ("state_names", "index_names") if not getattr(self, key)]
        return {key: value for key, value in asdict(self).items() if key not in (*not_its_own, *unnamed)}


def parse_tables(game: Game, listed: Mapping[str, Any]) -> dict[str, TableSettings]:
    """The settings of the tables that are listed."""
    tables = {table.name: table for table in game.evaluation.tables}
    settings = {}
    for name, given in spelled_as(listed, tables).items():
        layout = [key for key in as_table(f"tables.{name}", given) if key in LAYOUT_KEYS]
        if name not in tables:
            hint = ". A table of your own needs game.terms_file." if layout else ""
            raise InputError(f"{unknown_name(f'{game.label} table', name, tables)}{hint}")
        table = tables[name]
        if layout and table not in game.source.own_tables:
            raise InputError(f"tables.{name}.{layout[0]} cannot be set, since this table comes with {game.name}")
        if table in game.source.own_tables:  # with the defaults, and what the game and its options say of its size
            given = {**given, **layout_of(table)}
        settings[name] = parse_section(TableSettings, f"tables.{name}", given)
        check_range(f"tables.{name}.rows", settings[name].rows, 0, table.shape[0])
        with error_prefix(f"tables.{name}."):
            _check_names(settings[name], table)
    return settings


def _check_names(settings: TableSettings, table: Table) -> None:
    if settings.state_names and not table.grid:
        raise InputError("state_names goes with a grid or cells. For a table with a shape, use index_names")
    if settings.index_names and table.grid:
        raise InputError("index_names goes with a shape. For the cells of a board, use state_names")
    if table.grid and len(settings.state_names) not in (0, table.grid.states):
        given = counted(len(settings.state_names), "name")
        raise InputError(f"state_names has {given}, but a cell has {table.grid.states} states, from 0 on")
    if len(settings.index_names) not in (0, len(table.shape)):
        given, needed = counted(len(settings.index_names), "name"), counted(len(table.shape), "index", "indexes")
        raise InputError(f"index_names has {given}, but the table has {needed}")


def load_tables(
    game: Game, listed: Mapping[str, TableSettings], inputs: Inputs, seed: int
) -> tuple[dict[str, TableSettings], TableValues]:
    """The settings, which now name the copies of their files, and the start values of the tables that have any."""
    settings = dict(listed)
    starts: TableValues = {}
    files: dict[str, WeightsFile] = {}  # each is parsed once
    for number, table in enumerate(game.evaluation.tables):
        name, own = table.name, listed.get(table.name, TableSettings())
        if own.start:
            saved = inputs.file(f"tables.{name}.start", own.start)
            with error_prefix(f"tables.{name}.start: {own.start}: "):
                if saved not in files:
                    files[saved] = WeightsFile.parse(decoded(inputs.files[saved], saved), game)
                if name not in files[saved].tables:
                    raise InputError(f"it has no table {name!r}")
                file = files[saved]
                starts[name] = tables_for(game, file.game, {name: file.tables[name]})[name]
            settings[name] = replace(own, start=saved)
        elif own.random_start:
            values = np.random.default_rng([seed, number]).normal(0, own.random_start, table.size * table.phases)
            starts[name] = values.round(3).clip(own.min, own.max).tolist()
    return settings, starts
