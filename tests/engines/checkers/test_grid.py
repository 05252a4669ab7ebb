import pytest

from plytune.engines.checkers.grid import board_from_state, state_from_board
from plytune.engines.checkers.notation import parse_fen
from plytune.engines.checkers.rules import START
from plytune.engines.registry import make_game
from plytune.engines.support.errors import InputError
from support import random_line


def start_with(row, column, letter):
    state = state_from_board(START)
    state[0][row][column] = letter
    return state


def test_the_start_is_as_the_protocol_draws_it():
    rows = [" b b b b", "b b b b ", " b b b b", " " * 8, " " * 8, "r r r r ", " r r r r", "r r r r "]
    assert state_from_board(START) == [[list(row) for row in rows], "black"]


def test_squares_are_numbered_as_in_pdn():
    grid, colour = state_from_board(parse_fen("W:WK5,29:BK32,4"))
    assert grid[0][7] == "b"
    assert grid[1][0] == "R"
    assert grid[7][0] == "r"
    assert grid[7][6] == "B"
    assert colour == "red"


def test_boards_survive_the_round_trip():
    for board in (board for seed in range(5) for board in random_line(make_game("checkers"), seed)):
        assert board_from_state(state_from_board(board)) == board._replace(quiet_plies=0)


@pytest.mark.parametrize(
    ("state", "message"),
    [
        (None, "a state must be a list of 2 items"),
        (state_from_board(START)[0], "a state must be a list of 2 items"),
        ([state_from_board(START)[0], "white"], "'white', but must be 'black' or 'red'"),
        ([[[" "] * 8] * 7, "red"], "the board must be a list of 8 rows"),
        ([[" " * 8] * 8, "red"], "row 0 of the board must be a list of 8 squares"),
        (start_with(3, 0, ["b"]), r"board\[3\]\[0\] is \['b'\], but must be one of"),
        (start_with(3, 1, "b"), r"row \+ column is odd"),
        (start_with(3, 0, "r"), "Red has 13 pieces"),
        ([[[" "] * 8] * 8, "red"], "has no piece"),
    ],
)
def test_a_bad_state_is_refused_with_the_cause(state, message):
    with pytest.raises(InputError, match=message):
        board_from_state(state)
