"""The score of a match, and the verdict that it supports."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from plytune.engines.support.wording import counted
from plytune.tuner.stats.elo import FEW_PAIRS, Estimate, estimate
from plytune.tuner.stats.means import Interval
from plytune.tuner.stats.scales import Scale, scale_for
from plytune.tuner.support.games import JUDGED, Integers, Reals

NOTABLE_DESIGN_EFFECT = 1.1
WIDE_INTERVAL = 30  # Elo either way
UNIDENTIFIED = (
    "Repeated games cannot be detected for certain without a record that identifies each game, and were only inferred "
    "from results. Return a game's moves with its result."
)


class BaseScore(ABC):
    """What a match shows, for any number of players. Each subclass is a dataclass that has these fields."""

    outcomes: dict[str, int]
    repeated_pairs: int
    design_effect: float
    identified: bool
    unseen: str
    forfeits: Sequence[int]
    time_losses: Sequence[int]

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    @abstractmethod
    def scale(self) -> Scale: ...

    @property
    @abstractmethod
    def pairs(self) -> int: ...

    @property
    @abstractmethod
    def figure(self) -> Interval:
        """The player's strength on that scale."""

    @property
    @abstractmethod
    def lead(self) -> Interval:
        """By how much the player is the stronger."""

    @property
    @abstractmethod
    def is_testable(self) -> bool: ...

    @property
    @abstractmethod
    def is_vague(self) -> bool:
        """Whether the interval is so wide that it could hide a large gain."""

    @property
    def headline(self) -> str:
        return f"{self.scale.headline(self.figure.mean)} (95% interval {self.scale.span(self.figure)})"

    @property
    @abstractmethod
    def evidence(self) -> str: ...

    @abstractmethod
    def table(self) -> dict[str, Any]: ...

    @property
    def comparison(self) -> str:
        """What the figure must be compared with, unless it is a lead itself."""
        return ""

    def described(self, conditions: str = "") -> str:
        return "; ".join(filter(None, [self.headline + conditions, self.comparison]))

    def figures(self) -> dict[str, float]:
        """A value for each of the scale's `columns`."""
        scale, lead = self.scale, self.lead
        margin = {f"{scale.lead_key}_95": (lead.high - lead.low) / 2}
        return self.figure.columns(scale.key) | lead.columns(scale.lead_key) | margin

    def checked(self, **figures: Any) -> Self:
        """The score with what a check for hidden repeats has found."""
        return replace(self, **figures)

    @property
    def effective_pairs(self) -> float:
        return self.pairs / self.design_effect

    @property
    def independent_pairs(self) -> int:
        return math.floor(self.effective_pairs + 1e-9)

    @property
    def verdict(self) -> str:
        if not self.is_testable:
            return "unclear"
        if self.lead.low > 0:
            return "better"
        return "worse" if self.lead.high < 0 else "unclear"

    @property
    def cautions(self) -> list[str]:
        return self.cautions_about("the player", "the opponent")

    @property
    def sample_cautions(self) -> list[str]:
        """Why the pairs are less evidence than their number suggests."""
        found, noun = [], self.scale.pair_noun
        if self.pairs < FEW_PAIRS:
            found.append(f"With fewer than {FEW_PAIRS} different {noun}s there is no verdict.")
        if self.repeated_pairs:
            repeats, verb = counted(self.repeated_pairs, f"more {noun}"), "is" if self.repeated_pairs == 1 else "are"
            found.append(f"{repeats} repeated an earlier one move for move, and {verb} not counted.")
        if self.design_effect >= NOTABLE_DESIGN_EFFECT:
            worth = counted(self.independent_pairs, f"independent {noun}")
            effect = "The interval allows for that" if self.is_testable else f"A verdict needs {FEW_PAIRS}"
            found.append(f"Openings repeat, so the {self.pairs:,} {noun}s are worth {worth}. {effect}.")
        if not self.identified:
            found.append(UNIDENTIFIED)
        return found

    def cautions_about(self, *names: str) -> list[str]:
        found = self.sample_cautions
        for name, on_time, forfeits in zip(names, self.time_losses, self.forfeits, strict=True):
            if forfeits > on_time:
                games = counted(forfeits - on_time, "game")
                found.append(f"The engine of {name} lost {games} since it died, hung, moved illegally or resigned.")
            if on_time:
                advice = "If the machine was busy, lower --workers or raise game.grace_ms."
                found.append(f"The engine of {name} lost {counted(on_time, 'game')} on time. {advice}")
        unattributed = self.outcomes["forfeit"]
        if unattributed and not any(self.forfeits):  # an older store does not say whose engine it was
            games = counted(unattributed, "game was", "games were")
            found.append(f"{games} lost by an engine that died, hung or moved illegally.")
        return found


@dataclass(frozen=True)
class Score(BaseScore):
    """The score of a game for two."""

    pentanomial: list[int]
    outcomes: dict[str, int]
    repeated_pairs: int  # played but not counted
    # A score that was stored without these reads with their defaults.
    design_effect: float = 1  # how many pairs are worth one independent pair, where openings repeat
    identified: bool = True  # whether the games can be told apart by their moves
    unseen: str = ""  # what the games began from, such as "openings", if tuning never saw any of them
    forfeits: Sequence[int] = (0, 0)  # by the player and by the opponent, in all games
    time_losses: Sequence[int] = (0, 0)  # the forfeits that were losses on time
    starter_share: float | None = None  # of the points, for the side that starts a game

    @property
    def pairs(self) -> int:
        return sum(self.pentanomial)

    @property
    def share(self) -> float:
        """The player's share of the points."""
        return sum(half_points * count for half_points, count in enumerate(self.pentanomial)) / (4 * self.pairs)

    @property
    def effective_counts(self) -> list[float]:
        """The pentanomial of the independent pairs that these are worth."""
        return [count / self.design_effect for count in self.pentanomial]

    @property
    def is_testable(self) -> bool:
        """Whether the pairs can decide anything. If all score alike and we cannot see them, they may be one game."""
        return self.effective_pairs >= FEW_PAIRS and (self.identified or max(self.pentanomial) < self.pairs)

    @property
    def refereed(self) -> int:
        return sum(self.outcomes[judge] for judge in JUDGED)

    @property
    def estimate(self) -> Estimate:
        return replace(estimate(self.effective_counts), elo=estimate(self.pentanomial).elo)

    @property
    def scale(self) -> Scale:
        return scale_for(2)

    @property
    def figure(self) -> Interval:
        found = self.estimate
        return Interval(found.elo, found.elo_low, found.elo_high)

    @property
    def lead(self) -> Interval:
        return self.figure

    @property
    def is_vague(self) -> bool:
        return self.estimate.elo_95 > WIDE_INTERVAL

    @property
    def evidence(self) -> str:
        share = self.refereed / (2 * self.pairs)
        pairs, refereed = counted(self.pairs, "pair"), counted(self.refereed, "game")
        return f"{pairs} of games; {refereed} ({share:.1%}) went to the referee"

    def table(self) -> dict[str, Any]:
        figures = {name: round(value, 4) for name, value in asdict(self.estimate).items()}
        counts = {"pairs": self.pairs, "refereed": self.refereed} | asdict(self)
        return {"verdict": self.verdict} | figures | counts | {"cautions": self.cautions}


def design_effect(scores: Integers | Reals, openings: Integers) -> float:
    """How many of these pairs are worth one independent pair. It is exactly 1 if no two share an opening.

    This is the jackknife's variance when whole openings are left out, over its variance when single pairs are.
    docs/explanation/method.md gives the formula.
    """
    _, cluster, sizes = np.unique(openings, return_inverse=True, return_counts=True)
    pairs, deviations = len(scores), scores - scores.mean()
    if len(sizes) == pairs:
        return 1.0
    # With few openings the variance among them is itself unknown, so each counts once at most.
    least = pairs / len(sizes) if len(sizes) < FEW_PAIRS or not deviations.any() else 1.0
    if len(sizes) == 1 or not deviations.any():
        return least
    by_opening = np.sum((np.bincount(cluster, deviations) / (pairs - sizes)) ** 2)
    by_pair = np.sum((deviations / (pairs - 1)) ** 2)
    return float(np.clip(by_opening / by_pair, least, pairs))
