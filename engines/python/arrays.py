"""What NumPy does for a Python game: tables as arrays, as a small neural network needs, and a grid's entries."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from plytune.engines.evaluation.grid import CellGrid, patterns_of
from plytune.engines.evaluation.tables import Table, first_entries, halves, padded
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.weights import entries_in
from plytune.engines.user.cells import Cells
from plytune.engines.user.module import UserModule
from plytune.engines.user.value_function import ValueFunction

PLAYERS_KEPT = 8  # how many players' arrays are cached


def reads_arrays(code: UserModule, tables: Sequence[Table]) -> bool:
    is_looked_up = code.function("tables") or any(table.grid for table in tables)
    return bool(tables and code.function("evaluate") and not is_looked_up)


class ArrayValueFunction(ValueFunction):
    def __init__(self, code: UserModule, names: Sequence[str], tables: Sequence[Table]) -> None:
        super().__init__(code, names)
        self._tables = tables
        self._for_player = lru_cache(maxsize=PLAYERS_KEPT)(self._with_arrays)

    def __call__(self, position: object, weights: list[int]) -> int:
        return self.with_weights(weights)(position)

    def with_weights(self, weights: list[int]) -> Callable[[object], int]:
        entries = entries_in(weights)
        return self._for_player(tuple(weights[self._places]), entries.obj if entries else b"")

    def _with_arrays(self, terms: tuple[int, ...], entries: bytes) -> Callable[[object], int]:
        all_entries = np.frombuffer(padded(entries, self._tables), np.int64)
        values = np.column_stack(halves(all_entries)) / SCALE  # type: ignore[arg-type]
        arrays = {}
        for table, first in zip(self._tables, first_entries(self._tables), strict=False):
            shape = (*table.shape, 2) if table.phases == 2 else table.shape
            arrays[table.name] = values[first : first + table.size, : table.phases].reshape(shape).copy()
            arrays[table.name].flags.writeable = False
        return self._value_function(terms, arrays)


class ArrayCells(Cells):
    """Finds a grid's entries with NumPy, several times as quickly as Cells does."""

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
