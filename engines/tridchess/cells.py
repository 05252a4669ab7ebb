"""The game seen from above: a grid of 6 by 10 cells, numbered rank by rank.

A set of cells is one bitboard. Attacks depend on cells alone, whatever the level.
"""

from plytune.engines.kernels.marks import kernel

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
