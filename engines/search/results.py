"""The values of positions whose result is certain: the game is over, or decided, or in the endgame tables."""

from plytune.engines.evaluation.search_weights import DECIDED_GAMES
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import (
    NO_DISTANCE,
    NOT_IN_TABLES,
    Position,
    endgame_result,
    final_margin,
    margin_bounds,
)
from plytune.engines.kernels.marks import kernel
from plytune.engines.search.searcher import DECIDED, INFINITY, WIN, Searcher
from plytune.engines.search.selective import uses

UNCERTAIN = INFINITY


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
    """The value of a position that needs no search, and else UNCERTAIN."""
    if searcher.endgame_size:
        margin, plies = endgame_result(position, searcher.endgames, searcher.endgame_size)
        if plies != NOT_IN_TABLES:
            return result_value(margin, plies if plies == NO_DISTANCE else ply + plies)
    if uses(searcher, DECIDED_GAMES):
        least, most = margin_bounds(position)
        if least > 0 or most < 0:
            return result_value(least if least > 0 else most, ply if least == most else NO_DISTANCE)
    return UNCERTAIN
