"""Connect Four on an array. Row 0 is the bottom, and the board is as the player to move sees it."""

import numpy as np

ROWS, COLUMNS = 6, 7
EMPTY, MINE, THEIRS = 0, 1, 2
OTHER_VIEW = [EMPTY, THEIRS, MINE]
DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]


def start():
    """The board, the plies so far, and whether the last move has won."""
    return np.zeros((ROWS, COLUMNS), np.int8), 0, False


def turn(position):
    return position[1] % 2


def legal_moves(position):
    return [column for column in range(COLUMNS) if position[0][ROWS - 1, column] == EMPTY]


def run_length(board, row, column, up, right):
    """The mover's discs in a line from this cell, which is not counted."""
    row, column, length = row + up, column + right, 0
    while 0 <= row < ROWS and 0 <= column < COLUMNS and board[row, column] == MINE:
        row, column, length = row + up, column + right, length + 1
    return length


def play(position, column):
    before, row, has_won = position[0], 0, False
    while before[row, column] != EMPTY:
        row += 1
    for up, right in DIRECTIONS:
        has_won |= run_length(before, row, column, up, right) + run_length(before, row, column, -up, -right) >= 3
    board = np.empty((ROWS, COLUMNS), np.int8)
    for cell in range(ROWS * COLUMNS):
        board[cell // COLUMNS, cell % COLUMNS] = OTHER_VIEW[before[cell // COLUMNS, cell % COLUMNS]]
    board[row, column] = THEIRS
    return board, position[1] + 1, has_won


def result(position):
    _, plies, has_won = position
    if has_won:
        return 1 if plies % 2 else -1
    return 0 if plies == ROWS * COLUMNS else None


def cells(position):
    return position[0]
