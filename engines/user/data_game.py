"""The stand-in for a game of which plytune sees only a table of features."""

from dataclasses import dataclass
from typing import Any, NoReturn, Self

from plytune.engines.base.precision import PROGRAM_PRECISION
from plytune.engines.core.errors import InputError
from plytune.engines.user.game import UserGame
from plytune.engines.user.inputs import Inputs

STEP = 0.01  # which gives a weight four decimals


@dataclass(frozen=True, kw_only=True)
class DataGame(UserGame):
    name = "data"
    precision = PROGRAM_PRECISION
    has_own_player = False
    max_terms = 100_000

    def with_inputs(self, inputs: Inputs) -> Self:
        return self

    def completed(self, listed: dict[str, dict[str, Any]]) -> tuple[Self, dict[str, dict[str, Any]]]:
        """A weight is a real number without bounds, unless the config gives it some."""
        unbounded = {"min": -float(self.precision.limit), "max": float(self.precision.limit)}
        return self, {name: unbounded | {"step": STEP} | given for name, given in listed.items()}

    def rules(self) -> NoReturn:
        raise InputError("a config of the kind 'data' has no game to play. It works with fit and export.")

    def check_ready(self) -> NoReturn:
        self.rules()
