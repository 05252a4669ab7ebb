"""What the games of a round robin show: each pairing's score, and what each entrant won, lost and forfeited."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from plytune.analysis.contests.standings import Standings, Tallies, repeat_cautions
from plytune.engines.programs.faults import Fault
from plytune.engines.support.wording import counted
from plytune.tuner.play.record import ContestRecord, GameRecord, Pair
from plytune.tuner.play.scoring import counted_flags, rows_by_pairing, score_pairs
from plytune.tuner.stats.ratings import rate
from plytune.tuner.stats.score import Score
from plytune.tuner.support.games import JUDGED


@dataclass(frozen=True)
class Results(Standings):
    names: Sequence[str]
    pairs: Sequence[Pair]  # all that were played
    anchor: int | None = None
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
        scores = {}
        for (player, opponent), games in rows_by_pairing(self.pairs).items():
            takes_openings = {player, opponent}.isdisjoint(self.without_openings)
            scores[self.names.index(player), self.names.index(opponent)] = score_pairs(games, takes_openings)
        return scores

    @property
    def all_have_met(self) -> bool:
        return not self.gauntlet

    def tallies(self) -> Tallies:
        games = [game for pair in self.counted for game in pair]
        return {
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

    @cached_property
    def pairings(self) -> pd.DataFrame:
        """A row for each entrant against each earlier one, rated on their own games alone."""
        rows = []
        for (opponent, player), score in self.scores.items():
            names = {"player": self.names[player], "opponent": self.names[opponent]}
            figures = {"pairs": score.pairs, "score": self.shares[player, opponent]}
            rows.append(names | figures | rate(2, {(0, 1): score}, anchor=0)[1]._asdict())
        return pd.DataFrame(rows)


def cautions(*round_robins: Results) -> list[str]:
    scores = [score for results in round_robins for score in results.scores.values()]
    played = [game for results in round_robins for game in results.played]
    found = repeat_cautions(scores)
    if names := dict.fromkeys(name for results in round_robins for name in results.without_openings):
        found.append(f"The protocol has no openings, so all games of {', '.join(names)} begin at the start position.")
    if judged := sum(game.ending in JUDGED for game in played):
        found.append(f"{judged:,} of {counted(len(played), 'game')} went to the referee.")
    return found
