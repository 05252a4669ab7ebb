"""Othello as plain loops over an array."""

from typing import NamedTuple

import numpy as np

EMPTY, MINE, THEIRS = 0, 1, 2
PASS = 64
DIRECTIONS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


class Position(NamedTuple):
    board: np.ndarray  # as the player to move sees it
    turn: int


def start():
    board = np.zeros((8, 8), np.int8)
    board[4, 3] = board[3, 4] = MINE
    board[3, 3] = board[4, 4] = THEIRS
    return Position(board, 0)


def turn(position):
    return position.turn


def flipped(board, row, column, down, right, mover):
    """How many discs a move to this square turns over in one direction."""
    count = 0
    row, column = row + down, column + right
    while 0 <= row < 8 and 0 <= column < 8 and board[row, column] != EMPTY:
        if board[row, column] == mover:
            return count
        row, column, count = row + down, column + right, count + 1
    return 0


def is_legal(board, row, column, mover):
    if board[row, column] == EMPTY:
        for down, right in DIRECTIONS:
            if flipped(board, row, column, down, right, mover):
                return True
    return False


def can_move(board, mover):
    for square in range(64):  # noqa: SIM110
        if is_legal(board, square // 8, square % 8, mover):
            return True
    return False


def legal_moves(position):
    moves = [square for square in range(64) if is_legal(position.board, square // 8, square % 8, MINE)]
    return moves if moves else [PASS]


def play(position, move):
    board = position.board.copy()
    if move != PASS:
        row, column = move // 8, move % 8
        for down, right in DIRECTIONS:
            for step in range(1, flipped(board, row, column, down, right, MINE) + 1):
                board[row + step * down, column + step * right] = MINE
        board[row, column] = MINE
    for row in range(8):
        for column in range(8):
            if board[row, column] != EMPTY:
                board[row, column] = MINE + THEIRS - board[row, column]
    return Position(board, 1 - position.turn)


def result(position):
    if can_move(position.board, MINE) or can_move(position.board, THEIRS):
        return None
    lead = np.sum(position.board == MINE) - np.sum(position.board == THEIRS)
    return int(np.sign(-lead if position.turn else lead))


def cells(position):
    return position.board
