"""What a user's `terms_file` adds to a built-in game's evaluation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from plytune.engines.evaluation.evaluation import Evaluation, renamed_if_taken
from plytune.engines.evaluation.tables import Table, first_entries
from plytune.engines.evaluation.terms import Term
from plytune.engines.game.rules import BuiltInRules
from plytune.engines.kernels.interface import MAX_ENTRIES
from plytune.engines.support.errors import InputError
from plytune.engines.user.lookups import Lookups
from plytune.engines.user.module import UserModule
from plytune.engines.user.value_function import ValueFunction


class Additions:
    """The user's terms and tables, as functions of the built-in game's positions."""

    def __init__(
        self, base: BuiltInRules[Any], code: UserModule, terms: Sequence[Term], tables: Sequence[Table]
    ) -> None:
        self._base = base
        self._evaluation = ValueFunction(code, [term.name for term in terms], first=len(base.evaluation.terms) - 1)
        self._lookups = Lookups(code, tables, first_entries(base.evaluation.tables)[-1], own_phase=False)

    def value(self, inner: Any, weights: list[int]) -> int:
        try:
            return self._evaluation(self._base.view(inner), weights)
        except InputError as error:
            raise self._located(error, inner) from error.__cause__

    def entries(self, inner: Any, entries: list[int], end: int) -> int:
        if not (self._lookups.function or self._lookups.cells):
            return end
        try:
            found, _ = self._lookups.found(self._base.view(inner), inner.turn, MAX_ENTRIES - end)
        except InputError as error:
            raise self._located(error, inner) from error.__cause__
        entries[end : end + len(found)] = found
        return end + len(found)

    def _located(self, error: InputError, inner: Any) -> InputError:
        return InputError(f"{error}\n  In the position {self._base.position_text(inner)}")


def with_additions(evaluation: Evaluation, terms: tuple[Term, ...], tables: tuple[Table, ...]) -> Evaluation:
    """The parameters of a built-in evaluation, with a user's. The noise stays last."""
    *built_in, noise = evaluation.terms
    search_terms = renamed_if_taken(evaluation.search_terms, terms, tables)
    return replace(
        evaluation, terms=(*built_in, *terms, noise), tables=evaluation.tables + tables, search_terms=search_terms
    )
