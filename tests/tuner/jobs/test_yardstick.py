"""`mcts` as a player, and the matches that tell whether a run's result is any good."""

import json
from pathlib import Path

import pytest

import plytune
from plytune.tuner.config.loading import load_config
from plytune.tuner.config.plan import VerdictSettings
from plytune.tuner.jobs.players import load_player
from plytune.tuner.jobs.yardstick import Work, yardstick_size
from support import ROOT

pytestmark = pytest.mark.usefixtures("quick_checks")
# Take 1 to 3 sticks from one of two heaps. Who takes the last wins, and the feature says nothing of that.
NIM = """
def start(): return (17, 14), 0
def turn(position): return position[1]
def legal_moves(position): return [3 * h + t for h in (0, 1) for t in range(min(3, position[0][h]))]
def play(position, move):
    heaps = list(position[0])
    heaps[move // 3] -= move % 3 + 1
    return tuple(heaps), 1 - position[1]
def result(position): return None if any(position[0]) else 1 if position[1] else -1
def features(position): return {"left": position[0][0]}
"""


def nim(**verdict):
    Path("nim.py").write_text(NIM)
    game = {"name": "python", "file": "nim.py"}
    weights = {"left": {"start": 1, "min": -9, "max": 9, "step": 1}}
    verdict = {"pairs": 40, "checkpoints": 0} | verdict
    return {"game": game, "games": 240, "search": {"depth": 1}, "weights": weights, "verdict": verdict}


def tune(config, **options):
    return plytune.tune(config, out="run", workers=1, progress=False, **options)


def test_more_nodes_win_and_the_match_repeats(cli):
    players = "mcts@nodes=4000", "MCTS@nodes=200,rave=true"
    assert plytune.match("kalah", *players, pairs=40, workers=1, out="m", progress=False).verdict == "better"
    assert json.loads(cli("rerun", "m", "--workers", 1, "--json")[1])["identical"]


@pytest.mark.parametrize(
    ("text", "changes", "limits"),
    [
        ("mcts", {}, (4000, 0)),
        ("mcts", {"search.nodes": 900}, (900, 0)),
        ("mcts@rave=true", {"search.time_ms": 20}, (0, 20)),
        ("mcts@time_ms=5", {"search.nodes": 900}, (0, 5)),
    ],
)
def test_it_takes_the_others_limit_unless_that_is_a_depth(text, changes, limits):
    search = load_player(text, load_config("kalah", changes)).search
    assert (search.nodes, search.time_ms) == limits


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("match kalah mcts@4 start", "mcts takes nodes, time_ms and rave, and not depth"),
        ("match kalah mcts@store=3 start", "and not store"),
        ("match kalah mcts@rave=2 start", "must be true or false"),
        ("match kalah mcts@nodes=0 start", "nothing limits its search"),
        ("export mcts --game kalah", "no weights"),
        ("analyse kalah --player mcts", "values no move"),
        ("tune kalah --set verdict.opponent=mcts@time_ms=5", "impossible to repeat"),
        (f"match {ROOT}/examples/function/config.toml mcts start", "cannot look into it"),
        (f"tune {ROOT}/examples/function/config.toml --set verdict.mcts_pairs=5", "does not play pig"),
    ],
)
def test_what_it_cannot_do_is_refused(command, message, cli):
    code, _, error = cli(*command.split())
    assert code == 2
    assert message in error


@pytest.mark.parametrize(
    "config", ["checkers", "chess", *(ROOT / "examples" / kind / "config.toml" for kind in ("terms", "c"))]
)
def test_it_plays_every_kind_of_rules(config, cli):
    settings = {"match.max_plies": 10}
    match = plytune.match(config, "mcts@nodes=20", "random", pairs=1, workers=1, settings=settings, progress=False)
    assert match.pairs == 1


def test_the_match_is_in_every_form_of_the_result(cli):
    run = tune(nim(mcts_pairs=30, mcts_nodes=60))
    assert run.mcts["opponent"] == "mcts@nodes=60"
    assert run.mcts["low"] < run.mcts["share"] < run.mcts["high"]
    games = run.games[run.games["kind"] == "mcts"]
    assert len(games) == 60
    assert json.loads(Path("run/verdict.json").read_text())["mcts"] == run.mcts
    assert "Against mcts@nodes=60, at equal nodes" in run.text()
    assert "Against mcts@nodes=60, at equal nodes" in run.report.read_text()


def test_the_diagnosis_names_a_result_that_is_weaker_than_random_playouts(cli, small_config):
    harmful = {"weights.store": {"start": -100, "frozen": True}, "verdict.mcts_pairs": 30, "verdict.mcts_nodes": 1000}
    run = tune(small_config, settings=harmful)
    assert run.mcts["high"] < 0.5
    (finding,) = [one for one in run.diagnosis if one["kind"] == "weak_result"]
    assert finding["problem"].startswith("The result is weaker than mcts@nodes=1000")


def test_a_users_game_meets_it_by_default_and_after_each_extension(cli):
    first = tune(nim())
    assert first.mcts["pairs"] == 2
    later = plytune.resume("run", games=480, workers=1, progress=False)
    assert sorted(set(later.games[later.games["kind"] == "mcts"]["number"])) == [1, 2]
    assert json.loads(cli("rerun", "run", "--workers", 1, "--json")[1])["identical"]


def test_a_built_in_game_does_not_meet_it_by_default(finished_run):
    assert plytune.load(finished_run).mcts is None


@pytest.mark.parametrize("games", [30_000, 100_000, 1_000_000])
def test_the_match_takes_at_most_a_tenth_of_the_work(games):
    work = Work(games, plies=30 * games, nodes=900 * games)
    pairs, nodes = yardstick_size(VerdictSettings(4, pairs=200, mcts_pairs="auto"), work)
    assert pairs >= 30
    assert 2 * pairs * 30 * nodes <= 0.1 * 900 * (games + 400)


def test_checkpoints_play_the_verdicts_opponent_from_the_start_on(cli, small_config):
    run = tune(small_config, settings={"verdict.opponent": "tuned@4"})
    assert run.progress["kind"].tolist() == ["checkpoint"] * 3 + ["verdict"]
    assert run.progress["games_spent"][0] == 0
    assert (run.progress["elo_high"] < 0).all()
    assert len(run.plot_progress().get_lines()[1].get_xdata()) == 4
    assert "The result loses to the shipped weights" in run.text()
    assert json.loads(cli("rerun", "run", "--workers", 1, "--json")[1])["identical"]
