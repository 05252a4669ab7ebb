"""What a match measures, which depends on the number of players: Elo, a mean score, or a share of the points."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from plytune.tuner.stats.means import Interval

LOPSIDED_SHARE = 0.95  # of the points
LOPSIDED_ELO = 400 * math.log10(LOPSIDED_SHARE / (1 - LOPSIDED_SHARE))


@dataclass(frozen=True)
class Scale(ABC):
    players: int

    key: ClassVar[str]  # of the figure, in files and frames. Its interval has this key with _low and _high
    lead_key: ClassVar[str] = "lead"  # of the figure that is 0 between equals
    label: ClassVar[str]
    unit: ClassVar[str]  # of a lead
    pair_noun: ClassVar[str] = "pair"  # what one sample is called
    decimals: ClassVar[int] = 4  # in files
    is_share: ClassVar[bool] = False  # and so is shown as a percentage

    @property
    def level(self) -> float | None:
        """The figure of a player who is as strong as its opponent, if that is known without playing."""
        return None

    @property
    def columns(self) -> list[str]:
        """The figures that a checkpoint gives."""
        keys = [f"{key}{end}" for key in (self.key, self.lead_key) for end in ("", "_low", "_high")]
        return list(dict.fromkeys([*keys, f"{self.lead_key}_95"]))

    @abstractmethod
    def title(self, opponent: str) -> str: ...

    @abstractmethod
    def text(self, figure: float) -> str: ...

    @abstractmethod
    def size(self, lead: float) -> str:
        """A lead without its sign or unit."""

    def is_lopsided(self, lead: float) -> bool:
        """Whether so few points are left to take that a stronger player would measure about the same."""
        return False

    def signed(self, lead: float) -> str:
        size = self.size(abs(lead))
        return f"-{size}" if lead < 0 and size.strip("0.") else f"+{size}"

    def amount(self, lead: float) -> str:
        return f"{self.size(lead)} {self.unit}"

    def span(self, found: Interval) -> str:
        return f"{self.text(found.low)} to {self.text(found.high)}"

    def of_row(self, row: Mapping[str, float]) -> Interval:
        return Interval(*(row[column] for column in self.columns[:3]))

    def headline(self, figure: float) -> str:
        return f"{self.text(figure)} {self.label}"

    def lead_span(self, found: Interval) -> str:
        return f"{self.signed(found.low)} to {self.signed(found.high)}"

    def lead_text(self, found: Interval) -> str:
        return f"{self.signed(found.mean)} {self.unit} (95% interval {self.lead_span(found)})"


class Elo(Scale):
    key = lead_key = "elo"
    label = unit = "Elo"
    decimals = 2

    @property
    def level(self) -> float:
        return 0

    def title(self, opponent: str) -> str:
        return f"Elo over {opponent}"

    def is_lopsided(self, lead: float) -> bool:
        return lead > LOPSIDED_ELO

    def text(self, figure: float) -> str:
        return self.signed(figure)

    def size(self, lead: float) -> str:
        return f"{lead:.0f}"


class MeanScore(Scale):
    key = "mean_score"
    label = "mean score"
    unit = "points a game"
    pair_noun = "seed"

    @property
    def columns(self) -> list[str]:
        return [*super().columns, "opponent_mean_score"]

    def title(self, opponent: str) -> str:
        return "Mean score"

    def headline(self, figure: float) -> str:
        return f"mean score {self.text(figure)}"

    def text(self, figure: float) -> str:
        """With four significant digits, or all before the point."""
        decimals = min(3, max(0, 3 - math.floor(math.log10(abs(figure))))) if figure else 0
        return f"{round(figure, decimals) + 0.0:,.{decimals}f}"

    def size(self, lead: float) -> str:
        return self.text(lead)


class PointsShare(Scale):
    key = "share"
    label = "share"
    unit = "percentage points"
    pair_noun = "block"
    is_share = True

    @property
    def level(self) -> float:
        return 1 / self.players

    def title(self, opponent: str) -> str:
        return f"Share against {opponent}"

    def is_lopsided(self, lead: float) -> bool:
        return self.level + lead > LOPSIDED_SHARE

    def text(self, figure: float) -> str:
        return f"{figure:.1%}"

    def headline(self, figure: float) -> str:
        return f"{self.text(figure)} of the points"

    def size(self, lead: float) -> str:
        return f"{100 * lead:.1f}"


def scale_for(players: int) -> Scale:
    if players == 2:
        return Elo(players)
    return MeanScore(players) if players == 1 else PointsShare(players)
