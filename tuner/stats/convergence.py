"""Whether a run's strength has levelled off, judged by its matches against one opponent.

Weights cannot tell that: selection is noisy, and a weight that hardly matters wanders for ever.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plytune.tuner.stats.means import Interval
from plytune.tuner.stats.scales import Scale

LEAST_MEASUREMENTS = 3
TOLERANCE = 0.1  # a change is small if it is within this share of the whole gain
LEAST_MARGIN = 1e-9  # so that a measurement with no spread has a finite weight


class Measurement(NamedTuple):
    games: int  # spent on tuning
    lead: Interval


class Trend(NamedTuple):
    """A straight line through measurements, against the logarithm of their games."""

    games: int  # that had been spent at the first of them
    first: float  # the line's lead there
    last: float
    per_doubling: Interval  # of the games


def trend_of(measured: Sequence[Measurement]) -> Trend | None:
    """The line in which each measurement counts by its precision. It needs a few, over a doubling of the games."""
    if len(measured) < LEAST_MEASUREMENTS or measured[-1].games < 2 * measured[0].games:
        return None
    doublings = np.log2([one.games for one in measured])
    leads, lows, highs = np.array([one.lead for one in measured]).T
    weights = np.maximum((highs - lows) / 2, LEAST_MARGIN) ** -2.0
    offsets = doublings - np.average(doublings, weights=weights)
    level, spread = np.average(leads, weights=weights), np.sum(weights * offsets**2)
    slope, margin = float(np.sum(weights * offsets * (leads - level)) / spread), float(spread**-0.5)
    line = level + slope * offsets
    return Trend(measured[0].games, float(line[0]), float(line[-1]), Interval(slope, slope - margin, slope + margin))


def find_plateau(measured: Sequence[Measurement], start_lead: float, scale: Scale) -> Trend | None:
    """The trend of the longest last stretch that is shown to be level. All measurements must follow some tuning."""
    for first in range(len(measured)):
        stretch = measured[first:]
        trend = trend_of(stretch)
        if trend and not scale.is_lopsided(trend.last) and _is_level(stretch, trend, start_lead):
            return trend
    return None


def _is_level(stretch: Sequence[Measurement], trend: Trend, start_lead: float) -> bool:
    small = TOLERANCE * (trend.last - start_lead)
    had_the_gain = stretch[0].lead.mean >= trend.last - small
    stayed_there = all(one.lead.low - small <= trend.last <= one.lead.high + small for one in stretch)
    is_flat = abs(trend.last - trend.first) < small
    # To see no rise is not enough, since short matches never show one.
    cannot_hide_a_rise = trend.per_doubling.high < small
    return had_the_gain and stayed_there and is_flat and cannot_hide_a_rise
