"""How the 60 cells and the 96 squares are numbered, and sets of either as bitboards.

Seen from above, the game is a grid of 6 by 10 cells, numbered rank by rank. A set of cells is one bitboard. Attacks
depend on cells alone, whatever the level. Several squares may lie in one cell.

A set of squares takes two bitboards: `main` for the fixed levels, `wings` for the pins. A square has its cell's bit,
except on level N and pins 5, whose cells' bits are taken: those are shifted, in blocks, into free bits.
"""

from typing import NamedTuple

from plytune.engines.kernels.marks import count_bits, kernel, lowest_bit

FILES = "zabcde"
WIDTH, HEIGHT = len(FILES), 10
CELLS = range(WIDTH * HEIGHT)


def cell_at(file: str, rank: int) -> int:
    return rank * WIDTH + FILES.index(file)


def area(files: str, *ranks: int) -> int:
    return sum(1 << cell_at(file, rank) for file in files for rank in ranks)


ALL_CELLS = area(FILES, *range(HEIGHT))
MAIN_CELLS = area("abcd", *range(1, 9))
WING_CELLS = area("zade", *range(HEIGHT))
FILE_Z, FILE_E = area("z", *range(HEIGHT)), area("e", *range(HEIGHT))


@kernel
def ahead(cells: int, side: int) -> int:
    return cells >> WIDTH if side else (cells & ALL_CELLS >> WIDTH) << WIDTH


@kernel
def beside(cells: int) -> int:
    return (cells & ~FILE_Z) >> 1 | (cells & ~FILE_E) << 1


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
