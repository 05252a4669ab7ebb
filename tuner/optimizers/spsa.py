"""Simultaneous perturbation stochastic approximation: `spsa` with Fishtest's schedules, and our own `auto`."""

import math
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from plytune.tuner.optimizers.base import (
    MAX_POPULATION,
    USUAL_R_END,
    Generation,
    LateMean,
    Optimizer,
    OptimizerSettings,
    Selection,
)
from plytune.tuner.optimizers.space import Genes, Space
from plytune.tuner.support.games import Games
from plytune.tuner.support.sections import spelled_as

ALPHA, GAMMA = 0.602, 0.101
LEAST_WHOLE_STEP = 0.5  # so that twins always differ in a whole weight
Rate = Annotated[float, Field(gt=0, le=10)]

# For `auto`:
PERTURBATION = 2.5  # in steps: the wider it is, the less a game's result depends on luck
AUTO_LEAST_WHOLE_STEP = 0.25
FIRST_RATE = 0.05  # the share of the perturbation by which one net win moves the centre
LONGEST_MOVE = 2  # perturbations in a generation. Many twins that agree would otherwise overshoot by far
WARM_UP_PAIRS = 200  # the rate falls little during these
DECAY = 0.65
LATE_SHARE = 0.6


@dataclass(frozen=True)
class PerturbationSettings(OptimizerSettings):
    twins: Annotated[int, Field(ge=1, le=MAX_POPULATION // 2)] = 16
    """The pairs of games in a generation. Raise it to keep many cores busy."""

    size_key = "twins"
    uses_points = False

    @property
    def generation_games(self) -> int:
        return self.seating.pair_games * self.twins


@dataclass(frozen=True)
class SpsaSettings(PerturbationSettings):
    r_end: Rate = USUAL_R_END
    """The last learning rate. A weight's step is its `c_end`, and the schedules are Fishtest's."""
    r_ends: dict[str, Rate] = field(default_factory=dict)
    """Single weights' own rates, as a parameter list gives them."""

    cycling_remedy = "Lower optimizer.r_end."

    @classmethod
    def with_rates(cls, table: dict[str, Any], rates: dict[str, float]) -> dict[str, Any]:
        return table if "r_end" in table else {"r_ends": rates} | table

    def rate_of(self, name: str) -> float:
        return spelled_as(self.r_ends, [name]).get(name, self.r_end)

    def build(self, space: Space, seed: int) -> Optimizer:
        return Spsa(self, space, seed)


def gains(c_end: Genes, r_end: float | Genes, pair: int, planned_pairs: int) -> tuple[Genes, Genes]:
    """The perturbation for the pair with that number, and how far one net win then moves each weight."""
    warm_up = planned_pairs // 10
    perturbation = c_end * (planned_pairs / pair) ** GAMMA
    rate = r_end * c_end**2 * ((warm_up + planned_pairs) / (warm_up + pair)) ** ALPHA
    return perturbation, rate / perturbation


class TypicalLead:
    """The size of the leads so far, which turns leads in a game's own points into ones that are like net wins.

    It remembers about the last quarter of the run. So it follows the scores as they grow, and yet one lucky game soon
    changes it too little to favour steady scores over a higher mean.
    """

    def __init__(self) -> None:
        self._mean_square, self._generations = 0.0, 0

    def scaled(self, leads: Genes) -> Genes:
        self._generations += 1
        self._mean_square += (float(np.mean(leads**2)) - self._mean_square) * 4 / (self._generations + 3)
        return leads / (math.sqrt(self._mean_square) or 1)


class PerturbationOptimizer(Optimizer):
    """Plays candidates on opposite sides of a centre against each other, to learn which way the centre should move."""

    def __init__(self, settings: PerturbationSettings, space: Space, seed: int) -> None:
        self.settings, self.space = settings, space
        self._rng = np.random.default_rng(seed)
        self._centre = space.start
        self._pair_games = settings.seating.pair_games
        self._typical_lead = TypicalLead() if settings.players == 1 else None

    def _net_wins(self, games: Games) -> Genes:
        """For each perturbation, the wins of its plus candidate less its losses, or what stands for them."""
        leads = self.settings.seating.leads(games)
        return self._typical_lead.scaled(leads) if self._typical_lead else leads

    def _perturb(self, perturbation: Genes) -> Generation:
        """A generation in which the centre plus `perturbation`, with random signs, plays the centre minus it."""
        self._signs = self._rng.choice([-1.0, 1.0], (self.settings.twins, len(self._centre)))
        offsets = perturbation * self._signs
        candidates = np.stack([self._centre + offsets, self._centre - offsets], axis=1).reshape(-1, len(self._centre))
        pairings = np.arange(len(candidates)).reshape(-1, 2)
        return Generation(self.space.sample(candidates, self._rng), ["plus", "minus"] * len(offsets), pairings)


class Spsa(PerturbationOptimizer):
    def __init__(self, settings: SpsaSettings, space: Space, seed: int) -> None:
        super().__init__(settings, space, seed)
        self._c_end = space.sampling_step(LEAST_WHOLE_STEP)
        r_ends = spelled_as(settings.r_ends, space.names)
        self._r_end = np.array([r_ends.get(name, settings.r_end) for name in space.names])

    def ask(self, spent: int, budget: int) -> Generation:
        perturbation, self._gain = gains(
            self._c_end, self._r_end, spent // self._pair_games + 1, budget // self._pair_games
        )
        return self._perturb(perturbation)

    def tell(self, games: Games) -> Selection:
        self._centre = self.space.clip(self._centre + self._gain * (self._net_wins(games) @ self._signs))
        return Selection()

    def result(self) -> Genes:
        return self.space.legal(self._centre)


@dataclass(frozen=True)
class AutoSettings(PerturbationSettings):
    def build(self, space: Space, seed: int) -> Optimizer:
        return Auto(self, space, seed)


class Auto(PerturbationOptimizer):
    """Our best method: SPSA with wide perturbations and a falling rate, whose result is the mean of late steps.

    SPSA returns its last step, so its rate must be small enough to leave little noise, and the right rate depends on
    the budget. Averaging the late steps removes their noise, so one large learning rate works for every budget.
    """

    def __init__(self, settings: AutoSettings, space: Space, seed: int) -> None:
        super().__init__(settings, space, seed)
        self._perturbation = PERTURBATION * space.sampling_step(AUTO_LEAST_WHOLE_STEP)
        self._centres = LateMean(space.start)

    def ask(self, spent: int, budget: int) -> Generation:
        self._rate = FIRST_RATE / (1 + spent / self._pair_games / WARM_UP_PAIRS) ** DECAY
        return self._perturb(self._perturbation)

    def tell(self, games: Games) -> Selection:
        longest = LONGEST_MOVE * self._perturbation
        gradient = self._net_wins(games) @ (self._perturbation * self._signs)
        self._centre = self.space.clip(self._centre + np.clip(self._rate * gradient, -longest, longest))
        self._centres.add(self._centre)
        return Selection()

    def result(self) -> Genes:
        return self.space.legal(self._centres.mean(LATE_SHARE))
