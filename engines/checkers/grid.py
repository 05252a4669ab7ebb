"""The board of the agent protocol: 8 lists of 8 letters, with black at the top. Red is PDN's White."""

from typing import Any

from plytune.engines.checkers.notation import checked_board
from plytune.engines.checkers.rules import Board, squares
from plytune.engines.support.errors import InputError, shorten

Grid = list[list[str]]
State = list[Any]  # a Grid, and the colour to move

COLOURS = ("black", "red")
LETTERS = (" ", "b", "r", "B", "R")  # capitals are kings
# Each dark square's bit, by its row and column.
SQUARE_BITS = {(n // 4, 2 * (n % 4) + 1 - n // 4 % 2): squares(n + 1) for n in range(32)}


def board_from_state(state: object) -> Board:
    """The Board of a state, with `quiet_plies` 0 as a state has no history. Raises InputError for a bad state."""
    grid, colour = checked_items("a state", state, 2, "items, the board and the colour to move")
    if colour not in COLOURS:
        raise InputError(f"the colour to move is {shorten(repr(colour), 40)}, but must be 'black' or 'red'")
    pieces = pieces_from_grid(grid)
    try:
        return checked_board(*pieces, COLOURS.index(colour))
    except InputError as error:
        raise InputError(f"impossible board: {error}".replace("White", "Red")) from None


def pieces_from_grid(grid: object) -> tuple[int, int, int]:
    """Black's pieces, red's, and the kings of both, whether or not a game could lead to them."""
    pieces = dict.fromkeys(LETTERS, 0)
    for row, letters in enumerate(checked_items("the board", grid, 8, "rows")):
        for column, letter in enumerate(checked_items(f"row {row} of the board", letters, 8, "squares")):
            if letter not in LETTERS:
                raise InputError(f"board[{row}][{column}] is {shorten(repr(letter), 40)}, but must be one of {LETTERS}")
            if letter != " " and (row, column) not in SQUARE_BITS:
                raise InputError(f"board[{row}][{column}] is {letter!r}, but pieces stand where row + column is odd")
            pieces[letter] |= SQUARE_BITS.get((row, column), 0)
    return pieces["b"] | pieces["B"], pieces["r"] | pieces["R"], pieces["B"] | pieces["R"]


def checked_items(name: str, items: object, count: int, kind: str) -> list[Any]:
    if not isinstance(items, list | tuple) or len(items) != count:
        raise InputError(f"{name} must be a list of {count} {kind}, not {shorten(repr(items), 60)}")
    return list(items)


def state_from_board(board: Board) -> State:
    grid = [[" "] * 8 for _ in range(8)]
    for (row, column), bit in SQUARE_BITS.items():
        letter = "b" if board.black & bit else "r" if board.white & bit else " "
        grid[row][column] = letter.upper() if board.kings & bit else letter
    return [grid, COLOURS[board.turn]]
