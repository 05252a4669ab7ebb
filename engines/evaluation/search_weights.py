"""The weights of the selective search: its margins and thresholds. A weight of 0 switches its technique off."""

from plytune.engines.evaluation.terms import Term
from plytune.engines.kernels.weights import FIRST_SEARCH_WEIGHT, ROW_SIZE

SEARCH_TERMS = (
    Term("reduction", 50, 10, 150, 8, "hundredths of a ply that a late move loses, times ln(depth) and ln(its place)"),
    Term("reduction_moves", 2, 1, 8, 1, "the moves of a position that are never reduced"),
    Term("probcut_margin", 15, 1, 100, 3, "for each ply: how far a shallow search must exceed beta"),
    Term("probcut_depth", 40, 10, 80, 5, "the depth of that search, in percent"),
    Term("futility_margin", 50, 5, 300, 8, "for each ply: how far above beta an evaluation ends the search"),
    Term("futility_low_margin", 80, 5, 400, 12, "for each ply: how far below alpha it leaves only tactical moves"),
    Term("futility_depth", 3, 1, 8, 1, "the greatest depth at which those two apply"),
    Term("aspiration_window", 20, 2, 150, 5, "how far from the last depth's value the best move is first looked for"),
    Term("delta_margin", 150, 10, 500, 20, "how far short of alpha a capture must fall to be skipped past the depth"),
    Term("single_reply", 1, 0, 1, 1, "1 if the only legal move costs no depth"),
    Term("history_penalty", 1, 0, 1, 1, "1 if the moves that were tried before a cut-off lose history"),
    Term("shallow_table", 1, 0, 1, 1, "1 if the table is also used with only one ply left"),
    Term("repetition_bounds", 1, 0, 1, 1, "1 if the table keeps a bound that rests on a repetition"),
    Term("more_tactics", 1, 0, 1, 1, "1 if the game's further tactical moves are searched past the depth"),
    Term("decided_games", 1, 0, 1, 1, "1 if the search ends where one side can no longer catch up"),
    Term("mop_up", 0, 0, 30, 1, "for each step of progress in a simple ending, in a game that measures it"),
)
# Their places in a player's row of weights.
REDUCTION, REDUCTION_MOVES, PROBCUT_MARGIN, PROBCUT_DEPTH = range(FIRST_SEARCH_WEIGHT, FIRST_SEARCH_WEIGHT + 4)
FUTILITY_MARGIN, FUTILITY_LOW_MARGIN, FUTILITY_DEPTH = range(PROBCUT_DEPTH + 1, PROBCUT_DEPTH + 4)
ASPIRATION_WINDOW, DELTA_MARGIN, SINGLE_REPLY = range(FUTILITY_DEPTH + 1, FUTILITY_DEPTH + 4)
HISTORY_PENALTY, SHALLOW_TABLE, REPETITION_BOUNDS = range(SINGLE_REPLY + 1, SINGLE_REPLY + 4)
MORE_TACTICS, DECIDED_GAMES, MOP_UP = range(REPETITION_BOUNDS + 1, ROW_SIZE)
DETAILS = ("reduction_moves", "probcut_depth", "futility_depth")  # of techniques that other weights switch on
MARGINS = ("probcut_margin", "futility_margin", "futility_low_margin", "aspiration_window", "delta_margin")


def search_terms(*unchanged: str, **starts: int) -> tuple[Term, ...]:
    """The search weights of a game that uses only the named techniques, some of them with start values of its own.

    A margin's range and step grow with a start that is larger.
    """
    terms = []
    for term in SEARCH_TERMS:
        start = starts.get(term.name, term.start if term.name in (*unchanged, *DETAILS) else 0)
        factor = max(1, round(start / term.start)) if term.name in MARGINS else 1
        terms.append(
            term._replace(start=start, min=min(term.min, start), max=term.max * factor, step=term.step * factor)
        )
    return tuple(terms)


DEFAULT_SEARCH_TERMS = search_terms("reduction", "shallow_table")  # these need no knowledge of a game's units
