"""A verdict claims no more than its games show."""

import json

import numpy as np
import pytest

import null_verdicts
import plytune
from own_games import sticks
from plytune.engines.search.endings import FORFEIT
from plytune.engines.support.errors import Failure
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.play.matches import fresh_match
from plytune.tuner.play.scoring import score_of
from plytune.tuner.stats.score import design_effect
from plytune.tuner.support.games import GAME_ROW
from support import finished, new_run

pytestmark = pytest.mark.usefixtures("quick_checks")
LUCK_OF_OPENINGS = "return Random(str((seed % {}, first, second))).choice([1, 0, -1])"
# Best of five goals, each of which is likelier for the side with more of `a`.
GOALS = """rng = Random(f"{seed} {first} {second}")
    goals = sum(rng.random() < 0.5 + (first["a"] - second["a"]) / 50 for _ in range(5))
    result = 1 if goals > 2 else -1
    return result"""
ONE_RANDOM_NUMBER = 'return 1 if Random(seed).random() < 0.5 + (first["a"] - second["a"]) / 25 else -1'


@pytest.fixture
def own_match(cli, tmp_path):
    """Writes a game with this body, and returns the JSON of a match in which one side has more of a weight."""

    def match(body, *options, pairs=400):
        (tmp_path / "game.py").write_text(f"from random import Random\ndef play_game(first, second, seed):\n    {body}")
        (tmp_path / "own.toml").write_text('game = { name = "function", file = "game.py" }\nweights = { a = 10 }')
        (tmp_path / "new.json").write_text('{"a": 12}')
        return json.loads(
            cli("match", "own.toml", "new.json", "start", "--pairs", pairs, "--workers", 1, "--json", *options)[1]
        )

    return match


def test_the_design_effect_is_the_number_of_copies():
    scores = np.random.default_rng(1).integers(5, size=200)
    assert design_effect(scores, np.arange(200)) == 1
    assert design_effect(np.repeat(scores, 6), np.repeat(np.arange(200), 6)) == pytest.approx(6, rel=0.01)
    assert design_effect(scores, np.arange(200) // 4) < 1.3  # these share openings, and nothing else
    assert design_effect(scores, np.arange(200) % 8) >= 25


@pytest.mark.parametrize(("openings", "least", "most"), [(16, 3, 14), (200, 40, 200)])
def test_openings_that_repeat_are_found_without_a_record(openings, least, most, own_match):
    score = own_match(LUCK_OF_OPENINGS.format(openings), pairs=1000)  # a match has odd seeds, so half of them
    assert least <= round(score["pairs"] / score["design_effect"]) <= most
    assert score["verdict"] == "unclear"
    assert not score["identified"]
    assert score["pairs"] == 1000
    assert "cannot be detected for certain without a record" in score["cautions"][-1]


def test_a_score_as_the_record_gives_the_same_elo_as_no_record(own_match):
    without, with_score = own_match(GOALS), own_match(GOALS + ', f"{goals}-{5 - goals}"')
    assert with_score == without | {"folder": with_score["folder"]}
    assert without["verdict"] == "better"
    assert without["design_effect"] == 1
    assert without["repeated_pairs"] == 0


def test_seeds_that_agree_by_chance_are_not_taken_for_one_opening(own_match):
    score = own_match(ONE_RANDOM_NUMBER)
    assert score["verdict"] == "better"
    assert score["design_effect"] == 1


def test_an_ignored_seed_decides_nothing_and_check_notices_it(own_match, cli):
    stronger_wins = 'return 1 if first["a"] > second["a"] else -1'
    score = own_match(stronger_wins)
    assert score["verdict"] == "unclear"
    assert score["elo_low"] < 0
    assert "another seed changed nothing" in cli("check", "own.toml")[1]
    assert own_match(stronger_wins, "--sprt", "0,50")["sprt"] == "inconclusive"
    assert own_match(GOALS, "--sprt", "0,50")["sprt"] == "H1"
    assert "another seed" not in cli("check", "own.toml")[1]


def test_unseen_openings_are_claimed_only_when_there_are_some(cli, caplog, tmp_path):
    words = ["tune", "kalah", "--games=480", "--depth=2", "--set=verdict.pairs=60", "--set=verdict.checkpoints=0"]
    assert "on openings that tuning never saw" in cli(*words, "--workers=1", "--out=varied")[1]
    assert caplog.text == ""
    output = cli(*words, "--workers=1", "--out=one", "--set=match.opening_plies=0", "--set=verdict.opening_plies=0")[1]
    assert output.startswith("Verdict: unclear")
    assert "never saw" not in output + (tmp_path / "one/report.html").read_text()
    assert "an opening that tuning and the verdict share" in caplog.text


def test_moves_in_another_order_are_the_same_opening(tmp_path):
    arena = load_config(sticks(tmp_path), {"verdict.opening_plies": 4}).measuring_arena
    opened = arena.opened(fresh_match(arena, 1, 0, 30)["opening"])
    assert len(set(opened["start_key"])) < len(set(opened["opening_key"])) / 2
    assert arena.game.rules.opening_kind() == "opening move orders"


def test_the_same_moves_from_another_position_are_another_game():
    games = np.zeros(6, GAME_ROW)
    games["start_key"], games["plies"] = [1, 1, 2, 2, 2, 2], 9
    assert score_of(games).pairs == 2
    assert score_of(games).repeated_pairs == 1


def test_a_match_in_which_nobody_moved_has_no_elo():
    games = np.zeros(4, GAME_ROW)
    games["ending"], games["plies"], games["opening_plies"] = FORFEIT, 6, 6
    with pytest.raises(Failure, match="all 4 games were forfeited before the first move"):
        score_of(games)


def test_a_verdict_that_was_interrupted_still_knows_its_openings(small_config, tmp_path):
    def interrupt(status):
        if status.activity == "verdict":
            raise KeyboardInterrupt

    changes = {"verdict.opening_plies": 2}
    unbroken = finished(new_run(small_config, changes, tmp_path / "unbroken")).final_score()
    with pytest.raises(KeyboardInterrupt):
        play_job(new_run(small_config, changes, tmp_path / "broken"), 1, progress=interrupt)
    assert plytune.resume(tmp_path / "broken", workers=1, progress=False).elo_low == unbroken.estimate.elo_low
    assert unbroken.design_effect > 2


@pytest.mark.slow
@pytest.mark.ci
@pytest.mark.parametrize(
    ("kind", "seeds"),
    [
        ("built_in", 8),
        ("python", 4),
        ("function", 30),
        ("one_player", 10),
        ("three_players", 10),
        ("command", 3),
        ("uci", 1),
    ],
)
@pytest.mark.parametrize("case", null_verdicts.OPENINGS)
def test_weights_that_carry_no_strength_are_not_called_better(kind, seeds, case):
    """The short form of `make null`."""
    scores = [null_verdicts.verdict(kind, case, 32, seed) for seed in range(1, seeds + 1)]
    assert sum(score.verdict == "better" for score in scores) <= null_verdicts.most_allowed(seeds)
    if case != "many":
        assert all(score.effective_pairs < 30 or score.lead.low <= 0 for score in scores)
