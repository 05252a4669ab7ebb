"""What a linear evaluation sees of the positions of a game: the amount of each term, and the entries of tables."""

from collections.abc import Sequence
from typing import NamedTuple

from plytune.engines.kernels.interface import (
    NO_MOVE,
    Position,
    evaluate,
    final_margin,
    is_calm,
    is_chance,
    phase,
    play,
    player_count,
    seat_of,
    seen_by,
    table_entries,
)
from plytune.engines.kernels.marks import kernel

# The columns of a position's row. VIEWER is the seat that moved there, as side 0 in a game for three or more.
SEAT, VIEWER, TURN, IS_CALM, PHASE, ENTRY_COUNT, FIRST_VALUE = range(7)


class Features(NamedTuple):
    """Room for the features of some games' positions."""

    rows: Sequence[list[int]]  # for each ply: the columns above, and then its value with each set of weights
    entries: list[int]  # those of the calm positions, end to end
    scratch: list[int]
    with_tables: int
    margins: list[int]  # for each seat, at the end of the last game, if it was for three or more


@kernel
def list_features(
    start: Position, moves: list[int], first_ply: int, weights: Sequence[list[int]], found: Features, row: int, end: int
) -> int:
    """Describe the position before each move, from `row` on. Returns the new end of the entries.

    A position before `first_ply` does not count as calm. Nor does one after chance has moved, since the search values
    a position before the dice. Values are for the player to move. The last move may be NO_MOVE.
    """
    position, follows_chance, mover = start, is_chance(start), 0
    for ply in range(len(moves)):
        position = seen_by(position, mover)
        columns = found.rows[row + ply]
        columns[SEAT], columns[VIEWER], columns[TURN] = seat_of(position), mover, position.turn
        if ply >= first_ply and not follows_chance and is_calm(position):
            columns[IS_CALM], columns[PHASE] = 1, phase(position)
            columns[ENTRY_COUNT] = table_entries(position, found.scratch) if found.with_tables else 0
            for place in range(columns[ENTRY_COUNT]):
                found.entries[end + place] = found.scratch[place]
            end += columns[ENTRY_COUNT]
            for one in range(len(weights)):
                columns[FIRST_VALUE + one] = evaluate(position, weights[one]) * (-1 if position.turn else 1)
        follows_chance, mover = is_chance(position), seat_of(position)
        if moves[ply] != NO_MOVE:
            position = play(position, moves[ply])
    if player_count(position) > 2:
        for seat in range(player_count(position)):
            last = seen_by(position, seat)
            found.margins[seat] = 0 if is_calm(last) else final_margin(last) * (-1 if last.turn else 1)
    return end
