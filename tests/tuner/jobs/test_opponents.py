"""Any player as the verdict's opponent, and a fixed pool to tune against."""

import shutil

import numpy as np
import pytest

import plytune
from drawing import drawing_plots
from plytune.tuner.support.games import points_by_candidate
from plytune.tuner.support.schedule import Stream, against_pool, head_to_head, schedule

QUIET = {"workers": 1, "progress": False}


def test_both_candidates_meet_the_same_opponent_and_are_compared_by_what_they_take():
    games = schedule(1, Stream.GENERATION, 1, np.array([[0, 1], [2, 0]]), np.array([10, 20]), paired=True)
    against_pool(games, first_slot=3, opponents=2, turn=0)
    assert games[["player", "opponent", "opening"]].tolist() == [(0, 3, 10), (1, 3, 10), (2, 4, 20), (0, 4, 20)]
    assert games[["swapped", "seed"]][0::2].tolist() == games[["swapped", "seed"]][1::2].tolist()
    games["points"] = [2, -2, 2, 2]
    assert points_by_candidate(head_to_head(games)).tolist() == [4, -4, 0]


@pytest.mark.parametrize(("opponent", "verdict"), [("random", "better"), ("LEARNED@4", "worse"), ("start@6", "worse")])
def test_the_verdict_is_taken_against_any_player(opponent, verdict, small_config, tmp_path):
    result = plytune.tune(
        small_config, out=tmp_path / "run", games=30, settings={"verdict.opponent": opponent}, **QUIET
    )
    assert (result.verdict, plytune.load(result).config["verdict"]["opponent"]) == (verdict, opponent.lower())


def test_a_pool_is_tuned_against_reported_and_kept_with_the_run(small_config, learned_run, tmp_path, cli):
    old = shutil.copytree(learned_run, tmp_path / "old")
    pool = {"old": str(old), "deep": "tuned@4", "<dice>": "random"}
    config = small_config | {"opponents": pool}
    with drawing_plots():
        result = plytune.tune(config, out="run", settings={"verdict.opponent": str(old)}, **QUIET)
    run = plytune.load(result)
    table = run.opponents.set_index("opponent")
    assert table["games"].tolist() == [200] * 3
    assert table.loc["<dice>", "late_score"] > 0.8 > 0.4 > table.loc["deep", "late_score"]
    assert table.loc["<dice>", "elo_low"] > 0 > table.loc["deep", "elo_high"]
    tuning = run.games.query("kind == 'generation'")
    assert ((tuning["first"] >= 6) != (tuning["second"] >= 6)).all()
    assert "&lt;dice&gt;" in result.report.read_text()
    first = tuning["game"].min()
    assert '"deep"]' in cli("replay", "run", f"{first}-{first + 29}")[1]
    shutil.rmtree(old)
    assert plytune.rerun(result, out="again", **QUIET).identical


def test_tuning_against_a_pool_gains(small_config, tmp_path):
    config = small_config | {"opponents": ["tuned"], "optimizer": "auto", "games": 4000}
    assert plytune.tune(config, out=tmp_path / "run", settings={"verdict.pairs": 400}, **QUIET).verdict == "better"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"opponents.a": "tuend"}, "did you mean 'tuned'"),
        ({"opponents.a": 3}, "must name players"),
        ({"opponents.a": "tuned", "optimizer": "learn"}, "meet in pairs of games"),
        ({"opponents.a": "tuned@time_ms=5"}, "impossible to repeat"),
        ({"verdict.opponent": "."}, "has no weights.json"),
    ],
)
def test_a_bad_opponent_is_refused(settings, message, tmp_path):
    with pytest.raises(plytune.InputError, match=message):
        plytune.tune("kalah", out=tmp_path / "run", settings=settings, **QUIET)
