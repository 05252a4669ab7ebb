import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import plytune
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.new_comparison import new_comparison, plan_cells, with_optimizer
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.jobs.rerun import first_difference, new_rerun
from plytune.tuner.optimizers import OPTIMIZERS
from plytune.tuner.stats.elo import mean_and_margin, student_95
from plytune.tuner.support.progress import silent
from race_game import race
from support import new_run, optimizer_table

QUICK = load_config("kalah", {"search.depth": 2})
COMPARE = ["compare", "kalah", "--depth", 2, "--games", 300, "--games", 600, "--pairs", 50, "--out", "here"]
COMPARE += ["--optimizer", "auto", "--optimizer", "spsa,r_end=0.01", "--json"]


def compared(config, labels, games, seeds, pairs, out, workers=1, progress=silent):
    """The trials of a comparison, as their files have them."""
    cells = plan_cells(config, labels, {}, [games], seeds, pairs)
    play_job(new_comparison(config, cells, seeds, pairs, out), workers, progress=progress)
    plytune.load(out).write()
    return [json.loads(file.read_text()) for file in sorted(out.glob("trials/*"))]


def stop_after(games):
    def watch(status):
        if status.done >= games:
            raise KeyboardInterrupt

    return watch


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_each_optimizer_resumes_and_reruns_exactly_and_a_trial_tunes_the_same(name, small_config, tmp_path):
    changes = {
        "optimizer": optimizer_table(name),
        "games": 700,
        "weights.tempo.step": 7.5,
        "weights.store.frozen": True,
    }
    folder = new_run(small_config, changes, tmp_path / "run")
    with pytest.raises(KeyboardInterrupt):
        play_job(folder, workers=1, progress=stop_after(333))
    play_job(folder, workers=1)
    weights = folder.state().weights.weights
    config = load_config(folder.config_file)
    assert compared(config, [str(folder.config_file)], 700, 1, 30, tmp_path / "trial")[0]["weights"] == weights
    assert weights["store"] == 100
    assert weights != config.start_weights

    play_job(folder, workers=1, budget=1000)
    again = new_rerun(folder, tmp_path / "again")
    play_job(again, workers=1)
    assert first_difference(folder, again) is None


@pytest.mark.parametrize("players", [1, 3])
def test_a_comparison_with_no_elo_can_be_rerun(players, tmp_path):
    config = load_config(race(tmp_path, players), {"search.depth": 1})
    compared(config, ["spsa"], 48, 1, 2, tmp_path / "first")
    assert plytune.rerun(tmp_path / "first", out=tmp_path / "again", workers=1, progress=False).identical


def test_the_report_keeps_an_edited_trial(tmp_path):
    compared(QUICK, ["auto"], 32, 1, 2, tmp_path / "out")
    (file,) = (tmp_path / "out/trials").iterdir()
    file.write_text('{"tempo": 7}')
    plytune.load(tmp_path / "out").write()
    assert file.read_text() == '{"tempo": 7}'


def test_a_rerun_says_which_trials_it_leaves_out(tmp_path):
    for label in ("auto", "spsa"):
        cells = plan_cells(QUICK, [label], {}, [32], 1, 2)
        folder = new_comparison(QUICK, cells, 1, 2, tmp_path / "first")
        play_job(folder, 1)
    again = plytune.rerun(folder.path, out=tmp_path / "again", workers=1, progress=False)
    assert again.identical
    assert "1 trial of earlier commands" in again.text()


@pytest.mark.parametrize("sweep", [{"search.depth": [1]}, {"weights.tempo.start": [90]}, {"match.max_plies": [9]}])
def test_a_sweep_of_the_game_is_measured_like_any_other(sweep, tmp_path):
    def measuring_games(config, sweeps, name):
        folder = new_comparison(config, plan_cells(config, ["auto"], sweeps, [32], 1, 4), 1, 4, tmp_path / name)
        play_job(folder, 1)
        with folder.reading() as store:
            return list(store.repeatable_games(store.rounds()[0]))

    three_seeds = load_config(QUICK.table_to_vary(), {"game.seeds": 3})
    assert measuring_games(QUICK, sweep | {"game.seeds": [3]}, "varied") == measuring_games(three_seeds, sweep, "set")


def test_an_optimizer_is_a_name_or_a_config_with_settings():
    assert with_optimizer(QUICK, "SPSA, r_end=0.01").optimizer.r_end == 0.01
    assert with_optimizer(QUICK, "ga,mutation_steps=[-2, 2],elites=3").optimizer.mutation_steps == (-2, 2)
    classic = with_optimizer(QUICK, "kalah-classic")
    assert (classic.optimizer, classic.search) == (load_config("kalah-classic").optimizer, QUICK.search)


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("spas", "did you mean 'spsa'"),
        ("spsa,rend=1", "did you mean 'r_end'"),
        ("ga", "takes 240"),
        ("auto,spsa", "of its own"),
    ],
)
def test_a_bad_optimizer_is_named(label, message):
    with pytest.raises(InputError, match=f"--optimizer '{label}'.*{message}"):
        plan_cells(QUICK, [label], {}, [100], seeds=2, pairs=10)


def test_a_stopped_comparison_goes_on_where_it_was(tmp_path):
    plan = QUICK, ["auto", "random"], 300, 3, 30
    with pytest.raises(KeyboardInterrupt):
        compared(*plan, tmp_path / "stopped", progress=stop_after(700))
    statuses = []
    continued = compared(*plan, tmp_path / "stopped", progress=statuses.append)
    assert statuses[-1].total == 4 * 360
    assert continued == compared(*plan, tmp_path / "unbroken", workers=2)


@pytest.mark.usefixtures("real_plots")
def test_the_command_gives_means_and_leads_and_never_mixes_conditions(cli, tmp_path):
    code, out, _ = cli(*COMPARE, "--trials", 3, "--workers", 1)
    summary = {(row["optimizer"], row["games"]): row for row in json.loads(out)["summary"]}
    means = pd.read_csv(tmp_path / "here/trials.csv").groupby(["optimizer", "games"])["elo"].mean()
    assert (code, len(summary)) == (0, 4)
    assert {cell: row["elo"] for cell, row in summary.items()} == pytest.approx(means.to_dict(), abs=0.02)
    lead = means["spsa,r_end=0.01", 600] - means["auto", 600]
    assert summary["spsa,r_end=0.01", 600]["lead"] == pytest.approx(lead, abs=0.02)
    assert (tmp_path / "here/elo.png").read_bytes().startswith(b"\x89PNG")

    code, _, err = cli(*COMPARE, "--set", "game.seeds=5")
    assert (code, "game.seeds (it has 4)" in err) == (2, True)


def test_adding_to_a_comparison_keeps_what_it_held(cli):
    def compare(*words):
        common = "kalah", "--depth", 2, "--pairs", 20, "--workers", 1, "--out", "here", "--json"
        summary = json.loads(cli("compare", *common, *words)[1])["summary"]
        return {(row["optimizer"], row["games"]): row for row in summary}

    Path("my way.toml").write_text('game = "kalah"\noptimizer = { name = "auto", twins = 4 }')
    before = compare("--optimizer", "my way.toml", "--games", 100, "--trials", 2)["my way.toml", 100]
    Path("my way.toml").write_text('game = "kalah"\noptimizer = { name = "auto", twins = 8 }')
    after = compare("--optimizer", "my way.toml", "--games", 200, "--trials", 1)
    assert list(after) == [("my way.toml", 200), ("my way.toml (earlier)", 100)]
    assert [after["my way.toml (earlier)", 100][key] for key in ("elo", "trials", "lead")] == [before["elo"], 2, None]
    assert [after["my way.toml", 200][key] for key in ("games_spent", "elo_95")] == [192, None]


def test_a_setting_that_no_trial_would_use_is_refused(cli):
    code, _, err = cli("compare", "kalah", "--set", "optimizer.population=8")
    assert (code, "--optimizer ga,elites=3" in err) == (2, True)


def test_students_t_matches_its_table():
    assert [student_95(freedom) for freedom in (1, 2, 4, 9, 30)] == pytest.approx(
        [12.706, 4.303, 2.776, 2.262, 2.042], rel=1e-3
    )
    assert mean_and_margin([1, 2, 3]) == pytest.approx((2, 4.303 / 3**0.5), rel=1e-3)


def test_saved_trials_are_known_by_their_content_and_get_the_defaults_of_later_settings(tmp_path):
    plan = QUICK, ["ga"], 240, 2, 10, tmp_path
    before = [trial["elo"] for trial in compared(*plan)]
    with closing(sqlite3.connect(tmp_path / "run.sqlite")) as store, store:
        store.execute("UPDATE run SET value = json_remove(value, '$.search.killers') WHERE key = 'config'")
        store.execute("UPDATE rounds SET summary = json_remove(summary, '$.settings.elites')")
    statuses = []
    assert [trial["elo"] for trial in compared(*plan, progress=statuses.append)] == before
    assert statuses[-1].total == 0


def test_each_seed_is_measured_on_openings_of_its_own_which_all_optimizers_share(tmp_path):
    compared(QUICK, ["auto", "spsa"], 64, 2, 10, tmp_path / "out")
    query = "SELECT origin, opening FROM games JOIN candidates USING (round) WHERE slot = 0"
    with closing(sqlite3.connect(tmp_path / "out/run.sqlite")) as database:
        openings = pd.read_sql(query, database).groupby("origin")["opening"].apply(set)
    assert openings["auto (64 games, seed 1)"] == openings["spsa (64 games, seed 1)"]
    assert openings["auto (64 games, seed 1)"].isdisjoint(openings["auto (64 games, seed 2)"])
