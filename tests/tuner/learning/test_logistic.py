"""Texel's method finds the weights that made-up results were drawn with."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

import plytune
from plytune.engines.support.errors import Failure
from plytune.tuner.formats.labelled.examples import Examples
from plytune.tuner.learning import logistic
from plytune.tuner.learning.splitting import HELD_OUT

from .data import (
    TRUE,
    fitted,
    made_up,
)


def test_known_weights_are_recovered_from_wins_and_losses(cli):
    made_up(100_000, exact=False).to_csv("data.csv", index=False)
    found = json.loads(cli("fit", "data.csv", "--out", "out", "--json")[1])
    assert found["weights"] == pytest.approx(TRUE, abs=5)
    assert found["loss_before"] == pytest.approx(np.log(2))
    assert found["held_out_positions"] == 10_000
    assert found["verdict"] is None
    chances = made_up()["result"].clip(1e-9, 1 - 1e-9)
    entropy = -(chances * np.log(chances) + (1 - chances) * np.log(1 - chances)).mean()  # the loss of the true weights
    assert found["loss_after"] == pytest.approx(entropy, abs=0.015)
    assert f"#define DATA_KNIGHT ({found['weights']['knight']})" in cli("export", "out", "--format", "c")[1]
    assert plytune.load("out").weights == found["weights"]


def test_a_frozen_weight_pins_the_unit_and_the_scale_is_found():
    made_up(2000, scale=1.7).to_csv("data.csv", index=False)
    found = fitted(config={"weights": {"pawn": {"start": 100, "frozen": True}}}, l2=0)
    assert found.weights == pytest.approx(TRUE, abs=0.5)
    assert found.scale == pytest.approx(1.7, abs=0.01)
    assert fitted(scale=1.7, l2=0).weights == pytest.approx(TRUE, abs=0.5)
    assert fitted(config={"weights": TRUE}).scale == pytest.approx(1.7, abs=0.001)


def test_ranges_and_whole_numbers_are_kept_and_l2_draws_to_the_start():
    made_up(2000).to_csv("data.csv", index=False)
    weights = fitted(config={"weights": {"knight": {"start": 0, "min": 0, "max": 250}}}).weights
    assert weights["knight"] == 250
    assert type(weights["knight"]) is int
    assert weights["pawn"] % 1 > 0
    assert 0 < fitted(l2=10**5).weights["knight"] < 100


def test_a_phase_gives_each_weight_an_early_and_a_late_value():
    table = made_up()[["pawn"]].assign(phase=np.random.default_rng(2).random(20_000))
    table["result"] = 1 / (1 + 10 ** (-table["pawn"] * (150 - 70 * table["phase"]) / 400))
    table.to_csv("data.csv", index=False)
    assert fitted().weights == pytest.approx({"pawn_early": 80, "pawn_late": 150}, abs=0.5)


def test_small_features_are_not_held_back_by_the_penalty():
    table = made_up(exact=False)
    table.assign(knight=table["knight"] / 1000).to_csv("data.csv", index=False)
    assert fitted().weights["knight"] == pytest.approx(310_000, rel=0.05)


def test_a_fit_that_does_not_converge_says_so(monkeypatch):
    made_up(2000).to_csv("data.csv", index=False)
    monkeypatch.setitem(logistic.STOPPING, "maxiter", 1)
    monkeypatch.setattr(logistic, "ATTEMPTS", 1)
    with pytest.raises(Failure, match="did not converge"):
        fitted(out="out")
    assert not Path("out").exists()


def test_a_gain_that_rounding_loses_is_not_blamed_on_the_games():
    table = made_up(2000)
    (table * [1000, 1000, 1000, 1]).to_csv("data.csv", index=False)
    whole = {"start": 0, "min": -100, "max": 100, "integer": True}
    assert "before its weights were rounded" in fitted(config={"weights": dict.fromkeys(TRUE, whole)}).cautions[1]


def test_overlapping_features_take_few_passes_and_ranges_give_the_true_minimum():
    """A piece's worth is a column, and so is each of its squares. SciPy, with every range at once, is the judge."""
    rng = np.random.default_rng(1)
    squares = rng.integers(-1, 2, (3000, 20)) * (rng.random((3000, 20)) < 0.2)
    features = np.column_stack([squares.sum(axis=1), squares])
    results = expit(features @ np.r_[200, rng.normal(0, 60, 20)] * logistic.LOGITS_PER_UNIT)
    examples, passes = Examples(), []
    examples.add(features, results, np.arange(3000))

    def solved(limit):
        limits = np.r_[1000, np.full(20, limit)]
        columns = logistic.Columns(np.zeros(21), -limits, limits, np.ones(21, bool))
        with ThreadPoolExecutor(1) as threads:
            regression = logistic.Regression(examples.blocks, columns, 0.1, 1, threads, lambda: passes.append(1))
            return regression.solve(1, 1, None).weights, regression.split.parts[0] != HELD_OUT

    solved(1000)
    assert len(passes) <= 12
    weights, rows = solved(40)

    def loss(point):
        logits = features[rows] @ point
        gradient = (expit(logits) - results[rows]) @ features[rows] + point
        return (np.logaddexp(0, logits) - results[rows] * logits).sum() + point @ point / 2, gradient

    limit = 40 * logistic.LOGITS_PER_UNIT
    best = minimize(loss, np.zeros(21), jac=True, bounds=[(None, None), *[(-limit, limit)] * 20], tol=1e-14).x
    assert 3 < (abs(weights) > 39.999).sum() < 20
    assert weights == pytest.approx(best / logistic.LOGITS_PER_UNIT, abs=0.3)
