"""The score of a match in a game for one player, or for three or more. Its verdict is on a mean, and not on Elo."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from plytune.engines.support.wording import counted
from plytune.tuner.stats.elo import FEW_PAIRS
from plytune.tuner.stats.means import Interval, Sample
from plytune.tuner.stats.scales import Scale, scale_for
from plytune.tuner.stats.score import BaseScore, Score

WIDE_INTERVAL = 0.17  # from end to end, as a share of the mean. For two players it would be 30 Elo either way
NAMED_GAMES = 10  # in a sentence
ROUNDING = 1e-12  # of a mean: equal values may seem to spread this far


@dataclass(frozen=True)
class SampledScore(BaseScore):
    players: int
    samples: dict[str, Sequence[float]]  # each is a Sample, with a value for each pair
    outcomes: dict[str, int]
    repeated_pairs: int
    capped_games: Sequence[int] = ()  # their ids, if they are stored
    design_effect: float = 1
    identified: bool = True
    unseen: str = ""
    forfeits: Sequence[int] = (0, 0)
    time_losses: Sequence[int] = (0, 0)

    def sample(self, name: str) -> Sample:
        return Sample._make(self.samples[name])

    @property
    def scale(self) -> Scale:
        return scale_for(self.players)

    @property
    def pairs(self) -> int:
        return self.sample("own").size

    @property
    def figure(self) -> Interval:
        return self.sample("own").interval(self.design_effect)

    @property
    def is_testable(self) -> bool:
        vary = any(math.sqrt(one.variance) > ROUNDING * abs(one.mean) for one in map(self.sample, self.samples))
        return self.effective_pairs >= FEW_PAIRS and (self.identified or vary)

    @property
    def is_vague(self) -> bool:
        return self.lead.high - self.lead.low > WIDE_INTERVAL * abs(self.figure.mean)

    @property
    def capped(self) -> int:
        return self.outcomes.get("capped", 0)

    def _cap_caution(self, effect: str) -> list[str]:
        if not self.capped:
            return []
        named = ", ".join(map(str, self.capped_games[:NAMED_GAMES]))
        if len(self.capped_games) > NAMED_GAMES:
            named += f" and {len(self.capped_games) - NAMED_GAMES:,} more"
        which = f"Stopped at the cap: {'games' if self.capped > 1 else 'game'} {named}. " if named else ""
        return [f"{which}A game at the cap {effect}. Raise match.max_plies to play such games out."]

    def table(self) -> dict[str, Any]:
        figures = {name: round(value, 4) for name, value in self.figures().items()}
        counts = {"pairs": self.pairs, "capped": self.capped, "capped_games": list(self.capped_games)}
        checks = ("repeated_pairs", "design_effect", "identified", "unseen", "forfeits", "time_losses")
        counts |= {name: getattr(self, name) for name in checks}
        return {"verdict": self.verdict} | figures | counts | {"cautions": self.cautions}


class SoloScore(SampledScore):
    """The samples are the player's scores, the opponent's, and the lead of the one over the other on each seed."""

    @property
    def lead(self) -> Interval:
        return self.sample("lead").interval(self.design_effect)

    def figures(self) -> dict[str, float]:
        return super().figures() | {"opponent_mean_score": self.sample("opponent").mean}

    @property
    def comparison(self) -> str:
        return f"the opponent's is {self.scale.text(self.sample('opponent').mean)}: {self.scale.lead_text(self.lead)}"

    @property
    def evidence(self) -> str:
        return f"{counted(self.pairs, 'seed')} that both played; {counted(self.capped, 'game')} reached the cap"

    def cautions_about(self, *names: str) -> list[str]:
        effect = "counts with its score so far"
        return [*super().cautions_about(*names), *self._cap_caution(effect)]


class BlockScore(SampledScore):
    """The one sample is the player's share of the points in each block."""

    @property
    def lead(self) -> Interval:
        return Interval(*(share - 1 / self.players for share in self.figure))

    @property
    def comparison(self) -> str:
        return f"an even share is {1 / self.players:.1%}"

    @property
    def evidence(self) -> str:
        blocks = f"{counted(self.pairs, 'block')} of {self.players} games"
        return f"{blocks}; {counted(self.capped, 'game')} reached the cap"

    def cautions_about(self, *names: str) -> list[str]:
        return [*super().cautions_about(*names), *self._cap_caution("is shared evenly")]


def stored_score(summary: Mapping[str, Any]) -> BaseScore:
    """The score that `asdict` made this of."""
    if "players" not in summary:
        return Score(**summary)
    return SoloScore(**summary) if summary["players"] == 1 else BlockScore(**summary)
