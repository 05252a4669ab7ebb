"""Tables that a user's `evaluate` reads as NumPy arrays, as a small neural network needs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from plytune.engines.evaluation.tables import Table, first_entries, halves, padded
from plytune.engines.evaluation.terms import SCALE, Term
from plytune.engines.kernels.weights import entries_in
from plytune.engines.python.rule_functions import Functions, RuleFunctions, with_evaluation
from plytune.engines.user.module import UserModule
from plytune.engines.user.value_function import ValueFunction, ValueOf

PLAYERS_KEPT = 8  # how many players' arrays are cached


def with_arrays(
    code: UserModule, rules: Functions, terms: Sequence[Term], tables: Sequence[Table], players: int = 2
) -> RuleFunctions:
    """The rules, with the key of a file whose `evaluate` reads its tables as arrays, and with that evaluation."""
    evaluation = ArrayValueFunction(code, [term.name for term in terms], tables)
    return replace(with_evaluation(code, rules, terms, (), players), evaluation=evaluation)


class ArrayValueFunction(ValueFunction):
    def __init__(self, code: UserModule, names: Sequence[str], tables: Sequence[Table]) -> None:
        super().__init__(code, names)
        self._tables = tables
        self._for_player = lru_cache(maxsize=PLAYERS_KEPT)(self._with_arrays)

    def __call__(self, position: object, weights: list[int], seat: int = 0) -> int:
        entries = entries_in(weights)
        return self._for_player(tuple(weights[self._places]), entries.obj if entries else b"")(position, seat)

    def for_player(self, terms: Sequence[int], entries: Callable[[], bytes]) -> ValueOf:
        return self._for_player(tuple(terms), entries())

    def _with_arrays(self, terms: tuple[int, ...], entries: bytes) -> ValueOf:
        import numpy as np  # only here, so that the host of an entrant's module starts without it

        all_entries = np.frombuffer(padded(entries, self._tables), np.int64)
        values = np.column_stack(halves(all_entries)) / SCALE  # type: ignore[arg-type]
        arrays = {}
        for table, first in zip(self._tables, first_entries(self._tables), strict=False):
            shape = (*table.shape, 2) if table.phases == 2 else table.shape
            arrays[table.name] = values[first : first + table.size, : table.phases].reshape(shape).copy()
            arrays[table.name].flags.writeable = False
        return self._value_function(terms, arrays)
