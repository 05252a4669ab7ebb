"""The statistics on made-up matches whose truth is known."""

import math
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest

from plytune.tuner.stats.elo import estimate, expected_score
from plytune.tuner.stats.sprt import Sprt


def pair_shares(elo, draws):
    """The chances of 0 to 4 half points in a pair. The opening favours one side, which correlates its games."""
    games = [expected_score(elo) + edge for edge in (0.1, -0.1)]
    first, second = ([1 - score - draws / 2, draws, score - draws / 2] for score in games)
    return np.convolve(first, second)


@pytest.mark.parametrize(("elo", "draws", "pairs"), [(0, 0, 100), (0, 0.6, 500), (50, 0.3, 100), (200, 0.1, 2000)])
def test_the_interval_covers_the_truth_95_times_in_100(elo, draws, pairs):
    matches = np.random.default_rng(1).multinomial(pairs, pair_shares(elo, draws), 4000)
    covered = np.mean([found.elo_low <= elo <= found.elo_high for found in map(estimate, matches.tolist())])
    print(f"covered {covered:.1%}")
    assert 0.93 <= covered <= 0.97


@pytest.mark.parametrize("pairs", [2, 5, 10, 30, 200])
def test_the_interval_seldom_misses_however_few_the_pairs(pairs):
    chance, worst = np.random.default_rng(1), 0
    interval = cache(estimate)
    for elo, draws, alike in product((0, 20, 100, 200, 400, 700), (0, 0.5, 0.9, 0.99), (0, 1)):
        score = expected_score(elo)
        drawn = 2 * draws * (1 - score)
        loss, draw, win = game = [1 - score - drawn / 2, drawn, score - drawn / 2]
        shares = [loss, 0, draw, 0, win] if alike else np.convolve(game, game)  # alike: both games end the same way
        matches = Counter(map(tuple, chance.multinomial(pairs, shares, 3000).tolist()))
        held = sum(
            times for counts, times in matches.items() if interval(counts).elo_low <= elo <= interval(counts).elo_high
        )
        worst = max(worst, 1 - held / 3000)
    print(f"missed at most {worst:.1%}")
    assert worst <= 0.065


@pytest.mark.parametrize(
    ("bounds", "matches"), [((0, 50), 600), pytest.param((-10, 10), 2000, marks=pytest.mark.slow)], ids=str
)
@pytest.mark.parametrize("truth", ["H0", "H1"])
def test_the_sequential_test_errs_at_most_5_times_in_100(bounds, matches, truth):
    test, chance = Sprt(*bounds, "logistic"), np.random.default_rng(1)
    shares = pair_shares(bounds[truth == "H1"], draws=0.3)
    decisions = [test.decision(test.follow(chance.choice(5, 10_000, p=shares).tolist())) for _ in range(matches)]
    errors = np.mean([decision != truth for decision in decisions])
    print(f"erred {errors:.1%}")
    assert "inconclusive" not in decisions
    assert 0.01 < errors < 0.05 + 2 * math.sqrt(0.05 * 0.95 / matches)


@pytest.mark.parametrize(("elo", "truth"), [(0, "H0"), (80, "H1")])
def test_the_normalized_test_errs_at_most_5_times_in_100(elo, truth):
    chance, shares = np.random.default_rng(1), pair_shares(elo, draws=0.3)
    test = Sprt(0, estimate(10**6 * pair_shares(80, draws=0.3)).nelo)
    decisions = [test.decision(test.follow(chance.choice(5, 2000, p=shares).tolist())) for _ in range(100)]
    assert decisions.count(truth) >= 91  # two standard errors below 95


@pytest.mark.parametrize(("cell", "decision"), [(0, "H0"), (2, "H0"), (4, "H1")], ids=["losses", "draws", "wins"])
@pytest.mark.parametrize("test", [Sprt(0, 10, "logistic"), Sprt(0, 20)], ids=["logistic", "normalized"])
def test_a_match_of_one_kind_of_pair_is_decided(cell, decision, test):
    assert test.decision(test.follow([cell] * 1000)) == decision


def test_extreme_samples_and_bounds_give_finite_answers():
    bounds = [(-1000, 1000), (999, 1000), (-1000, -999), (0, 1e-9), (-200, 200), (199, 200)]
    for cell, count, (low, high) in product(range(5), (1, 50, 10**12), bounds):
        counts = [count * (place == cell) for place in range(5)]
        figures = [*vars(estimate(counts)).values(), *Sprt(low, high, "logistic").table(counts).values()]
        assert all(math.isfinite(figure) for figure in figures if isinstance(figure, float)), (counts, low, high)
