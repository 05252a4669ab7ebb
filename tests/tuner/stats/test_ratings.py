from itertools import combinations, product

import numpy as np
import pytest

from plytune.engines.support.errors import InputError
from plytune.tuner.stats.elo import estimate, expected_score
from plytune.tuner.stats.ratings import bradley_terry, rate
from plytune.tuner.stats.score import Score

CHECK = np.array([[0, 12, 15], [8, 0, 11.5], [5, 8.5, 0]])
TOURNAMENTS = {2: 100, 5: 100, 10: 100, 30: 200, 200: 600}  # more where the misses come near their limit


def duel(pentanomial):
    """The first player's rating over the second."""
    return rate(2, {(0, 1): Score(pentanomial, {}, 0)}, anchor=1)[0]


def test_the_worked_example():
    assert bradley_terry(CHECK) == pytest.approx([81.05, -5.80, -75.25], abs=0.005)
    assert bradley_terry(CHECK, anchor=2) == pytest.approx([156.30, 69.45, 0], abs=0.01)


@pytest.mark.parametrize(("players", "games"), [(2, 2), (64, 2), (12, 100_000)])
def test_a_strict_pecking_order_is_fitted_exactly(players, games):
    points = np.triu(np.full((players, players), float(games)), 1)
    elo = bradley_terry(points)
    opponents = 1 - np.eye(players)
    expected = (games + 1) * opponents * expected_score(elo[:, None] - elo)
    assert expected.sum(1) == pytest.approx((points + opponents / 2).sum(1), rel=1e-6)


def test_players_must_be_linked():
    with pytest.raises(InputError, match="linked"):
        bradley_terry(np.kron(np.eye(2), [[0, 1], [1, 0]]))


def test_a_long_match_gets_the_interval_of_the_formula():
    pentanomial = [60, 200, 400, 260, 80]
    formula = estimate(pentanomial)
    assert duel(pentanomial) == pytest.approx((formula.elo, formula.elo_low, formula.elo_high), abs=2)


@pytest.mark.parametrize("pentanomial", [[0, 0, 0, 0, 1], [0, 0, 1, 0, 0], [1, 0, 0, 0, 0]])
def test_one_pair_proves_nothing(pentanomial):
    rating = duel(pentanomial)
    assert rating.elo_low < 0 < rating.elo_high


def simulated_ratings(truth, pairs, draws, anchor, chance):
    """Rate a round robin whose games are drawn this often between equals, and as much as their score allows else."""
    scores = {}
    for player, opponent in combinations(range(len(truth)), 2):
        score = expected_score(truth[player] - truth[opponent])
        drawn = 2 * draws * min(score, 1 - score)
        game = [1 - score - drawn / 2, drawn, score - drawn / 2]
        scores[player, opponent] = Score(chance.multinomial(pairs, np.convolve(game, game)).tolist(), {}, 0)
    return np.array(rate(len(truth), scores, anchor))


@pytest.mark.slow
@pytest.mark.ci
@pytest.mark.parametrize("pairs", [2, 5, 10, 30, 200])
def test_intervals_seldom_miss_the_true_ratings(pairs):
    chance, worst = np.random.default_rng(1), 0
    fields = [(0, 0, 0), (0, 50, 100, 150), (0, 300, 600)]
    for field, (draws, anchor) in product(fields, [(0, None), (0.5, 0), (0.9, None)]):
        truth = np.array(field) - (np.mean(field) if anchor is None else 0)
        found = np.array([simulated_ratings(truth, pairs, draws, anchor, chance) for _ in range(TOURNAMENTS[pairs])])
        missed = (truth < found[..., 1]) | (truth > found[..., 2])
        worst = max(worst, missed[:, anchor is not None :].mean())
    print(f"missed at most {worst:.1%}")
    assert worst <= 0.065


def test_many_pairs_give_intervals_no_wider_than_the_ratings_vary():
    chance = np.random.default_rng(1)
    found = np.array([simulated_ratings([0, 50, 100, 150], 200, 0.3, None, chance) for _ in range(300)])
    assert (found[..., 2] - found[..., 1]).mean() / 2 == pytest.approx(1.96 * found[..., 0].std(0).mean(), rel=0.08)
