"""The tables of Tri-D chess.

Each piece of the mover adds its entries, and each of the other's subtracts them. Black sees the ranks, levels and pins
upside down. The kinds are bishop, rook, queen, knight, king and pawn, from 0. The phase is 256 times both sides'
material without pawns, divided by 62, and at most 256. The indexes are:

- `piece_squares`: the kind; then the square, rank by rank through the levels W, N and B and the pins QL1 to QL6 and
  KL1 to KL6.
- `king_distances`: 0 for the piece's own king and 1 for the enemy's; the kind; 9 plus the ranks that the piece is
  ahead of that king; the files between them.
"""

from plytune.engines.evaluation.tables import Table, first_entries
from plytune.engines.kernels.interface import EARLIEST, phase, table_entries
from plytune.engines.kernels.marks import implements, kernel, lookup
from plytune.engines.tridchess.board import (
    BISHOP,
    BLACK,
    KING,
    PAWN,
    WHITE,
    Board,
    all_pieces,
    kind_on,
    pieces,
    side_pieces,
)
from plytune.engines.tridchess.evaluation import FULL_FORCE, piece_material
from plytune.engines.tridchess.geometry import PLACES, cell_of
from plytune.engines.tridchess.squares import HEIGHT, WIDTH, WINGS, square_at, take_square

PIECE_KINDS = 6  # bishop, rook, queen, knight, king and pawn
RANK_GAPS, FILE_GAPS = 2 * HEIGHT - 1, WIDTH
TABLES = (
    Table("piece_squares", (PIECE_KINDS, len(PLACES)), "each piece on its square", phases=2),
    Table(
        "king_distances",
        (2, PIECE_KINDS, RANK_GAPS, FILE_GAPS),
        "the ranks and files between each piece and its own king, and the enemy's",
        phases=2,
    ),
)
PIECE_SQUARES, KING_DISTANCES, _ = first_entries(TABLES)
PLACE_COUNT = len(PLACES)

UPSIDE_DOWN = {"W": "B", "N": "N", "B": "W", "1": "6", "2": "5", "3": "4", "4": "3", "5": "2", "6": "1"}


def upside_down(square: int) -> int:
    file, rank, level = PLACES[square]
    return square_at(file, HEIGHT - 1 - rank, level[:-1] + UPSIDE_DOWN[level[-1]])


# By side and square: its number from 0 to 95, in the order of PLACES, as that side sees it.
place_of = lookup(
    list(PLACES).index(upside_down(square) if side else square) if square in PLACES else 0
    for side in (WHITE, BLACK)
    for square in range(2 * WINGS)
)
rank_of = lookup(cell_of(square) // WIDTH for square in range(2 * WINGS))
file_of = lookup(cell_of(square) % WIDTH for square in range(2 * WINGS))


@kernel
def gap(square: int, king: int, side: int) -> int:
    """The place in a table of how many ranks the square lies ahead of the king, and how many files beside it."""
    ranks = rank_of(king) - rank_of(square) if side else rank_of(square) - rank_of(king)
    return (ranks + HEIGHT - 1) * FILE_GAPS + abs(file_of(square) - file_of(king))


@kernel
def add_pieces(board: Board, side: int, entries: list[int], end: int) -> int:
    sign = 0 if side == board.turn else -1
    king, enemy_king = take_square(pieces(board, side, KING))[0], take_square(pieces(board, 1 - side, KING))[0]
    left = side_pieces(board, side)
    while left.main | left.wings:
        square, left = take_square(left)
        kind = min(kind_on(board, square), PAWN) - BISHOP
        by_own_king = KING_DISTANCES + kind * RANK_GAPS * FILE_GAPS
        by_enemy_king = by_own_king + PIECE_KINDS * RANK_GAPS * FILE_GAPS
        entries[end] = PIECE_SQUARES + kind * PLACE_COUNT + place_of(2 * WINGS * side + square) ^ sign
        entries[end + 1] = by_own_king + gap(square, king, side) ^ sign
        entries[end + 2] = by_enemy_king + gap(square, enemy_king, side) ^ sign
        end += 3
    return end


@implements(table_entries, Board)
def tridchess_entries(board: Board, entries: list[int]) -> int:
    return add_pieces(board, BLACK, entries, add_pieces(board, WHITE, entries, 0))


@implements(phase, Board)
def tridchess_phase(board: Board) -> int:
    force = piece_material(board, WHITE, all_pieces(board)) + piece_material(board, BLACK, all_pieces(board))
    return EARLIEST * min(force, 2 * FULL_FORCE) // (2 * FULL_FORCE)
