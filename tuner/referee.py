"""Scoring games: by the rules where they have an answer, and by the referee's view where they have none."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from plytune.engines.endings import ENDINGS, FINISHED
from plytune.engines.errors import InputError
from plytune.engines.game import Game
from plytune.engines.searcher import SCALE
from plytune.tuner.schedule import Games, Integers
from plytune.tuner.sections import Section

JUDGES = ("rules", "referee", "tiebreak", "tie")
BY_RULES, BY_REFEREE, BY_TIEBREAK, TIED = range(len(JUDGES))
JUDGED = JUDGES[1:]  # the outcomes of games that went to the referee
OUTCOMES = ("decisive", "draw", "repetition", "draw_rule", "referee", "tiebreak", "tie", "adjudication", "forfeit")
_OUTCOME_OF_ENDING = np.array([OUTCOMES.index(name if name in OUTCOMES else "draw") for name in ENDINGS])
_OUTCOME_OF_JUDGE = np.array([0, *map(OUTCOMES.index, JUDGED)])

Amount = Annotated[float, Field(ge=0, le=10**9)]


@dataclass(frozen=True)
class Referee(Section):
    weights: dict[str, float] = field(hash=False)
    margin: Amount
    tiebreak_weights: dict[str, float] = field(hash=False)
    tiebreak_margin: Amount
    win_points: Amount = 2
    points: Amount = 1
    judges: tuple[Literal["cap", "repetition", "draw_rule"], ...] = ("cap",)
    quiescence: bool = True

    def __post_init__(self) -> None:
        if "cap" not in self.judges:
            raise InputError('judges must include "cap": the rules have no result for such a game')

    @classmethod
    def usual(cls, game: Game[Any]) -> "Referee":
        usual = game.defaults
        return cls(
            dict(usual.referee_weights), usual.referee_margin, dict(usual.tiebreak_weights), usual.tiebreak_margin
        )

    def score(self, games: Games) -> None:
        """Fill in the judge, winner and points of games that have been played."""
        judged = np.array([ending in self.judges for ending in ENDINGS])[games["ending"]]
        clear = abs(games["view"]) > self.margin * SCALE
        clear_tiebreak = abs(games["tiebreak"]) > self.tiebreak_margin * SCALE
        judge = np.where(judged, np.where(clear, BY_REFEREE, np.where(clear_tiebreak, BY_TIEBREAK, TIED)), BY_RULES)
        games["judge"] = judge
        games["winner"] = np.sign(np.choose(judge, [games["result"], games["view"], games["tiebreak"], 0]))
        games["points"] = games["winner"] * np.where(judged, self.points, self.win_points)


def outcomes_of(games: Games) -> Integers:
    """Each game's place in OUTCOMES."""
    won = (games["ending"] == FINISHED) & (games["result"] != 0)
    by_rules = np.where(won, OUTCOMES.index("decisive"), _OUTCOME_OF_ENDING[games["ending"]])
    return np.where(games["judge"] == BY_RULES, by_rules, _OUTCOME_OF_JUDGE[games["judge"]])


def outcome_of(game: Games) -> tuple[int, str]:
    """Of one scored row: the result for the side that starts, and how it came about."""
    return int(game["winner"][0]) * (-1 if game["swapped"][0] else 1), OUTCOMES[outcomes_of(game)[0]]


def count_outcomes(games: Games) -> dict[str, int]:
    return dict(zip(OUTCOMES, np.bincount(outcomes_of(games), minlength=len(OUTCOMES)).tolist(), strict=True))
