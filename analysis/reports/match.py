"""The report of a match."""

import shlex
from pathlib import Path
from typing import Any

import pandas as pd

from plytune.analysis.output.document import Chapter, Document
from plytune.analysis.reports.base import ContestReport
from plytune.engines.support.wording import counted
from plytune.tuner.play.scoring import results_by_side
from plytune.tuner.stats.block import Block
from plytune.tuner.stats.score import Score
from plytune.tuner.stats.sprt import Sprt
from plytune.tuner.store.records import match_games, match_score
from plytune.tuner.store.schema import Json
from plytune.tuner.store.store import Store
from plytune.tuner.support.files import json_text
from plytune.tuner.support.outputs import write_output

BIAS = (
    "The test stopped when the score looked decisive, so this Elo is biased. "
    "Measure it without --sprt, which draws fresh openings."
)


class Match(ContestReport):
    """The score of the player who is named first against the other. Its figures are None until a pair is played."""

    verdict: str
    """`better`, `worse` or `unclear`; or `unfinished` for one that is loaded before its end."""
    elo: float
    """The player's Elo over the opponent."""
    elo_low: float
    """The lower end of its 95% interval."""
    elo_high: float
    """The upper end."""
    mean_score: float
    """In place of Elo, with one player: its mean score. `table()` has the opponent's, and the `lead` over it."""
    mean_score_low: float
    """The lower end of its 95% interval."""
    mean_score_high: float
    """The upper end."""
    share: float
    """In place of Elo, with three or more: its share of the points."""
    share_low: float
    """The lower end of its 95% interval."""
    share_high: float
    """The upper end."""
    nelo: float
    """Its normalized Elo."""
    nelo_95: float
    """The half-width of the 95% interval of that."""
    los: float
    """The likelihood that the player is the stronger."""
    pairs: int
    """The pairs of games that were counted."""
    pentanomial: list[int]
    """How many pairs gave the player 0, 0.5, 1, 1.5 and 2 points."""
    wins: int
    """The games among them that the player won."""
    losses: int
    """Those that it lost."""
    draws: int
    """Those that were drawn."""
    block: str
    """The result in OpenBench's lines, to paste into a commit."""
    sides: list[dict[str, Any]]
    """The player's `wins`, `draws`, `losses` and `share` of the points as each `side`. The first starts."""
    outcomes: dict[str, int]
    """How many games ended in each way, whoever won."""
    forfeits: list[int]
    """The games that each player forfeited."""
    time_losses: list[int]
    """Those of them that were lost on time."""
    depths: list[int]
    """The depth that each player searched to, at most."""
    sprt: str | None
    """`H0`, `H1` or `inconclusive`, if there was a sequential test."""
    sprt_model: str | None
    """`normalized` or `logistic`: the kind of Elo that its bounds were in."""
    llr: float | None
    """That test's log-likelihood ratio."""
    llr_logistic: float | None
    """The ratio with the bounds read as logistic Elo."""
    cautions: list[str]
    """Reasons to doubt the figures, as sentences."""

    def __init__(self, folder: Path, store: Store) -> None:
        super().__init__(folder, store)
        self._score = match_score(store)
        self._test = Sprt(*self._job["sprt"]) if self._job["sprt"] else None
        self._of_two = self._score if isinstance(self._score, Score) else None  # which has sides and a pentanomial
        games = match_games(store, self._config.seating)[1]
        self._by_side = results_by_side(games, self._config.game.rules.sides) if self._of_two else []
        conditions = self._job["conditions"]
        self._block = Block(self._of_two, self._test, self._by_side, conditions) if self._of_two else None
        self._take_fields(self.table())

    def table(self) -> Json:
        table = self._score.table() | {"sides": self._by_side} if self._score else {}
        if self._of_two and self._test:
            table |= self._test.table(self._of_two.effective_counts)
        if self._block:
            table |= self._block.table()
        if self._result is None:
            table |= {"verdict": "unfinished"} | ({"sprt": "inconclusive"} if self._test else {})
        return table | {"cautions": self._cautions(), "depths": self._job["depths"], "folder": str(self.folder)}

    def text(self) -> str:
        if not self._score:
            return "\n".join(self._cautions())
        details = [self._score.evidence, *self._details_of_two(), *self._cautions()]
        where = f"Games: {self.folder}"
        if not (self.folder / "games.csv").exists():
            where += " (`plytune report` writes their moves)"
        block = ["", self._block.text(), ""] if self._block else []
        return "\n".join([*self._headlines(), *(f"  {detail}" for detail in details), *block, where])

    def _details_of_two(self) -> list[str]:
        if not self._of_two:
            return []
        return [
            *(_side_text(self._job["names"][0], row) for row in self._by_side),
            f"the side that starts took {self._of_two.starter_share:.1%} of the points",
        ]

    def document(self) -> Document:
        conditions = self._config.seating.pair_rule
        if not self._score:
            return Document(self._title, conditions, cautions=self._cautions())
        findings = [*self._headlines(), self._score.evidence]
        if not self._of_two:
            return Document(self._title, conditions, findings, self._cautions())
        explanation = f"How many pairs of games gave {self._job['names'][0]} each number of points."
        pairs = pd.DataFrame([self._of_two.pentanomial], columns=["0", "0.5", "1", "1.5", "2"])
        sides = pd.DataFrame([row | {"share": f"{row['share']:.1%}"} for row in self._by_side])
        by_side = f"The games of {self._job['names'][0]} as each side. {self._by_side[0]['side']} starts."
        chapters = [Chapter("Pairs", explanation, pairs), Chapter("Sides", by_side, sides)]
        return Document(self._title, conditions, findings, self._cautions(), chapters, block=self.block)

    def _write_tables(self, plots: str) -> None:
        write_output(self.folder / "match.json", json_text(self.table()))

    def _headlines(self) -> list[str]:
        assert self._score
        elo = f"{' against '.join(self._job['names'])}: {self._score.described(self._job['limit'])}"
        if not (self._test and self._of_two):
            return [elo]
        counts = self._of_two.effective_counts
        if self._result is None:  # it may have been stopped because its games can decide nothing
            lower, upper = self._test.limits
            ratio = f"LLR {self._test.llr(counts):.3f} so far, limits {lower:+.3f} and {upper:+.3f}"
            return [f"Sequential test: undecided. {ratio}", elo]
        return [f"Sequential test: {self._test.text(counts)}", elo]

    def _cautions(self) -> list[str]:
        if not self._score:
            return self._if_unfinished
        cautions = [*self._if_unfinished, *self._score.cautions_about(*self._job["names"])]
        if not (self._test and self._of_two) or self._result is None:
            return cautions
        if self._test.decision(self._of_two.effective_counts) != "inconclusive":
            return [*cautions, BIAS]
        command = f"plytune resume {shlex.quote(str(self.folder))} --games {4 * self._job['games']}"
        advice = f"Go on with `{command}`, or set the bounds further apart."
        return [*cautions, f"The test reached its cap of {counted(self._job['pairs'], 'pair')}. {advice}"]


def _side_text(player: str, row: Json) -> str:
    counts = f"{row['wins']:,} won, {row['draws']:,} drawn, {row['losses']:,} lost"
    return f"{player} as {row['side']}: {counts}, for {row['share']:.1%} of the points"
