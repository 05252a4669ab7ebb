"""The evaluation of checkers: Black's terms minus White's, whoever is to move."""

from plytune.engines.checkers.rules import (
    ALL_SQUARES,
    BLACK,
    BLACK_HOME_ROW,
    WHITE_HOME_ROW,
    Board,
    empty_squares,
    squares,
)
from plytune.engines.evaluation.terms import NOISE, Term, any_weight
from plytune.engines.kernels.interface import evaluate, mop_up
from plytune.engines.kernels.marks import count_bits, implements, kernel

TERMS = (
    Term("man", 100, 50, 200, 5, "men"),
    Term("king", 130, 80, 300, 8, "kings"),
    Term("back_row", 0, -40, 60, 3, "men that still guard their own back row"),
    Term("back_row_early", 0, -40, 60, 3, "the same, fading as pieces leave the board"),
    Term("bridge", 0, -40, 60, 3, "both men of the back-row bridge in place (1 and 3, or 30 and 32)"),
    Term("centre", 0, -30, 40, 2, "men on the eight centre squares"),
    Term("edge", 0, -30, 30, 2, "men on the left or right edge"),
    Term("advancement", 0, -15, 20, 1, "rows that the men have advanced"),
    Term("advancement_early", 0, -20, 15, 1, "the same, fading as pieces leave the board"),
    Term("mobility", 0, -15, 25, 1, "steps that are open"),
    Term("safe_mobility", 0, -15, 25, 1, "steps to a square that no enemy can step to"),
    Term("support", 0, -15, 25, 1, "friends directly behind a man"),
    Term("runaway", 0, -30, 80, 5, "men within three rows of crowning, with a path that no enemy can step onto"),
    Term("king_centre", 0, -30, 50, 3, "kings on the eight centre squares"),
    Term("trapped_king", 0, -80, 30, 4, "kings with no step to a square that no enemy can step to"),
    Term("trade", 0, -40, 120, 6, "the lead in pieces, growing as pieces leave the board"),
    Term(
        "pursuit", 0, -15, 30, 2, "for the side with more pieces: enemies within two steps of a king, and within four"
    ),
    NOISE,
)
# The index of each term's weight.
MAN, KING = range(2)
BACK_ROW, BACK_ROW_EARLY, BRIDGE, CENTRE, EDGE, ADVANCEMENT, ADVANCEMENT_EARLY = range(2, 9)
MOBILITY, SAFE_MOBILITY, SUPPORT, RUNAWAY, KING_CENTRE, TRAPPED_KING, TRADE, PURSUIT = range(9, len(TERMS) - 1)

ALL_PIECES = 24
MOP_UP_PIECES = 7
CENTRE_SQUARES = squares(10, 11, 14, 15, 18, 19, 22, 23)
EDGE_SQUARES = squares(4, 5, 12, 13, 20, 21, 28, 29)
DOUBLE_CORNERS = squares(1, 5, 28, 32)
BLACK_BRIDGE, WHITE_BRIDGE = squares(1, 3), squares(30, 32)
# The squares whose row, counted from 0 on Black's side, has this binary digit.
ROW_ONES, ROW_TWOS, ROW_FOURS = (squares(*(n + 1 for n in range(32) if n // 4 & digit)) for digit in (1, 2, 4))


@kernel
def below(pieces: int) -> int:
    return (pieces << 4 | pieces << 5) & ALL_SQUARES


@kernel
def above(pieces: int) -> int:
    return (pieces >> 4 | pieces >> 5) & ALL_SQUARES


@kernel
def around(pieces: int) -> int:
    return below(pieces) | above(pieces)


@kernel
def lead(black: int, white: int) -> int:
    return count_bits(black) - count_bits(white)


@kernel
def row_sum(pieces: int) -> int:
    return count_bits(pieces & ROW_ONES) + 2 * count_bits(pieces & ROW_TWOS) + 4 * count_bits(pieces & ROW_FOURS)


@kernel
def steps(down: int, up: int, targets: int) -> int:
    """How many steps lead onto `targets`, for pieces that go down and pieces that go up."""
    downwards = count_bits(down << 4 & targets) + count_bits(down << 5 & targets)
    return downwards + count_bits(up >> 4 & targets) + count_bits(up >> 5 & targets)


@kernel
def closeness(kings: int, enemies: int) -> int:
    """The enemies within two steps of a king, plus those within four."""
    near = kings | around(kings)
    near |= around(near)
    further = near | around(near)
    further |= around(further)
    return count_bits(near & enemies) + count_bits(further & enemies)


@kernel
def runaways(black_men: int, white_men: int, black_safe: int, white_safe: int) -> int:
    black_from = above(WHITE_HOME_ROW & black_safe)
    white_from = below(BLACK_HOME_ROW & white_safe)
    for _ in range(2):
        black_from |= above(black_from & black_safe)
        white_from |= below(white_from & white_safe)
    return lead(black_men & black_from, white_men & white_from)


@implements(evaluate, Board)
def checkers_evaluate(board: Board, weights: list[int]) -> int:
    black, white, empty = board.black, board.white, empty_squares(board)
    black_kings, white_kings = black & board.kings, white & board.kings
    black_men, white_men = black ^ black_kings, white ^ white_kings
    value = weights[MAN] * lead(black_men, white_men) + weights[KING] * lead(black_kings, white_kings)
    if not any_weight(weights, BACK_ROW, PURSUIT):  # the start weights and the referee count only material
        return value

    black_safe = empty & ~(above(white) | below(white_kings))
    white_safe = empty & ~(below(black) | above(black_kings))
    pieces, piece_lead = count_bits(black | white), lead(black, white)
    back_row = lead(black_men & BLACK_HOME_ROW, white_men & WHITE_HOME_ROW)
    advancement = row_sum(black_men) - (7 * count_bits(white_men) - row_sum(white_men))

    value += weights[BACK_ROW] * back_row
    value += weights[BRIDGE] * ((black_men & BLACK_BRIDGE == BLACK_BRIDGE) - (white_men & WHITE_BRIDGE == WHITE_BRIDGE))
    value += weights[CENTRE] * lead(black_men & CENTRE_SQUARES, white_men & CENTRE_SQUARES)
    value += weights[EDGE] * lead(black_men & EDGE_SQUARES, white_men & EDGE_SQUARES)
    value += weights[ADVANCEMENT] * advancement
    value += weights[MOBILITY] * (steps(black, black_kings, empty) - steps(white_kings, white, empty))
    value += weights[SAFE_MOBILITY] * (steps(black, black_kings, black_safe) - steps(white_kings, white, white_safe))
    value += weights[SUPPORT] * (steps(black, 0, black_men) - steps(0, white, white_men))
    value += weights[RUNAWAY] * runaways(black_men, white_men, black_safe, white_safe)

    if board.kings:
        value += weights[KING_CENTRE] * lead(black_kings & CENTRE_SQUARES, white_kings & CENTRE_SQUARES)
        value += weights[TRAPPED_KING] * lead(black_kings & ~around(black_safe), white_kings & ~around(white_safe))
        if piece_lead > 0:
            value += weights[PURSUIT] * closeness(black_kings, white)
        if piece_lead < 0:
            value -= weights[PURSUIT] * closeness(white_kings, black)

    early = (weights[BACK_ROW_EARLY] * back_row + weights[ADVANCEMENT_EARLY] * advancement) * pieces
    late = weights[TRADE] * piece_lead * (ALL_PIECES - pieces)
    return value + int((early + late) / ALL_PIECES)  # towards zero, so that neither colour gains by rounding


@implements(mop_up, Board)
def checkers_mop_up(board: Board) -> int:
    """The side with more pieces should trade them, bring its kings near, and drive the other from a double corner."""
    pieces, piece_lead = count_bits(board.black | board.white), lead(board.black, board.white)
    if pieces > MOP_UP_PIECES or piece_lead == 0:
        return 0
    strong, weak = (board.black, board.white) if piece_lead > 0 else (board.white, board.black)
    reach = weak | around(weak)
    nearness = 0
    for _ in range(5):
        reach |= around(reach)
        nearness += count_bits(reach & strong & board.kings)
    progress = 4 * (MOP_UP_PIECES - pieces) + 2 * nearness // count_bits(strong) + 2 * (weak & DOUBLE_CORNERS == 0)
    return progress if (piece_lead > 0) == (board.turn == BLACK) else -progress
