"""The cells that each kind of piece attacks, and whether a king is in check."""

from typing import NamedTuple

from plytune.engines.kernels.marks import highest_bit, kernel, lookup, lowest_bit
from plytune.engines.tridchess.board import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, Board, all_pieces, pieces
from plytune.engines.tridchess.squares import CELLS, HEIGHT, WIDTH, ahead, beside, cells_of


class Army(NamedTuple):
    """The cells in which one side has each kind of piece."""

    pawns: int
    knights: int
    bishops: int
    rooks: int
    queens: int
    king: int


@kernel
def pawn_reach(cells: int, side: int) -> int:
    return beside(ahead(cells, side))


def walk(cell: int, files: int, ranks: int, steps: int = HEIGHT) -> int:
    """The cells met by repeating a step, up to the edge of the grid."""
    rank, file = divmod(cell, WIDTH)
    path = ((file + n * files, rank + n * ranks) for n in range(1, steps + 1))
    return sum(1 << r * WIDTH + f for f, r in path if 0 <= f < WIDTH and 0 <= r < HEIGHT)


def leaps(cell: int, *squared_lengths: int) -> int:
    offsets = range(-2, 3)
    return sum(walk(cell, f, r, 1) for f in offsets for r in offsets if f * f + r * r in squared_lengths)


LINES = ((1, 0), (0, 1), (1, 1), (-1, 1))  # as steps of files and ranks, towards higher cells
ALONG_RANK, ALONG_FILE, RISING, FALLING = range(len(LINES))

king_reach = lookup(leaps(cell, 1, 2) for cell in CELLS)
knight_reach = lookup(leaps(cell, 5) for cell in CELLS)
ray_up = lookup(walk(cell, f, r) for cell in CELLS for f, r in LINES)
ray_down = lookup(walk(cell, -f, -r) for cell in CELLS for f, r in LINES)


@kernel
def slide(cell: int, line: int, occupied: int) -> int:
    """The cells along a line, both ways, up to and including the first that is occupied."""
    up, down = ray_up(4 * cell + line), ray_down(4 * cell + line)
    above, nearest_below = up & occupied, 1 << highest_bit(down & occupied | 1)
    return (up | down) & (above ^ above - nearest_below)  # the borrow runs from one blocker to the other


@kernel
def rook_reach(cell: int, occupied: int) -> int:
    return slide(cell, ALONG_RANK, occupied) | slide(cell, ALONG_FILE, occupied)


@kernel
def bishop_reach(cell: int, occupied: int) -> int:
    return slide(cell, RISING, occupied) | slide(cell, FALLING, occupied)


@kernel
def army_of(board: Board, side: int) -> Army:
    return Army(
        cells_of(pieces(board, side, PAWN)),
        cells_of(pieces(board, side, KNIGHT)),
        cells_of(pieces(board, side, BISHOP)),
        cells_of(pieces(board, side, ROOK)),
        cells_of(pieces(board, side, QUEEN)),
        cells_of(pieces(board, side, KING)),
    )


@kernel
def reach(kind: int, cell: int, occupied: int) -> int:
    """The cells that a knight, bishop, rook or queen attacks."""
    if kind == KNIGHT:
        return knight_reach(cell)
    return (bishop_reach(cell, occupied) if kind & BISHOP else 0) | (rook_reach(cell, occupied) if kind & ROOK else 0)


@kernel
def attackers(army: Army, side: int, cell: int, occupied: int) -> int:
    """The cells from which the army of `side` attacks a cell, found by looking outward as each kind of piece."""
    return (
        pawn_reach(1 << cell, 1 - side) & army.pawns
        | knight_reach(cell) & army.knights
        | bishop_reach(cell, occupied) & (army.bishops | army.queens)
        | rook_reach(cell, occupied) & (army.rooks | army.queens)
        | king_reach(cell) & army.king
    )


@kernel
def shield_cells(enemy: Army, king: int, occupied: int) -> int:
    """The cells that may hold a pinned piece: the nearest on a line from the king, if a slider lies behind one."""
    straight, diagonal = rook_reach(king, occupied), bishop_reach(king, occupied)
    if not rook_reach(king, occupied & ~straight) & (enemy.rooks | enemy.queens):
        straight = 0
    if not bishop_reach(king, occupied & ~diagonal) & (enemy.bishops | enemy.queens):
        diagonal = 0
    return straight | diagonal


@kernel
def in_check(board: Board, side: int) -> bool:
    king = lowest_bit(cells_of(pieces(board, side, KING)))
    return attackers(army_of(board, 1 - side), 1 - side, king, cells_of(all_pieces(board))) != 0
