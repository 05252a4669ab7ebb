"""The shapes of a grid's patterns: those that a grid has by default, and their mirror images."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product

from plytune.engines.kernels.interface import MAX_ENTRIES

LONGEST_LINE = 4
MAX_FILLINGS = 729  # of a default shape. With many states the shapes are smaller, so that games can visit their entries

Offset = tuple[int, int]  # a row and a column
Shape = tuple[Offset, ...]
Pattern = tuple[int, ...]  # the cells that a shape covers in one place. Cells are numbered row by row
ShapeKind = Callable[[int, int, int], list[Shape]]  # gives its shapes for a grid's rows, columns and states

# Where each mirror takes an offset, up to a shift.
MIRRORS: dict[str, Callable[[int, int], Offset]] = {
    "left-right": lambda row, column: (row, -column),
    "up-down": lambda row, column: (-row, column),
    "diagonal": lambda row, column: (column, row),
    "half-turn": lambda row, column: (-row, -column),
}


def line_length(states: int) -> int:
    return max(length for length in range(1, LONGEST_LINE + 1) if states**length <= MAX_FILLINGS)


def straight_lines(rows: int, columns: int, states: int) -> list[Shape]:
    across = tuple((0, step) for step in range(min(line_length(states), columns)))
    down = tuple((step, 0) for step in range(min(line_length(states), rows)))
    return [line for line in (across, down) if len(line) > 1] or [across]


def diagonal_lines(rows: int, columns: int, states: int) -> list[Shape]:
    length = min(line_length(states), rows, columns)
    falling = tuple((step, step) for step in range(length))
    rising = tuple((step, length - 1 - step) for step in range(length))
    return [falling, rising] if length > 1 else []


def cell_blocks(height: int, width: int, rows: int, columns: int, states: int) -> list[Shape]:
    """Blocks of this size, both lying and standing."""
    if states ** (height * width) > MAX_FILLINGS:
        return []
    sizes = dict.fromkeys([(height, width), (width, height)])
    return [tuple(product(range(high), range(wide))) for high, wide in sizes if high <= rows and wide <= columns]


# A stored table that lists no shapes has the basic ones, so these must never change. The default ones may.
BASIC_SHAPES: tuple[ShapeKind, ...] = (straight_lines, diagonal_lines, partial(cell_blocks, 2, 2))
DEFAULT_SHAPES: tuple[ShapeKind, ...] = (*BASIC_SHAPES, partial(cell_blocks, 2, 3))


def fitting_shapes(kinds: Iterable[ShapeKind], rows: int, columns: int, states: int) -> tuple[Shape, ...]:
    """The shapes of each kind in turn. A large board leaves out a kind for whose patterns a position has no room."""
    shapes: tuple[Shape, ...] = ()
    for kind in kinds:
        more = (*shapes, *kind(rows, columns, states))
        if sum(len(list(placements(shape, rows, columns))) for shape in more) <= MAX_ENTRIES:
            shapes = more
    return shapes


def placements(shape: Shape, rows: int, columns: int) -> Iterator[Pattern]:
    """Every place on the board for a shape whose least row and column are 0."""
    lowest, rightmost = map(max, zip(*shape, strict=True))
    for top, left in product(range(rows - lowest), range(columns - rightmost)):
        yield tuple((top + row) * columns + left + column for row, column in shape)


def in_the_corner(offsets: Sequence[Offset]) -> Shape:
    """The offsets, shifted so that their least row and column are 0."""
    top, left = map(min, zip(*offsets, strict=True))
    return tuple((row - top, column - left) for row, column in offsets)


def reflected_shape(offsets: Iterable[Offset], mirror: str) -> Shape:
    return in_the_corner([MIRRORS[mirror](row, column) for row, column in offsets])


def with_mirror_images(shapes: Iterable[Shape], mirrors: Sequence[str]) -> tuple[Shape, ...]:
    """The shapes, and then all their other images. Shapes that cover the same cells count once."""
    found: dict[frozenset[Offset], Shape] = {}
    waiting = [in_the_corner(shape) for shape in shapes]
    for shape in waiting:
        if frozenset(shape) not in found:
            found[frozenset(shape)] = shape
            waiting += [reflected_shape(shape, mirror) for mirror in mirrors]
    return tuple(found.values())
