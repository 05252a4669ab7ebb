"""An evaluation that gets a config's tables as NumPy arrays beside its weights, as a small neural network needs."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from plytune.engines.core.tables import Table, first_entries, halves
from plytune.engines.core.terms import MAX_TERMS, SCALE
from plytune.engines.user.evaluation import Evaluation
from plytune.engines.user.lookups import Lookups
from plytune.engines.user.module import UserModule

ROWS_KEPT = 8


def reads_arrays(code: UserModule, tables: Sequence[Table]) -> bool:
    is_looked_up = code.function("tables") or any(table.grid for table in tables)
    return bool(tables and code.function("evaluate") and not is_looked_up)


class ArrayEvaluation(Evaluation):
    """The search gives a player's tables only to the rule `tables_value`, so all of the value comes from there."""

    def __init__(self, code: UserModule, names: Sequence[str], tables: Sequence[Table]) -> None:
        self._tables = tables
        self._by_row: dict[int, tuple[list[int], Callable[[object], int]]] = {}
        super().__init__(code, names)

    def __call__(self, position: object, weights: list[int]) -> int:
        return self.with_weights(weights)(position)

    def with_weights(self, weights: list[int]) -> Callable[[object], int]:
        if len(weights) <= MAX_TERMS:
            return lambda position: 0
        if id(weights) not in self._by_row:  # which keeps the row, so that no other can get its id
            if len(self._by_row) == ROWS_KEPT:
                del self._by_row[next(iter(self._by_row))]
            self._by_row[id(weights)] = (
                weights,
                self._value_function(tuple(weights[self._places]), self._arrays(weights)),
            )
        return self._by_row[id(weights)][1]

    def _arrays(self, row: list[int]) -> dict[str, Any]:
        values = np.column_stack(halves(np.array(row[MAX_TERMS:-1], np.int64))) / SCALE  # type: ignore[arg-type]
        arrays = {}
        for table, first in zip(self._tables, first_entries(self._tables), strict=False):
            own = values[first : first + table.size, : table.phases]
            arrays[table.name] = own.reshape(*table.shape, *[2] * (table.phases - 1)).copy()
            arrays[table.name].flags.writeable = False
        return arrays


class ArrayLookups(Lookups):
    """Lists no entries, and gives the whole evaluation as the value of the tables."""

    def __init__(self, code: UserModule, evaluation: ArrayEvaluation) -> None:
        super().__init__(code, ())
        self._evaluation = evaluation

    def value(self, position: object, turn: int, row: list[int]) -> int:
        return self._evaluation(position, row) * (-1 if turn else 1)
