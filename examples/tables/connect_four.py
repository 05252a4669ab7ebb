"""Connect Four with tables and no features. plytune learns what each pattern on the board is worth."""

from typing import NamedTuple

# A set of cells is an integer with seven bits for each column: six cells from the bottom up, and a gap.
COLUMNS = [0b111111 << 7 * column for column in range(7)]
BOARD = sum(COLUMNS)
BOTTOM = sum(1 << 7 * column for column in range(7))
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


def tables(position: Position) -> dict[str, list[tuple[int, int, int]]]:
    """The indexes at which each table is looked up. Their values add up, and count for the player to move."""
    mine, theirs = position[::-1] if turn(position) else position
    cells, lines = [], []
    for owner, own, other in ((0, mine, theirs), (1, theirs, mine)):
        cells += [(owner, bit % 7, bit // 7) for bit in range(48) if own >> bit & 1]
        for direction, step in zip((0, 1, 2, 1), DIRECTIONS, strict=True):  # both diagonals count alike
            free = BOARD & ~other
            open_lines = free & free >> step & free >> 2 * step & free >> 3 * step  # by their first cells
            line = 1 | 1 << step | 1 << 2 * step | 1 << 3 * step
            while open_lines:
                first_cell = open_lines & -open_lines
                open_lines ^= first_cell
                if count := (own & line * first_cell).bit_count():
                    lines.append((owner, direction, count - 1))
    return {"cells": cells, "lines": lines}


def phase(position: Position) -> float:
    """From 1 at the start to 0 when the board is full."""
    return 1 - (position.first | position.second).bit_count() / 42


def diagram(position: Position) -> str:
    """Optional: how a position is shown to a person."""
    rows = []
    for row in range(5, -1, -1):
        cells = [1 << 7 * column + row for column in range(7)]
        marks = ["X" if position.first & cell else "O" if position.second & cell else "." for cell in cells]
        rows.append(" ".join(marks))
    return "\n".join([*rows, "0 1 2 3 4 5 6"])
