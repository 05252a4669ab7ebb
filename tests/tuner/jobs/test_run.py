import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from plytune.engines.support.errors import InputError
from plytune.tuner.jobs.job import ReplayError
from plytune.tuner.jobs.new_run import plan_run
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.jobs.rerun import first_difference, new_rerun
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.store.schema import RoundKind
from support import finished, new_run


def sql(folder, statement):
    with closing(sqlite3.connect(folder.store_file)) as database, database:
        return database.execute(statement).fetchall()


def stop_after(games):
    def watch(status):
        if status.done >= games:
            raise KeyboardInterrupt

    return watch


@pytest.fixture
def copy(finished_run, tmp_path):
    return RunFolder(shutil.copytree(finished_run, tmp_path / "copy"))


def test_a_run_folder_holds_what_is_promised(finished_run):
    folder = RunFolder(finished_run)
    names = {
        "config.toml",
        "manifest.json",
        "run.sqlite",
        "generations.csv",
        "progress.csv",
        "weights.json",
        "verdict.json",
    }
    assert {path.name for path in finished_run.glob("[!.]*")} == names | {"report.html", "plots"}
    verdict, weights = (json.loads(path.read_text()) for path in (folder.verdict_file, folder.weights_file))
    assert verdict["elo_low"] < verdict["elo"] < verdict["elo_high"]
    assert (verdict["verdict"], verdict["pairs"]) == ("better", 100)
    assert (weights["game"], weights["source"]["seed"], weights["source"]["games_spent"]) == ("kalah", 1, 600)
    counted = "SELECT kind, count(*) FROM games JOIN rounds ON round = rounds.id GROUP BY kind"
    assert sql(folder, counted) == [("checkpoint", 160), ("generation", 600), ("verdict", 200)]


@pytest.mark.parametrize("stops", [[1], [45, 46, 200], [700, 900]])
def test_a_stopped_run_resumes_to_the_same_games(finished_run, small_config, tmp_path, stops):
    folder = new_run(small_config, {}, tmp_path / "run")
    for stop in stops:
        with pytest.raises(KeyboardInterrupt):
            play_job(folder, workers=1, progress=stop_after(stop))
        assert not folder.verdict_file.exists()
    [(stored,)] = sql(folder, "SELECT count(*) FROM games")
    statuses = []
    play_job(folder, workers=1, progress=statuses.append)
    assert stored >= stops[-1]
    assert sum(status.played for status in statuses[-1:]) == 960 - stored
    assert first_difference(RunFolder(finished_run), folder) is None


def test_another_seed_gives_another_run(finished_run, small_config, tmp_path):
    folder = new_run(small_config, {"seed": 2}, tmp_path / "run")
    play_job(folder, workers=1)
    assert first_difference(RunFolder(finished_run), folder).startswith("game 1 differs")


def test_an_extended_run_keeps_its_games_and_can_be_rerun(copy, tmp_path):
    before = sql(copy, "SELECT * FROM games")
    play_job(copy, workers=1, budget=900)
    assert sql(copy, "SELECT * FROM games")[: len(before)] == before
    assert (copy.state().games_spent, copy.state().settings.plan.budgets) == (900, (600, 900))
    again = new_rerun(copy, tmp_path / "again")
    play_job(again, workers=1)
    assert first_difference(copy, again) is None


@pytest.mark.parametrize(("budget", "problem"), [(10, "one generation takes 30"), (629, "at least 630")])
def test_a_new_budget_must_have_a_generation_of_its_own(copy, budget, problem):
    with pytest.raises(InputError, match=problem):
        play_job(copy, workers=1, budget=budget)
    assert copy.state().settings.plan.budgets == (600,)


def test_a_run_may_stop_on_convergence(small_config, tmp_path):
    changes = {"optimizer.stop_on_convergence": True, "optimizer.mutation_rate": 0, "optimizer.newcomers": 0}
    folder = new_run(small_config, changes | {"games": 6000}, tmp_path / "run")
    play_job(folder, workers=1)
    with folder.reading() as store:
        converged = [round_.summary["converged"] for round_ in store.finished_rounds(RoundKind.GENERATION)]
    assert 5 <= len(converged) < 200
    assert converged == [False] * (len(converged) - 1) + [True]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("UPDATE run SET value = json_object('search', 1) WHERE key = 'signature'", "its engine had the signature 1,"),
        ("UPDATE candidates SET genes = '[1]' WHERE round = 3 AND slot = 1", "generation 2 differ"),
    ],
)
def test_a_run_that_this_code_would_not_play_is_not_resumed(copy, change, reason):
    sql(copy, change)
    with pytest.raises(ReplayError, match=f"{reason}.*--start-from"):
        play_job(copy, workers=1)
    assert copy.verdict_file.exists()


def test_a_run_that_cannot_be_resumed_is_not_extended_either(copy):
    sql(copy, "UPDATE candidates SET genes = '[1]' WHERE round = 3 AND slot = 1")
    with pytest.raises(ReplayError):
        play_job(copy, workers=1, budget=900)
    assert copy.state().settings.plan.budgets == (600,)
    assert copy.verdict_file.exists()


def test_an_edited_config_is_not_resumed(copy):
    copy.config_file.write_text(copy.config_file.read_text().replace("depth = 2", "depth = 3"))
    with pytest.raises(InputError, match="was edited"):
        play_job(copy, workers=1)


def test_a_new_run_can_start_from_an_old_one(finished_run, small_config, tmp_path):
    folder = new_run(small_config, {}, tmp_path / "run", start_from=finished_run)
    assert folder.state().settings.start_weights == RunFolder(finished_run).state().weights.weights


def test_a_folder_that_a_kill_left_half_made_is_used_again(small_config, tmp_path):
    folder = new_run(small_config, {}, tmp_path / "run")
    folder.store_file.rename(folder.path / ".run.sqlite.999999999.tmp")
    play_job(new_run(small_config, {}, folder.path), workers=1)
    assert [path.name for path in folder.path.glob(".*") if path.name not in (".lock", ".written")] == []


def test_only_one_process_plays_a_run(copy):
    with copy.writing(), pytest.raises(InputError, match="another process"):
        play_job(copy, workers=1)


def test_a_rerun_under_another_engine_says_why_it_may_differ(copy, cli):
    sql(copy, "UPDATE run SET value = json_object('search', 1) WHERE key = 'signature'")
    sql(copy, "UPDATE games SET plies = 0 WHERE id = 5")
    code, out, error = cli("rerun", copy.path, "--workers", 1)
    assert (code, "game 5 differs. The engine has changed: its signature was 1," in out) == (1, True)
    assert error.startswith("The engine has changed")


@pytest.mark.slow
@pytest.mark.ci
def test_luck_is_seldom_called_better(small_config, tmp_path):
    """With three pits the weights of pits 4 to 6 cannot matter, so `better` should come up 2.5% of the time."""
    terms = new_run(small_config, {}, tmp_path / "terms").state().settings.weights
    frozen = {f"weights.{name}.frozen": name not in ("pit_4", "pit_5", "pit_6") for name in terms}
    changes = frozen | {"game.pits": 3, "game.seeds": 6, "games": 60, "verdict.checkpoints": 0, "weights.noise": 40}
    scores = [
        finished(new_run(small_config, changes | {"seed": n}, tmp_path / str(n))).final_score() for n in range(200)
    ]
    assert sum(score.verdict == "better" for score in scores) <= 10
    assert all(score.pairs >= 30 and max(score.pentanomial) < score.pairs for score in scores)  # so any could have


def test_a_table_of_changes_to_weights_keeps_the_other_starts_of_a_player():
    config, _ = plan_run("kalah", {"weights": {"tempo": {"step": 3}, "hoard": 1}}, None, "tuned")
    assert (config.start_weights, config.weights["tempo"].step) == (
        config.game.evaluation.tuned_weights() | {"hoard": 1},
        3,
    )
