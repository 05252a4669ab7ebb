from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import MAX_MOVES, final_margin, is_calm, is_drawn, play, tactical_moves
from plytune.engines.kernels.weights import Weights
from plytune.engines.registry import GAMES, make_game
from plytune.engines.search.alphabeta import cut_at_random
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import WIN, SearchSettings, position_key, value_text
from plytune.engines.support.errors import InputError
from support import cases, random_line, random_weights

CHECKERS, KALAH = make_game("checkers"), make_game("kalah")
MINIMAX = SearchSettings(pruning=False, ordering=False, table=False, deepening=False)
NO_NOISE = {"man": 100, "king": 130}


def minimax(game, engine, position, met, depth, ply, quiescence):
    """The textbook algorithm, sharing nothing with the search but the rules and the static value."""
    if position_key(position) in met or (is_drawn(position) and game.rules.moves(position)):
        return 0
    values = []
    if depth <= 0 and (is_calm(position) or (not quiescence and game.rules.moves(position))):
        values.append(round(engine.static_value(position) * SCALE) * (-1 if position.turn else 1))
        buffer = [0] * MAX_MOVES
        moves = buffer[: tactical_moves(position, buffer, 0)] if quiescence else []
    elif not (moves := game.rules.moves(position)):
        margin = final_margin(position)
        return ((margin > 0) - (margin < 0)) * (WIN - ply * SCALE)
    values += move_values(game, engine, position, moves, met, depth, ply, quiescence).values()
    return max(values)


def move_values(game, engine, position, moves, met, depth, ply, quiescence):
    met = met | {position_key(position)}
    children = {move: play(position, move) for move in moves}
    return {
        move: minimax(game, engine, child, met, depth - 1, ply + 1, quiescence)
        * (1 if child.turn == position.turn else -1)
        for move, child in children.items()
    }


@pytest.mark.parametrize("name", cases(GAMES, long=["tridchess"]))
@settings(max_examples=25, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), share=st.floats(0, 1), data=st.data())
def test_alpha_beta_equals_plain_minimax_with_noise_on(name, seed, share, data):
    game = make_game(name)
    line = random_line(game, seed)[:-1]
    ply = round(share * (len(line) - 1))
    position, moves = line[ply], game.rules.moves(line[ply])
    wide = len(game.rules.moves(game.rules.start())) > 10
    depth = data.draw(st.integers(1, 2 if wide else 5))
    switches = {key: data.draw(st.booleans()) for key in ("ordering", "killers", "history", "principal_variation")}
    quiescence = data.draw(st.booleans()) and not wide  # unpruned, chess's captures explode
    # A node limit that is never reached switches on the deep machinery at any depth.
    search = SearchSettings(
        depth,
        data.draw(st.sampled_from([0, 10**9])),
        quiescence=quiescence,
        table_cutoffs=False,
        table_mb=1,
        **switches,
    )
    weights = random_weights(game, seed) | {"noise": 30}
    engine = game.new_engine(weights, search, seed)

    met = {position_key(earlier) for earlier in line[:ply]}
    truth = move_values(
        game, Engine(game.evaluation.scaled(weights), search, seed), position, moves, met, depth, 0, quiescence
    )
    assert engine.think(position, line[:ply], every_move=True).values == {m: v / SCALE for m, v in truth.items()}
    assert truth[engine.think(position, line[:ply]).move] == max(truth.values())


@pytest.mark.parametrize("name", GAMES)
def test_the_techniques_change_the_work_but_not_the_move(name):
    game = make_game(name)
    depth = 8 if len(game.rules.moves(game.rules.start())) < 10 else 3
    common = {"depth": depth, "quiescence": False, "table_cutoffs": False}
    searches = [replace(MINIMAX, **common), replace(MINIMAX, pruning=True, **common), SearchSettings(**common)]
    nodes = [0, 0, 0]
    for position in random_line(game, seed=1)[4:24:5]:
        thoughts = [game.new_engine(game.evaluation.start_weights(), search).think(position) for search in searches]
        assert len({thought.move for thought in thoughts}) == 1
        assert thoughts[0].alpha_cutoffs == thoughts[0].beta_cutoffs == 0
        nodes = [total + thought.nodes for total, thought in zip(nodes, thoughts, strict=True)]
    assert nodes[0] > nodes[1] > nodes[2]


def test_the_table_saves_work_and_keeps_to_its_size():
    thoughts = [
        CHECKERS.new_engine(CHECKERS.evaluation.start_weights(), SearchSettings(11, table=table)).think(
            CHECKERS.rules.start()
        )
        for table in (True, False)
    ]
    assert thoughts[0].nodes < 0.7 * thoughts[1].nodes
    assert min(thoughts[0].alpha_cutoffs, thoughts[0].beta_cutoffs, thoughts[0].evaluations) > 0
    assert SearchSettings(depth=64, table_mb=3).table_size * 8 == 2 << 20
    assert SearchSettings(depth=4).table_size == 0


def test_the_seed_breaks_ties():
    def choice(seed):
        return CHECKERS.new_engine(NO_NOISE, SearchSettings(depth=1), seed).think(CHECKERS.rules.start()).move

    assert {choice(seed) for seed in range(60)} == set(CHECKERS.rules.moves(CHECKERS.rules.start()))
    assert choice(7) == choice(7)


@pytest.mark.parametrize("depth", [3, 4, 9, 14])
def test_the_quicker_win_is_preferred(depth):
    position = CHECKERS.rules.parse_position("B:W21:BK9,K10,K22")
    thought = CHECKERS.new_engine(NO_NOISE, SearchSettings(depth)).think(position, every_move=True)
    assert value_text(thought.value) == "wins in 3 plies"
    assert thought.value == max(thought.values.values()) > min(thought.values.values())


def test_a_position_already_met_is_a_draw():
    line = [CHECKERS.rules.parse_position("W:WK32:BK1,K2,K3")]
    for text in ("32-27", "1-5", "27-32", "5-1"):
        line.append(play(line[-1], CHECKERS.rules.parse_move(line[-1], text)))
    thought = CHECKERS.new_engine(NO_NOISE, SearchSettings(depth=2)).think(line[-1], line[:-1], every_move=True)
    assert {CHECKERS.rules.move_text(line[-1], move): value for move, value in thought.values.items()} == {
        "32-27": 0,
        "32-28": -260,
    }


def test_forced_captures_are_played_out_unless_the_line_is_capped():
    position = CHECKERS.rules.parse_position("B:W22,29:B4,14")
    blunder = CHECKERS.rules.parse_move(position, "14-18")

    def value(search, **limits):
        return CHECKERS.new_engine(NO_NOISE, search).think(position, every_move=True, **limits).values[blunder]

    assert value(SearchSettings(depth=1)) == -100
    assert value(SearchSettings(depth=1, quiescence=False)) == value(SearchSettings(depth=1), max_ply=1) == 0


def test_an_extra_turn_is_searched_for_the_same_player():
    thought = KALAH.new_engine({"store": 100}, SearchSettings(depth=2)).think(KALAH.rules.start(), every_move=True)
    assert (thought.move, thought.value) == (2, 200)


def test_noise_lies_within_its_weight_and_follows_the_seed():
    positions = [position for seed in range(10) for position in random_line(CHECKERS, seed)[5:]]
    first, second = (Engine(CHECKERS.evaluation.scaled({"noise": 10}), SearchSettings(), seed) for seed in (1, 2))
    values = [first.static_value(position) for position in positions]
    assert -10 <= min(values) < -9.5 and 9.5 < max(values) <= 10
    assert abs(sum(values) / len(values)) < 1
    assert values == [first.static_value(position) for position in positions]
    assert values != [second.static_value(position) for position in positions]


def test_the_random_cutoff_has_its_probability_and_is_reproducible():
    search = SearchSettings(depth=7, random_cutoff=1 / 3)
    searcher = Engine(Weights(), search).searcher
    assert sum(cut_at_random(searcher, key, 3) for key in range(6000)) == pytest.approx(2000, abs=120)

    def nodes(settings, seed):
        return CHECKERS.new_engine(NO_NOISE, settings, seed).think(CHECKERS.rules.start()).nodes

    assert nodes(search, 1) == nodes(search, 1) != nodes(search, 2)
    assert nodes(SearchSettings(depth=4, random_cutoff=1), 1) == 7  # the root itself is always searched


def test_limits_stop_the_search_with_a_legal_move():
    by_nodes = CHECKERS.new_engine(NO_NOISE, SearchSettings(64, nodes=5000)).think(CHECKERS.rules.start())
    by_time = CHECKERS.new_engine(NO_NOISE, SearchSettings(64, time_ms=20)).think(CHECKERS.rules.start())
    assert 5000 <= by_nodes.nodes < 5050
    for thought in (by_nodes, by_time):
        assert 1 <= thought.depth < 64
        assert thought.move in CHECKERS.rules.moves(CHECKERS.rules.start())
    with pytest.raises(InputError, match="needs deepening"):
        SearchSettings(nodes=10, deepening=False)
