"""Tetris on 10 by 10, for one player, who turns and drops each piece, and scores the lines cleared."""

from typing import NamedTuple

import numpy as np

PLAYERS = 1
SIZE = 10
FULL = 2**SIZE - 1
NO_PIECE = -1
PIECE_NAMES, COLUMN_NAMES = "IOSZTLJ", "abcdefghij"
ONES = [row.bit_count() for row in range(4 * 2**SIZE)]

# Every way to turn each piece, with its rows from the bottom up. A move is 10 times a turn's number, plus a column.
PIECES = [["####", "#/#/#/#"], ["##/##"], ["##./.##", ".#/##/#."], [".##/##.", "#./##/.#"]]
PIECES += [["###/.#.", ".#./###", "#./##/#.", ".#/##/.#"], ["###/..#", "#../###", "##/#./#.", ".#/.#/##"]]
PIECES += [["###/#..", "..#/###", "##/.#/.#", "#./#./##"]]
TURNS = [turn.split("/") for piece in PIECES for turn in piece]
FIRST_TURN = [sum(map(len, PIECES[:piece])) for piece in range(len(PIECES) + 1)]
WIDTH, HEIGHT = [len(turn[0]) for turn in TURNS], [len(turn) for turn in TURNS]
BITS = [
    [sum(1 << at for at, mark in enumerate(row) if mark == "#") for row in [*turn, "", "", ""][:4]] for turn in TURNS
]


class Position(NamedTuple):
    rows: np.ndarray  # from the bottom up. A row is a number with a bit for each cell
    piece: int  # that must be dropped
    lines: int
    landing_height: float  # of the last piece's middle
    eroded_cells: int  # the lines that it cleared, times its own cells in them


def start() -> Position:
    return Position(np.zeros(SIZE, np.int64), NO_PIECE, 0, 0.0, 0)


def turn(position: Position) -> int:
    """-1 where chance moves, and else the one player's seat."""
    return -1 if position.piece == NO_PIECE else 0


def legal_moves(position: Position) -> list[int]:
    """The pieces that may come, which are equally likely, or else the ways to drop the piece below the top."""
    if position.piece == NO_PIECE:
        return list(range(len(FIRST_TURN) - 1))
    moves = []
    for way in range(FIRST_TURN[position.piece], FIRST_TURN[position.piece + 1]):
        for column in range(SIZE - WIDTH[way] + 1):
            if landing_row(position.rows, way, column) + HEIGHT[way] <= SIZE:
                moves.append(10 * way + column)
    return moves


def landing_row(rows: np.ndarray, way: int, column: int) -> int:
    for bottom in range(SIZE - 1, -1, -1):
        for part in range(min(HEIGHT[way], SIZE - bottom)):
            if rows[bottom + part] & BITS[way][part] << column:
                return bottom + 1
    return 0


def play(position: Position, move: int) -> Position:
    if position.piece == NO_PIECE:
        return Position(position.rows, move, position.lines, 0.0, 0)
    way, column = divmod(move, 10)
    bottom = landing_row(position.rows, way, column)
    rows = np.zeros(SIZE, np.int64)
    cleared = own_cells = 0
    for height in range(SIZE):
        part = BITS[way][height - bottom] << column if 0 <= height - bottom < 4 else 0
        if position.rows[height] | part == FULL:
            cleared += 1
            own_cells += ONES[part]
        else:
            rows[height - cleared] = position.rows[height] | part
    return Position(rows, NO_PIECE, position.lines + cleared, bottom + (HEIGHT[way] - 1) / 2, cleared * own_cells)


def result(position: Position) -> int | None:
    """The final score, or None while play goes on."""
    if position.piece == NO_PIECE or position.rows[SIZE - 2] == 0 or len(legal_moves(position)) > 0:
        return None
    return position.lines


def score(position: Position) -> int:
    """The points so far, which count for a game that reaches the cap."""
    return position.lines


def features(position: Position) -> dict[str, float]:
    """The eight features of Thiery and Scherrer. The walls and the floor count as filled."""
    rows = position.rows
    row_transitions = holes = wells = hole_depth = rows_with_holes = 0
    column_transitions = ONES[FULL ^ rows[0]]
    above = covered = 0  # the row above, and the columns with anything above
    for height in range(SIZE - 1, -1, -1):
        row = rows[height]
        walled = 1 << SIZE + 1 | row << 1 | 1
        row_transitions += ONES[(walled ^ walled >> 1) & (2 * FULL + 1)]
        column_transitions += ONES[row ^ above]
        holes += ONES[covered & ~row]
        rows_with_holes += covered & ~row != 0
        hole_depth += filled_above(rows, height, covered & ~row)
        wells += empty_below(rows, height, walled & walled >> 2 & ~row & FULL)
        above, covered = row, covered | row
    return {
        "landing_height": position.landing_height,
        "eroded_cells": position.eroded_cells,
        "row_transitions": row_transitions,
        "column_transitions": column_transitions,
        "holes": holes,
        "wells": wells,
        "hole_depth": hole_depth,
        "rows_with_holes": rows_with_holes,
    }


def filled_above(rows: np.ndarray, height: int, columns: int) -> int:
    """The filled cells above this height in these columns."""
    count = 0
    while columns and height + 1 < SIZE:
        height += 1
        count += ONES[rows[height] & columns]
    return count


def empty_below(rows: np.ndarray, height: int, columns: int) -> int:
    """The empty cells from this height down to the first filled one, in these columns."""
    count = 0
    while columns and height >= 0:
        columns &= ~rows[height]
        count += ONES[columns]
        height -= 1
    return count


def name_of_move(position: Position, move: int) -> str:
    """Optional: what a person who plays sees and types. T2-c drops the T, in its second turn, from column c on."""
    if position.piece == NO_PIECE:
        return PIECE_NAMES[move]
    way, column = divmod(move, 10)
    return f"{PIECE_NAMES[position.piece]}{way - FIRST_TURN[position.piece] + 1}-{COLUMN_NAMES[column]}"


def diagram(position: Position) -> str:
    """The well, the lines so far, and each turn of the piece to drop."""
    well = ["".join("#" if row >> column & 1 else "." for column in range(SIZE)) for row in position.rows[::-1]]
    parts = ["\n".join([*well, COLUMN_NAMES]), f"Lines: {position.lines}"]
    for number, turn in enumerate([] if position.piece == NO_PIECE else PIECES[position.piece], start=1):
        parts.append("\n".join([f"{PIECE_NAMES[position.piece]}{number}:", *turn.split("/")[::-1]]))
    return "\n\n".join(parts)
