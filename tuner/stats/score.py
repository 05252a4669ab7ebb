"""The score of a match, and the verdict that it supports."""

from dataclasses import asdict, dataclass
from typing import Any

from plytune.tuner.referee import JUDGED
from plytune.tuner.stats.elo import FEW_PAIRS, Estimate, caution, estimate
from plytune.tuner.words import counted


@dataclass(frozen=True)
class Score:
    pentanomial: list[int]
    outcomes: dict[str, int]
    repeated_pairs: int  # played but not counted

    @property
    def pairs(self) -> int:
        return sum(self.pentanomial)

    @property
    def refereed(self) -> int:
        return sum(self.outcomes[judge] for judge in JUDGED)

    @property
    def estimate(self) -> Estimate:
        return estimate(self.pentanomial)

    @property
    def verdict(self) -> str:
        if self.pairs < FEW_PAIRS:
            return "unclear"
        return "better" if self.estimate.elo_low > 0 else "worse" if self.estimate.elo_high < 0 else "unclear"

    @property
    def evidence(self) -> str:
        share = self.refereed / (2 * self.pairs)
        pairs, refereed = counted(self.pairs, "pair"), counted(self.refereed, "game")
        return f"{pairs} of games; {refereed} ({share:.1%}) went to the referee"

    @property
    def cautions(self) -> list[str]:
        repeats = f"{self.repeated_pairs:,} more pairs repeated an earlier one move for move, and are not counted."
        forfeits = self.outcomes["forfeit"]
        lost = f"{forfeits:,} games were lost by an engine that died, hung or moved illegally."
        return [
            text for text in (caution(self.pentanomial), self.repeated_pairs and repeats, forfeits and lost) if text
        ]

    def table(self) -> dict[str, Any]:
        figures = {name: round(value, 4) for name, value in asdict(self.estimate).items()}
        counts = {"pairs": self.pairs, "refereed": self.refereed} | asdict(self)
        return {"verdict": self.verdict} | figures | counts | {"cautions": self.cautions}
