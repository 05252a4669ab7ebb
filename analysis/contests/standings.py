"""The standings and the crosstable that follow from the scores of pairings."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from plytune.analysis.output.sheets import elo_cells, percent_cells
from plytune.engines.support.wording import counted
from plytune.tuner.stats.ratings import PAIR_POINTS, rate
from plytune.tuner.stats.score import NOTABLE_DESIGN_EFFECT, Score
from plytune.tuner.store.schema import Json
from plytune.tuner.support.games import Integers, Reals

Tallies = Mapping[str, Counter[str | None]]  # columns of the standings, such as the wins, by the entrants' names


class Standings(ABC):
    names: Sequence[str]
    anchor: int | None  # the entrant rated 0; without one, the mean is 0

    @cached_property
    @abstractmethod
    def scores(self) -> dict[tuple[int, int], Score]:
        """Each pairing's score, by the numbers of its player and its opponent."""

    @property
    @abstractmethod
    def all_have_met(self) -> bool: ...

    @abstractmethod
    def tallies(self) -> Tallies: ...

    @cached_property
    def pentanomials(self) -> Integers:
        counts = np.zeros((len(self.names), len(self.names), 5), np.int64)
        for (player, opponent), score in self.scores.items():
            counts[player, opponent] = score.pentanomial
            counts[opponent, player] = score.pentanomial[::-1]
        return counts

    @cached_property
    def shares(self) -> Reals:
        """The matrix of the share of the points that each entrant took from each other one."""
        games = 2 * self.pentanomials.sum(-1)
        return np.asarray(self.pentanomials @ PAIR_POINTS / np.where(games, games, np.nan))

    @cached_property
    def standings(self) -> pd.DataFrame:
        """A row for each entrant, the best first, indexed by the order of entry.

        The score gives each opponent the same weight, however many games were repeats. It decides the rank, since a
        rating from few different games stays near the others'. In a gauntlet, scores are against different
        opponents, and so the rating decides.
        """
        table = pd.DataFrame({"name": self.names, "score": np.nanmean(self.shares, axis=1).round(12)})
        table = table.join(pd.DataFrame(rate(len(self.names), self.scores, self.anchor)))
        counts = {column: [tally[name] for name in self.names] for column, tally in self.tallies().items()}
        table = table.assign(**counts)
        table.insert(
            0, "rank", table["score" if self.all_have_met else "elo"].rank(method="min", ascending=False).astype(int)
        )
        return table.sort_values("rank", kind="stable")

    @property
    def crosstable(self) -> pd.DataFrame:
        """The row's share of the points against the column, in the order of the standings."""
        order = self.standings.index.to_numpy()
        table = pd.DataFrame(self.shares[np.ix_(order, order)], columns=self.standings["name"].tolist())
        table.insert(0, "", table.columns)
        return table

    def crosstable_json(self) -> Json:
        shares: Json = json.loads(self.crosstable.set_index("").to_json(orient="index"))
        return shares

    def standings_sheet(self) -> pd.DataFrame:
        """Standings as people read them. Games that were not counted and faults get a column only if there are any."""
        standings = self.standings
        sheet = standings[["rank", "name"]].assign(score=percent_cells(standings["score"]), **elo_cells(standings))
        counts = ["games", "wins", "draws", "losses"]
        if (standings["played"] > standings["games"]).any():
            counts.append("played")
        counts += [
            name for name in ("forfeits", "time_losses", "false_claims") if name in standings and standings[name].any()
        ]
        headings = {"false_claims": "false claims", "time_losses": "lost on time"}
        return sheet.join(standings[counts]).rename(columns=headings)

    def crosstable_sheet(self) -> pd.DataFrame:
        """The crosstable as points out of games. Columns are numbered, since names would make them too wide."""
        order = self.standings.index
        sheet = pd.DataFrame(
            {"": [f"#{number}" for number in range(1, len(order) + 1)], "name": self.standings["name"]}
        )
        for number, opponent in enumerate(order, start=1):
            against = self.pentanomials[order, opponent]
            sheet[f"#{number}"] = [f"{row @ PAIR_POINTS:g} / {2 * row.sum()}" if row.any() else "" for row in against]
        return sheet


def repeat_cautions(scores: Sequence[Score]) -> list[str]:
    pairs, effective_pairs = sum(score.pairs for score in scores), sum(score.effective_pairs for score in scores)
    found = []
    repeats = sum(score.repeated_pairs for score in scores)
    if repeats:
        found.append(
            f"Not counted: {repeats:,} of {pairs + repeats:,} pairs, which repeated an earlier one move for move."
        )
    if pairs >= NOTABLE_DESIGN_EFFECT * effective_pairs:
        worth = counted(round(effective_pairs), "independent pair")
        found.append(f"Openings or games repeat, so the {pairs:,} pairs are worth {worth}. Intervals allow for that.")
    return found
