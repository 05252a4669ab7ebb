"""Whether a game is over, who has won, and the values of positions whose result is certain."""

from plytune.engines.evaluation.search_weights import DECIDED_GAMES
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import (
    NO_DISTANCE,
    NOT_IN_TABLES,
    Position,
    endgame_result,
    final_margin,
    is_drawn,
    legal_moves,
    margin_bounds,
)
from plytune.engines.kernels.marks import kernel
from plytune.engines.search.searcher import DECIDED, INFINITY, WIN, Searcher, position_key, times_met
from plytune.engines.search.selective import uses

# The last three happen only to other programs. A loss on time is a kind of forfeit.
ENDINGS = ("finished", "repetition", "draw_rule", "cap", "adjudication", "forfeit", "time_loss")
FINISHED, REPETITION, DRAW_RULE, CAP, ADJUDICATION, FORFEIT, TIME_LOSS = range(len(ENDINGS))
UNFINISHED = -1
UNCERTAIN = INFINITY  # in place of the value of a position that needs a search


@kernel
def ending_of(searcher: Searcher, position: Position, plies_left: int) -> int:
    """How the game has ended, if it has. `searcher` remembers the earlier positions."""
    if legal_moves(position, searcher.moves, 0) == 0:
        return FINISHED
    if is_drawn(position):
        return DRAW_RULE
    if times_met(searcher, position, position_key(position), 0) >= 2:
        return REPETITION
    return UNFINISHED if plies_left else CAP


@kernel
def result_by_rules(last: Position, ending: int) -> int:
    """The result for the side that starts the game: 1, 0 or -1."""
    margin = final_margin(last) if ending == FINISHED else 0
    return (-1 if last.turn else 1) * ((margin > 0) - (margin < 0))


@kernel
def result_value(margin: int, plies: int) -> int:
    """The value of a game that ends with this margin after these plies, or after NO_DISTANCE if that is unknown."""
    if margin == 0:
        return 0
    value = DECIDED + abs(margin) * SCALE if plies == NO_DISTANCE else WIN - plies * SCALE
    return value if margin > 0 else -value


@kernel
def final_value(position: Position, ply: int) -> int:
    return result_value(final_margin(position), ply)


@kernel
def certain_value(searcher: Searcher, position: Position, ply: int) -> int:
    """The value of a position that is in the endgame tables or already decided, and else UNCERTAIN."""
    if searcher.endgame_size:
        margin, plies = endgame_result(position, searcher.endgames, searcher.endgame_size)
        if plies != NOT_IN_TABLES:
            return result_value(margin, plies if plies == NO_DISTANCE else ply + plies)
    if uses(searcher, DECIDED_GAMES):
        least, most = margin_bounds(position)
        if least > 0 or most < 0:
            return result_value(least if least > 0 else most, ply if least == most else NO_DISTANCE)
    return UNCERTAIN
