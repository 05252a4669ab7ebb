"""Our best method: SPSA with wide perturbations and a falling learning rate, whose result is the mean of late steps.

SPSA returns its last step, so its rate must be small enough to leave little noise, and the right rate depends on the
budget. Averaging the late steps removes their noise, so one large learning rate works for every budget.
"""

from dataclasses import dataclass

from plytune.tuner.optimizers.base import Generation, LateMean, Optimizer, Selection
from plytune.tuner.optimizers.space import Genes, Space
from plytune.tuner.optimizers.spsa import PerturbationOptimizer, PerturbationSettings, net_wins
from plytune.tuner.support.games import Games

PERTURBATION = 2.5  # in steps: the wider it is, the less a game's result depends on luck
LEAST_WHOLE_STEP = 0.25  # so that twins always differ in a whole weight
FIRST_RATE = 0.05  # the share of the perturbation by which one net win moves the centre
WARM_UP_PAIRS = 200  # the rate falls little during these
DECAY = 0.65
LATE_SHARE = 0.6


@dataclass(frozen=True)
class AutoSettings(PerturbationSettings):
    def build(self, space: Space, seed: int) -> Optimizer:
        return Auto(self, space, seed)


class Auto(PerturbationOptimizer):
    def __init__(self, settings: AutoSettings, space: Space, seed: int) -> None:
        super().__init__(settings, space, seed)
        self._perturbation = PERTURBATION * space.sampling_step(LEAST_WHOLE_STEP)
        self._centres = LateMean(space.start)

    def ask(self, spent: int, budget: int) -> Generation:
        self._rate = FIRST_RATE / (1 + spent / 2 / WARM_UP_PAIRS) ** DECAY
        return self._perturb(self._perturbation)

    def tell(self, games: Games) -> Selection:
        gradient = net_wins(games) @ (self._perturbation * self._signs)
        self._centre = self.space.clip(self._centre + self._rate * gradient)
        self._centres.add(self._centre)
        return Selection()

    def result(self) -> Genes:
        return self.space.legal(self._centres.mean(LATE_SHARE))
