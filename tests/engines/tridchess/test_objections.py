"""The reasons that a person is given for a refused move."""

import pytest

from plytune.engines.registry import make_game
from plytune.engines.tridchess.diagram import board_view
from plytune.engines.tridchess.geometry import PINS, SQUARE_NAMED
from plytune.engines.tridchess.notation import level_labels, move_parts
from plytune.engines.tridchess.objections import Objections
from support import random_line

GAME = make_game("tridchess")
BOARDS = "QL1w:2/2,QL6b:2/2,KL1w:2/2,KL6b:1k/2"
BLOCKED = f"W:4/4/4/RK2,N:r3/4/4/P3,B:4/4/4/4,{BOARDS} w - - 0 30"
PAWNS = f"W:4/4/U3/3K,N:4/4/4/n3,B:4/4/4/4,{BOARDS} w - - 0 30"
PINNED = f"W:4/4/1R2/1K2,N:1r2/4/4/4,B:4/4/4/2r1,{BOARDS} w - - 0 30"
CHECKED = f"W:4/4/3R/1K2,N:1r2/4/4/4,B:4/4/4/4,{BOARDS} w - - 0 30"
RIDING = "W:4/4/4/1K2,N:4/4/4/4,B:4/4/4/4,QL3w:2/R1,QL6b:2/2,KL3w:2/2,KL6b:1k/2 w - - 0 30"
HOME = "W:4/4/4/1N2,N:4/4/4/4,B:4/4/4/4,QL1w:2/R1,QL6b:2/2,KL1w:2/KR,KL6b:k1/2 w"


@pytest.mark.parametrize(
    ("position", "path", "reason"),
    [
        (BLOCKED, "a1W a4W", "The pawn on a3N is in the way"),
        (BLOCKED, "a1W a6N", "The pawn on a3N is in the way"),
        (BLOCKED, "a1W b2W", "The rook cannot reach b2W. Seen from above, it moves along a rank or a file."),
        (BLOCKED, "a1W b1W", "White's own king stands on b1W."),
        (BLOCKED, "a1W a1QL1", "No piece may move straight up or down"),
        (BLOCKED, "a1W QL3", "A piece must land on a square"),
        (BLOCKED, "a3N a5N", "The pawn cannot reach a5N."),
        (BLOCKED, "a6N", "That rook is Black's"),
        (PAWNS, "a2W a4W", "The knight on a3N is in the way"),
        (PAWNS, "a2W a3N", "A pawn cannot capture straight ahead."),
        (PAWNS, "a2W b3W", "A pawn moves diagonally only to capture, and b3W is empty."),
        (PINNED, "b2W a2W", "That move would leave the king in check."),
        (PINNED, "b1W c1W", "The king would be in check on c1W."),
        (CHECKED, "d2W d3W", "That move does not end the check."),
        (RIDING, "QL3 QL1", "cannot go backwards"),
        (RIDING, "QL3 KL3", "The pin KL3 holds another attack board."),
        (RIDING, "QL3 KL5", "KL5 is not next to QL3"),
        (RIDING, "QL3 a3W", "An attack board moves to an empty pin"),
        (f"{HOME} KQ - 0 1", "d0KL1 e0KL1", "Neither side may castle on its first move."),
        (f"{HOME} K - 0 9", "d0KL1 a0QL1", "can no longer castle"),
    ],
)
def test_a_refused_move_gets_its_own_reason(position, path, reason):
    assert reason in Objections(GAME.rules.parse_position(position)).to(path.split())


def test_exactly_the_illegal_moves_are_objected_to():
    for position in random_line(GAME, seed=3, plies=90)[::10]:
        view, levels, objections = board_view(position), level_labels(position), Objections(position)
        legal = {tuple(move_parts(move)[:2]) for move in GAME.rules.moves(position)}
        spots = [*PINS, *(square for square in SQUARE_NAMED if square[2:] in levels)]
        tries = {(origin, target) for origin in [*view.pieces, *view.boards] for target in spots if target != origin}
        assert {path for path in tries if not objections.to(list(path))} == legal
