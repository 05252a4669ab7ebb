"""The entries of a grid's patterns by NumPy, which is several times as quick as the standard library."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from plytune.engines.core.grid import CellGrid, patterns_of
from plytune.engines.core.weights import entries_in
from plytune.engines.user.cells import Cells
from plytune.engines.user.module import UserModule


class ArrayCells(Cells):
    def __init__(self, code: UserModule, function: Callable[[Any], Any], grid: CellGrid, first: int) -> None:
        super().__init__(code, function, grid, first)
        patterns, length = patterns_of(grid), grid.pattern_length
        # A short pattern is filled up with one more cell, which is always 0.
        self._cells = np.array([[*one, *[grid.cell_count] * (length - len(one))] for one in patterns]).T.copy()
        self._steps = grid.states ** np.arange(length)
        self._firsts = [
            first + np.array([grid.first_entry_of(turn, one) for one in range(len(patterns))]) for turn in (0, 1)
        ]

    def _numbers(self, cells: bytes, turn: int) -> Any:
        return self._steps @ np.frombuffer(cells + b"\0", np.uint8).take(self._cells) + self._firsts[turn]

    def entries(self, cells: bytes, turn: int) -> Sequence[int]:
        return list(self._numbers(cells, turn).tolist())

    def total(self, cells: bytes, turn: int, row: list[int]) -> int:
        return int(np.frombuffer(entries_in(row), np.int64).take(self._numbers(cells, turn)).sum())
