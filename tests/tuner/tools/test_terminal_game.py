"""`plytune play`, with typed input."""

import io

import pytest

from own_games import EXAMPLES, sticks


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
