"""Where a run's checkpoints lie, and the stop at convergence."""

import shutil

import pytest

import plytune
from plytune.analysis.runs.history import read_run
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.checkpoints import checkpoint_generations
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.jobs.rerun import first_difference
from plytune.tuner.store.run_folder import RunFolder
from support import ROOT, finished, new_run

pytestmark = pytest.mark.usefixtures("quick_checks")
# One weight, which starts with the wrong sign. Once that has turned, nothing is left to gain.
GAME = """
import random

def play_game(first, second, seed):
    chance = 0.5 + 0.3 * ((first["aim"] > 0) - (second["aim"] > 0))
    dice = random.Random(f"{seed} {first['aim']} {second['aim']}")
    return (1 if dice.random() < chance else -1), str(seed)
"""
BUDGET = 6400


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    (file := tmp_path_factory.mktemp("game") / "game.py").write_text(GAME)
    return {
        "game": {"name": "function", "file": str(file)},
        "games": BUDGET,
        "optimizer": {"name": "auto"},
        "verdict": {"pairs": 200, "checkpoints": 8, "checkpoint_pairs": 200, "stop_when_converged": True},
        "weights": {"aim": {"start": -4, "min": -20, "max": 20, "step": 2}},
    }


@pytest.fixture(scope="module")
def stopped(config, tmp_path_factory):
    return finished(new_run(config, {}, tmp_path_factory.mktemp("runs") / "stopped"))


def interrupt(folder, activity):
    def stop(status):
        if status.activity == activity:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play_job(folder, 1, progress=stop)


@pytest.mark.parametrize(
    ("changes", "done", "planned", "expected"),
    [
        ({}, 0, 50, [1, 2, 3, 4, 9, 15, 24, 35]),
        ({}, 50, 50, [54, 59, 64, 69, 75, 81, 87, 93]),
        ({}, 0, 3, [1, 2]),
        ({}, 50, 0, []),
        ({"verdict.depth": 6, "verdict.checkpoints": 2}, 0, 54, [2, 16, 54]),
        ({"verdict.depth": 6, "verdict.checkpoints": 0}, 0, 54, []),
        ({"verdict.checkpoint_spacing": "even", "verdict.checkpoints": 4}, 50, 50, [60, 70, 80, 90]),
    ],
)
def test_checkpoints_crowd_where_strength_changes(changes, done, planned, expected):
    assert sorted(checkpoint_generations(load_config("checkers", changes), done, planned)) == expected


def test_a_stored_run_keeps_the_even_spacing_of_its_release():
    assert plytune.load(ROOT / "tests/stored/format-2/finished/ga").config["verdict"]["checkpoint_spacing"] == "even"


def test_a_run_stops_at_convergence_and_says_so(stopped):
    run, history = plytune.load(stopped.path), read_run(stopped)
    spent = history.state.games_spent
    assert spent <= BUDGET / 2
    assert run.verdict == "better"
    assert run.progress["games_spent"].tolist()[-2:] == [spent, spent]
    assert history.results["aim"][run.converged_at] > 0
    assert run.table()["converged_at"] == run.converged_at
    for text in (run.text(), run.write().read_text()):
        assert f"Against the start weights, the result has converged from generation {run.converged_at} (" in text
        assert "It may still have gained against stronger players." in text
        assert f"with {BUDGET - spent:,} games unspent, because the checkpoints were level." in text


def test_without_the_setting_the_budget_is_spent(config, tmp_path):
    history = read_run(finished(new_run(config, {"verdict.stop_when_converged": False}, tmp_path / "run")))
    assert history.state.games_spent == BUDGET
    assert history.converged_at < 50


def test_the_stop_is_the_same_after_interruptions_and_on_two_workers(config, stopped, tmp_path):
    folder = new_run(config, {}, tmp_path / "run")
    for activity in ("checkpoint 2", "checkpoint 4", "verdict"):
        interrupt(folder, activity)
    play_job(folder, workers=2)
    assert first_difference(stopped, folder) is None
    assert folder.state().games_spent == stopped.state().games_spent


def test_a_budget_that_is_lowered_after_the_stop_changes_no_game(config, stopped, tmp_path):
    folder = new_run(config, {}, tmp_path / "run")
    interrupt(folder, "verdict")
    play_job(folder, 1, budget=BUDGET - 320)
    assert first_difference(stopped, folder) is None


def test_an_extension_goes_on_and_is_judged_by_its_own_checkpoints(stopped, tmp_path):
    folder, before = RunFolder(shutil.copytree(stopped.path, tmp_path / "run")), stopped.state().games_spent
    play_job(folder, 1, budget=4 * BUDGET)
    assert 2 * before < folder.state().games_spent < 4 * BUDGET


def test_the_stop_needs_checkpoints(config, tmp_path):
    with pytest.raises(plytune.InputError, match=r"needs at least 3, but verdict\.checkpoints is 2"):
        new_run(config, {"verdict.checkpoints": 2}, tmp_path / "run")
