"""Monte Carlo tree search: its arithmetic, its proofs against perfect play, its limits and its repeatability."""

import math
import random
from functools import cache

import pytest

from plytune.engines.game.history import GameHistory
from plytune.engines.game.monte_carlo import MonteCarlo
from plytune.engines.game.our_search import OurSearch
from plytune.engines.game.player import Seat
from plytune.engines.kernels.interface import final_margin, list_moves, play
from plytune.engines.kernels.weights import Weights
from plytune.engines.registry import make_game
from plytune.engines.search.monte_carlo import MAX_LINE, ONE, logarithm, square_root
from plytune.engines.search.searcher import SearchSettings
from plytune.tuner.config.loading import load_config
from plytune.tuner.play.player import monte_carlo
from support import random_line

KALAH = make_game("kalah")


def agent(chooser, nodes, seed=1):
    return chooser.new_agent(Weights(), SearchSettings(nodes=nodes), Seat(seed))


@cache
def perfect_result(position):
    """For the player to move, by plain minimax."""
    results = [result_of(position, move) for move in list_moves(position)]
    return max(results) if results else (final_margin(position) > 0) - (final_margin(position) < 0)


def result_of(position, move):
    child = play(position, move)
    return perfect_result(child) * (1 if child.turn == position.turn else -1)


def test_the_integer_arithmetic_is_close_to_the_true_values():
    chance = random.Random(1)
    for number in [1, 2, 4095, 4096, 4097, *(chance.randrange(1, 1 << bits) for bits in range(2, 50))]:
        assert square_root(number) / ONE == pytest.approx(math.sqrt(number), rel=1e-3)
        assert logarithm(number) / ONE == pytest.approx(math.log(number), abs=1e-3)


@pytest.mark.parametrize("rave", [False, True])
def test_it_plays_small_endings_perfectly_and_stops_at_a_proved_win(rave):
    """Kalah has extra turns and draws."""
    small = make_game("kalah", {"pits": 3, "seeds": 2})
    results = set()
    for seed in range(12):
        for position in random_line(small, seed)[3:-1]:
            searcher = agent(monte_carlo(small, rave), nodes=100_000, seed=seed)
            assert result_of(position, searcher.think(position)) == perfect_result(position)
            if perfect_result(position) == 1:
                assert searcher.state.value == ONE
                assert searcher.state.nodes < 100_000
            results.add(perfect_result(position))
    assert results == {1, 0, -1}


@pytest.mark.parametrize("rave", [False, True])
def test_plain_and_compiled_searches_are_the_same(rave):
    plain = MonteCarlo("kalah", OurSearch("kalah", KALAH.rules, KALAH.evaluation), rave)
    agents = agent(plain, 500), agent(monte_carlo(KALAH, rave), 500)
    for position in random_line(KALAH, 3)[:-1:4]:
        found = [(one.think(position), one.state.nodes, one.state.playouts, one.state.value) for one in agents]
        assert found[0] == found[1]


def test_the_seed_decides_the_game():
    def game(seed):
        history, player = GameHistory(KALAH.rules.start()), agent(monte_carlo(KALAH), 300, seed)
        while not history.over:
            history.add(player.choose(history).move)
        return history.moves

    assert game(1) == game(1)
    assert game(1) != game(2)


@pytest.mark.parametrize("nodes", [1, 100, 20_000])
def test_it_ends_with_the_playout_that_reaches_the_limit(nodes):
    searcher = agent(monte_carlo(KALAH), nodes)
    assert searcher.think(KALAH.rules.start()) in list_moves(KALAH.rules.start())
    assert nodes <= searcher.state.nodes < nodes + MAX_LINE


def test_a_full_tree_stops_growing(monkeypatch):
    monkeypatch.setattr("plytune.engines.game.monte_carlo.TREE_SIZE", 400)
    searcher = agent(monte_carlo(KALAH), 50_000)
    searcher.think(KALAH.rules.start())
    assert 350 < searcher.state.tree_end <= 400
    assert searcher.state.nodes >= 50_000


@pytest.mark.parametrize(("name", "is_slow"), [("chess", True), ("kalah", False)])
def test_slow_rules_get_a_warning_before_any_game(name, is_slow, caplog):
    monte_carlo(load_config(name).game).check(Weights(), SearchSettings(nodes=4000))
    assert ("can take hours" in caplog.text) == is_slow
