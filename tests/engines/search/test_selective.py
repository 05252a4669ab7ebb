"""The selective search: its techniques, and the weights that steer them."""

import pytest

from plytune.engines.evaluation.search_weights import SEARCH_TERMS
from plytune.engines.kernels.interface import MAX_MOVES, is_calm, list_moves, more_tactical_moves, play
from plytune.engines.registry import GAMES, make_game
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings, value_text
from plytune.engines.tridchess.board import QUEEN, pieces
from plytune.engines.tridchess.rules import BOARD_MOVE, unpack_move
from support import cases, random_line

CHECKERS, KALAH, TRIDCHESS = map(make_game, ("checkers", "kalah", "tridchess"))
ALL_OFF = {term.name: 0 for term in SEARCH_TERMS}
ALL_ON = {term.name: term.start or 10 for term in SEARCH_TERMS}
DEPTHS = {"checkers": 9, "kalah": 8, "tridchess": 4}


def thoughts(game, search_weights, **settings):
    engine = game.new_engine(
        game.evaluation.tuned_weights() | search_weights, SearchSettings(DEPTHS[game.name], **settings)
    )
    return [engine.think(position) for position in random_line(game, seed=1)[2:34:4] if list_moves(position)]


def nodes(game, search_weights):
    return sum(thought.nodes for thought in thoughts(game, search_weights, selective=True))


@pytest.mark.parametrize("name", GAMES)
def test_search_weights_do_nothing_unless_the_search_is_selective(name):
    off, on = ([(one.move, one.value, one.nodes) for one in thoughts(make_game(name), w)] for w in (ALL_OFF, ALL_ON))
    assert off == on


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("exact", [{}, {"aspiration_window": 5, "history_penalty": 1, "shallow_table": 1}])
def test_without_pruning_techniques_it_finds_what_full_width_finds(name, exact):
    full, selective = (
        [
            (one.move, one.value)
            for one in thoughts(make_game(name), ALL_OFF | exact, selective=on, table_cutoffs=False, nodes=10**9)
        ]
        for on in (False, True)
    )
    assert selective == full


@pytest.mark.parametrize(
    ("game", "technique"),
    [
        (CHECKERS, ["reduction", "reduction_moves"]),
        (KALAH, ["probcut_margin", "probcut_depth"]),
        (CHECKERS, ["futility_margin", "futility_depth"]),
        (CHECKERS, ["futility_low_margin", "futility_depth"]),
        (CHECKERS, ["shallow_table"]),
        (TRIDCHESS, ["delta_margin"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else value.name,
)
def test_each_technique_saves_nodes(game, technique):
    assert nodes(game, ALL_OFF | {name: ALL_ON[name] for name in technique}) < nodes(game, ALL_OFF)


@pytest.mark.parametrize(("name", "signature"), [("checkers", 78707), ("kalah", 3965), ("tridchess", 8131)])
def test_the_selective_search_keeps_its_signature(name, signature):
    """Stored runs must repeat, so a change to these counts needs a new search weight that is 0 in old configs."""
    assert nodes(make_game(name), ALL_ON) == signature


@pytest.mark.parametrize("name", cases(GAMES, long=["tridchess"]))
def test_plain_python_searches_the_same_nodes(name):
    game, search = make_game(name), SearchSettings(64, nodes=1500, selective=True)
    weights = game.evaluation.tuned_weights() | ALL_ON
    engines = game.new_engine(weights, search), Engine(game.evaluation.scaled(weights), search)
    for position in random_line(game, seed=2)[:-1:25]:
        compiled, plain = (engine.think(position) for engine in engines)
        assert (plain.move, plain.value, plain.nodes) == (compiled.move, compiled.value, compiled.nodes)


def test_a_single_reply_costs_no_depth():
    board = CHECKERS.rules.parse_position("B:W21:BK9,K10,K22")  # a win in three plies, with one reply

    def value(single_reply):
        weights = CHECKERS.evaluation.start_weights() | ALL_OFF | {"single_reply": single_reply}
        search = SearchSettings(2, quiescence=False, selective=True)
        return value_text(CHECKERS.new_engine(weights, search).think(board).value)

    assert value(1) == "wins in 3 plies" != value(0)


def test_kalah_is_decided_once_a_store_holds_more_than_half():
    board = KALAH.rules.parse_position("2 2 2 2 2 1 24  1 1 1 1 1 1 7  1")

    def thought(decided_games):
        weights = KALAH.evaluation.tuned_weights() | ALL_OFF | {"decided_games": decided_games}
        return KALAH.new_engine(weights, SearchSettings(1, selective=True)).think(board)

    assert value_text(thought(1).value) == "wins by 2 or more"
    assert "wins" not in value_text(thought(0).value)


def test_tri_d_chess_looks_past_the_depth_at_every_promotion_by_a_board():
    def queens(board, side):
        return sum(map(int.bit_count, pieces(board, side, QUEEN)))

    found, buffer = 0, [0] * MAX_MOVES
    for seed in range(12):
        for board in filter(is_calm, random_line(TRIDCHESS, seed, plies=400)[60:]):
            by_boards = [move for move in list_moves(board) if unpack_move(move)[3] == BOARD_MOVE]
            queening = [move for move in by_boards if queens(play(board, move), board.turn) > queens(board, board.turn)]
            assert buffer[: more_tactical_moves(board, buffer, 0)] == queening
            found += len(queening)
    assert found
