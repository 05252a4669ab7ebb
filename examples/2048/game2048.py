"""2048, for one player. Slide all the tiles one way: two equal ones that meet merge, and score their sum."""

from typing import NamedTuple

import numpy as np

PLAYERS = 1
LARGEST = 15  # the tile 32768, which merges no further
LEFT, RIGHT, UP, DOWN = range(4)
# For each direction, the four lines of cells. The tiles slide towards the first cell of a line.
CELLS = np.arange(16).reshape(4, 4)
LINES = np.array([CELLS, CELLS[:, ::-1], CELLS.T, CELLS.T[:, ::-1]])


class Position(NamedTuple):
    board: np.ndarray  # row by row. A cell holds 0, or n for the tile 2 to the power of n
    score: int
    tiles_due: int  # that chance adds before the player moves


def start() -> Position:
    return Position(np.zeros(16, np.int8), 0, 2)


def turn(position: Position) -> int:
    """-1 where chance moves, and else the one player's seat."""
    return -1 if position.tiles_due else 0


def legal_moves(position: Position) -> list[int]:
    """The directions that change the board. An outcome of chance is 100 times its tile, plus its cell."""
    if position.tiles_due:
        return [100 * tile + cell for cell in range(16) if position.board[cell] == 0 for tile in (2, 4)]
    return [direction for direction in range(4) if can_slide(position.board, direction)]


def probability(position: Position, outcome: int) -> float:
    empty_cells = 16 - np.count_nonzero(position.board)
    return (0.9 if outcome // 100 == 2 else 0.1) / empty_cells


def can_slide(board: np.ndarray, direction: int) -> bool:
    for line in range(4):
        for place in range(3):
            ahead, tile = board[LINES[direction, line, place]], board[LINES[direction, line, place + 1]]
            if tile != 0 and (ahead == 0 or ahead == tile < LARGEST):
                return True
    return False


def play(position: Position, move: int) -> Position:
    if position.tiles_due:
        board = position.board.copy()
        board[move % 100] = move // 200
        return Position(board, position.score, position.tiles_due - 1)
    board, points = np.zeros(16, np.int8), position.score
    for line in range(4):
        filled = waiting = 0  # the cells of the new line so far, and its last tile if that may still merge
        for place in range(4):
            tile = int(position.board[LINES[move, line, place]])
            if tile != 0 and tile == waiting < LARGEST:
                board[LINES[move, line, filled - 1]] = tile + 1
                points += 2 << tile
                waiting = 0
            elif tile != 0:
                board[LINES[move, line, filled]] = waiting = tile
                filled += 1
    return Position(board, points, 1)


def result(position: Position) -> int | None:
    """The final score, or None while play goes on."""
    if position.tiles_due or len(legal_moves(position)) > 0:
        return None
    return position.score


def score(position: Position) -> int:
    """The points so far. The tables learn the points that are still to come."""
    return position.score


def cells(position: Position) -> np.ndarray:
    return position.board


def name_of_move(position: Position, move: int) -> str:
    """Optional: what a person who plays sees and types. In the browser, the arrow keys play moves of these names."""
    return f"a {move // 100}" if position.tiles_due else ("left", "right", "up", "down")[move]


def diagram(position: Position) -> str:
    rows = ["".join(f"{2 ** int(tile) if tile else '.':>6}" for tile in row) for row in position.board.reshape(4, 4)]
    return "\n".join([*rows, "", f"Score {position.score}"])
