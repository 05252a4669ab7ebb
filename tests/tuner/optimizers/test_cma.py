"""CMA-ES on other CPUs, and with many weights."""

import tracemalloc

import numpy as np
import pytest

from plytune.tuner.config.loading import load_config
from plytune.tuner.optimizers.cma import MAX_CORRELATED
from plytune.tuner.tuning import Tuning


def generations(weights, count, **settings):
    """The candidates of each generation, in a game that the larger sum of weights wins."""
    listed = {f"w{n}": {"min": -1000.0, "max": 1000.0, "step": 1} for n in range(weights)}
    config = load_config({"game": "data", "weights": listed, "optimizer": {"name": "cmaes", **settings}})
    tuning, history = Tuning(config), []
    for asked, games in tuning.generations(count * config.optimizer.generation_games):
        strength = asked.candidates.sum(axis=1)
        games["points"] = games["winner"] = np.sign(strength[games["player"]] - strength[games["opponent"]])
        tuning.optimizer.tell(games)
        history.append(asked.candidates)
    return np.array(history)


@pytest.mark.parametrize("weights", [1, 12, 40])
def test_the_candidates_are_the_same_whichever_eigenvectors_are_found(weights, monkeypatch):
    expected, eigh = generations(weights, 10), np.linalg.eigh
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(weights, weights)))[0]

    def in_another_basis(matrix):
        values, vectors = eigh(turn.T @ matrix @ turn)
        return values, -turn @ vectors

    monkeypatch.setattr(np.linalg, "eigh", in_another_basis)
    assert generations(weights, 10) == pytest.approx(expected, abs=1e-5)


def test_it_learns_2000_weights_in_little_memory():
    generations(2, 1)  # imports the library
    tracemalloc.start()
    history = generations(2000, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6  # a full covariance alone has 32 MB
    assert history[0].std() == pytest.approx(2, rel=0.02)
    assert history[-1].sum(axis=1).mean() > history[0].sum(axis=1).mean() + 150


def test_a_large_population_leaves_every_weight_a_spread():
    spreads = generations(MAX_CORRELATED + 1, 12, population=1000).std(axis=1)
    assert spreads.min() > 1
