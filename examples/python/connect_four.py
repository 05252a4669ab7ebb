"""Connect Four in plain Python. plytune supplies the search, the openings and the referee."""

from typing import NamedTuple

# A set of cells is an integer with seven bits for each column: six cells from the bottom up, and a gap.
COLUMNS = [0b111111 << 7 * column for column in range(7)]
BOARD = sum(COLUMNS)
BOTTOM = sum(1 << 7 * column for column in range(7))
ODD_ROWS = BOTTOM * 0b010101  # the first, third and fifth
DIRECTIONS = (1, 6, 7, 8)  # up, down-right, right, up-right


class Position(NamedTuple):
    first: int  # the cells of the player who moved first
    second: int


def start() -> Position:
    return Position(0, 0)


def turn(position: Position) -> int:
    """0 if the player who moved first is to move, else 1."""
    return (position.first | position.second).bit_count() % 2


def legal_moves(position: Position) -> list[int]:
    empty = ~(position.first | position.second)
    return [column for column in range(7) if empty & COLUMNS[column]]


def play(position: Position, column: int) -> Position:
    """Returns a new position, and leaves the old one alone."""
    first, second = position
    cell = ((first | second) + BOTTOM) & COLUMNS[column]
    return Position(first, second | cell) if turn(position) else Position(first | cell, second)


def result(position: Position) -> int | None:
    """1 if the player who moved first has won, -1 if the other has, 0 for a draw, and None while play goes on."""
    cells, winner = (position.first, 1) if turn(position) else (position.second, -1)  # who has just moved
    for step in DIRECTIONS:
        pairs = cells & cells >> step
        if pairs & pairs >> 2 * step:
            return winner
    return 0 if position.first | position.second == BOARD else None


def threats(cells: int) -> int:
    """The cells that would make four in a row."""
    found = 0
    for step in DIRECTIONS:
        found |= cells << step & cells << 2 * step & (cells << 3 * step | cells >> step)
        found |= cells >> step & cells >> 2 * step & (cells >> 3 * step | cells << step)
    return found


def features(position: Position) -> dict[str, int]:
    """Each is the first player's amount less the other's. The config gives each a weight."""
    first, second = position
    empty = BOARD & ~(first | second)
    mine, theirs = threats(first) & empty, threats(second) & empty
    return {
        "centre": (first & COLUMNS[3]).bit_count() - (second & COLUMNS[3]).bit_count(),
        "edge": (first & (COLUMNS[0] | COLUMNS[6])).bit_count() - (second & (COLUMNS[0] | COLUMNS[6])).bit_count(),
        "threats": mine.bit_count() - theirs.bit_count(),
        # When the board fills up, the first player gets the odd rows and the other the even ones.
        "lasting_threats": (mine & ODD_ROWS).bit_count() - (theirs & ~ODD_ROWS).bit_count(),
    }


def diagram(position: Position) -> str:
    """Optional: how a position is shown to a person."""
    rows = []
    for row in range(5, -1, -1):
        cells = [1 << 7 * column + row for column in range(7)]
        marks = ["X" if position.first & cell else "O" if position.second & cell else "." for cell in cells]
        rows.append(" ".join(marks))
    return "\n".join([*rows, "0 1 2 3 4 5 6"])
