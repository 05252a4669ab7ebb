"""Our best method."""

from dataclasses import dataclass

import numpy as np

from plytune.tuner.optimizers.base import Generation, LateMean, Lesson, Optimizer
from plytune.tuner.optimizers.twins import TwinSettings, leads, twin_generation
from plytune.tuner.schedule import Games
from plytune.tuner.space import Genes, Space


@dataclass(frozen=True)
class AutoSettings(TwinSettings):
    def build(self, space: Space, seed: int) -> Optimizer:
        return Auto(self, space, seed)


class Auto(Optimizer):
    def __init__(self, settings: AutoSettings, space: Space, seed: int) -> None:
        self.settings, self.space = settings, space
        self._chance = np.random.default_rng(seed)
        self._centre, self._centres = space.start, LateMean(space.start)

    def ask(self, spent: int, budget: int) -> Generation:
        self._rate = 0.6 / np.sqrt(spent / 2 + 200)
        self._offsets = 2 * self.space.step * self._chance.choice([-1.0, 1.0], (self.settings.twins, len(self._centre)))
        return twin_generation(self.space, self._centre, self._offsets, self._chance)

    def tell(self, games: Games) -> Lesson:
        self._centre = self.space.clip(self._centre + self._rate * (leads(games) @ self._offsets))
        self._centres.add(self._centre)
        return Lesson()

    def result(self) -> Genes:
        return self.space.legal(self._centres.mean(0.5))
