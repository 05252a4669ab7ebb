"""Elo from pairs of games, as Fishtest computes it for many. docs/explanation/method.md gives the formulas."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist, fmean, stdev

from plytune.engines.support.errors import InputError, check_range

SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)  # of a pair, as a share of its two points
EMPTY_CELL = 0.001
MAX_COUNT = 10**12
Z_95 = NormalDist().inv_cdf(0.975)
NELO_PER_DEVIATION = 800 / math.log(10) / math.sqrt(2)
FEW_PAIRS = 30  # fewer give no verdict
MANY_PAIRS = 50  # outside the commonest score, from which the normal approximation holds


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


def shares_of(counts: Sequence[float]) -> list[float]:
    total = sum(counts)
    return [count / total for count in counts]


def mean_score(shares: Sequence[float]) -> float:
    return sum(share * score for share, score in zip(shares, SCORES, strict=True))


def moment(shares: Sequence[float], order: int) -> float:
    mean = mean_score(shares)
    return sum(share * (score - mean) ** order for share, score in zip(shares, SCORES, strict=True))


def estimate(pentanomial: Sequence[float]) -> Estimate:
    """Estimate Elo from the counts of pairs in which the player took 0, 0.5, 1, 1.5 and 2 points."""
    found = normal_estimate(pentanomial)
    if sum(pentanomial) - max(pentanomial) >= MANY_PAIRS:
        return found
    return _with_small_sample_interval(found, pentanomial)


def normal_estimate(pentanomial: Sequence[float]) -> Estimate:
    """Fishtest's figures. Their intervals trust the observed variance, and so need many pairs of different scores."""
    counts = filled(pentanomial)
    pairs = sum(counts)
    shares = shares_of(counts)
    mean, deviation = mean_score(shares), math.sqrt(moment(shares, 2))
    error = deviation / math.sqrt(pairs)
    low, high = elo_of(mean - Z_95 * error), elo_of(mean + Z_95 * error)

    lead = (mean - 0.5) / deviation
    skewness = moment(shares, 3) / deviation**3
    kurtosis = moment(shares, 4) / deviation**4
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


def _with_small_sample_interval(found: Estimate, pentanomial: Sequence[float]) -> Estimate:
    """The estimate with Clopper and Pearson's interval, extended to five scores. It allows for scores not yet seen."""
    least, chance_ahead = _cautious_score(pentanomial)
    opponents_least, chance_behind = _cautious_score(pentanomial[::-1])
    low = min(elo_of(least), found.elo)
    high = max(-elo_of(opponents_least), found.elo)

    counts = filled(pentanomial)
    shares = shares_of(counts)
    margin = max(mean_score(shares) - least, 1 - opponents_least - mean_score(shares))
    return replace(
        found,
        elo_low=low,
        elo_high=high,
        elo_95=(high - low) / 2,
        nelo_95=max(found.nelo_95, NELO_PER_DEVIATION * margin / math.sqrt(moment(shares, 2))),
        los=max(0.5, chance_ahead) if found.elo > 0 else min(0.5, 1 - chance_behind),
    )


def score_interval(pentanomial: Sequence[float]) -> tuple[float, float]:
    """The 95% interval of the mean score. With only wins and losses, it is Clopper and Pearson's."""
    return _cautious_score(pentanomial)[0], 1 - _cautious_score(pentanomial[::-1])[0]


def _cautious_score(pentanomial: Sequence[float]) -> tuple[float, float]:
    """The lower end of the mean score's 95% interval, and the confidence that the mean is above a half.

    One lost pair is added. Both figures come from the beta distribution that has the mean and the variance which the
    score would have if the five shares followed Dirichlet's distribution with these counts.
    """
    from scipy.special import betainc, betaincinv  # only here, since it is slow to import

    if not any(pentanomial[1:]):
        return 0, 0
    counts = [pentanomial[0] + 1, *pentanomial[1:]]
    shares = shares_of(counts)
    mean, variance = mean_score(shares), moment(shares, 2) / (sum(counts) + 1)
    size = mean * (1 - mean) / variance - 1
    won, lost = mean * size, (1 - mean) * size
    return float(betaincinv(won, lost, 0.025)), float(betainc(lost, won, 0.5))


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
