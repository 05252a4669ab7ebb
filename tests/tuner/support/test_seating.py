"""Games for one player and for three or more, from the schedule to the report."""

import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import plytune
from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.store.folder import job_metadata
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.tuning import Tuning
from support import ROOT, optimizer_table
from web_support import serving

pytestmark = pytest.mark.usefixtures("quick_checks")
QUIET = {"workers": 1, "progress": False}
FROM_RESULTS = ["ga", "auto", "spsa", "cmaes", "random", "own"]
# Each turn adds a choice and a die to the score, and nothing ends the game but a 1.
ENDLESS = """
PLAYERS = 1
def start(): return (0, False, False)
def turn(position): return -1 if position[2] else 0
def legal_moves(position): return range(1, 7) if position[2] else [0, 1]
def play(position, move): return (position[0] + move, position[2] and move == 1, not position[2])
def result(position): return position[0] if position[1] else None
def score(position): return position[0]
def features(position): return {"risk": position[0]}
"""


def config_of(game, optimizer="ga", /, **more):
    return {
        "games": 2400,
        "game": {"name": "function", "file": str(ROOT / f"tests/function_games/{game}.py")},
        "optimizer": optimizer_table(optimizer),
        "verdict": {"pairs": 100, "checkpoints": 0},
        "weights": {"risk": {"start": 50, "min": 0, "max": 100, "step": 10}},
    } | more


def first_generation(game, optimizer):
    config = load_config(config_of(game, optimizer), to_tune=True)
    _, games = next(Tuning(config).generations(config.plan.games))
    assert len(games) == config.optimizer.generation_games
    return games


def tuned(table, path):
    """The state of a run that has no checks and writes no report."""
    config, folder = load_config(table, to_tune=True), RunFolder(path / "run")
    folder.create(config, job_metadata(config, {"kind": "run"}, [[]]))
    play_job(folder, workers=1)
    return folder.state()


@pytest.mark.parametrize("optimizer", ["ga", "cmaes", "random", "own"])
def test_sets_that_play_alone_and_are_ranked_have_the_same_dice(optimizer):
    games = first_generation("stake", optimizer)
    (seeds,) = {tuple(games["opening"][games["player"] == slot]) for slot in np.unique(games["player"])}
    assert len(set(seeds)) == len(seeds) > 1


def test_twins_share_their_dice_with_each_other_alone():
    plus, minus = first_generation("stake", "auto")["opening"].reshape(-1, 2).T
    assert plus.tolist() == minus.tolist()
    assert len(set(plus)) == 16


def test_a_block_has_each_seat_once_and_no_set_is_mostly_the_odd_one_out():
    blocks = first_generation("nearest", "ga").reshape(-1, 3)
    assert (blocks["swapped"] == [0, 1, 2]).all()
    assert (blocks["opening"] == blocks["opening"][:, :1]).all()
    assert set(np.bincount(blocks["player"][:, 0])) == {7, 8}


def test_a_users_optimizer_is_told_mean_scores():
    config = load_config(config_of("stake", "own"), to_tune=True)
    tuning = Tuning(config)
    asked, games = next(tuning.generations(config.plan.games))
    config.tuning_arena.play(config.players(asked.candidates), games)
    told = []
    tuning.optimizer._method.tell = lambda candidates, scores: told.extend(scores)
    tuning.optimizer.tell(games)
    assert told == pd.Series(games["points"]).groupby(games["player"]).mean().tolist()


@pytest.mark.parametrize("optimizer", [name for name in FROM_RESULTS if name != "own"])  # that one expects shares
def test_every_optimizer_seeks_the_mean_and_not_the_median(optimizer, tmp_path):
    state = tuned(config_of("stake", optimizer), tmp_path)
    assert state.genes[0] >= 55
    assert state.verdict == "better"


@pytest.mark.parametrize("optimizer", FROM_RESULTS)
def test_every_optimizer_raises_its_share_of_three(optimizer, tmp_path):
    state = tuned(config_of("nearest", optimizer), tmp_path)
    assert 55 <= state.genes[0] <= 95
    assert state.verdict == "better"


@pytest.mark.parametrize("optimizer", ["ga", "auto"])
@pytest.mark.usefixtures("real_plots")
def test_three_can_be_tuned_against_fixed_opponents(optimizer, tmp_path):
    config = config_of("nearest", optimizer, opponents={"old": "start"}, games=4320)
    run = plytune.tune(config, out=tmp_path / "run", **QUIET)
    assert 70 <= run.weights["risk"] <= 90
    (row,) = run.opponents.to_dict("records")
    assert 1 / 3 < row["share_low"] < row["share"]
    assert row["early_score"] < row["late_score"]


@pytest.mark.usefixtures("real_plots")
def test_a_run_for_one_reports_real_scores(tmp_path):
    config = config_of("stake", "cmaes", verdict={"pairs": 1000, "checkpoints": 2})
    run = plytune.tune(config, out=tmp_path / "run", **QUIET)
    verdict = json.loads((run.folder / "verdict.json").read_text())
    best = 100 + 1.5 * run.weights["risk"]
    assert run.elo is None
    assert run.mean_score_low < best < run.mean_score_high
    assert verdict["lead_low"] < best - 175 < verdict["lead_high"]
    assert "Openings repeat" not in run.text()

    games = run.games
    own = games[(games["kind"] == "verdict") & (games["player"] == 0)]
    assert own["score"].mean() == pytest.approx(verdict["mean_score"])
    means = games[(games["kind"] == "generation") & (games["number"] == 1)].groupby("player")["score"].mean()
    assert run.generations["points"][: len(means)].tolist() == pytest.approx(means.tolist())
    with serving(tmp_path) as site:
        assert site.ask("run", folder="run")["strength"][-1]["mean_score"] == run.mean_score

    lines = {line.get_label().strip(): line for line in run.plot_progress(Figure().add_subplot()).lines}
    (opponents_score,) = lines["the start weights, on the verdict's seeds"].get_ydata()
    assert opponents_score == pytest.approx(verdict["opponent_mean_score"])
    assert "what it counts" not in run.report.read_text()  # a user's weight has no description


def test_games_at_the_cap_are_counted_and_named(tmp_path):
    (tmp_path / "endless.py").write_text(ENDLESS)
    config = config_of("stake", games=240, game={"name": "python", "file": str(tmp_path / "endless.py")})
    config |= {"search": {"depth": 1}, "match": {"max_plies": 12}}
    config["verdict"] |= {"pairs": 40, "mcts_pairs": 2, "mcts_nodes": 50}
    run = plytune.tune(config, out=tmp_path / "run", **QUIET)
    capped = run.games.query("kind == 'verdict' and ending == 'capped'")
    assert len(capped) == run.table()["capped"] > 0
    assert run.table()["capped_games"] == capped["game"].tolist()
    assert set(capped["plies"]) == {12}
    assert "capped_games" in [finding["kind"] for finding in run.diagnosis]
    assert run.mcts["opponent_mean_score"] > 0


def test_a_match_of_three_lists_the_games_behind_its_share(tmp_path):
    match = plytune.match(config_of("nearest"), "start@risk=80", "start", pairs=60, out=tmp_path / "match", **QUIET)
    games = pd.read_csv(match.folder / "games.csv")
    assert games["seat"].tolist() == [1, 2, 3] * 60
    assert games["points"].mean() == pytest.approx(match.share, abs=1e-4)
    assert match.verdict == "better"


def test_balance_finds_the_seat_with_a_head_start(tmp_path):
    balance = plytune.balance(config_of("nearest"), games=900, out=tmp_path / "balance", **QUIET)
    assert sum(seat["share"] for seat in balance.seats) == pytest.approx(1, abs=1e-3)
    assert balance.findings[0].startswith("Seat 1 has the advantage")


def test_a_comparison_for_one_has_mean_scores(tmp_path):
    found = plytune.compare(config_of("stake", "auto"), games=640, trials=2, pairs=400, out=tmp_path / "c", **QUIET)
    assert 200 < found.summary["mean_score"][0] < 300
    with serving(tmp_path) as site:
        (plot,) = site.ask("tournament", folder="c")["plots"]
        assert site.request("GET", f"/plot?folder=c&name={plot}").status == 200


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"opponents": {"old": "start"}}, "no meaning in a game for one"),
        ({"referee": {"margin": 3}}, "needs a game for two"),
        ({"optimizer": {"hall_of_fame": 2}}, "one player has none"),
        ({"optimizer": {"games_per_pairing": 1}}, "both sets of a pairing must play"),
    ],
)
def test_settings_with_no_meaning_for_one_player_are_refused(more, message):
    with pytest.raises(InputError, match=message):
        load_config(config_of("stake") | more, to_tune=True)


def test_what_needs_elo_is_refused(tmp_path):
    config, players, out = config_of("nearest"), ["start@risk=80", "start"], tmp_path / "out"
    with pytest.raises(InputError, match="--sprt tests Elo"):
        plytune.match(config, *players, sprt=(0, 5), out=out, **QUIET)
    with pytest.raises(InputError, match="has 3 players"):
        plytune.tournament(config, players, out=out, **QUIET)
    assert not out.exists()
