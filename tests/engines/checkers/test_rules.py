import pytest

from plytune.engines.checkers.notation import squares_in
from plytune.engines.checkers.rules import Board, squares
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import evaluate, is_drawn, play
from plytune.engines.registry import make_game
from plytune.engines.search.engine import Engine
from plytune.engines.search.perft import perft
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError
from support import random_line, random_weights, shared_file, shared_rows

GAME = make_game("checkers")
DEEP = 20_000_000  # nodes


def move_texts(fen):
    position = GAME.rules.parse_position(fen)
    return sorted(GAME.rules.move_text(position, move) for move in GAME.rules.moves(position))


def after(position, text):
    return play(position, GAME.rules.parse_move(position, text))


def test_perft_from_the_start_matches_the_published_counts():
    """OEIS A133046."""
    counts = [1, 7, 49, 302, 1469, 7361, 36768, 179740, 845931, 3963680, 18391564]
    assert [perft(GAME.rules.start(), depth) for depth in range(11)] == counts


@pytest.mark.parametrize("deep", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_perft_matches_the_outside_table(deep):
    rows = [row for row in shared_rows("games/checkers_perft.tsv") if (int(row["nodes"]) > DEEP) == deep]
    assert rows
    for row in rows:
        assert perft(GAME.rules.parse_position(row["fen"]), int(row["depth"])) == int(row["nodes"]), row


def test_every_tournament_ballot_is_legal():
    ends = set()
    for line in shared_file("games/checkers_ballots.txt").read_text().splitlines():
        position = GAME.rules.start()
        for text in line.split("\t")[0].split():
            position = after(position, text)
        ends.add(position)
    assert len(ends) == 174


def test_a_king_may_jump_round_either_way():
    assert move_texts("W:WK10:B14,15,22,23") == ["10x17x26x19x10", "10x19x26x17x10"]


def test_crowning_ends_a_jump():
    assert move_texts("B:W26,27:B22") == ["22x31"]
    assert GAME.rules.position_text(after(GAME.rules.parse_position("B:W26,27:B22"), "22x31")) == "W:W27:BK31"


def test_eighty_plies_without_a_capture_or_a_mans_move_draw():
    position = GAME.rules.parse_position("B:WK32:BK1,3")._replace(quiet_plies=79)
    assert not is_drawn(position)
    assert is_drawn(after(position, "1-5"))
    assert not is_drawn(after(position, "3-7"))


@pytest.mark.parametrize("text", ["b:w22,21:bk9,1.", " B : B1,K9 : W21-22 "])
def test_a_fen_is_read_as_people_write_it(text):
    assert GAME.rules.position_text(GAME.rules.parse_position(text)) == "B:W21,22:B1,K9"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "expected the side to move"),
        ("X:W21:B1", "expected the side to move"),
        ("B:W21:W1", "expected the side to move"),
        ("B:W33:B1", "'33' is not a square"),
        ("B:W2 1:B1", "'2 1' is not a square"),
        ("B:W21:B21", "square 21 holds two pieces"),
        ("B:W2:B1", "White's man on square 2 would have been crowned"),
        ("B:W32:B1-13", "Black has 13 pieces"),
        ("B:W:B1", "has just moved has no piece"),
    ],
)
def test_a_bad_fen_is_refused_with_the_reason(text, reason):
    with pytest.raises(InputError, match=reason):
        GAME.rules.parse_position(text)


@pytest.mark.parametrize(
    ("term", "fen", "count"),
    [
        ("man", "B:W21,K22:B1,2,3", 2),
        ("king", "B:W21,K22:B1,2,3", -1),
        ("back_row", "B:W21,30:B1,2,3,K4", 2),
        ("back_row_early", "B:W21,30:B1,2,3,K4", 2 * 6 / 24),
        ("bridge", "B:W30,31:B1,3", 1),
        ("centre", "B:W21:B10,15,K14", 2),
        ("edge", "B:W22:B5,12", 2),
        ("advancement", "B:W25:B13,22", 3 + 5 - 1),
        ("mobility", "B:W29:B1,K14", 2 + 4 - 1),
        ("safe_mobility", "B:W22:B14,4", 1),
        ("support", "B:W29:B1,2,6", 2),
        ("runaway", "B:W29:B24,9", 1),
        ("runaway", "B:W31,32:B19,9", 0),
        ("king_centre", "B:WK1:BK15", 1),
        ("trapped_king", "B:WK29:BK22", -1),
        ("trade", "B:W29:B1,2,3", 2 * 20 / 24),
        ("pursuit", "B:W23:BK14,1", 2),
    ],
)
def test_each_term_counts_what_it_says(term, fen, count):
    assert evaluate(GAME.rules.parse_position(fen), GAME.evaluation.scaled({term: 24}).row()) == round(
        24 * count * SCALE
    )


def test_the_evaluation_ignores_the_turn_and_treats_the_colours_alike():
    def turned(bits):
        return squares(*(33 - square for square in squares_in(bits)))

    weights = GAME.evaluation.scaled(random_weights(GAME, seed=1))
    engine = Engine(weights, SearchSettings())
    for board in (board for seed in range(10) for board in random_line(GAME, seed)):
        assert engine.static_value(board) == engine.static_value(board._replace(turn=1 - board.turn, quiet_plies=5))
        mirrored = Board(turned(board.white), turned(board.black), turned(board.kings), board.turn, 0)
        assert evaluate(mirrored, weights.row()) == -evaluate(board, weights.row())
