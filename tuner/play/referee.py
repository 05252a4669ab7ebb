"""Scoring games: by the rules where they have an answer, and by the referee's evaluation where they have none."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.game import Game
from plytune.engines.search.endings import ENDINGS
from plytune.engines.support.errors import InputError
from plytune.tuner.support.games import BY_REFEREE, BY_RULES, BY_TIEBREAK, TIED, Games

Amount = Annotated[float, Field(ge=0, le=10**9)]
NO_REFEREE = "Remove it. At the cap, one player keeps its score so far, and three or more share the game evenly."


@dataclass(frozen=True)
class RefereeSettings:
    """The keys of a config's [referee]."""

    weights: dict[str, float] = field(hash=False)
    """The referee's evaluation. What you give is added to the game's, so set a weight to 0 to drop it."""
    margin: Amount
    """A lead above this wins."""
    tiebreak_weights: dict[str, float] = field(hash=False)
    """The second evaluation, for games within the margin."""
    tiebreak_margin: Amount
    """A lead above this wins by the second evaluation."""
    win_points: Amount = 2
    """The fitness for a game won by the rules, which the loser gets below 0. Only `ga`, `cmaes` and `random` use it."""
    points: Amount = 1
    """The fitness for a game won by the referee's decision. A verdict or an Elo counts every win alike."""
    judges: tuple[Literal["cap", "repetition", "draw_rule"], ...] = ("cap",)
    """The endings that go to the referee."""
    quiescence: bool = True
    """Play out pending captures before judging."""

    def __post_init__(self) -> None:
        if "cap" not in self.judges:
            raise InputError('judges must include "cap": the rules have no result for such a game')

    @classmethod
    def default(cls, game: Game) -> Self:
        own = game.defaults
        return cls(dict(own.referee_weights), own.referee_margin, dict(own.tiebreak_weights), own.tiebreak_margin)

    @property
    def has_own_points(self) -> bool:
        return (self.win_points, self.points) != (RefereeSettings.win_points, RefereeSettings.points)

    def has_own_rules(self, game: Game) -> bool:
        """Whether it differs from the game's own by more than its weights, which follow the start weights."""
        return self != replace(self.default(game), weights=self.weights, tiebreak_weights=self.tiebreak_weights)

    def score(self, games: Games) -> None:
        """Fill in the judge, winner and points of games that have been played."""
        judged = np.array([ending in self.judges for ending in ENDINGS])[games["ending"]]
        clear = abs(games["view"]) > self.margin * SCALE
        clear_tiebreak = abs(games["tiebreak"]) > self.tiebreak_margin * SCALE
        judge = np.select([~judged, clear, clear_tiebreak], [BY_RULES, BY_REFEREE, BY_TIEBREAK], default=TIED)
        games["judge"] = judge
        games["winner"] = np.sign(np.choose(judge, [games["result"], games["view"], games["tiebreak"], 0]))
        games["points"] = games["winner"] * np.where(judged, self.points, self.win_points)
