"""A setting that is given to a command has an effect, or is refused."""

import json

import pytest

import plytune
from plytune.engines.support.errors import InputError
from plytune.tuner.config.uses import config_for

QUIET = {"workers": 1, "progress": False}


@pytest.mark.parametrize(
    ("command", "setting", "advice"),
    [
        ("match kalah start tuned", "verdict.pairs=5", "use --pairs"),
        ("match kalah start tuned", "verdict.depth=2", "use --depth"),
        ("match kalah start tuned", "optimizer=spsa", "it takes only"),
        ("match kalah start tuned", "referee.points=2", "only an optimizer"),
        ("match kalah start tuned", "weights.store.step=2", "only an optimizer"),
        ("match kalah start tuned", "match.book_plies=2", "no match.book"),
        ("match kalah random tuned", "weights.store=90", "which does not play"),
        ("tournament kalah start tuned", "verdict.opponent=tuned", "as a player"),
        ("study depth kalah", "search.nodes=100", "--depths"),
        ("compare kalah", "verdict.checkpoints=2", "it takes only"),
        ("compare kalah", "verdict.pairs=2", "use --pairs"),
        ("tune kalah", "match.book_plies=2", "no match.book"),
        ("fit data.csv --config kalah", "optimizer=spsa", "it takes only"),
        ("analyse kalah", "weights.store=90", "which does not play"),
        ("analyse kalah --time 10", "search.depth=2", "--time"),
        ("analyse kalah", "match.max_plies=20", "it takes only"),
        ("play kalah", "match.opening_plies=2", "it takes only"),
        ("perft kalah 1", "search.depth=2", "it takes only"),
    ],
)
def test_a_setting_with_no_effect_is_refused(cli, tmp_path, command, setting, advice):
    code, _, error = cli(*command.split(), "--set", setting)
    assert code == 2
    assert "would change nothing" in error
    assert advice in error
    assert not (tmp_path / "runs").exists()


def test_options_with_no_effect_are_refused(cli):
    assert "no entrant is one" in cli("tournament", "kalah", "start", "tuned", "--time", 50)[2]
    assert "cannot be varied" in cli("compare", "kalah", "--vary", "verdict.depth=1,2")[2]
    assert "--player cannot go with --solve" in cli("analyse", "kalah", "--solve", "--player", "start")[2]


@pytest.mark.parametrize("option", ["--depth=3", "--set=match.opening_plies=2", "--set=referee.margin=1"])
def test_a_users_own_match_takes_no_conditions_of_play(cli, option):
    cli("init", "function", "own")
    assert "would change nothing" in cli("match", "own/config.toml", "start", "start", option)[2]


def test_the_api_refuses_them_too():
    with pytest.raises(InputError, match="use --pairs"):
        plytune.match("kalah", "start", "tuned", settings={"Verdict": {"pairs": 5}})


@pytest.mark.parametrize("command", ["match", "tournament", "study"])
@pytest.mark.parametrize(
    ("in_file", "changes", "plies"),
    [
        ({}, {"match.opening_plies": 0}, 0),
        ({"match": {"opening_plies": 0}}, {}, 0),
        ({"match": {"opening_plies": 0}, "verdict": {"opening_plies": 5}}, {}, 5),
        ({"verdict": {"opening_plies": 5}}, {"match.opening_plies": 2}, 2),
        ({"match": {"opening_plies": 2}}, {"verdict.opening_plies": 3}, 3),
    ],
)
def test_a_contest_has_the_openings_that_were_asked_for(command, in_file, changes, plies):
    assert config_for(command, {"game": "kalah"} | in_file, changes).measuring_arena.opening_plies == plies


def test_a_match_from_the_start_position_tells_how_the_starter_did(cli):
    words = "match kalah start start --depth 2 --pairs 4 --workers 1 --set match.opening_plies=0"
    assert "the side that starts took" in cli(*words.split())[1]
    found = json.loads(cli(*words.split(), "--json")[1])
    assert found["pairs"] == found["design_effect"]  # they are worth one pair


@pytest.mark.parametrize(("opponent", "name", "sign"), [("random", "random moves", 1), ("tuned@5", "shipped", -1)])
def test_a_comparison_is_measured_against_the_verdicts_opponent(tmp_path, opponent, name, sign):
    sizes = {"optimizers": ["auto"], "games": 32, "trials": 1, "pairs": 20, "depth": 2}
    found = plytune.compare("kalah", settings={"verdict.opponent": opponent}, out=tmp_path / "c", **sizes, **QUIET)
    assert sign * found.trials["elo"][0] > 200
    assert name in found._repr_html_()
