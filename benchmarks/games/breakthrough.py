"""Breakthrough on 6 by 6. Each player sees its pawns start in the first two rows. A move is a cell and a direction."""

import numpy as np

SIZE = 6
EMPTY, MINE, THEIRS = 0, 1, 2
OTHER_VIEW = [EMPTY, THEIRS, MINE]


def start():
    board = np.zeros((SIZE, SIZE), np.int8)
    board[:2], board[-2:] = MINE, THEIRS
    return board, 0


def turn(position):
    return position[1]


def legal_moves(position):
    board, moves = position[0], []
    for row in range(SIZE - 1):
        for column in range(SIZE):
            for to in range(max(0, column - 1), min(SIZE, column + 2)):
                target = board[row + 1, to]
                if board[row, column] == MINE and (target == EMPTY or (target == THEIRS and to != column)):
                    moves.append((row, column, to))
    return moves


def play(position, move):
    row, column, to = move
    board = np.empty((SIZE, SIZE), np.int8)
    for cell in range(SIZE * SIZE):
        board[SIZE - 1 - cell // SIZE, cell % SIZE] = OTHER_VIEW[position[0][cell // SIZE, cell % SIZE]]
    board[SIZE - 1 - row, column], board[SIZE - 2 - row, to] = EMPTY, THEIRS
    return board, 1 - position[1]


def result(position):
    board, mover = position
    if THEIRS in board[0] or MINE not in board:
        return 1 if mover else -1
    return None


def cells(position):
    return position[0]
