"""Plain cells lose nothing of an observation, in other games than those that gave their levels."""

import random

import pytest

from plytune.engines.openspiel.plain_cells import plain_cells_of

pyspiel = pytest.importorskip("pyspiel")


@pytest.mark.parametrize("name", ["2048", "banqi", "gomoku", "maedn(players=3)", "pig(players=4)"])
def test_the_observation_and_the_seat_can_be_read_back_from_the_cells(name):
    game, rng = pyspiel.load_game(name), random.Random(5)
    plain = plain_cells_of(game)
    cells_of, base = plain.cells_function(each_side=True), len(plain.levels)
    state = game.new_initial_state()
    while not state.is_terminal() and state.move_number() < 100:
        state.apply_action(rng.choice(state.legal_actions()))
        seat = rng.randrange(plain.seats)
        cells, tensor = cells_of(state, seat), state.observation_tensor(seat)
        places = [base**layer for layer in reversed(range(plain.layers))]
        assert [plain.levels[cell // place % base] for place in places for cell in cells][: len(tensor)] == tensor
        assert {cell // base**plain.layers for cell in cells} == {seat}


def test_tiles_that_random_play_never_reaches_have_states_of_their_own():
    assert plain_cells_of(pyspiel.load_game("2048")).levels[:13] == [0, *(2**power for power in range(1, 13))]
