"""Random search, the baseline that any optimizer should beat: the best weights so far play new random ones."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from plytune.tuner.optimizers.base import Optimizer, OptimizerSettings
from plytune.tuner.optimizers.ga import GaSettings
from plytune.tuner.optimizers.space import Space


@dataclass(frozen=True)
class RandomSettings(OptimizerSettings):
    population: Annotated[int, Field(ge=2, le=100)] = 8
    """The best set so far and the new ones that it meets."""
    spread: Annotated[int, Field(ge=1, le=10**6)] = 4
    """New sets lie within this many steps of the start."""

    cycling_remedy = 'Random search keeps whichever set was luckiest. Set optimizer.name = "auto".'

    @property
    def generation_games(self) -> int:
        return self._without_breeding().generation_games

    def build(self, space: Space, seed: int) -> Optimizer:
        return self._without_breeding().build(space, seed)

    def _without_breeding(self) -> GaSettings:
        newcomers = self.population - 1
        return GaSettings(
            self.name, self.population, 1, newcomers, games_per_pairing=8, spread=self.spread, result="best"
        )
