"""`plytune play`, with typed input."""

import io
import re

import pytest

import plytune
from own_games import EXAMPLES, sticks
from race_game import race

STEPS = """
def start(): return (0, 0)
def turn(position): return position[1]
def legal_moves(position): return ["s", "S"]
def play(position, move): return (position[0] + (1 if move == "s" else 2), 1 - position[1])
def result(position): return 0 if position[0] >= 20 else None
"""


@pytest.fixture
def play(cli, monkeypatch):
    def run(typed, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return cli("play", *arguments)

    return run


def test_a_game_has_hints_and_undo_and_is_saved_as_a_book_reads_it(play, cli, tmp_path):
    code, out, _ = play("undo\nmoves\nhint\n11-14\n11-15\nUNDO\n9-13\nquit\n", "checkers", "--depth", 2)
    assert code == 0
    for words in (
        "against learned",
        "no move yet",
        "Legal moves: 9-13",
        "Hint: ",
        "'11-14' is not a legal move",
        "taken back",
    ):
        assert words in out
    record = (tmp_path / "checkers-1.pdn").read_text()
    assert '[Black "You"]' in record
    assert "1. 9-13 " in record
    assert "1 game, 2 plies, 0 rejected" in cli("book", "checkers", "checkers-1.pdn")[1]


def test_a_finished_game_gives_its_result_and_may_be_taken_back(play, tmp_path):
    config = sticks(tmp_path, "def start():\n    return (3, 0, True)")
    _, out, _ = play("3\nundo\n1\n1\n", config, "--depth", 4, "--out", "game.txt")
    assert out.index("You win!") < out.index("You lose.")
    assert '[Result "0-1"]' in (tmp_path / "game.txt").read_text()


def test_moves_that_differ_only_in_case_are_told_apart(play, tmp_path):
    (tmp_path / "steps.py").write_text(STEPS)
    (tmp_path / "steps.toml").write_text('[game]\nname = "python"\nfile = "steps.py"\n')
    play("S\ns\nQuit\n", "steps.toml", "--player", "random", "--out", "game.txt")
    assert re.findall(r"\d\. (\w)", (tmp_path / "game.txt").read_text()) == ["S", "s"]


def test_the_person_may_move_second_and_the_end_of_input_saves_the_game(play, tmp_path):
    (tmp_path / "connect_four-1.txt").write_text("mine")
    _, out, _ = play("3\n", EXAMPLES / "compiled-grid/config.toml", "--side", 2, "--player", "random")
    assert out.count("random plays") == 2
    assert out.count("X") == 3  # on two boards, drawn from the grid
    assert (tmp_path / "connect_four-1.txt").read_text() == "mine"
    assert '[Second "You"]' in (tmp_path / "connect_four-2.txt").read_text()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["kalah", "--side", 3], "--side"),
        (["kalah", "--out", "."], "already exists"),
        (["kalah", "--depth", 2, "--time", 5], "cannot go with"),
        ([EXAMPLES / "function/config.toml"], "function"),
    ],
)
def test_bad_arguments_are_refused_before_the_game(play, arguments, reason):
    code, out, err = play("", *arguments)
    assert code == 2
    assert out == ""
    assert reason in err


def test_the_dice_are_rolled_and_shown_and_a_move_played_again_meets_the_same(play, tmp_path):
    config = race(tmp_path, 3)
    _, out, _ = play("hint\nleap\nundo\nleap\nauto\n\n", config, "--side", 2, "--seed", 3)
    assert "You are Seat 2" in out
    _, _, first, _, again, *_ = out.split("Your move: ")
    assert first.startswith("Chance gives")
    assert "start (Seat 3) plays" in first
    assert again == first
    assert re.search(r"Seat \d wins", out)
    record = (tmp_path / "race-1.txt").read_text()
    assert '[Seat2 "You"]' in record
    assert '[Start "#' in record
    assert "must be from 1 to 3" in play("", config, "--side", 4)[2]


def test_moves_are_shown_and_typed_by_name_and_saved_as_they_print(play, cli, tmp_path):
    config = sticks(tmp_path, "def name_of_move(position, move):\n    return {1: '2', 2: 'a pair', 3: 'Three'}[move]")
    code, out, _ = play("moves\nA  Pair\nquit\n", config, "--depth", 1)
    assert code == 0
    assert "Legal moves: 2, a pair, Three" in out
    assert "1. 2 " in (tmp_path / "sticks-1.txt").read_text()
    play("2\nquit\n", config, "--depth", 1)  # a name comes before another move's text
    assert "1. 1 " in (tmp_path / "sticks-2.txt").read_text()
    assert "2 (a pair)" in cli("analyse", config, "--depth", 1)[1]


def test_a_lone_player_gets_its_score_and_new_luck_unless_it_names_a_seed(play, tmp_path):
    config = race(tmp_path, 1)
    out = play("auto 2\n" + "walk\n" * 12, config)[1]
    assert out.count("for you") == 2
    assert re.search(r"The score is \d\d\.", out)
    seed = re.search(r"--seed (\d+)", out)[1]
    assert seed not in play("", config)[1].split()
    repeated = play("auto 2\n" + "walk\n" * 12, config, "--seed", seed)[1]
    assert repeated.splitlines()[:-1] == out.splitlines()[:-1]


@pytest.mark.parametrize("players", [1, 2, 3])
def test_the_analysis_of_chance_gives_the_mean_that_the_search_gave_the_move_before(players, tmp_path):
    config = race(tmp_path, players)
    chance = plytune.analyse(config, position="#5 walk leap", depth=2)
    assert chance.best is None
    assert chance.table()["probabilities"] == {"0": 0.75, "5": 0.25}
    assert chance.value == pytest.approx(0.75 * chance.moves["0"] + 0.25 * chance.moves["5"], abs=0.002)
    assert chance.value == pytest.approx(plytune.analyse(config, position="#5 walk", depth=3).moves["leap"], abs=0.002)
    assert "Chance moves" in chance.text()
