"""Ultimate Tic-Tac-Toe on an array. A move is a cell, and its place in its small board names the next small board."""

import numpy as np

EMPTY, MINE, THEIRS, PLAYABLE = 0, 1, 2, 3
OPEN, FULL = 0, 3  # a small board that nobody has won
ANY_BOARD = -1
LINES = np.array([[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]])


def start():
    """The marks by small board and place, the winner of each small board, the next board, the turn and the winner."""
    return np.zeros((9, 9), np.int8), np.zeros(9, np.int8), ANY_BOARD, 0, 0


def turn(position):
    return position[3]


def may_play_in(position, board):
    _, winners, next_board, _, _ = position
    return winners[board] == OPEN and next_board in (ANY_BOARD, board)


def legal_moves(position):
    moves = []
    for board in range(9):
        if may_play_in(position, board):
            for place in range(9):
                if position[0][board, place] == EMPTY:
                    moves.append(9 * board + place)
    return moves


def has_line(marks, mark):
    for line in range(len(LINES)):
        if marks[LINES[line, 0]] == mark and marks[LINES[line, 1]] == mark and marks[LINES[line, 2]] == mark:
            return True
    return False


def play(position, move):
    marks, winners, player = position[0].copy(), position[1].copy(), position[3]
    board, place = divmod(move, 9)
    mark, winner = player + 1, 0
    marks[board, place] = mark
    if has_line(marks[board], mark):
        winners[board] = mark
        winner = mark if has_line(winners, mark) else 0
    elif marks[board].min() != EMPTY:
        winners[board] = FULL
    return marks, winners, place if winners[place] == OPEN else ANY_BOARD, 1 - player, winner


def result(position):
    _, winners, _, _, winner = position
    if winner:
        return 1 if winner == 1 else -1
    return 0 if winners.min() != OPEN else None


def cells(position):
    """The 9 by 9 cells as the player to move sees them. A small board that is won is full of its winner's marks."""
    marks, winners, _, player, _ = position
    seen = np.empty((9, 9), np.int8)
    for board in range(9):
        empty = PLAYABLE if may_play_in(position, board) else EMPTY
        is_won = winners[board] != OPEN and winners[board] != FULL
        for place in range(9):
            mark = winners[board] if is_won else marks[board, place]
            state = empty if mark == EMPTY else MINE if mark == player + 1 else THEIRS
            seen[board // 3 * 3 + place // 3, board % 3 * 3 + place % 3] = state
    return seen
