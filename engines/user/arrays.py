"""An evaluation that gets a config's tables as NumPy arrays beside its weights, as a small neural network needs."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from plytune.engines.core.tables import Table, first_entries, halves, padded
from plytune.engines.core.terms import SCALE
from plytune.engines.core.weights import entries_in
from plytune.engines.user.module import UserModule
from plytune.engines.user.value_function import ValueFunction

PLAYERS_KEPT = 8  # whose arrays are at hand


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
