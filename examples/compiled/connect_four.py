"""Connect Four as kernels, which plytune compiles to machine code together with its search.

A kernel uses integers only, builds no list or dict, and calls only other kernels.
"""

from typing import NamedTuple

from plytune import compiled as rules
from plytune.compiled import combine, count_bits, implements, kernel

TERMS = ["centre", "edge", "threats", "lasting_threats"]  # the config's weights, in its order

# A set of cells is an integer with seven bits for each column: six cells from the bottom up, and a gap.
COLUMN = 0b111111
BOTTOM = sum(1 << 7 * column for column in range(7))
BOARD = BOTTOM * COLUMN
CENTRE = COLUMN << 21
EDGES = COLUMN | COLUMN << 42
ODD_ROWS = BOTTOM * 0b010101
DIRECTIONS = (1, 6, 7, 8)


class Position(NamedTuple):
    first: int  # the cells of the player who moved first
    second: int
    turn: int


def start() -> Position:
    return Position(0, 0, 0)


@kernel
def is_lost(position: Position) -> bool:
    """Whether the player who has just moved has four in a row."""
    cells = position.first if position.turn else position.second
    for step in DIRECTIONS:
        pairs = cells & cells >> step
        if pairs & pairs >> 2 * step:
            return True
    return False


@kernel
def threats(cells: int) -> int:
    """The cells that would make four in a row."""
    found = 0
    for step in DIRECTIONS:
        above = (cells & BOARD >> step) << step  # masked first, so that no bit passes the 63rd
        two_above = (above & cells & BOARD >> step) << step
        three_above = (two_above & cells & BOARD >> step) << step
        two_below = cells >> step & cells >> 2 * step
        found |= three_above | two_above & cells >> step | two_below & (cells >> 3 * step | above)
    return found


@implements(rules.legal_moves, Position)
def legal_moves(position: Position, moves: list[int], end: int) -> int:
    """Write the moves into `moves` from index `end` on, and return the new end. A finished game has none."""
    if not is_lost(position):
        for column in range(7):
            if ~(position.first | position.second) & COLUMN << 7 * column:
                moves[end] = column
                end += 1
    return end


@implements(rules.play, Position)
def play(position: Position, column: int) -> Position:
    cell = ((position.first | position.second) + BOTTOM) & COLUMN << 7 * column
    if position.turn:
        return Position(position.first, position.second | cell, 0)
    return Position(position.first | cell, position.second, 1)


@implements(rules.final_margin, Position)
def final_margin(position: Position) -> int:
    """For the player to move in a finished game."""
    return -1 if is_lost(position) else 0


@implements(rules.is_calm, Position)
def is_calm(position: Position) -> bool:
    """Whether the evaluation may be asked."""
    return not is_lost(position) and position.first | position.second != BOARD


@implements(rules.board_key, Position)
def board_key(position: Position) -> int:
    return combine(position.first, position.second)


@implements(rules.evaluate, Position)
def evaluate(position: Position, weights: list[int]) -> int:
    """For the player who moved first."""
    first, second = position.first, position.second
    empty = BOARD & ~(first | second)
    mine, theirs = threats(first) & empty, threats(second) & empty
    return (
        weights[0] * (count_bits(first & CENTRE) - count_bits(second & CENTRE))
        + weights[1] * (count_bits(first & EDGES) - count_bits(second & EDGES))
        + weights[2] * (count_bits(mine) - count_bits(theirs))
        + weights[3] * (count_bits(mine & ODD_ROWS) - count_bits(theirs & ~ODD_ROWS))
    )


def diagram(position: Position) -> str:
    """Optional: how a position is shown to a person."""
    rows = []
    for row in range(5, -1, -1):
        cells = [1 << 7 * column + row for column in range(7)]
        marks = ["X" if position.first & cell else "O" if position.second & cell else "." for cell in cells]
        rows.append(" ".join(marks))
    return "\n".join([*rows, "0 1 2 3 4 5 6"])
