"""The patterns of a board: a few of its cells each, with an entry for every way to fill them."""

from collections.abc import Callable
from functools import cache
from itertools import accumulate, combinations, product
from typing import Any, NamedTuple

from plytune.engines.evaluation.shapes import (
    BASIC_SHAPES,
    Pattern,
    Shape,
    fitting_shapes,
    line_length,
    placements,
    reflected_shape,
)
from plytune.engines.kernels.interface import EARLIEST, MAX_ENTRIES, cell
from plytune.engines.kernels.marks import kernel, lookup

MAX_CELLS = 23 * 23


class CellGrid(NamedTuple):
    rows: int
    columns: int
    states: int  # of a cell
    each_side: bool = False  # whether each side has entries of its own, for when it is to move
    shapes: tuple[Shape, ...] = ()  # if they are not the basic ones
    is_shapeless: bool = False  # whether the one row only lists the cells of a board whose shape is unknown

    @property
    def cell_count(self) -> int:
        return self.rows * self.columns

    @property
    def table_shape(self) -> tuple[int, ...]:
        """The side, the pattern and its filling. Patterns of different sizes lie end to end, under one index."""
        sizes = pattern_sizes(self)
        if len(set(sizes)) == 1:
            return 1 + self.each_side, len(sizes), sizes[0]
        return 1 + self.each_side, sum(sizes)

    def first_entry_of(self, turn: int, pattern: int) -> int:
        """The entry of an empty pattern. Its cells add to this as the digits of a number, with the first lowest."""
        starts = pattern_starts(self)
        return turn * self.each_side * starts[-1] + starts[pattern]

    def mirror_image(self, mirror: str) -> list[int]:
        """The cell that each cell is reflected to."""
        board = product(range(self.rows), range(self.columns))
        return [row * self.columns + column for row, column in reflected_shape(board, mirror)]


def shapes_of(grid: CellGrid) -> tuple[Shape, ...]:
    return grid.shapes or fitting_shapes(BASIC_SHAPES, grid.rows, grid.columns, grid.states)


@cache
def patterns_of(grid: CellGrid) -> list[Pattern]:
    """Each shape in every place where it fits. A shapeless board has each cell, and then pairs of cells."""
    if not grid.is_shapeless:
        return [pattern for shape in shapes_of(grid) for pattern in placements(shape, grid.rows, grid.columns)]
    cells, reach = range(grid.cell_count), pair_reach(grid.cell_count)
    pairs = [(first, second) for first, second in combinations(cells, 2) if second - first <= reach]
    return [*((index,) for index in cells), *pairs]


def pair_reach(cell_count: int) -> int:
    """How far apart the numbers of a pair's cells may be, so that a position has room for all its patterns."""
    totals = accumulate(range(cell_count, 0, -1))  # of the single cells, and then with the pairs at each distance
    return sum(total <= MAX_ENTRIES for total in totals) - 1


def pattern_sizes(grid: CellGrid) -> list[int]:
    """How many entries each pattern has. Stored tables give every basic shape the room of a whole line."""
    if grid.shapes or grid.is_shapeless:
        return [grid.states ** len(pattern) for pattern in patterns_of(grid)]
    return [grid.states ** line_length(grid.states)] * len(patterns_of(grid))


@cache
def pattern_starts(grid: CellGrid) -> list[int]:
    """Where each pattern begins among one side's entries, and lastly the number of those."""
    return list(accumulate(pattern_sizes(grid), initial=0))


def place_values(grid: CellGrid) -> list[list[tuple[int, int]]]:
    """For each cell: the patterns that hold it, each with what one step of the cell's state adds to its entry."""
    found: list[list[tuple[int, int]]] = [[] for _ in range(grid.cell_count)]
    for number, pattern in enumerate(patterns_of(grid)):
        for digit, index in enumerate(pattern):
            found[index].append((number, grid.states**digit))
    return found


def grid_kernels(
    grid: CellGrid, first: int, other_entries: Callable[[Any, list[int]], int]
) -> tuple[Callable[[Any, list[int]], int], Callable[[Any], int]]:
    """The rules `table_entries` and `phase` of a compiled game with the rule `cell`. The table begins at `first`."""
    rows, columns, cell_count = grid.rows, grid.columns, grid.cell_count
    places = place_values(grid)
    patterns = len(patterns_of(grid))
    start_of = lookup(pattern_starts(grid))
    other_side = grid.first_entry_of(1, 0)
    first_place = lookup(accumulate(map(len, places), initial=0))
    pattern_at = lookup(pattern for of_cell in places for pattern, _ in of_cell)
    step_at = lookup(step for of_cell in places for _, step in of_cell)

    @kernel
    def grid_entries(position: Any, entries: list[int]) -> int:
        end = other_entries(position, entries)
        for pattern in range(patterns):
            entries[end + pattern] = first + position.turn * other_side + start_of(pattern)
        for row in range(rows):
            for column in range(columns):
                state = int(cell(position, row, column))
                index = row * columns + column
                if state:
                    for place in range(first_place(index), first_place(index + 1)):
                        entries[end + pattern_at(place)] += state * step_at(place)
        return end + patterns

    @kernel
    def empty_share(position: Any) -> int:
        empty = 0
        for row in range(rows):
            for column in range(columns):
                empty += cell(position, row, column) == 0
        return EARLIEST * empty // cell_count

    return grid_entries, empty_share
