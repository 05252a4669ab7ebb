"""Position text, move text, refusals and the diagram."""

import re

import pytest

from plytune.engines.registry import make_game
from plytune.engines.support.errors import InputError
from support import random_line

from .positions import compose, compose_text

GAME = make_game("tridchess")
START = GAME.rules.position_text(GAME.rules.start())
KINGS = "Kd0KL1 kd9KL6 "


@pytest.mark.parametrize("seed", range(8))
def test_positions_and_moves_round_trip_through_a_random_game(seed):
    for position in random_line(GAME, seed, plies=300):
        assert GAME.rules.parse_position(GAME.rules.position_text(position)) == position
        moves = GAME.rules.moves(position)
        assert len({GAME.rules.move_text(position, move) for move in moves}) == len(moves)
        for move in moves[seed::16]:
            assert GAME.rules.parse_move(position, GAME.rules.move_text(position, move)) == move


def test_extra_whitespace_is_ignored():
    assert GAME.rules.parse_position("\n " + START.replace(" ", " \t ").replace(",", ", ") + "\n") == GAME.rules.start()


def test_each_manner_of_move_has_its_spelling():
    position = compose(
        "Kd0KL1 Re0KL1 Rz0QL1 Pb7B Pd7KL4 Pb5N pa5B kd6N",
        boards="QL1w QL6b KL1w KL4b",
        rest="w KQ a5B 0 20",
    )
    spellings = {GAME.rules.move_text(position, move) for move in GAME.rules.moves(position)}
    assert {"O-O", "O-O-O", "b7B-b8B=N", "KL4-KL6=Q", "QL1-QL3", "b5N-a6N", "b5N-a6B"} <= spellings


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "expected 6 fields"),
        (START + " 1", "found 7"),
        (START.replace(" w ", " white "), "must be w or b"),
        (START.replace("KQkq", "QK"), "some of KQkq"),
        (START.replace(" - ", " b4 "), "a square like b4N"),
        (START.replace(" 0 1", " -1 1"), "halfmove clock is '-1'"),
        (START.replace(" 0 1", " 0 0"), "move number is '0'"),
        (START.replace(" 0 1", " 0 " + "9" * 5000), "move number"),
        (START.replace("N:4/4/4/4,", ""), "must begin with W, N and B"),
        (START.replace("N:4/4/4/4", "N:4/4/4"), "level N has 4 rows"),
        (START.replace("NBBN", "NBB"), "must give 4 squares"),
        (START.replace("NBBN", "NBXN"), "row 'NBXN' of level W"),
        (START.replace("W:4", "W:22"), "one digit for each run"),
        (START.replace("QL6b", "QL7b"), "'QL7b' is not a pin"),
        (START.replace("QL6b", "QL6w"), "White has 3 and Black 1"),
        (START.replace(",QL6b:rq/uu", ""), "White has 2 and Black 1"),
        (START.replace("QL6b", "QL1b"), "pin QL1 holds two"),
        (compose_text(KINGS, boards="KL1w KL6b QL1w QL6b"), "order QL1, QL6, KL1, KL6"),
        (compose_text("Kd0KL1"), "Black has 0 kings"),
        (compose_text(KINGS + "Kb2W"), "White has 2 kings"),
        (START.replace("N:4", "N:3P"), "9 pawns"),
        (START.replace("NBBN", "QBBN"), "8 pawns and 1 promoted"),
        (compose_text(KINGS + "Rd5N"), "Black is in check, but it is White's move"),
        (compose_text(KINGS + "Pb8B"), "b8B would have been promoted"),
        (compose_text(KINGS + "pz0QL1"), "z0QL1 would have been promoted"),
        (compose_text(KINGS + "Pa8B", boards="QL1w QL4b KL1w KL6b"), "a8B would have been promoted"),
        (compose_text(KINGS + "Pb1W"), "behind the squares where pawns start"),
        (compose_text(KINGS + "pz9QL6"), "behind the squares where pawns start"),
        (compose_text(KINGS + "Ub3W"), "b3W is marked as unmoved"),
        (compose_text(KINGS + "Uz1QL1", boards="QL1b QL6w KL1w KL6b"), "z1QL1 is marked as unmoved"),
        (compose_text(KINGS, rest="w q - 0 9"), "right q needs Black's king on d9KL6 and a rook on z9QL6"),
        (compose_text("Kd1KL1 Re0KL1 kd9KL6", rest="w K - 0 9"), "right K needs"),
        (compose_text(KINGS + "Pb4N", rest="w - b4N 0 9"), "the pawn that Black has just moved"),
        (compose_text(KINGS + "Pb5N", rest="b - b5N 0 9"), "no pawn can just have made a double step"),
        (compose_text(KINGS + "Pb4N nb3W", rest="b - b4N 0 9"), "no pawn can just have made a double step"),
        (compose_text(KINGS + "Pb4N Nb2W", rest="b - b4N 0 9"), "no pawn can just have made a double step"),
        (compose_text(KINGS + "Pb4N", rest="b - b4N 3 9"), "clock must be 0"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_bad_position_is_refused_with_the_reason(text, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        GAME.rules.parse_position(text)


def test_the_diagram_shows_levels_boards_and_overlaps():
    position = compose("Kb1W kd8B Pa4W Na4N ra4QL5", boards="QL2w QL5b KL3w KL4b")
    assert GAME.rules.diagram(position).splitlines()[:-2] == [
        "        level W       |       level N       |       level B       | from above",
        "                      |                     |                     |",
        "9                     |                     |                     |",
        "8                     |               KL4b  |       . . . k       |   . . . k",
        "7                     |               [. .] |       . . . .       |   . . . . .",
        "6 QL2w                |       . . . . [. .] |       . . . .       |   . . . . .",
        "5 [. .]               |       . . . .       | [. .] . . . .       | . . . . .",
        "4 [. .] P . . .       |       N . . .       | [. r]               | . 3 . . .",
        "3       . . . .       |       . . . . [. .] | QL5b                |   . . . . .",
        "2       . . . .       |               [. .] |                     |   . . . . .",
        "1       . K . .       |               KL3w  |                     |   . K . .",
        "0                     |                     |                     |",
        "                      |                     |                     |",
        "   z a  a b c d  d e  |  z a  a b c d  d e  |  z a  a b c d  d e  | z a b c d e",
    ]
