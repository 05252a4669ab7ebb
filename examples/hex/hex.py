"""Hex. The first player joins the top to the bottom with a chain of stones, and the second the left to the right."""

from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

SIZE = 7
EMPTY, MINE, THEIRS = 0, 1, 2
OTHER_VIEW = np.array([EMPTY, THEIRS, MINE], np.int8)
NEIGHBOURS = np.array([[-1, 0], [-1, 1], [0, -1], [0, 1], [1, -1], [1, 0]])  # steps down and to the right


class Position(NamedTuple):
    board: np.ndarray  # as the player to move sees it, who always joins the top to the bottom
    turn: int
    winner: int  # 1 for X, -1 for O, and 0 while play goes on


def start() -> Position:
    return Position(np.zeros((SIZE, SIZE), np.int8), 0, 0)


def turn(position: Position) -> int:
    """0 if the player who moved first is to move, else 1."""
    return position.turn


def legal_moves(position: Position) -> list[int]:
    """The empty cells, numbered row by row as the first player, X, sees them."""
    moves = []
    for move in range(SIZE * SIZE):
        row, column = place_of(move, position.turn)
        if position.board[row, column] == EMPTY:
            moves.append(move)
    return moves


def place_of(move: int, player: int) -> tuple[int, int]:
    """A cell's row and column as a player sees it. O sees the rows as columns."""
    if player == 0:
        return move // SIZE, move % SIZE
    return move % SIZE, move // SIZE


def play(position: Position, move: int) -> Position:
    """Returns a new position, and leaves the old one alone."""
    row, column = place_of(move, position.turn)
    board = other_view(position.board)
    board[column, row] = THEIRS
    winner = 0
    if joins_top_and_bottom(position.board, row, column):
        winner = 1 if position.turn == 0 else -1
    return Position(board, 1 - position.turn, winner)


def other_view(board: np.ndarray) -> np.ndarray:
    """The board as the other player sees it."""
    view = np.empty((SIZE, SIZE), np.int8)
    for row in range(SIZE):
        for column in range(SIZE):
            view[column, row] = OTHER_VIEW[board[row, column]]
    return view


def joins_top_and_bottom(board: np.ndarray, first_row: int, first_column: int) -> bool:
    """Whether a new stone of the mover's on this cell would win, by a flood fill from it."""
    unvisited = board.copy()
    waiting = [first_row * SIZE + first_column]
    top = bottom = first_row
    while len(waiting) > 0:
        row, column = divmod(waiting.pop(), SIZE)
        top, bottom = min(top, row), max(bottom, row)
        for way in range(len(NEIGHBOURS)):
            next_row, next_column = row + NEIGHBOURS[way, 0], column + NEIGHBOURS[way, 1]
            if 0 <= next_row < SIZE and 0 <= next_column < SIZE and unvisited[next_row, next_column] == MINE:
                unvisited[next_row, next_column] = EMPTY
                waiting.append(next_row * SIZE + next_column)
    return top == 0 and bottom == SIZE - 1


def result(position: Position) -> int | None:
    """1 if the player who moved first has won, -1 if the other has, and None while play goes on. Hex has no draws."""
    if position.winner == 0:
        return None
    return position.winner


def cells(position: Position) -> np.ndarray:
    """The board as the player to move sees it."""
    return position.board


def name_of_move(position: Position, move: int) -> str:
    """Optional: what a person who plays sees and types, such as c2 for move 9."""
    return f"{ascii_lowercase[move % SIZE]}{move // SIZE + 1}"


def diagram(position: Position) -> str:
    """Optional: how `plytune play` and `plytune analyse` show a position."""
    board = other_view(position.board) if position.turn else position.board
    rows = [f"{number:>2} " + " ".join(".XO"[stone] for stone in row) for number, row in enumerate(board, start=1)]
    heading = "  " + " ".join(ascii_lowercase[:SIZE])
    return "\n".join([heading, *(" " * indent + row for indent, row in enumerate(rows))])
