"""The interval of a mean."""

import numpy as np
import pytest
from scipy.stats import binomtest

from plytune.tuner.stats.means import Sample

TRIALS = 1000
SCORES = {  # how each is drawn, and its mean
    "exponential": (lambda rng, size: rng.exponential(size=size), 1),
    "log-normal": (lambda rng, size: rng.lognormal(0, 1, size), np.exp(0.5)),
    "jackpot": (lambda rng, size: rng.exponential(size=size) + 500 * (rng.random(size) < 0.02), 11),
}


@pytest.mark.parametrize("kind", SCORES)
def test_the_interval_holds_the_mean_of_a_long_tail(kind):
    rng, (draw, mean) = np.random.default_rng(1), SCORES[kind]
    intervals = [Sample.of(draw(rng, 200)).interval() for _ in range(TRIALS)]
    assert 0.94 <= np.mean([found.low <= mean <= found.high for found in intervals]) <= 0.99


@pytest.mark.parametrize("kind", SCORES)
def test_equal_players_seldom_seem_to_differ(kind):
    rng, (draw, _) = np.random.default_rng(1), SCORES[kind]
    leads = [Sample.of(draw(rng, 200) - draw(rng, 200)).interval() for _ in range(TRIALS)]
    assert np.mean([lead.low > 0 for lead in leads]) <= 0.035


@pytest.mark.parametrize(("wins", "games"), [(0, 50), (3, 40), (20, 60), (333, 1000), (50, 50)])
def test_wins_and_losses_give_clopper_and_pearsons_interval(wins, games):
    found = Sample.of((np.arange(games) < wins).astype(float), bounds=(0, 1)).interval()
    assert found[1:] == pytest.approx(tuple(binomtest(wins, games).proportion_ci()), abs=0.003)


def test_repeats_widen_the_interval_to_that_of_fewer_values():
    values = np.random.default_rng(1).random(50)
    repeated = Sample.of(np.tile(values, 4), bounds=(0, 1))
    assert repeated.interval(design_effect=4) == pytest.approx(Sample.of(values, bounds=(0, 1)).interval())
