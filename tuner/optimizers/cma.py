"""CMA-ES from the `cmaes` library. It sees each weight as a number of steps from its start value."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from plytune.tuner.optimizers.base import (
    MAX_POPULATION,
    Generation,
    LateMean,
    Optimizer,
    OptimizerSettings,
    Selection,
    check_opponents,
    pairing_count,
    pairings_among,
)
from plytune.tuner.optimizers.space import Genes, Space
from plytune.tuner.support.games import Games

LATE_SHARE = 0.3
LEAST_WHOLE_STEP = 0.25  # so that the first samples differ in a whole weight
MAX_CORRELATED = 100  # weights; a full covariance of more takes too many games to learn, and too much memory


@dataclass(frozen=True)
class CmaSettings(OptimizerSettings):
    population: Annotated[int, Field(ge=4, le=MAX_POPULATION)] = 32
    """The sets of weights in a generation."""
    opponents: Annotated[int, Field(ge=0)] = 4
    """How many others each set meets. With 0 they play a round robin."""
    sigma: Annotated[float, Field(gt=0, le=1000)] = 2
    """The first spread, in steps."""

    breeds = True
    spread_key = "sigma"

    def __post_init__(self) -> None:
        check_opponents(self.opponents, self.population)

    @property
    def generation_games(self) -> int:
        return self.seating.pair_games * pairing_count(self.population, self.opponents)

    def build(self, space: Space, seed: int) -> Optimizer:
        return (SeparableCmaEs if len(space.names) > MAX_CORRELATED else CmaEs)(self, space, seed)


class CmaEs(Optimizer):
    def __init__(self, settings: CmaSettings, space: Space, seed: int) -> None:
        self.settings, self.space = settings, space
        self._rng = np.random.default_rng(seed)
        self._step = space.sampling_step(LEAST_WHOLE_STEP)
        self._means = LateMean(space.start)
        self._strategy = self._new_strategy(
            mean=np.zeros_like(space.start),
            sigma=settings.sigma,
            seed=int(self._rng.integers(2**32)),
            population_size=settings.population,
        )

    def _new_strategy(self, **options: Any) -> Any:
        from cmaes import CMA  # imported late, since it loads SciPy if that is installed

        return CMA(**options)

    def _draw(self, count: int) -> Genes:
        """Samples by the covariance's symmetric square root. The library's own depend on the CPU's eigenvectors."""
        strategy = self._strategy
        axes, lengths = strategy._eigen_decomposition()
        root = (axes * lengths) @ axes.T
        return np.asarray(strategy.mean + strategy._sigma * self._rng.standard_normal((count, len(root))) @ root)

    def ask(self, spent: int, budget: int) -> Generation:
        population = self.settings.population
        self._samples = self._draw(population)
        wanted = self.space.start + self._step * self._samples
        candidates = self.space.sample(wanted, self._rng)
        self._excess = (abs(wanted - self.space.clip(wanted)) / self._step).sum(axis=1)
        pairings = pairings_among(population, self.settings.opponents, self._rng)
        return Generation(candidates, ["sample"] * population, pairings, ranked=True)

    def tell(self, games: Games) -> Selection:
        # The library minimizes. Its own bounds shrink the search too soon when a best value lies on one. So we
        # clip the samples ourselves, and break ties in favour of the sample that was less far out of bounds.
        losses = -self.settings.seating.fitness(games) + 1e-6 * self._excess
        self._strategy.tell(list(zip(self._samples, losses.tolist(), strict=True)))
        self._means.add(self.space.start + self._step * self._strategy.mean)
        return Selection(elites=np.argsort(losses, kind="stable")[: len(losses) // 2].tolist())

    def result(self) -> Genes:
        return self.space.legal(self._means.mean(LATE_SHARE))


class SeparableCmaEs(CmaEs):
    """Sep-CMA-ES, which learns a spread for each weight but no correlations, and so needs no eigenvectors."""

    def _new_strategy(self, **options: Any) -> Any:
        from cmaes import SepCMA

        strategy = SepCMA(**options)
        # The library lets this rate pass 1 in a large population, which makes variances negative.
        strategy._cmu = min(strategy._cmu, 1 - strategy._c1)
        return strategy

    def _draw(self, count: int) -> Genes:
        return np.array([self._strategy.ask() for _ in range(count)])
