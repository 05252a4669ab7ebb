"""What a linear evaluation sees of the positions of a game: the amount of each term, and the entries of tables."""

from collections.abc import Sequence
from typing import NamedTuple

from plytune.engines.kernels.interface import Position, evaluate, is_calm, phase, play, table_entries
from plytune.engines.kernels.marks import kernel

TURN, IS_CALM, PHASE, ENTRY_COUNT, FIRST_VALUE = range(5)  # the columns of a position's row


class Features(NamedTuple):
    """Room for the features of some games' positions."""

    rows: Sequence[list[int]]  # for each ply: the columns above, and then its value with each set of weights
    entries: list[int]  # those of the calm positions, end to end
    scratch: list[int]
    with_tables: int


@kernel
def list_features(
    start: Position, moves: list[int], first_ply: int, weights: Sequence[list[int]], found: Features, row: int, end: int
) -> int:
    """Describe the position before each move, from `row` on. Returns the new end of the entries.

    A position before `first_ply` does not count as calm. Values are for the player to move.
    """
    position = start
    for ply in range(len(moves)):
        columns = found.rows[row + ply]
        columns[TURN] = position.turn
        if ply >= first_ply and is_calm(position):
            columns[IS_CALM], columns[PHASE] = 1, phase(position)
            columns[ENTRY_COUNT] = table_entries(position, found.scratch) if found.with_tables else 0
            for place in range(columns[ENTRY_COUNT]):
                found.entries[end + place] = found.scratch[place]
            end += columns[ENTRY_COUNT]
            for one in range(len(weights)):
                columns[FIRST_VALUE + one] = evaluate(position, weights[one]) * (-1 if position.turn else 1)
        position = play(position, moves[ply])
    return end
