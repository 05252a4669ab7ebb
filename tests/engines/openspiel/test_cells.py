"""The cells of OpenSpiel's games hold both players' pieces, or the game is refused."""

import random

import pytest

from plytune.engines.openspiel.cells import planes_of
from plytune.engines.support.errors import InputError

pyspiel = pytest.importorskip("pyspiel")

SMALL = "breakthrough checkers clobber connect_four dots_and_boxes havannah(board_size=3) hex(board_size=4) othello"
SMALL += " go(board_size=5) nine_mens_morris pentago tic_tac_toe y(board_size=5) misere(game=tic_tac_toe())"
LARGE = "amazons antichess chess crazyhouse go havannah hex lines_of_action mnk shogi xiangqi y"


@pytest.mark.parametrize(
    "name", [*SMALL.split(), *(pytest.param(name, marks=pytest.mark.slow) for name in LARGE.split())]
)
def test_the_moves_of_both_players_show_in_the_cells(name):
    game, chance = pyspiel.load_game(name), random.Random(5)
    cells = planes_of(game).cells_function(each_side=True)
    shown = [], []
    for _ in range(3):
        state = game.new_initial_state()
        while not state.is_terminal() and state.move_number() < 20:
            mover, before = state.current_player(), cells(state)
            state.apply_action(chance.choice(state.legal_actions()))
            shown[mover].append(cells(state) != before)
    for moves in shown:
        assert sum(moves) >= 0.8 * len(moves)  # a pass shows nothing


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("twixt", "would lose some"),
        ("hive", "would lose some"),
        ("quoridor(board_size=5)", "does not show on its board"),
    ],
)
def test_a_game_whose_pieces_would_be_lost_is_refused(name, reason):
    with pytest.raises(InputError, match=f"{reason}.* Define cells"):
        planes_of(pyspiel.load_game(name))
