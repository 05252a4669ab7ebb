"""The patterns of a board: short straight lines and small blocks. Each has an entry for every way to fill it."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, product
from typing import Any, NamedTuple

from plytune.engines.kernels.interface import EARLIEST, MAX_ENTRIES, cell
from plytune.engines.kernels.marks import kernel, lookup

LONGEST_LINE = 4
MAX_FILLINGS = 729  # of one pattern. With many states the patterns are shorter, so that games can visit their entries
Pattern = tuple[int, ...]  # its cells, which are numbered row by row


class CellGrid(NamedTuple):
    rows: int
    columns: int
    states: int  # of a cell
    each_side: bool = False  # whether each side has entries of its own, for when it is to move

    @property
    def cell_count(self) -> int:
        return self.rows * self.columns

    @property
    def pattern_length(self) -> int:
        return max(length for length in range(1, LONGEST_LINE + 1) if self.states**length <= MAX_FILLINGS)

    @property
    def table_shape(self) -> tuple[int, int, int]:
        """The side, the pattern, and its cells as the digits of a number, with the first cell lowest."""
        return 1 + self.each_side, len(patterns_of(self)), self.states**self.pattern_length

    def first_entry_of(self, turn: int, pattern: int) -> int:
        _, patterns, fillings = self.table_shape
        return (turn * self.each_side * patterns + pattern) * fillings

    def mirror_image(self, mirror: str) -> list[int]:
        """The cell that each cell is reflected to."""
        image = []
        for row, column in product(range(self.rows), range(self.columns)):
            if mirror == "left-right":
                image.append(row * self.columns + self.columns - 1 - column)
            elif mirror == "up-down":
                image.append((self.rows - 1 - row) * self.columns + column)
            else:
                image.append(column * self.columns + row)
        return image


@cache
def patterns_of(grid: CellGrid) -> list[Pattern]:
    """Rows and columns, then diagonals, then blocks of 2 by 2. A large board leaves out a kind that does not fit."""
    length = grid.pattern_length
    across, down = min(length, grid.columns), min(length, grid.rows)
    slant = min(across, down)
    straight = [[(0, step) for step in range(across)], [(step, 0) for step in range(down)]]
    diagonal = [[(step, step) for step in range(slant)], [(step, slant - 1 - step) for step in range(slant)]]
    blocks = [[(0, 0), (0, 1), (1, 0), (1, 1)]] if length >= 4 else []
    patterns: list[Pattern] = []
    for outlines in (straight, diagonal, blocks):
        useful = [outline for outline in outlines if len(outline) > 1 or max(across, down) == 1]
        placed = [pattern for outline in useful for pattern in placements(grid, outline)]
        found = dict.fromkeys(patterns + placed)
        if len(found) <= MAX_ENTRIES:
            patterns = list(found)
    return patterns


def placements(grid: CellGrid, outline: list[tuple[int, int]]) -> Iterator[Pattern]:
    """Every place on the board for an outline, which is a list of rows and columns."""
    lowest, rightmost = map(max, zip(*outline, strict=True))
    for top, left in product(range(grid.rows - lowest), range(grid.columns - rightmost)):
        yield tuple((top + row) * grid.columns + left + column for row, column in outline)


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
    _, patterns, fillings = grid.table_shape
    other_side = grid.first_entry_of(1, 0)
    first_place = lookup(accumulate(map(len, places), initial=0))
    pattern_at = lookup(pattern for of_cell in places for pattern, _ in of_cell)
    step_at = lookup(step for of_cell in places for _, step in of_cell)

    @kernel
    def grid_entries(position: Any, entries: list[int]) -> int:
        end = other_entries(position, entries)
        for pattern in range(patterns):
            entries[end + pattern] = first + position.turn * other_side + pattern * fillings
        for row in range(rows):
            for column in range(columns):
                state = cell(position, row, column)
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
