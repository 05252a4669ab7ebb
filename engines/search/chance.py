"""Chance: drawing one of the outcomes that the rules list."""

from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.interface import Position, is_chance, outcome_weight
from plytune.engines.kernels.marks import kernel

DRAW_BITS = 30


@kernel
def random_move(position: Position, moves: list[int], first: int, end: int, draw: int) -> int:
    """The listed move that a random number picks. Outcomes come with their probabilities, and other moves evenly."""
    if not is_chance(position):
        return moves[first + draw % (end - first)]
    total = 0
    for index in range(first, end):
        total += outcome_weight(position, moves[index])
    left = (draw % (1 << DRAW_BITS)) * total >> DRAW_BITS
    for index in range(first, end - 1):
        left -= outcome_weight(position, moves[index])
        if left < 0:
            return moves[index]
    return moves[end - 1]


@kernel
def roll(opening: int, rolls: int) -> int:
    """The random number for a game's next outcome. Games with the same opening seed have the same dice."""
    return combine(combine(opening, 0), rolls)
