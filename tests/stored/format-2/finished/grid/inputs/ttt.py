"""Noughts and crosses, whose lines and blocks differ in length."""

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def start():
    return (0,) * 9


def turn(board):
    return 1 - board.count(0) % 2


def legal_moves(board):
    return [cell for cell in range(9) if not board[cell]]


def play(board, move):
    return (*board[:move], 1 + turn(board), *board[move + 1 :])


def result(board):
    for first, second, third in LINES:
        if 0 != board[first] == board[second] == board[third]:
            return 1 if board[first] == 1 else -1
    return None if 0 in board else 0


def cells(board):
    return [(0, 2, 1)[state] for state in board] if turn(board) else board
