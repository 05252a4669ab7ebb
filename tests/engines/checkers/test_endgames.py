"""The endgame tables of checkers, and won endings with and without them."""

import random
from itertools import combinations, islice

import pytest

from plytune.engines.checkers.endgames import MOST_PIECES, entry_number, first_entry, kind_bits
from plytune.engines.checkers.retrograde import placed
from plytune.engines.checkers.rules import BLACK_HOME_ROW, DRAW_PLIES, WHITE_HOME_ROW, Board, squares
from plytune.engines.game.history import GameHistory
from plytune.engines.kernels.compiler import compiled, native_buffer, native_bytes, native_copy
from plytune.engines.kernels.interface import MAX_MOVES, NOT_IN_TABLES, endgame_result, legal_moves, list_moves, play
from plytune.engines.kernels.marks import count_bits, kernel
from plytune.engines.registry import make_game
from plytune.engines.search.searcher import SearchSettings, is_decided, value_text
from plytune.tuner.play.player_names import learned_weights

GAME = make_game("checkers")


@pytest.fixture(scope="module")
def tables():
    return GAME.rules.endgame_tables().load(MOST_PIECES)


def random_positions(seed):
    chance = random.Random(seed)
    while True:
        taken = chance.sample(range(1, 33), chance.randint(2, MOST_PIECES))
        split = chance.randrange(1, len(taken))
        black, white = squares(*taken[:split]), squares(*taken[split:])
        kings = squares(*(square for square in taken if len(taken) == MOST_PIECES or chance.random() < 0.6))
        yield Board(black, white, kings | black & WHITE_HOME_ROW | white & BLACK_HOME_ROW, chance.randrange(2), 0)


def won_positions(tables, seed):
    return (board for board in random_positions(seed) if endgame_result(board, tables, MOST_PIECES)[0] > 0)


def wins_against_perfect_defence(engine, board, tables):
    def resistance(move):
        result, plies = endgame_result(play(line.present, move), tables, MOST_PIECES)
        return -result, result * plies

    line = GameHistory(board)
    engine.new_game()
    while not line.over:
        attacks = line.present.turn == board.turn
        line.add(
            engine.think(line.present, line.earlier).move if attacks else max(list_moves(line.present), key=resistance)
        )
    return line.winner == board.turn


@kernel
def check_entries(occupancies, tables, moves):
    """How many positions there are, and how many of them are not one ply from their best successor."""
    positions = wrong = 0
    for occupied in occupancies:
        for kinds in range(1 << kind_bits(count_bits(occupied)) * count_bits(occupied)):
            board = placed(occupied, kinds)
            if (board.black & WHITE_HOME_ROW | board.white & BLACK_HOME_ROW) & ~board.kings or not board.white:
                continue
            best = -1000  # a loss in n plies scores n - 1000, and a win 1000 - n
            for index in range(legal_moves(board, moves, 0)):
                plies = int(tables[2 * entry_number(play(board, moves[index]))])
                best = max(best, 0 if plies == 0 else 1000 - plies if plies & 1 else plies - 1000)
            positions += 1
            wrong += int(tables[2 * entry_number(board)]) != (1001 - abs(best) if best else 0)
    return positions, wrong


def test_every_entry_agrees_with_its_successors(tables):
    bits, copy = [squares(square) for square in range(1, 33)], native_bytes(len(tables))
    copy[:] = memoryview(tables)
    counts = []
    for pieces in range(1, MOST_PIECES + 1):
        occupancies = native_copy(map(sum, combinations(bits, pieces)))
        counts.append(compiled(check_entries, Board)(occupancies, copy, native_buffer(MAX_MOVES)))
    assert [wrong for _, wrong in counts] == [0] * MOST_PIECES
    assert counts[-1][0] == 201_376 * 31  # the sets of five squares, each shared out in every way but one
    assert len(tables) == 2 * first_entry(MOST_PIECES + 1)


@pytest.mark.parametrize(("text", "plies"), [("B:WK28:BK9,K23", 19), ("B:WK1,K32:BK14,K15,K23", 35)])
def test_known_wins_have_their_length(tables, text, plies):
    board = GAME.rules.parse_position(text)
    assert endgame_result(board, tables, MOST_PIECES) == (1, plies)
    thought = GAME.new_engine(GAME.evaluation.start_weights(), SearchSettings(depth=1, endgames=MOST_PIECES)).think(
        board
    )
    assert value_text(thought.value) == f"wins in {plies} plies"


def test_a_sample_agrees_with_a_deep_search_that_has_no_tables(tables):
    depth, decided = 11, 0
    engine = GAME.new_engine(
        GAME.evaluation.start_weights(), SearchSettings(depth, quiescence=False, table_cutoffs=False)
    )
    for board in islice(filter(list_moves, random_positions(1)), 300):
        result, plies = endgame_result(board, tables, MOST_PIECES)
        is_forced = len(list_moves(board)) == 1  # such a move is searched only if every move is asked for
        value = engine.think(board, every_move=is_forced).value
        assert is_decided(value) == (result != 0 and plies <= depth), GAME.rules.position_text(board)
        if is_decided(value):
            decided += 1
            assert value_text(value).startswith(f"{'wins' if result > 0 else 'loses'} in {plies} pl")
    assert decided > 40


def test_a_win_that_the_draw_rule_cuts_short_is_a_draw(tables):
    board = GAME.rules.parse_position("B:WK28:BK9,K23")
    assert endgame_result(board._replace(quiet_plies=DRAW_PLIES - 19), tables, MOST_PIECES) == (1, 19)
    assert endgame_result(board._replace(quiet_plies=DRAW_PLIES - 10), tables, MOST_PIECES) == (0, 0)


@pytest.mark.parametrize(("text", "size"), [("B:WK1,K32:BK14,K15,23", 5), ("B:WK1,K32:BK14,K15,K23", 4)])
def test_other_positions_are_not_in_the_tables(tables, text, size):
    assert endgame_result(GAME.rules.parse_position(text), tables, size)[1] == NOT_IN_TABLES


def test_every_won_position_is_won_against_perfect_defence(tables):
    search = SearchSettings(depth=4, selective=True, endgames=MOST_PIECES)
    engine = GAME.new_engine(learned_weights(GAME).with_tables, search)
    assert all(wins_against_perfect_defence(engine, board, tables) for board in islice(won_positions(tables, 2), 100))


def test_two_kings_beat_one_without_the_tables(tables):
    def is_two_against_one(board):
        return board.kings == board.black | board.white and count_bits(board.kings) == 3

    engine = GAME.new_engine(learned_weights(GAME).with_tables, SearchSettings(64, nodes=2000, selective=True))
    boards = islice(filter(is_two_against_one, won_positions(tables, 3)), 40)
    assert sum(wins_against_perfect_defence(engine, board, tables) for board in boards) >= 38
