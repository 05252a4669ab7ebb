"""The optimizer `learn`, on Kalah."""

import json
import math
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import plytune
from plytune.engines.evaluation.tables import Table, packed, unpacked
from plytune.engines.kernels.interface import EARLIEST, MAX_ENTRIES, phase, table_entries
from plytune.engines.registry import GAMES, make_game
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.new_run import new_run
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.jobs.rerun import first_difference
from plytune.tuner.optimizers import learner, learner_steps
from plytune.tuner.play.positions import read_positions
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.tuning import Tuning
from support import random_line

SMALL = {"games": 1280, "search.depth": 2, "verdict": {"pairs": 200, "checkpoints": 3, "checkpoint_pairs": 10}}


def played(folder, changes=None, workers=1, start_from=None):
    run = new_run("kalah-tables", SMALL | (changes or {}), folder, start_from)
    play_job(run, workers)
    return run


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    return played(tmp_path_factory.mktemp("learned") / "run", {"verdict.opponent": "start"})


def test_packing_keeps_early_and_late_values_of_either_sign():
    table, values = Table("t", (3,), phases=2), [-4000, 4000, 0.001, -0.001, -7.5, -12]
    assert unpacked(table, packed(table, values)) == values


def test_the_squashing_function_is_nearly_tanh():
    assert all(abs(learner_steps.squashed(x) - math.tanh(x)) < 0.025 for x in np.linspace(-6, 6, 241))
    assert (learner_steps.squashed(math.inf), learner_steps.squashed(-3)) == (1, -1)


def test_a_target_blends_the_later_values_and_restarts_at_a_random_move():
    values, targets = np.array([0, -math.inf, math.nan, 0]), np.zeros(4)
    learner_steps.fill_targets(values, [False, True, False, False], [0, 4], [1.0], 100, 0.7, targets)
    assert targets.tolist() == pytest.approx([-0.7, -1, 0.7, 0.7])


@pytest.mark.parametrize("name", GAMES)
def test_a_position_s_entries_lie_within_the_tables(name):
    game, entries, used = make_game(name), [0] * MAX_ENTRIES, set()
    for position in (position for seed in range(12) for position in random_line(game, seed)):
        used |= {max(entry, ~entry) for entry in entries[: table_entries(position, entries)]}
        assert 0 <= phase(position) <= EARLIEST
    ends = np.cumsum([table.size for table in game.evaluation.tables])
    assert set(np.searchsorted(ends, list(used), side="right").tolist()) == set(range(len(game.evaluation.tables)))
    assert phase(game.rules.start()) == EARLIEST


def test_about_three_moves_in_a_hundred_are_random():
    config = load_config("kalah-tables", {"search.depth": 1, "optimizer.batch": 500})
    asked, games = next(Tuning(config).generations(500))
    arena = config.tuning_arena
    positions = read_positions(arena, config.space, games, arena.play(config.players(asked.candidates), games))
    assert 0.025 < positions.is_random.mean() < 0.035
    assert len(positions.plies) == (games["plies"] - games["opening_plies"]).sum()  # Kalah is always calm


def test_it_beats_its_start_and_keeps_frozen_weights_and_the_noise(learned):
    state = learned.state()
    assert state.score.estimate.elo_low > 200
    assert state.weights.weights["store"] == 100
    assert state.weights.weights["noise"] == 4
    assert set(json.loads(learned.weights_file.read_text())["tables"]) == {"pits", "pit_pairs"}


def test_it_keeps_ranges_and_frozen_tables_and_starts_from_any_player(learned, tmp_path):
    before = learned.state().weights
    limit = before.weights["pit_1"]
    changes = {"games": 192, "tables.pits.frozen": True, "weights.pit_1": {"start": limit, "min": limit, "max": limit}}
    after = played(tmp_path / "on", changes, start_from=learned.path).state().weights
    assert after.tables["pits"] == before.tables["pits"]
    assert after.weights["pit_1"] == limit
    assert after.tables["pit_pairs"] != before.tables["pit_pairs"]
    assert np.corrcoef(after.tables["pit_pairs"], before.tables["pit_pairs"])[0, 1] > 0.5


def test_a_budget_that_ends_before_any_learning_is_refused(tmp_path):
    message = "games is 127, but the learner needs at least 128"
    with pytest.raises(plytune.InputError, match=message):
        played(tmp_path / "run", {"games": 127})
    with pytest.raises(plytune.InputError, match=message):
        plytune.compare("kalah", optimizers="learn", games=127, workers=1, out=tmp_path / "trials")
    assert not list(tmp_path.iterdir())
    load_config("kalah-tables", {"earlier_games": [64], "games": 128}, to_tune=True)  # a stored one can be extended


def test_two_workers_give_the_same_bytes(learned, tmp_path):
    again = played(tmp_path / "again", {"verdict.opponent": "start"}, workers=2)
    assert again.weights_file.read_bytes() == learned.weights_file.read_bytes()
    assert first_difference(learned, again) is None


@pytest.mark.parametrize("stop", ["generation 3", "generation 13", "checkpoint 3", "verdict"])
def test_resuming_learns_only_from_the_last_snapshot_on(stop, learned, tmp_path, monkeypatch):
    def interrupt(status):
        if status.activity == stop:
            raise KeyboardInterrupt

    run = new_run("kalah-tables", SMALL | {"verdict.opponent": "start"}, tmp_path / "run")
    with pytest.raises(KeyboardInterrupt):
        play_job(run, 1, progress=interrupt)
    first = run.state().snapshot.generation
    assert first >= {"generation 3": 2, "generation 13": 8, "checkpoint 3": 8, "verdict": 20}[stop]
    trained, publish = [], learner.Learner._publish
    monkeypatch.setattr(learner.Learner, "_publish", lambda self: (trained.append(self._batches), publish(self)))
    play_job(run, 1)
    assert run.weights_file.read_bytes() == learned.weights_file.read_bytes()
    assert list(filter(None, trained)) == list(range(first, 20))


def test_a_buffer_that_overflows_resumes_alike(tmp_path, monkeypatch):
    monkeypatch.setattr(learner, "ENTRY_SLOTS", 1 << 19)  # two or three batches
    unbroken = played(tmp_path / "unbroken", {"games": 640})
    play_job(unbroken, 1, budget=1280)
    stages = played(tmp_path / "stages", {"earlier_games": [640]})
    assert stages.weights_file.read_bytes() == unbroken.weights_file.read_bytes()


def test_the_store_keeps_tables_at_checkpoints_only(learned):
    with closing(sqlite3.connect(learned.store_file)) as store:
        rows = store.execute("SELECT generation, state IS NOT NULL FROM snapshots").fetchall()
    assert rows == [(0, 0), (1, 0), (2, 0), (8, 0), (20, 1)]


def test_the_genetic_algorithm_plays_on_with_a_player_s_tables(learned, tmp_path):
    settings = {"games": 480, "search.depth": 1, "verdict.pairs": 5, "verdict.checkpoints": 0}
    result = plytune.tune("kalah", out=tmp_path / "ga", workers=1, settings=settings, start_from=learned.path)
    assert RunFolder(result.folder).state().weights.tables == learned.state().weights.tables
