"""Elo from pairs of games, as Fishtest computes it. docs/explanation/method.md gives the formulas."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist, fmean, stdev

from plytune.engines.core.errors import InputError, check_range

SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)  # of a pair, as a share of its two points
EMPTY_CELL = 0.001
MAX_COUNT = 10**12
Z_95 = NormalDist().inv_cdf(0.975)
NELO_PER_DEVIATION = 800 / math.log(10) / math.sqrt(2)
FEW_PAIRS = 30


@dataclass(frozen=True)
class Estimate:
    elo: float
    elo_low: float
    elo_high: float
    elo_95: float
    nelo: float
    nelo_95: float
    los: float  # the likelihood of superiority

    def __str__(self) -> str:
        return f"{round(self.elo):+} Elo (95% interval {round(self.elo_low):+} to {round(self.elo_high):+})"


def expected_score(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def elo_of(score: float) -> float:
    score = min(max(score, 0.001), 0.999)
    return 400 * math.log10(score / (1 - score))


def filled(pentanomial: Sequence[float]) -> list[float]:
    """The counts with a tiny number in each empty cell, which keeps the variance above 0."""
    for count in pentanomial:
        check_range("a count of pairs", count, 0, MAX_COUNT)
    if not any(pentanomial):
        raise InputError("no data: all five counts of pairs are 0")
    return [count or EMPTY_CELL for count in pentanomial]


def mean_score(shares: Sequence[float]) -> float:
    return sum(share * score for share, score in zip(shares, SCORES, strict=True))


def moment(shares: Sequence[float], order: int) -> float:
    mean = mean_score(shares)
    return sum(share * (score - mean) ** order for share, score in zip(shares, SCORES, strict=True))


def estimate(pentanomial: Sequence[float]) -> Estimate:
    """Estimate Elo from the counts of pairs in which the player took 0, 0.5, 1, 1.5 and 2 points."""
    counts = filled(pentanomial)
    pairs = sum(counts)
    shares = [count / pairs for count in counts]
    mean, deviation = mean_score(shares), math.sqrt(moment(shares, 2))
    error = deviation / math.sqrt(pairs)
    low, high = elo_of(mean - Z_95 * error), elo_of(mean + Z_95 * error)

    lead = (mean - 0.5) / deviation
    skewness, kurtosis = moment(shares, 3) / deviation**3, moment(shares, 4) / deviation**4
    lead_variance = max(0, 1 - lead * skewness + lead**2 * (kurtosis - 1) / 4) / pairs
    return Estimate(
        elo=elo_of(mean),
        elo_low=low,
        elo_high=high,
        elo_95=(high - low) / 2,
        nelo=NELO_PER_DEVIATION * lead,
        nelo_95=NELO_PER_DEVIATION * Z_95 * math.sqrt(lead_variance),
        los=NormalDist().cdf((mean - 0.5) / error),
    )


def with_wilson_interval(found: Estimate, pairs: float) -> Estimate:
    """The estimate with Wilson's interval, which assumes the largest variance that scores can have."""
    mean, weight = expected_score(found.elo), Z_95**2 / pairs
    margin = math.sqrt(weight * mean * (1 - mean) + weight**2 / 4)
    low, high = (elo_of((mean + weight / 2 + side * margin) / (1 + weight)) for side in (-1, 1))
    return replace(found, elo_low=low, elo_high=high, elo_95=(high - low) / 2)


def cautions(pentanomial: Sequence[int]) -> list[str]:
    """Why the interval cannot be trusted, if it cannot."""
    if sum(pentanomial) < FEW_PAIRS:
        return [f"With fewer than {FEW_PAIRS} different pairs the interval cannot be trusted."]
    if max(pentanomial) == sum(pentanomial):
        return ["Every pair had the same score, so the interval is far too narrow."]
    return []


def mean_and_margin(samples: Sequence[float], comparisons: int = 1) -> tuple[float, float]:
    """The mean, and the half-width of its 95% interval by Student's t. With one sample that is NaN.

    By Bonferroni's rule, the intervals of this many `comparisons` then all hold together 19 times in 20.
    """
    if len(samples) < 2:
        return fmean(samples), math.nan
    return fmean(samples), student_95(len(samples) - 1, comparisons) * stdev(samples) / math.sqrt(len(samples))


def student_95(freedom: int, comparisons: int = 1) -> float:
    from scipy.special import stdtrit  # only here, since it is slow to import

    return float(stdtrit(freedom, 1 - 0.025 / comparisons))
