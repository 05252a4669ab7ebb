"""A run's budget can be raised and lowered, and no result or game is lost by it."""

import json
import shutil

import pytest

import plytune
from plytune.analysis.archive.folders import Archive
from plytune.analysis.archive.overview import overview
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.jobs.rerun import first_difference, new_rerun
from plytune.tuner.store.game_files import write_log
from plytune.tuner.store.locks import locked
from plytune.tuner.store.run_folder import RunFolder
from support import new_run

TYPO = 9_600_000


def interrupted(folder, budget, after_games):
    def stop(status):
        if status.played >= after_games:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play_job(folder, 1, budget, stop)


def stored_games(folder):
    return plytune.load(folder).games


@pytest.fixture(params=["finished_run", "learned_run"])
def original(request):
    return RunFolder(request.getfixturevalue(request.param))


@pytest.fixture
def mistyped(original, tmp_path):
    """A finished run that was extended far too much, and stopped after 400 more games."""
    folder = RunFolder(shutil.copytree(original.path, tmp_path / "run"))
    interrupted(folder, TYPO, after_games=400)
    return folder


def test_the_result_of_each_budget_is_kept(original, mistyped):
    kept = mistyped.path / "budgets" / str(original.state().settings.plan.games)
    for name in ("weights.json", "verdict.json"):
        assert (kept / name).read_text() == (original.path / name).read_text()
    assert plytune.export(kept) == plytune.export(original.path)


def test_a_run_goes_back_to_an_earlier_budget_and_a_copy_keeps_its_later_games(original, mistyped):
    games = stored_games(mistyped.path)
    play_job(mistyped, 1, original.state().settings.plan.games)
    assert first_difference(original, mistyped) is None
    assert mistyped.weights_file.read_text() == original.weights_file.read_text()
    assert stored_games(mistyped.path / "budgets" / str(TYPO)).equals(games)


def test_the_copy_keeps_the_logs_of_the_games_that_are_dropped(finished_run, tmp_path):
    folder = RunFolder(shutil.copytree(finished_run, tmp_path / "run"))
    write_log(folder.path, "game-590", "Game 590", "a crash")
    play_job(folder, 1, 30)
    assert "a crash" in (folder.path / "budgets/600/logs/game-590.log").read_text()


def test_a_later_result_of_the_same_budget_leaves_the_copy_as_it_was(small_config, tmp_path):
    """`auto` finds the same weights by way of a smaller budget, but their verdict is then on other openings."""
    folder = new_run(small_config, {"optimizer": "auto", "games": 64}, tmp_path / "run")
    verdicts = []
    for budget in (None, 32, 64, 96):
        play_job(folder, 1, budget)
        verdicts.append(folder.verdict_file.read_text())
    assert verdicts[0] != verdicts[2]
    assert (folder.path / "budgets/64/verdict.json").read_text() == verdicts[0]
    assert (folder.path / "budgets/64-2/verdict.json").read_text() == verdicts[2]


def test_a_budget_below_the_games_spent_gives_what_that_extension_would_have(original, mistyped, tmp_path):
    budget = original.state().settings.plan.games + 200
    meant = RunFolder(shutil.copytree(original.path, tmp_path / "meant"))
    play_job(meant, 1, budget)
    play_job(mistyped, 1, budget)
    assert first_difference(meant, mistyped) is None


def test_a_budget_above_the_games_spent_keeps_them_and_can_be_rerun(original, mistyped, tmp_path):
    games = stored_games(mistyped.path)
    play_job(mistyped, 1, 2000)
    assert stored_games(mistyped.path)[: len(games)].equals(games)
    assert mistyped.state().settings.plan.budgets == (original.state().settings.plan.games, 2000)
    again = new_rerun(mistyped, tmp_path / "again")
    play_job(again, 1)
    assert first_difference(mistyped, again) is None


def test_a_first_budget_can_be_lowered_below_the_games_spent(small_config, finished_run, tmp_path):
    folder = new_run(small_config, {"games": TYPO}, tmp_path / "run")
    interrupted(folder, None, after_games=900)
    play_job(folder, 1, 600)
    assert first_difference(RunFolder(finished_run), folder) is None


@pytest.mark.parametrize("games", [200, 700])
def test_a_stopped_learner_shows_the_weights_that_it_exports(learning_config, tmp_path, games):
    folder = new_run(learning_config, {"games": TYPO}, tmp_path / "run")
    interrupted(folder, None, games)
    exported = json.loads(plytune.export(folder.path))
    shown = {weight["name"]: weight["path"][-1] for weight in overview(Archive(tmp_path), folder)["weights"]}
    assert shown == pytest.approx({name: exported["weights"][name] for name in shown}, abs=0.006)
    assert any(exported["tables"]["pits"])


def test_a_trial_keeps_its_tables(learning_config, learned_run, tmp_path):
    plytune.compare(learning_config, vary={"search.depth": [2]}, trials=1, pairs=5, workers=1, out=tmp_path / "c")
    (trial,) = (tmp_path / "c/trials").iterdir()
    exported, expected = (json.loads(plytune.export(player, game="kalah")) for player in (trial, learned_run))
    assert exported["tables"] == expected["tables"]
    assert exported["weights"] == expected["weights"]


def test_only_one_process_plays_a_comparison(small_config, tmp_path):
    with locked(tmp_path), pytest.raises(plytune.InputError, match="another process"):
        plytune.compare(small_config, optimizers="auto", games=32, trials=1, pairs=5, workers=1, out=tmp_path)
