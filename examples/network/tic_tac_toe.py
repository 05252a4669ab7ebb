"""Tic-tac-toe on a board of 4 by 4, with three in a row to win, evaluated by a small neural network."""

from typing import Any

import numpy as np

SIZE, LENGTH = 4, 3
Position = tuple[int, ...]  # each cell is 1 for the player who moved first, -1 for the other, or 0
LINES = [
    [SIZE * (row + step * down) + column + step * across for step in range(LENGTH)]
    for row in range(SIZE)
    for column in range(SIZE)
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
    if row + (LENGTH - 1) * down < SIZE and 0 <= column + (LENGTH - 1) * across < SIZE
]


def start() -> Position:
    return (0,) * SIZE**2


def turn(position: Position) -> int:
    return sum(position)


def legal_moves(position: Position) -> list[int]:
    return [cell for cell, owner in enumerate(position) if not owner]


def play(position: Position, cell: int) -> Position:
    return (*position[:cell], -1 if turn(position) else 1, *position[cell + 1 :])


def result(position: Position) -> int | None:
    for one, two, three in LINES:
        if position[one] and position[one] == position[two] == position[three]:
            return position[one]
    return None if 0 in position else 0


def evaluate(position: Position, weights: dict[str, Any]) -> float:
    """The value for the player who moved first. A weight with a shape comes as a NumPy array."""
    hidden = np.tanh(weights["hidden"] @ position + weights["bias"])
    return float(100 * weights["output"] @ hidden)
