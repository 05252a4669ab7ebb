"""Games as the rows of an array, which hold both what to play and the result."""

import numpy as np
from numpy.typing import NDArray

from plytune.engines.search.endings import ENDINGS, FINISHED

# The fields of the compiled loop's `GameRow`, and then the referee's decision.
# `view` and `tiebreak` are the referee's two values of the last position. The store's columns have these names.
# `swapped` is the player's seat, and the opponent has all the others. With one player, `view` is its score in
# thousandths. With three or more, it is the player's part of WHOLE_SHARE.
GAME_ROW = np.dtype(
    [
        *((name, np.int64) for name in ("opening", "seed", "opening_key", "view", "tiebreak", "nodes", "fingerprint")),
        ("log_end", np.int64),
        ("start_key", np.int64),  # equal for openings that reach the same position, even by other moves
        ("points", np.float64),
        ("plies", np.int32),
        *((name, np.int16) for name in ("player", "opponent", "opening_plies")),
        *((name, np.int8) for name in ("swapped", "ending", "result", "judge", "winner")),
    ],
    align=True,
)
Games = NDArray[np.void]
Integers = NDArray[np.int64]
Reals = NDArray[np.float64]

JUDGES = ("rules", "referee", "tiebreak", "tie", "completed", "capped")  # the last two where there is no referee
BY_RULES, BY_REFEREE, BY_TIEBREAK, TIED, COMPLETED, CAPPED = range(len(JUDGES))
JUDGED = JUDGES[BY_REFEREE:COMPLETED]  # the outcomes of games that went to the referee
OUTCOMES_OF_TWO = ("decisive", "draw", "repetition", "draw_rule", *JUDGED, "adjudication", "forfeit")
OUTCOMES = (*OUTCOMES_OF_TWO, *JUDGES[COMPLETED:])
_OUTCOME_OF_ENDING = np.array(
    [OUTCOMES.index({"finished": "draw", "cap": "draw", "time_loss": "forfeit"}.get(name, name)) for name in ENDINGS]
)
_OUTCOME_OF_JUDGE = np.array([0, *map(OUTCOMES.index, JUDGES[1:])])


def outcomes_of(games: Games) -> Integers:
    """Each game's index in OUTCOMES."""
    won = (games["ending"] == FINISHED) & (games["result"] != 0)
    by_rules = np.where(won, OUTCOMES.index("decisive"), _OUTCOME_OF_ENDING[games["ending"]])
    return np.where(games["judge"] == BY_RULES, by_rules, _OUTCOME_OF_JUDGE[games["judge"]])


def starter_results(games: Games) -> Integers:
    """The result of each scored game for the side that starts: 1, 0 or -1."""
    return np.where(games["swapped"], -games["winner"], games["winner"]).astype(np.int64)


def count_outcomes(games: Games) -> dict[str, int]:
    """The games with each outcome. Those that a game for two cannot have are left out unless they occur."""
    counts = zip(OUTCOMES, np.bincount(outcomes_of(games), minlength=len(OUTCOMES)).tolist(), strict=True)
    return {outcome: count for outcome, count in counts if count or outcome in OUTCOMES_OF_TWO}


def points_by_candidate(games: Games) -> Reals:
    """Each candidate's total points. What one player gains the other loses, so they sum to 0."""
    players = np.concatenate([games["player"], games["opponent"]])
    return np.bincount(players, np.concatenate([games["points"], -games["points"]])).astype(np.float64)
