"""The solver and the endgame tables of Kalah."""

import random
from functools import cache

import pytest

from plytune.engines.game.game import BuiltIn
from plytune.engines.kalah.endgames import board_number
from plytune.engines.kalah.game import Kalah
from plytune.engines.kalah.rules import VARIANTS
from plytune.engines.kernels.interface import NO_DISTANCE, NOT_IN_TABLES, endgame_result, final_margin, list_moves, play
from plytune.engines.registry import make_game
from plytune.engines.search.searcher import SearchSettings, value_text
from plytune.engines.search.solver import Solver
from plytune.engines.support.errors import Failure
from support import shared_rows


@cache
def minimax(board):
    """The mover's final margin, from the rules alone."""
    return max(margins_after(board).values(), default=final_margin(board))


def margins_after(board):
    children = {move: play(board, move) for move in list_moves(board)}
    return {move: minimax(child) * (1 if child.turn == board.turn else -1) for move, child in children.items()}


def random_board(game, seeds, chance):
    """A board with so many seeds in its rows, of which each has at least one."""
    rows = [[0] * game.rules.pits, [0] * game.rules.pits]
    for seed in range(seeds):
        rows[seed if seed < 2 else chance.randrange(2)][chance.randrange(game.rules.pits)] += 1
    numbers = [*rows[0], chance.randrange(9), *rows[1], chance.randrange(9), chance.choice([1, 2])]
    return game.rules.parse_position(" ".join(map(str, numbers)))


def solver(game, endgames=0, time_ms=2_000_000):
    search = SearchSettings(table_mb=256, endgames=endgames)
    return Solver(
        game.rules.start(),
        game.evaluation.scaled(game.evaluation.tuned_weights()),
        search,
        game.chooser.endgames(search),
        time_ms,
    )


def margin(game, endgames=0):
    return solver(game, endgames).solve(game.rules.start(), every_move=False).value


def test_small_games_are_solved_as_published():
    assert [margin(BuiltIn(Kalah(2, 4, variant)).composed()) for variant in VARIANTS] == [-10, -12]
    assert [margin(BuiltIn(Kalah(4, 3, variant)).composed()) for variant in VARIANTS] == [6, 8]
    assert margin(BuiltIn(Kalah(6, 3, "empty_capture")).composed(), endgames=10) == 2


@pytest.mark.parametrize(
    ("fewest", "most", "endgames"), [(1, 15, 0), (1, 18, 10), pytest.param(19, 24, 16, marks=pytest.mark.slow)]
)
def test_solving_matches_the_outside_table(fewest, most, endgames):
    rows = [
        row for row in shared_rows("games/kalah_truth.tsv") if fewest <= int(row["pits"]) * int(row["seeds"]) <= most
    ]
    assert rows
    for row in rows:
        assert margin(BuiltIn(Kalah(int(row["pits"]), int(row["seeds"]), row["variant"])).composed(), endgames) == int(
            row["margin"]
        ), row


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("endgames", [0, 5])
def test_every_move_gets_the_margin_that_minimax_gives(variant, endgames):
    game, chance = make_game("kalah", {"variant": variant}), random.Random(1)
    one_solver = solver(game, endgames)  # so that boards which differ only in their stores meet in its table
    for _ in range(30):
        board = random_board(game, 8, chance)
        assert one_solver.solve(board).values == margins_after(board)
        best = one_solver.solve(board, every_move=False)
        assert best.value == margins_after(board)[best.move] == minimax(board)


def test_solving_stops_at_its_time_limit():
    with pytest.raises(Failure, match="not solved in 50 ms"):
        solver(make_game("kalah", {"seeds": 6}), time_ms=50).solve(make_game("kalah", {"seeds": 6}).rules.start())


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("pits", [1, 3, 6])
def test_the_tables_agree_with_minimax(variant, pits):
    game, chance = BuiltIn(Kalah(pits, 4, variant)).composed(), random.Random(2)
    tables = game.rules.endgame_tables().load(8)
    for _ in range(150):
        board = random_board(game, chance.randint(2, 8), chance)
        assert endgame_result(board, tables, 8) == (minimax(board), NO_DISTANCE)
    assert endgame_result(random_board(game, 9, chance), tables, 8)[1] == NOT_IN_TABLES


def test_each_board_has_an_entry_of_its_own():
    game, chance = BuiltIn(Kalah(2, 4)).composed(), random.Random(3)
    boards = [random_board(game, chance.randint(2, 6), chance) for _ in range(4000)]
    rows = {board_number(board): (board.own & 0xFFFF, board.other & 0xFFFF) for board in boards}
    assert len(rows) == len({(board.own & 0xFFFF, board.other & 0xFFFF) for board in boards}) > 140
    assert max(rows) < game.rules.endgame_tables().entry_count(6)


def test_the_search_uses_the_tables_only_when_told():
    game = make_game("kalah")
    board = game.rules.parse_position("1 0 0 2 1 0 21  0 2 0 0 1 0 20  1")
    with_tables, without = (
        game.new_engine(game.evaluation.tuned_weights(), SearchSettings(depth=1, endgames=size)).think(board)
        for size in (8, 0)
    )
    assert value_text(with_tables.value) == f"wins by {minimax(board)} or more"
    assert "wins" not in value_text(without.value)
