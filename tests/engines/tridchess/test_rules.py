"""Move generation against known counts, the ways a game ends, and the moves offered to the search."""

import pytest

from plytune.engines.kernels.interface import (
    MAX_MOVES,
    board_key,
    final_margin,
    is_calm,
    is_drawn,
    move_priority,
    play,
    reversible_plies,
    tactical_moves,
)
from plytune.engines.registry import make_game
from plytune.engines.search.perft import perft
from plytune.engines.tridchess.rules import BOARD_MOVE, unpack_move
from support import random_line, shared_file, shared_rows

from .positions import compose

GAME = make_game("tridchess")


def after(position, moves):
    for text in moves.split():
        position = play(position, GAME.rules.parse_move(position, text))
    return position


def tactical(position):
    moves = [0] * MAX_MOVES
    return moves[: tactical_moves(position, moves, 0)]


def spelt(position, moves):
    return {GAME.rules.move_text(position, move) for move in moves}


def test_perft_from_the_start():
    assert [perft(GAME.rules.start(), depth) for depth in range(1, 5)] == [20, 400, 9128, 207888]


def test_every_row_of_the_perft_table():
    rows = shared_rows("games/tridchess_perft.tsv")
    assert rows
    for row in rows:
        position = GAME.rules.parse_position(row["position"])
        assert GAME.rules.position_text(position) == row["position"]
        assert perft(position, int(row["depth"])) == int(row["nodes"]), row["name"]


def test_the_recorded_game_replays():
    lines = shared_file("games/tridchess_games.txt").read_text().splitlines()
    record = dict(line.split(": ", 1) for line in lines if not line.startswith("#"))
    assert GAME.rules.position_text(after(GAME.rules.start(), record["moves"])) == record["final"]


def test_neither_side_castles_on_its_first_move():
    replying = after(GAME.rules.start(), "b2W-b3W")
    assert "O-O" not in spelt(replying, GAME.rules.moves(replying))
    castled = after(replying, "b7B-b6B O-O O-O")
    assert GAME.rules.position_text(castled).endswith("KL1w:UU/RK,KL6b:rk/uu w - - 2 3")


def test_checkmate_is_a_loss():
    mated = compose("Kb1W kb3W rd1KL1", boards="QL4w QL6b KL1w KL6b")
    assert GAME.rules.moves(mated) == []
    assert final_margin(mated) == -1
    assert not is_calm(mated)


def test_stalemate_is_a_draw():
    stuck = compose("Kb1W kb3W ra8B rc8B pz7QL4 pe7KL4", boards="QL1b QL4w KL1b KL4w")
    assert GAME.rules.moves(stuck) == []
    assert final_margin(stuck) == 0


def test_only_bare_kings_are_too_little_material():
    position = compose("Kb1W kc8B nb2W")
    assert not is_drawn(position)
    assert is_drawn(after(position, "b1W-b2W"))


@pytest.mark.parametrize(
    ("move", "clock"),
    [
        ("b1W-b2W", 100),
        ("QL3-QL2", 100),  # carrying a pawn is not a pawn's move
        ("z3QL3-z4QL5", 0),
        ("d2W-d5N", 0),  # a capture
        ("KL6-KL4", 0),  # uncovers a pawn, which promotes
    ],
)
def test_the_halfmove_clock_draws_at_100(move, clock):
    position = compose("Kb1W Rd2W Pz3QL3 Pd8B kb6B nd5N", boards="QL3w QL5b KL1b KL6w", rest="w - - 99 80")
    reached = after(position, move)
    assert not is_drawn(position)
    assert reversible_plies(reached) == clock
    assert is_drawn(reached) == (clock == 100)


def test_the_key_tells_apart_what_repetition_does():
    kings = "Kd0KL1 Re0KL1 kd9KL6 "
    different = [
        compose(kings + "Pb4N", rest="b - - 0 9"),
        compose(kings + "Pb4N", rest="b K - 0 9"),
        compose(kings + "Pb4N", rest="b - b4N 0 9"),
        compose(kings + "Pb4N", rest="b - - 0 9", boards="QL1b QL6w KL1w KL6b"),
        compose(kings + "Pb4W", rest="b - - 0 9"),
        compose(kings + "Pb2W", rest="b - - 0 9"),
        compose(kings + "Ub2W", rest="b - - 0 9"),
    ]
    assert len({board_key(position) for position in different}) == len(different)
    assert board_key(compose(kings + "Pb4N", rest="w - - 7 30")) == board_key(different[0])


@pytest.mark.parametrize("seed", range(4))
def test_tactical_moves_are_the_legal_moves_of_pieces_that_have_a_priority(seed):
    calm = [position for position in random_line(GAME, seed) if is_calm(position)]
    assert any(tactical(position) for position in calm)
    for position in calm:
        piece_moves = [move for move in GAME.rules.moves(position) if unpack_move(move)[3] != BOARD_MOVE]
        assert sorted(tactical(position)) == sorted(move for move in piece_moves if move_priority(position, move))


def test_tactical_moves_leave_out_losing_captures_and_lesser_promotions():
    position = compose("Kd0KL1 Qb3W Pc7B ke9KL6 pb5N pa6N pd3W")
    assert "b3W-b5N" in spelt(position, GAME.rules.moves(position))
    assert spelt(position, tactical(position)) == {"b3W-d3W", "c7B-c8B=Q"}


def test_the_greatest_victim_comes_first_and_then_the_least_attacker():
    position = compose("Kd0KL1 Pb3W Rc1W ke9KL6 qc4W na4W")
    first = sorted(GAME.rules.moves(position), key=lambda move: -move_priority(position, move))[:3]
    assert [GAME.rules.move_text(position, move) for move in first] == ["b3W-c4W", "c1W-c4W", "b3W-a4W"]
