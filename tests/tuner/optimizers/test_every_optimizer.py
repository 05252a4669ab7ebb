"""Optimizers against a made-up game whose best weights are known."""

import numpy as np
import pytest

from plytune.tuner.checks.check import warn_of_unused_settings
from plytune.tuner.config.loading import load_config
from plytune.tuner.optimizers import OPTIMIZERS
from plytune.tuner.optimizers.spsa import gains
from plytune.tuner.stats.elo import expected_score
from plytune.tuner.tuning import Tuning
from support import ROOT, optimizer_table

FROM_RESULTS = [name for name, settings in OPTIMIZERS.items() if not settings.learns]  # this game has no positions
WEIGHTS = {
    "king": {"start": 130, "min": 100, "max": 300, "step": 8},
    "centre": {"start": 0, "min": -1, "max": 1, "step": 0.05},
    "edge": {"start": 0, "min": -30, "max": 30, "step": 2},
    "noise": {"start": 4, "min": 0, "max": 40, "step": 2},
}
BEST = np.array([170, 0.2, -8, -6])  # the last lies beyond its bound
WIDTH = np.array([8, 0.05, 2, 2])


def elo(genes):
    return -3 * (((genes - BEST) / WIDTH) ** 2).sum(axis=-1)


def tuned(optimizer, weights=WEIGHTS, games=12_000, seed=1, points=1, strength=elo):
    frozen = {term.name: {"frozen": True} for term in load_config("checkers").game.evaluation.terms}
    config = load_config({"game": "checkers", "seed": seed, "optimizer": optimizer, "weights": frozen | weights})
    tuning, space, rng = (
        Tuning(config),
        config.space,
        np.random.default_rng(seed),
    )
    for asked, played in tuning.generations(games):
        assert len(played) == config.optimizer.generation_games
        assert (asked.candidates == space.legal(asked.candidates)).all()
        elos = strength(asked.candidates)
        score = expected_score(np.clip(elos[played["player"]] - elos[played["opponent"]], -999, 999))
        played["winner"] = np.where(rng.random(len(played)) < score, 1, -1)
        played["points"] = points * played["winner"]
        tuning.optimizer.tell(played)
    assert games - config.optimizer.generation_games < tuning.spent <= games
    return tuning.optimizer.result(), space


@pytest.mark.parametrize("name", FROM_RESULTS)
def test_it_gains_most_of_what_there_is_with_legal_weights(name):
    result, space = tuned(optimizer_table(name))
    possible = elo(space.legal(BEST)) - elo(space.start)
    assert (result == space.legal(result)).all()
    assert elo(result) - elo(space.start) > (0.5 if name == "random" else 0.9) * possible


@pytest.mark.parametrize("name", FROM_RESULTS)
def test_a_weight_with_no_room_stays_put(name):
    result, _ = tuned(optimizer_table(name), WEIGHTS | {"edge": {"start": 3, "min": 3, "max": 3}}, games=1000)
    assert result[2] == 3


@pytest.mark.parametrize("step", [0.01, 0.25, 0.5])
@pytest.mark.parametrize("name", FROM_RESULTS)
def test_a_whole_weight_moves_however_small_its_step(name, step):
    edge = {"start": 0, "min": -30, "max": 30, "step": step, "integer": True}
    result, _ = tuned(optimizer_table(name), {"edge": edge}, strength=lambda genes: -70 * abs(genes[:, 0] + 3))
    assert result.tolist() == [-3]


@pytest.mark.parametrize("name", FROM_RESULTS)
def test_a_weight_moves_although_its_step_is_beyond_its_range(name):
    edge = {"start": 0, "min": 0, "max": 1, "step": 2}
    result, _ = tuned(optimizer_table(name), {"edge": edge}, games=4000, strength=lambda genes: 200 * genes[:, 0])
    assert result.tolist() == [1]


def test_a_bounded_mutation_gets_genes_within_their_ranges():
    blend, bounded = {"name": "cxBlend", "alpha": 0.5}, {"name": "mutPolynomialBounded", "eta": 2.5, "indpb": 0.4}
    result, space = tuned({"name": "ga", "mate": blend, "mutate": bounded})
    assert elo(result) > elo(space.start)


@pytest.mark.parametrize(
    ("given", "integer", "step"),
    [
        ({"start": 2, "min": 0, "max": 9}, True, 1),
        ({"start": 1}, True, 1),
        ({"start": 2.0, "min": 0, "max": 9}, False, 0.45),
        ({"start": 2, "min": 0, "max": 9, "integer": False}, False, 0.45),
    ],
)
def test_a_default_step_does_not_make_a_whole_weight_real(given, integer, step):
    game = {"name": "function", "file": str(ROOT / "examples/function/pig.py")}
    weight = load_config({"game": game, "weights": {"plies": given}}).weights["plies"]
    assert weight.integer == integer
    assert weight.step == step


@pytest.mark.parametrize("name", FROM_RESULTS)
def test_the_referees_points_change_the_result_or_get_a_warning(name, caplog):
    results = [tuned(optimizer_table(name), games=2000, points=points)[0].tolist() for points in (1, 0)]
    warn_of_unused_settings(load_config("kalah", {"optimizer": optimizer_table(name)}))
    assert caplog.text == ""
    warn_of_unused_settings(load_config("kalah", {"optimizer": optimizer_table(name), "referee.points": 0}))
    assert (f"do not apply to the optimizer {name}" in caplog.text) == (results[0] == results[1])


@pytest.mark.parametrize(
    "words",
    [
        ("check", "--set=optimizer=auto"),
        ("tune", "--set=optimizer=auto", "--games=32", "--workers=1", "--set=verdict={pairs=2, checkpoints=0}"),
        ("compare", "--optimizer=auto", "--games=32", "--games=64", "--trials=1", "--pairs=2", "--workers=1"),
    ],
)
def test_each_command_warns_once_of_points_that_do_not_apply(words, cli, caplog):
    code, output, error = cli(*words, "kalah", "--set=referee.win_points=5")
    assert code == 0, error
    assert (output + caplog.text).count("win_points do not apply to the optimizer auto") == 1


def test_spsa_follows_fishtests_schedule():
    assert gains(4.0, 0.002, 1, 1000) == pytest.approx((8.0364, 0.016765), rel=1e-4)
    assert gains(4.0, 0.002, 1000, 1000) == pytest.approx((4, 0.008))


def test_a_whole_weight_is_rounded_by_lot():
    space = load_config("checkers").space
    samples = space.sample(np.tile(space.start + 0.25, (4000, 1)), np.random.default_rng(1))
    assert samples.mean(axis=0) == pytest.approx(space.start + 0.25, abs=0.03)


def test_changing_the_optimizer_drops_the_others_settings():
    config = load_config("kalah", {"optimizer.r_end": 0.01, "optimizer.name": "spsa"})
    assert config.optimizer.name == "spsa"
    assert config.optimizer.r_end == 0.01
    assert load_config("kalah", {"optimizer.name": "ga"}) == load_config("kalah")


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_the_setting_that_sizes_a_generation_is_one_that_the_optimizer_has(name):
    optimizer = load_config("kalah", {"optimizer": optimizer_table(name)}).optimizer
    assert optimizer.size_key in optimizer.table()
