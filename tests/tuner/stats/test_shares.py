import numpy as np
import pytest
from scipy.stats import binomtest

from plytune.tuner.stats.shares import Share


def all_different(wins, draws, losses):
    results = np.repeat([1, 0, -1], [wins, draws, losses])
    return Share.of(results, np.arange(len(results)))


@pytest.mark.parametrize(("wins", "losses"), [(0, 9), (1, 0), (7, 13), (260, 140)])
def test_without_draws_the_interval_is_the_exact_binomial_one(wins, losses):
    assert all_different(wins, 0, losses).interval == pytest.approx(binomtest(wins, wins + losses).proportion_ci())


def test_with_draws_the_interval_holds_the_true_share_19_times_in_20():
    samples = np.random.default_rng(1).multinomial(60, [0.3, 0.6, 0.1], size=400)
    intervals = [all_different(*counts).interval for counts in samples]
    assert 0.95 <= np.mean([low <= 0.6 <= high for low, high in intervals]) < 1


@pytest.mark.parametrize("counts", [(1, 0, 0), (3, 1, 2), (40, 10, 30), (50, 0, 0)])
def test_repeats_do_not_narrow_the_interval(counts):
    results = np.repeat([1, 0, -1], counts)
    repeated = Share.of(np.tile(results, 20), np.tile(np.arange(len(results)), 20))
    low, high = all_different(*counts).interval
    assert repeated.interval[0] <= low + 1e-9
    assert repeated.interval[1] >= high - 1e-9


def test_a_game_counts_for_the_share_as_often_as_it_was_played():
    assert Share.of(np.array([1] * 9 + [-1]), np.array([7] * 9 + [8])).share == 0.9


def test_only_a_clear_lead_exceeds():
    assert all_different(70, 0, 30).exceeds(all_different(50, 0, 50))
    assert not all_different(60, 0, 40).exceeds(all_different(50, 0, 50))
    assert not all_different(30, 0, 70).exceeds(all_different(50, 0, 50))
