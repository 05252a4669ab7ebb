"""A user's `cells`, checked and turned into the entries of a grid's patterns."""

import struct
from collections.abc import Callable, Sequence
from operator import getitem
from typing import Any

from plytune.engines.evaluation.grid import CellGrid, patterns_of, place_values
from plytune.engines.kernels.interface import EARLIEST
from plytune.engines.support.errors import shorten
from plytune.engines.support.wording import counted
from plytune.engines.user.module import USER_ERRORS, UserModule, takes_seat

ENTRY_BITS = 32


class Cells:
    """Reads a position's cells with the standard library alone, as an exported agent must.

    All the entries are found at once: one long integer holds an entry's number in every 32 bits, and each cell adds
    such an integer.
    """

    def __init__(self, code: UserModule, function: Callable[..., Any], grid: CellGrid, first: int) -> None:
        """The table's entries are numbered from `first`."""
        self._code, self.function, self.grid, self.first = code, function, grid, first
        self.takes_seat = takes_seat(function)
        patterns = range(len(patterns_of(grid)))
        self._all_empty = [
            sum(first + grid.first_entry_of(turn, one) << ENTRY_BITS * one for one in patterns) for turn in (0, 1)
        ]
        steps = (sum(step << ENTRY_BITS * one for one, step in of_cell) for of_cell in place_values(grid))
        self._added = [[state * step for state in range(grid.states)] for step in steps]
        self._layout = struct.Struct(f"<{len(patterns)}I")
        self._states = bytes(range(grid.states))
        self._state_equal_to = {state: state for state in self._states}.__getitem__  # also finds 1.0 and True

    def read(self, position: object, seat: int = 0) -> bytes:
        """The position's cells, row by row."""
        try:
            answer: Any = self.function(position, seat) if self.takes_seat else self.function(position)
            answer = answer if type(answer) in (bytes, tuple, list, str) else as_list(answer)
        except USER_ERRORS as error:
            raise self._code.blame(error, self.function) from error
        try:
            if type(answer) is bytes:
                cells = answer
            elif hasattr(answer[0], "__len__"):
                rows = [self._as_bytes(row if type(row) is list else as_list(row)) for row in answer]
                is_board = self.grid.is_shapeless or set(map(len, rows)) == {self.grid.columns}
                cells = b"".join(rows) if is_board else b""
            else:
                cells = self._as_bytes(answer)
        except (TypeError, ValueError, LookupError):
            cells = b""
        if len(cells) != len(self._added) or cells.translate(None, self._states):
            grid = self.grid
            count = grid.cell_count if grid.is_shapeless else f"{counted(grid.rows, 'row')} of {grid.columns}"
            wanted = f"{count} whole numbers from 0 to {grid.states - 1}, flat or nested"
            raise self._code.fault(self.function, f"returned {shorten(repr(answer), 300)}, but must return {wanted}")
        return cells

    def _as_bytes(self, states: Any) -> bytes:
        try:
            return bytes(states)
        except TypeError:
            return bytes(map(self._state_equal_to, states))

    def entries(self, cells: bytes, turn: int) -> Sequence[int]:
        numbers = sum(filter(None, map(getitem, self._added, cells)), self._all_empty[turn])
        return self._layout.unpack(numbers.to_bytes(self._layout.size, "little"))

    def phase(self, cells: bytes) -> int:
        return EARLIEST * cells.count(0) // len(cells)


def as_list(values: Any) -> Any:
    """An array or another iterable as a list. Anything else becomes its text, which is then refused."""
    if hasattr(values, "tolist"):
        return values.tolist()
    return list(values) if hasattr(values, "__iter__") and not isinstance(values, dict | set) else repr(values)
