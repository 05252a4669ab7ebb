"""Sequential matches, dry runs, other verdicts, credit, and runs side by side."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from drawing import drawing_plots

QUICK = ["--set", "search.depth=2", "--set", "verdict.checkpoints=0", "--workers", 1]


@pytest.fixture
def answer(cli):
    def run(*arguments):
        code, out, err = cli(*arguments, "--json")
        assert code == 0, err
        return json.loads(out)

    return run


@pytest.mark.parametrize(("players", "decision"), [(("tuned", "start"), "H1"), (("start", "tuned"), "H0")])
def test_a_sequential_match_stops_when_it_is_decided(answer, players, decision):
    found = answer("match", "kalah", *players, "--sprt", "0,20", "--workers", 1)
    assert (found["sprt"], abs(found["llr"]) >= 2.944) == (decision, True)
    assert found["pairs"] < 400


def test_a_sequential_match_stops_at_the_same_pair_on_any_number_of_workers(answer):
    one, two = (answer("match", "kalah", "tuned", "start", "--sprt", "0,20", "--workers", count) for count in (1, 2))
    assert one | {"folder": ""} == two | {"folder": ""}


def test_a_sequential_match_is_inconclusive_at_its_cap(cli):
    code, out, _ = cli("match", "kalah", "tuned", "start", "--sprt", "-1,1", "--pairs", 50, "--workers", 1)
    assert code == 0
    assert "inconclusive" in out
    assert "cap of 50 pairs" in out


def test_a_match_gives_the_results_by_side(answer, cli):
    found = answer("match", "kalah", "tuned", "start", "--pairs", 20, "--depth", 2, "--workers", 1, "--out", "out")
    games = pd.read_csv("out/games.csv").query("counted == 'yes'")
    for row, seat in zip(found["sides"], ("first", "second"), strict=True):
        winners = games[games[seat] == "tuned"]["winner"].tolist()
        assert [row["wins"], row["draws"], row["losses"]] == [winners.count(one) for one in ("tuned", "draw", "start")]
    assert f"tuned as Player 2: {found['sides'][1]['wins']} won" in cli("report", "out")[1]


def test_a_dry_run_counts_the_games_of_the_real_one_and_writes_nothing(answer, cli):
    options = "tune", "kalah", "--games", 1000, *QUICK, "--set", "verdict.checkpoints=1"
    short, long = (answer(*options, "--set", f"verdict.pairs={pairs}", "--dry-run") for pairs in (100, 1600))
    assert not list(Path().iterdir())
    assert short["seconds"] > 0
    assert short["detectable_elo"] == pytest.approx(4 * long["detectable_elo"], rel=0.05)
    assert 15 < long["detectable_elo"] < 28  # 3,200 games with few draws: 2.8 standard errors are about 17 Elo
    assert f"{short['games']:,}/{short['games']:,} games" in cli(*options, "--set", "verdict.pairs=100")[2]


def test_a_verdict_can_be_taken_deeper_and_against_the_shipped_weights(answer):
    options = "tune", "kalah", "--games", 2400, *QUICK, "--set", "verdict.pairs=300"
    usual, deeper = answer(*options), answer(*options, "--set", "verdict.depth=4")
    shipped = answer(*options, "--set", "verdict.opponent=tuned")
    assert usual["weights"] == deeper["weights"] == shipped["weights"]
    assert (deeper["depth"], deeper["pentanomial"] != usual["pentanomial"]) == (4, True)
    assert (usual["verdict"], shipped["opponent"], shipped["verdict"]) == ("better", "tuned", "worse")


@pytest.mark.usefixtures("real_plots")
def test_credit_goes_to_the_weight_that_matters(answer):
    tuned = ("extra_turns", "pit_6")
    names = answer("tune", "kalah", "--games", 480, *QUICK, "--set", "verdict.pairs=1")["weights"]
    frozen = [word for name in names if name not in tuned for word in ("--set", f"weights.{name}.frozen=true")]
    run = answer("tune", "kalah", "--games", 4800, *QUICK, "--set", "game.pits=5", *frozen)["folder"]
    credit = answer("credit", run, "--pairs", 1000, "--workers", 1)["credit"]
    assert [(name, score["verdict"]) for name, score in credit.items()] == [
        ("extra_turns", "better"),
        ("pit_6", "unclear"),
    ]
    assert "change gained or lost</h2>" in Path(run, "report.html").read_text()


@pytest.mark.slow
@pytest.mark.ci
def test_report_sets_runs_side_by_side(answer, finished_run):
    shutil.copytree(finished_run, "a<b>")
    answer("tune", "a<b>/config.toml", "--set", "optimizer.name=auto", "--out", "auto", "--workers", 1)
    answer("tune", "a<b>/config.toml", "--set", "search.depth=1", "--out", "shallow", "--workers", 1)
    with drawing_plots():
        alike, unlike = answer("report", "a<b>", "auto"), answer("report", "auto", "shallow")
    assert " leads " in alike["conclusions"][0]
    assert "cannot be compared, since they differ in: the search" in unlike["conclusions"][0]
    page = Path(alike["side_by_side"]).read_text()
    assert "optimizer.name" in page
    assert "a&lt;b&gt;" in page
    assert "a<b>" not in page
