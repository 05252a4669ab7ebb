import numpy as np
import pandas as pd
import pytest

from contest_support import played_pairs, round_robin
from plytune.tuner.jobs import prediction


def synthetic(value_of):
    """Positions whose true chances are a logistic curve of a hidden lead."""
    chance = np.random.default_rng(1)
    lead = chance.normal(0, 200, 30_000)
    result = np.where(chance.random(len(lead)) < 1 / (1 + np.exp(-lead / 100)), 1, -1)
    columns = {"phase": chance.choice(prediction.PHASES, len(lead)), "half": chance.integers(2, size=len(lead))}
    return pd.DataFrame(columns | {"evaluation": "e", "result": result, "value": value_of(lead)})


def test_a_true_evaluation_is_calibrated_at_any_scale():
    for scale in (0.01, 1000):
        bins = prediction.calibration(prediction.forecasts(synthetic(lambda lead, scale=scale: scale * lead)))
        assert len(bins) == 3 * (prediction.BINS + 1)
        assert abs(bins["expect"] - bins["points"]).max() < 0.06


def test_an_evaluation_that_knows_nothing_is_right_half_the_time():
    found = prediction.accuracy(prediction.forecasts(synthetic(np.zeros_like)))
    assert found[["names_winner", "brier"]].to_numpy().tolist() == [[0.5, 0.25]] * 3


def test_a_forecast_never_sees_the_results_that_it_is_tested_on():
    valued = synthetic(lambda lead: lead)
    tested = valued["half"] == 0
    changed = valued.assign(result=valued["result"].where(~tested, 1))
    assert prediction.forecasts(changed)["expect"][tested].equals(prediction.forecasts(valued)["expect"][tested])


def test_an_evaluations_tables_count():
    contest = round_robin("kalah", "start", "start", pairs=2)
    game = contest.config.game
    pits = next(table for table in game.evaluation.tables if table.name == "pits")
    valued = prediction.valued_positions(game, {"e": {"pits": [2] * pits.size * pits.phases}}, played_pairs(contest))
    assert set(valued["value"]) == {-24, 24}  # 2 for each of 12 pits, for the player to move


def test_the_stores_agree_with_every_finished_game_and_their_negation_with_none():
    contest = round_robin("kalah", "start", "start", pairs=40)
    evaluations = {"stores": {"store": 100, "noise": 40}, "backwards": {"store": -100}}
    valued = prediction.valued_positions(contest.config.game, evaluations, played_pairs(contest))
    assert prediction.agreement(valued)["agrees"].tolist() == [1, 0]
    right = prediction.accuracy(prediction.forecasts(valued)).set_index(["evaluation", "phase"])["names_winner"]
    assert right["stores", "end"] > right["stores", "opening"]
    assert right["backwards", "end"] == pytest.approx(1 - right["stores", "end"])
