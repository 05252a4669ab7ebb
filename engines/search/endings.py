"""Whether a game is over, and who has won. Every game that is played move by move ends by these two kernels."""

from plytune.engines.kernels.interface import Position, final_margin, is_drawn, legal_moves
from plytune.engines.kernels.marks import kernel
from plytune.engines.search.searcher import Searcher, position_key, times_met

# The last three happen only to other programs. A loss on time is a kind of forfeit.
ENDINGS = ("finished", "repetition", "draw_rule", "cap", "adjudication", "forfeit", "time_loss")
FINISHED, REPETITION, DRAW_RULE, CAP, ADJUDICATION, FORFEIT, TIME_LOSS = range(len(ENDINGS))
UNFINISHED = -1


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
