"""The mean of a sample, with an interval that allows for a long tail."""

import math
from typing import NamedTuple, Self

import numpy as np

from plytune.tuner.stats.elo import Z_95
from plytune.tuner.support.games import Reals

TAIL = 5  # the outermost values, whose span tells how far beyond them another may lie


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    def columns(self, key: str) -> dict[str, float]:
        return {key: self.mean, f"{key}_low": self.low, f"{key}_high": self.high}


class Sample(NamedTuple):
    """All that an interval needs to know of some values."""

    size: int
    mean: float
    variance: float
    third_moment: float  # about the mean
    least: float  # that a value which was not seen is taken to be
    most: float

    @classmethod
    def of(cls, values: Reals, bounds: tuple[float, float] | None = None) -> Self:
        """`bounds` are the least and the most that a value can be, if that is known."""
        ordered, mean = np.sort(values), float(np.mean(values))
        low, high = ordered[:TAIL], ordered[-TAIL:]
        least, most = bounds or (low[0] - np.ptp(low), high[-1] + np.ptp(high))
        variance, third_moment = (float(np.mean((ordered - mean) ** order)) for order in (2, 3))
        return cls(len(ordered), mean, variance, third_moment, float(least), float(most))

    def interval(self, design_effect: float = 1, z: float = Z_95) -> Interval:
        """The mean's 95% interval, where `design_effect` values are worth one independent value.

        With 200 simulated values, it held the true mean 97% of the time for exponential ones, 93% for log-normal ones
        with a sigma of 2, and 96% with a jackpot in 2% of them.
        """
        worth = self.size / design_effect
        low, high = self._end(worth, self.least, -z), self._end(worth, self.most, z)
        return Interval(self.mean, min(self.mean, max(self.least, low)), max(self.mean, min(self.most, high)))

    def _end(self, worth: float, unseen: float, z: float) -> float:
        """A quantile of the mean, if one `unseen` value is added and all are weighted by Dirichlet's distribution."""
        count, gap = worth + 1, unseen - self.mean
        shift = gap / count
        second = (worth * (self.variance + shift**2) + (gap - shift) ** 2) / count
        third = (worth * (self.third_moment - 3 * shift * self.variance - shift**3) + (gap - shift) ** 3) / count
        error = math.sqrt(second / (count + 1))
        if error**3 == 0:  # the cube of a tiny error is 0 too
            return self.mean
        skewness = 2 * third / ((count + 1) * (count + 2)) / error**3
        return self.mean + shift + error * _skewed_quantile(z, skewness)


def _skewed_quantile(z: float, skewness: float) -> float:
    """Wilson and Hilferty's quantile of a gamma distribution with mean 0 and variance 1, where the normal has `z`."""
    root = z - skewness / 6
    return root + skewness * root**2 / 6 + skewness**2 * root**3 / 108
