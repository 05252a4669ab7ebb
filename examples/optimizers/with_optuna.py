"""Optuna's TPE as the optimizer of a run: plytune tune kalah --set optimizer.file=with_optuna.py"""

import numpy as np
import optuna
from numpy.typing import NDArray

import plytune


class TreeOfParzenEstimators(plytune.Optimizer):
    def __init__(self, space: plytune.Space, seed: int) -> None:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self.study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
        low = np.maximum(space.min, space.start - 8 * space.step)
        high = np.minimum(space.max, space.start + 8 * space.step)
        ranges = map(optuna.distributions.FloatDistribution, low, high)
        self.ranges = dict(zip(space.names, ranges, strict=True))

    def ask(self, count: int) -> list[list[float]]:
        self.trials = [self.study.ask(self.ranges) for _ in range(count)]
        return [[trial.params[name] for name in self.ranges] for trial in self.trials]

    def tell(self, candidates: NDArray[np.float64], scores: NDArray[np.float64]) -> None:
        for trial, score in zip(self.trials, scores, strict=True):
            self.study.tell(trial, score)
        self.mean = np.average(candidates, axis=0, weights=scores + 1e-9)

    def result(self) -> NDArray[np.float64]:
        return self.mean
