"""How a user's game stands, as one number: whose turn it is, that chance moves, or who has won."""

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import MAX_PLAYERS, WHOLE_SHARE
from plytune.engines.kernels.marks import count_bits, kernel
from plytune.engines.user.value_function import MAX_VALUE

# Below CHANCE, a standing is the seat to move. From OVER on, the game is over, and a bit is added for each winner.
CHANCE = MAX_PLAYERS
OVER = 1 << MAX_PLAYERS
CERTAINTY = 1 << 20  # a probability of 1, as an outcome's weight
MAX_SCORE = 10**9


@kernel
def standing_after(result: int) -> int:
    """The standing of a game for two that has ended with this result for the first player."""
    return OVER + (result >= 0) + 2 * (result <= 0)


@kernel
def margin_for(standing: int, seat: int) -> int:
    """1 if the seat has won alone, 0 if it has won with others, as in a draw, and else -1."""
    winners = standing - OVER
    return 1 if winners == 1 << seat else (winners >> seat & 1) - 1


@kernel
def share_for(standing: int, seat: int, players: int) -> int:
    """A seat's part of WHOLE_SHARE. The winners divide it, and so do all the players of an unfinished game."""
    if standing < OVER:
        return WHOLE_SHARE // players
    return (standing >> seat & 1) * WHOLE_SHARE // count_bits(standing - OVER)


@kernel
def score_value(weight: int, score: int) -> int:
    """What a score counts for in an evaluation. All three are in thousandths."""
    value = weight * (score // SCALE) + weight * (score % SCALE) // SCALE
    return max(-MAX_VALUE, min(value, MAX_VALUE))
