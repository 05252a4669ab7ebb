"""A user's evaluation: named features, or a function of the position and the weights."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from numbers import Real
from typing import Any

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.support.errors import InputError, shorten
from plytune.engines.user.module import USER_ERRORS, UserModule, takes_seat

MAX_VALUE = 10**8 * SCALE  # larger ones count as this, so that no evaluation passes for a forced win
ValueOf = Callable[[object, int], int]  # of a position and a seat


def no_features(position: object) -> dict[str, float]:
    """The features of a game that has only tables."""
    return {}


class ValueFunction:
    def __init__(self, code: UserModule, names: Sequence[str], first: int = 0, wrap: Any = None) -> None:
        """`names` are the user's weights, from index `first` among the game's. `wrap` decorates `features`."""
        features, evaluate = code.function("features"), code.function("evaluate")
        if names and not (features or evaluate):
            raise InputError(f"{code.name} must define features(position) or evaluate(position, weights)")
        if features and evaluate:
            raise InputError(
                f"{code.name} defines both features and evaluate. Rename the one that plytune must not call."
            )
        self.function: Callable[..., Any] = (
            evaluate or (wrap(features) if wrap and features else features) or no_features
        )
        self._code = code
        self.is_linear = evaluate is None
        self.takes_seat = takes_seat(self.function, 1 if self.is_linear else 2)
        self._hint = ". The names of the game's own terms are taken." if first else ""
        self._places = slice(first, first + len(names))
        self._names, self.term_count = names, len(names)
        self._for_weights = lru_cache(maxsize=64)(self._value_function)
        self._last = [0] * len(names), self._for_weights((0,) * len(names))

    def __call__(self, position: object, weights: list[int], seat: int = 0) -> int:
        """The position's value in thousandths: for the seat if the function takes one, or else for the first."""
        last = self._last  # a search asks with the same weights again and again
        if weights[self._places] != last[0]:
            last = self._last = weights[self._places], self._for_weights(tuple(weights[self._places]))
        return last[1](position, seat)

    def for_player(self, terms: Sequence[int], entries: Callable[[], bytes]) -> ValueOf:
        """The function that gives a position's value, for a player's weights and the reader of its tables."""
        return self._for_weights(tuple(terms))

    def _value_function(self, weights: tuple[int, ...], arrays: Mapping[str, Any] | None = None) -> ValueOf:
        named = {name: weight / SCALE for name, weight in zip(self._names, weights, strict=True)} | dict(arrays or {})
        function, is_linear, is_for_seat = self.function, self.is_linear, self.takes_seat

        def value_of(position: object, seat: int) -> int:
            try:
                if is_for_seat:
                    answer = function(position, seat) if is_linear else function(position, named.copy(), seat)
                else:
                    answer = function(position) if is_linear else function(position, named.copy())
            except USER_ERRORS as error:
                raise self._code.blame(error, function) from error
            try:
                if is_linear:
                    value = 0.0
                    for name, amount in answer.items():
                        value += named[name] * amount
                else:
                    value = answer + 0.0
                value = value * SCALE
                if abs(value) < MAX_VALUE:
                    return round(value)
                if not math.isnan(value):
                    return MAX_VALUE if value > 0 else -MAX_VALUE
            except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
                pass
            raise self._code.fault(function, self._what_is_wrong(answer, named))

        return value_of

    def _what_is_wrong(self, answer: Any, named: Mapping[str, float]) -> str:
        if not self.is_linear:
            return f"returned {shorten(repr(answer))}, but must return a number"
        if isinstance(answer, Mapping):
            for name, amount in answer.items():
                if name not in named:
                    listed = ", ".join(named) or "there are none"
                    return f"returned {name!r}, which is not one of your own [weights]: {listed}{self._hint}"
                if not (isinstance(amount, Real) and math.isfinite(amount)):
                    return f"returned {shorten(repr(amount))} for {name!r}, but each feature must be a finite number"
        return f"returned {shorten(repr(answer))}, but must return a dict from names to numbers"
