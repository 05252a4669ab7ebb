"""The result of a match, as the command prints it and as its page shows it."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plytune.tuner.stats.score import Score
from plytune.tuner.stats.sprt import Sprt

BIAS = (
    "The test stopped when the score looked decisive, so this Elo is biased. "
    "Measure it without --sprt, which draws fresh openings."
)


@dataclass(frozen=True)
class MatchResult:
    plan: Mapping[str, Any]  # as `match_plan` gives it
    score: Score
    folder: Path | None = None
    is_finished: bool = True

    @property
    def test(self) -> Sprt | None:
        return Sprt.from_stored(self.plan["sprt"]) if self.plan["sprt"] else None

    @property
    def cautions(self) -> list[str]:
        cautions = self.score.cautions_about(*self.plan["names"])
        if not (self.test and self.is_finished):
            return cautions
        advice = f"{self._way_on}, or set the bounds further apart."
        at_cap = f"The test reached its cap of {self.plan['pairs']:,} pairs. {advice}"
        return [*cautions, BIAS if self.test.decision(self.score.effective_counts) != "inconclusive" else at_cap]

    @property
    def findings(self) -> list[str]:
        score = self.score
        decision = []
        if self.test and self.is_finished:
            decision = [f"Sequential test: {self.test.text(score.effective_counts)}"]
        elif self.test:  # it may have been stopped because its games can decide nothing
            decision = [f"Sequential test: LLR {self.test.llr(score.effective_counts):.3f} so far, with no decision"]
        return [
            *decision,
            f"{' against '.join(self.plan['names'])}: {score.estimate}{self.plan['limit']}",
            score.evidence,
        ]

    def table(self) -> dict[str, Any]:
        table = self.score.table() | (self.test.table(self.score.effective_counts) if self.test else {})
        if self.test and not self.is_finished:
            table["sprt"] = "inconclusive"
        folder = self.folder and str(self.folder)
        return table | {"cautions": self.cautions, "depths": self.plan["depths"], "folder": folder}

    def text(self) -> str:
        *headlines, evidence = self.findings
        counts = f"pairs scoring 0, 0.5, 1, 1.5 and 2 points: {' '.join(map(str, self.score.pentanomial))}"
        share = self.score.starter_share
        sides = [] if share is None else [f"the side that starts took {share:.1%} of the points"]
        text = "\n  ".join(["\n".join(headlines), evidence, counts, *sides, *self.cautions])
        return f"{text}\nGames: {self.folder}" if self.folder else text

    @property
    def _way_on(self) -> str:
        if self.folder is None:
            return "Raise --pairs"
        return f"Go on with `plytune resume {shlex.quote(str(self.folder))} --games {4 * self.plan['games']}`"
