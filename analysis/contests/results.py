"""What a round robin shows: standings, the crosstable and each pairing's score."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from plytune.analysis.output.sheets import elo_cells, percent_cells
from plytune.engines.programs.faults import Fault
from plytune.tuner.play.record import ContestRecord, GameRecord, Pair
from plytune.tuner.play.scoring import counted_flags, rows_by_pairing, score_pairs
from plytune.tuner.stats.ratings import PAIR_POINTS, rate
from plytune.tuner.stats.score import NOTABLE_DESIGN_EFFECT, Score
from plytune.tuner.support.games import JUDGED, Integers, Reals
from plytune.tuner.support.numbers import counted


@dataclass(frozen=True)
class Results:
    names: Sequence[str]
    pairs: Sequence[Pair]  # all that were played
    anchor: int | None = None  # the entrant rated 0; without one, the mean is 0
    gauntlet: bool = False
    without_openings: Collection[str] = ()  # the entrants whose protocol begins every game at the start position

    @classmethod
    def of(cls, contest: ContestRecord, anchor: int | None = None) -> "Results":
        """The results among those entrants who have played. A gauntlet's first is rated 0."""
        met = {name for game, _ in contest.pairs for name in game.names}
        names = [name for name in contest.depths if name in met]
        outside = [name for name in names if contest.depths[name] is None]
        without_openings = [name for name in outside if not contest.game.rules.protocol().takes_openings]
        return cls(names, contest.pairs, 0 if contest.gauntlet else anchor, contest.gauntlet, without_openings)

    @cached_property
    def played(self) -> list[GameRecord]:
        return [game for pair in self.pairs for game in pair]

    @cached_property
    def counted(self) -> list[Pair]:
        return [pair for pair, counts in zip(self.pairs, counted_flags(self.pairs), strict=True) if counts]

    @cached_property
    def scores(self) -> dict[tuple[int, int], Score]:
        """Each pairing's score, by the numbers of its player and its opponent."""
        scores = {}
        for (player, opponent), games in rows_by_pairing(self.pairs).items():
            takes_openings = {player, opponent}.isdisjoint(self.without_openings)
            scores[self.names.index(player), self.names.index(opponent)] = score_pairs(games, takes_openings)
        return scores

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
        games = [game for pair in self.counted for game in pair]
        tallies: dict[str, Counter[str | None]] = {
            "games": Counter(name for game in games for name in game.names),
            "wins": Counter(game.winner for game in games),
            "draws": Counter(name for game in games if not game.result for name in game.names),
            "losses": Counter(game.loser for game in games),
            "played": Counter(name for game in self.played for name in game.names),
            "forfeits": Counter(game.loser for game in self.played if game.forfeited),
            "false_claims": Counter(
                name
                for game in self.played
                for name, claim in zip(game.names, game.log.notes.false_claims, strict=True)
                if claim
            ),
            "time_losses": Counter(game.loser for game in self.played if game.ending == Fault.OVERTIME),
        }
        table = pd.DataFrame({"name": self.names, "score": np.nanmean(self.shares, axis=1).round(12)})
        table = table.join(pd.DataFrame(rate(len(self.names), self.scores, self.anchor)))
        table = table.assign(**{column: [tally[name] for name in self.names] for column, tally in tallies.items()})
        table.insert(
            0, "rank", table["elo" if self.gauntlet else "score"].rank(method="min", ascending=False).astype(int)
        )
        return table.sort_values("rank", kind="stable")

    @property
    def crosstable(self) -> pd.DataFrame:
        """The row's share of the points against the column, in the order of the standings."""
        order = self.standings.index.to_numpy()
        table = pd.DataFrame(self.shares[np.ix_(order, order)], columns=self.standings["name"].tolist())
        table.insert(0, "", table.columns)
        return table

    @cached_property
    def pairings(self) -> pd.DataFrame:
        """A row for each entrant against each earlier one, rated on their own games alone."""
        rows = []
        for (opponent, player), score in self.scores.items():
            names = {"player": self.names[player], "opponent": self.names[opponent]}
            figures = {"pairs": score.pairs, "score": self.shares[player, opponent]}
            rows.append(names | figures | rate(2, {(0, 1): score}, anchor=0)[1]._asdict())
        return pd.DataFrame(rows)

    def standings_sheet(self) -> pd.DataFrame:
        return standings_sheet(self.standings)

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


def standings_sheet(standings: pd.DataFrame) -> pd.DataFrame:
    """Standings as people read them. Games that were not counted and faults get a column only if there are any."""
    sheet = standings[["rank", "name"]].assign(score=percent_cells(standings["score"]), **elo_cells(standings))
    counts = ["games", "wins", "draws", "losses"]
    if (standings["played"] > standings["games"]).any():
        counts.append("played")
    counts += [
        name for name in ("forfeits", "time_losses", "false_claims") if name in standings and standings[name].any()
    ]
    return sheet.join(standings[counts]).rename(columns={"false_claims": "false claims", "time_losses": "on time"})


def cautions(*round_robins: Results) -> list[str]:
    scores = [score for results in round_robins for score in results.scores.values()]
    played = [game for results in round_robins for game in results.played]
    found = []
    if repeats := sum(score.repeated_pairs for score in scores):
        all_pairs = counted(len(played) // 2, "pair")
        found.append(f"Not counted: {repeats:,} of {all_pairs}, which repeated an earlier one move for move.")
    pairs, effective_pairs = sum(score.pairs for score in scores), sum(score.effective_pairs for score in scores)
    if pairs >= NOTABLE_DESIGN_EFFECT * effective_pairs:
        worth = counted(round(effective_pairs), "independent pair")
        found.append(f"Openings or games repeat, so the {pairs:,} pairs are worth {worth}. Intervals allow for that.")
    if names := dict.fromkeys(name for results in round_robins for name in results.without_openings):
        found.append(f"The protocol has no openings, so all games of {', '.join(names)} begin at the start position.")
    if judged := sum(game.ending in JUDGED for game in played):
        found.append(f"{judged:,} of {counted(len(played), 'game')} went to the referee.")
    return found
