"""How the 96 squares are numbered, and sets of squares as bitboards. Several squares may lie in one cell.

A set takes two bitboards: `main` for the fixed levels, `wings` for the pins. A square has the bit of its cell,
except on level N and pins 5, whose cells' bits are taken: those are shifted, in blocks, into free bits.
"""

from typing import NamedTuple

from plytune.engines.kernels.marks import count_bits, kernel, lowest_bit
from plytune.engines.tridchess.cells import MAIN_CELLS, WING_CELLS, area, cell_at

WINGS = 64  # the number of a square is its bit in `main`, or this plus its bit in `wings`
NO_SQUARE = 0
N_LEFT_SHIFT, N_RIGHT_SHIFT, QL5_SHIFT, KL5_SHIFT = 14, 8, 2, 10

MAIN_RANKS = {"W": range(1, 5), "N": range(3, 7), "B": range(5, 9)}
PIN_RANKS = {1: range(2), 2: range(4, 6), 3: range(2, 4), 4: range(6, 8), 5: range(4, 6), 6: range(8, 10)}
N_LEFT, N_RIGHT = area("ab", *MAIN_RANKS["N"]), area("cd", *MAIN_RANKS["N"])
QL5_CELLS, KL5_CELLS = area("za", *PIN_RANKS[5]), area("de", *PIN_RANKS[5])


def square_at(file: str, rank: int, level: str) -> int:
    cell = cell_at(file, rank)
    if level == "N":
        return cell - N_LEFT_SHIFT if file in "ab" else cell + N_RIGHT_SHIFT
    if level in MAIN_RANKS:
        return cell
    return WINGS + cell + {"QL5": QL5_SHIFT, "KL5": KL5_SHIFT}.get(level, 0)


class Squares(NamedTuple):
    main: int
    wings: int


@kernel
def cells_of(squares: Squares) -> int:
    main, wings = squares
    middle = (main & N_LEFT >> N_LEFT_SHIFT) << N_LEFT_SHIFT | main >> N_RIGHT_SHIFT & N_RIGHT
    fifth = wings >> QL5_SHIFT & QL5_CELLS | wings >> KL5_SHIFT & KL5_CELLS
    return main & MAIN_CELLS | middle | wings & WING_CELLS | fifth


@kernel
def within(squares: Squares, cells: int) -> Squares:
    """Those of the squares that lie in these cells."""
    main = cells & MAIN_CELLS | (cells & N_LEFT) >> N_LEFT_SHIFT | (cells & N_RIGHT) << N_RIGHT_SHIFT
    wings = cells & WING_CELLS | (cells & QL5_CELLS) << QL5_SHIFT | (cells & KL5_CELLS) << KL5_SHIFT
    return Squares(squares.main & main, squares.wings & wings)


@kernel
def without(squares: Squares, others: Squares) -> Squares:
    return Squares(squares.main & ~others.main, squares.wings & ~others.wings)


@kernel
def only(square: int) -> Squares:
    """The set that holds just this square."""
    bit = 1 << (square & WINGS - 1)
    return Squares(bit if square < WINGS else 0, 0 if square < WINGS else bit)


@kernel
def count_squares(squares: Squares) -> int:
    return count_bits(squares.main) + count_bits(squares.wings)


@kernel
def take_square(squares: Squares) -> tuple[int, Squares]:
    """The lowest-numbered of the squares, and the rest."""
    main, wings = squares
    square = lowest_bit(main) if main else WINGS + lowest_bit(wings)
    return square, Squares(main & main - 1, wings if main else wings & wings - 1)
