"""Reading the endgame tables of checkers: every position of up to four pieces, and those of five kings.

A position is turned so that the mover is Black. Its entry has two bytes. The first is 0 for a draw, and else 1 more
than the plies until the game ends, which are odd if the mover wins. The second is how many plies of the draw rule's 80
the winner needs, until the next capture or man's move.
"""

from collections.abc import Sequence
from itertools import accumulate
from math import comb

from plytune.engines.checkers.rules import BLACK, DRAW_PLIES, Board
from plytune.engines.checkers.tables import SQUARES, square_index, turned
from plytune.engines.kernels.interface import NOT_IN_TABLES, endgame_result
from plytune.engines.kernels.marks import byte_at, count_bits, implements, kernel, lookup, lowest_bit

MOST_PIECES = 5  # which must all be kings. The tables then take 32 MB


@kernel
def kind_bits(pieces: int) -> int:
    """The bits that tell what stands on a square: whose piece it is, and then whether it is a man."""
    return 1 if pieces == MOST_PIECES else 2


first_entry = lookup(accumulate((comb(SQUARES, n) << kind_bits(n) * n for n in range(MOST_PIECES + 1)), initial=0))
choices = lookup(comb(square, chosen) for chosen in range(MOST_PIECES + 1) for square in range(SQUARES))


@kernel
def entry_number(board: Board) -> int:
    """Entries are in the order of the number of pieces, then of the set of their squares, and then of their kinds."""
    other, occupied, kings = board.white, board.black | board.white, board.kings
    if board.turn != BLACK:
        other, occupied, kings = turned(board.black), turned(occupied), turned(kings)
    pieces = count_bits(occupied)
    rank = kinds = 0
    for piece in range(pieces):
        bit = lowest_bit(occupied)
        occupied &= occupied - 1
        rank += choices((piece + 1) * SQUARES + square_index(bit))
        kinds |= (other >> bit & 1 | (~kings >> bit & 1) << 1) << kind_bits(pieces) * piece
    return first_entry(pieces) + (rank << kind_bits(pieces) * pieces) + kinds


@implements(endgame_result, Board)
def checkers_endgame_result(board: Board, endgames: Sequence[int], size: int) -> tuple[int, int]:
    occupied = board.black | board.white
    if count_bits(occupied) > size or (count_bits(occupied) == MOST_PIECES and board.kings != occupied):
        return 0, NOT_IN_TABLES
    place = 2 * entry_number(board)
    plies = byte_at(endgames, place) - 1
    if plies < 0 or (plies > 0 and board.quiet_plies + byte_at(endgames, place + 1) > DRAW_PLIES):
        return 0, 0
    return 1 if plies & 1 else -1, plies
