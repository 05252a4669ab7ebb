"""A user's `cells`, checked and turned into the entries of a grid's patterns."""

import struct
from collections.abc import Callable, Sequence
from operator import getitem
from typing import Any

from plytune.engines.evaluation.grid import CellGrid, place_values
from plytune.engines.kernels.interface import EARLIEST
from plytune.engines.kernels.weights import entries_in
from plytune.engines.support.errors import shorten
from plytune.engines.user.module import USER_ERRORS, UserModule

ENTRY_BITS = 32


class Cells:
    """Reads a position's cells with the standard library alone, as an exported agent must.

    All the entries are found at once: one long integer holds an entry's number in every 32 bits, and each cell adds
    such an integer.
    """

    def __init__(self, code: UserModule, function: Callable[[Any], Any], grid: CellGrid, first: int) -> None:
        """The table's entries are numbered from `first`."""
        self._code, self.function, self.grid = code, function, grid
        patterns = range(grid.table_shape[1])
        self._all_empty = [
            sum(first + grid.first_entry_of(turn, one) << ENTRY_BITS * one for one in patterns) for turn in (0, 1)
        ]
        steps = (sum(step << ENTRY_BITS * one for one, step in of_cell) for of_cell in place_values(grid))
        self._added = [[state * step for state in range(grid.states)] for step in steps]
        self._layout = struct.Struct(f"<{len(patterns)}I")
        self._states = bytes(range(grid.states))

    def read(self, position: object) -> bytes:
        """The position's cells, row by row."""
        try:
            answer: Any = self.function(position)
            answer = answer if type(answer) in (bytes, tuple, list, str) else as_list(answer)
        except USER_ERRORS as error:
            raise self._code.blame(error, self.function) from error
        try:
            if len(answer) == self.grid.rows and hasattr(answer[0], "__len__"):
                rows = [bytes(row if type(row) is list else as_list(row)) for row in answer]
                cells = b"".join(rows) if set(map(len, rows)) == {self.grid.columns} else b""
            else:
                cells = bytes(answer)
        except (TypeError, ValueError):
            cells = b""
        if len(cells) != len(self._added) or cells.translate(None, self._states):
            rows_of = f"{self.grid.rows} rows of {self.grid.columns} whole numbers from 0 to {self.grid.states - 1}"
            problem = f"returned {shorten(repr(answer), 300)}, but must return {rows_of}, flat or nested"
            raise self._code.fault(self.function, problem)
        return cells

    def entries(self, cells: bytes, turn: int) -> Sequence[int]:
        numbers = sum(filter(None, map(getitem, self._added, cells)), self._all_empty[turn])
        return self._layout.unpack(numbers.to_bytes(self._layout.size, "little"))

    def total(self, cells: bytes, turn: int, row: list[int]) -> int:
        """The sum of the cells' entries in a player's row of weights."""
        return entries_total(self.entries(cells, turn), row)

    def phase(self, cells: bytes) -> int:
        return EARLIEST * cells.count(0) // len(cells)


def entries_total(entries: Sequence[int], row: list[int]) -> int:
    values = entries_in(row)
    return sum([values[entry] for entry in entries])


def as_list(values: Any) -> Any:
    """An array or another iterable as a list. Anything else becomes its text, which is then refused."""
    if hasattr(values, "tolist"):
        return values.tolist()
    return list(values) if hasattr(values, "__iter__") and not isinstance(values, dict | set) else repr(values)
