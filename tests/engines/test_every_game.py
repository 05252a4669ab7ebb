"""What must hold for every registered game."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plytune.engines.kernels.interface import evaluate, is_calm, play, reversible_plies
from plytune.engines.kernels.weights import Weights
from plytune.engines.registry import GAMES, make_game
from plytune.engines.search.engine import Engine
from plytune.engines.search.perft import perft
from plytune.engines.search.searcher import SearchSettings, position_key
from plytune.engines.support.errors import InputError
from support import random_line, random_weights

pytestmark = pytest.mark.parametrize("game", [make_game(name) for name in GAMES], ids=list(GAMES))


def test_random_play_keeps_to_the_interface(game):
    for seed in range(6):
        line = random_line(game, seed, plies=120)
        for position in line:
            moves, text = game.rules.moves(position), game.rules.position_text(position)
            assert game.rules.position_text(game.rules.parse_position(text)) == text
            assert position_key(game.rules.parse_position(text)) == position_key(position)
            assert len({game.rules.move_text(position, move) for move in moves}) == len(moves)
            assert all(move >= 0 for move in moves)
            assert all(
                game.rules.parse_move(position, game.rules.move_text(position, move)) == move for move in moves[:2]
            )
            assert game.rules.diagram(position)
        keys = [position_key(position) for position in line]
        for ply, position in enumerate(line):
            assert keys[ply] not in keys[: max(0, ply - reversible_plies(position))]


def test_a_lost_position_is_not_calm(game):
    ends = [random_line(game, seed, plies=400)[-1] for seed in range(12)]
    lost = [end for end in ends if Engine(Weights(), SearchSettings(depth=0)).think(end).value < 0]
    assert lost
    assert not any(map(is_calm, lost))


def test_terms_are_named_ranged_and_all_have_an_effect(game):
    assert len(game.evaluation.terms) > 12
    assert game.evaluation.terms[-1].name == "noise"
    positions = [position for seed in range(12) for position in random_line(game, seed, plies=400)[::3]]
    for term in game.evaluation.terms[:-1]:
        assert term.min <= term.start <= term.max
        assert term.step > 0
        assert term.meaning
        alone = game.evaluation.scaled({term.name: 1})
        assert any(evaluate(position, alone.row()) for position in positions), term.name


def test_the_evaluation_is_linear(game):
    weights = random_weights(game, seed=1)
    for position in random_line(game, seed=2)[::10]:
        parts = sum(
            evaluate(position, game.evaluation.scaled({name: weight}).row()) for name, weight in weights.items()
        )
        assert evaluate(position, game.evaluation.scaled(weights).row()) == pytest.approx(
            parts, abs=len(weights)
        )  # thousandths


def test_compiled_perft_equals_plain_python(game):
    for position in random_line(game, seed=3)[::20]:
        assert perft(position, 2) == sum(
            len(game.rules.moves(play(position, move))) for move in game.rules.moves(position)
        )


@pytest.mark.parametrize(
    "search",
    [SearchSettings(depth=2), SearchSettings(depth=64, nodes=400), SearchSettings(depth=2, random_cutoff=0.3)],
    ids=["depth", "nodes", "random_cutoff"],
)
def test_compiled_search_equals_plain_python(game, search):
    weights, line = random_weights(game, seed=4), random_line(game, seed=5)
    slow, fast = Engine(game.evaluation.scaled(weights), search, seed=6), game.new_engine(weights, search, seed=6)
    for ply in range(0, len(line), 20):
        slow_result, fast_result = (vars(engine.think(line[ply], line[:ply])) for engine in (slow, fast))
        assert slow_result | {"seconds": 0} == fast_result | {"seconds": 0}
        assert slow.static_value(line[ply]) == fast.static_value(line[ply])


@settings(max_examples=150, deadline=None, derandomize=True)
@given(data=st.data())
def test_a_damaged_position_is_refused_or_is_a_position(game, data):
    text = game.rules.position_text(random_line(game, data.draw(st.integers(0, 3)), plies=30)[-1])
    cut = data.draw(st.integers(0, len(text)))
    damaged = (
        text[:cut] + data.draw(st.text("0129KBWpk:,/- ²", max_size=3)) + text[cut + data.draw(st.integers(0, 3)) :]
    )
    try:
        position = game.rules.parse_position(damaged)
    except InputError as error:
        assert "position" in str(error)
    else:
        assert game.rules.parse_position(game.rules.position_text(position)) == position
