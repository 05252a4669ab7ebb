"""The rule for convergence, on made-up runs whose true strength is known."""

import math
from collections import Counter

import numpy as np
import pytest

from plytune.tuner.stats.convergence import Measurement, find_plateau, trend_of
from plytune.tuner.stats.elo import Z_95
from plytune.tuner.stats.means import Interval
from plytune.tuner.stats.scales import scale_for

ELO = scale_for(2)
GENERATIONS = [1, 2, 3, 4, 9, 15, 24, 35, 50]
MARGINS = [38] * 8 + [12.5]  # of checkpoints with 200 pairs, and of a verdict with 2,000
RUNS = 200


def measured(leads, margins=MARGINS, games=GENERATIONS):
    rows = zip(games, leads, margins, strict=False)
    return [Measurement(spent, Interval(lead, lead - margin, lead + margin)) for spent, lead, margin in rows]


def plateaus(strength):
    """How often each generation is named, in noisy runs with this true strength."""
    noise = np.random.default_rng(1).normal(0, np.divide(MARGINS, Z_95), (RUNS, len(MARGINS)))
    found = (find_plateau(measured(leads), 0, ELO) for leads in noise + list(map(strength, GENERATIONS)))
    return Counter(plateau and plateau.games for plateau in found)


def test_a_trend_is_the_weighted_line_against_the_doublings():
    trend = trend_of(measured([10, 20, 30], [4, 4, 4], [100, 200, 400]))
    assert trend[:3] == pytest.approx((100, 10, 30))
    assert trend.per_doubling == pytest.approx((10, 10 - 4 / math.sqrt(2), 10 + 4 / math.sqrt(2)))
    assert trend_of(measured([10, 20, 900], [4, 4, 10**6], [100, 200, 400])).per_doubling.mean == pytest.approx(10)


def test_a_noisy_run_that_has_levelled_off_is_found_and_dated():
    named = plateaus(lambda generation: min(260, 65 * generation))
    assert named[None] <= 0.05 * RUNS
    assert named[1] == named[2] == 0
    assert named[4] + named[9] >= 0.8 * RUNS


@pytest.mark.parametrize(
    "strength",
    [lambda at: 5 * at, lambda at: 45 * math.log2(1 + at), lambda at: 100 + 30 * math.log2(at), lambda at: 0],
    ids=["steadily", "with each doubling", "after a leap", "not at all"],
)
def test_a_run_that_still_gains_or_never_did_is_seldom_called_converged(strength):
    assert plateaus(strength)[None] >= 0.97 * RUNS


@pytest.mark.parametrize(
    "measurements",
    [
        measured([260] * 9, [300] * 9),
        measured([260, 260], [1, 1]),
        measured([260] * 3, [1] * 3, [100, 120, 150]),
        measured([1200] * 9),
        measured([260, 260, 100, 260], [5] * 4, [1, 2, 4, 8]),
    ],
    ids=["short matches", "too few", "too close together", "every game is won", "a relapse"],
)
def test_level_figures_are_not_enough(measurements):
    assert find_plateau(measurements, 0, ELO) is None


def test_the_gain_counts_from_the_start_weights_and_not_from_the_opponent():
    behind = measured([-100] * 9)
    assert find_plateau(behind, -400, ELO).games == 1
    assert find_plateau(behind, -100, ELO) is None


def test_scores_with_no_spread_can_converge():
    assert find_plateau(measured([3, 7, 7, 7], [0] * 4, [1, 2, 4, 8]), 0, scale_for(1)).games == 2
