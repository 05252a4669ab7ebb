"""The score of a pairing so far, for the line that shows progress."""

import time

import numpy as np

from plytune.engines.search.endings import FORFEIT
from plytune.engines.support.wording import counted
from plytune.tuner.stats.elo import SCORES, estimate
from plytune.tuner.stats.scales import scale_for
from plytune.tuner.stats.sprt import Sprt
from plytune.tuner.support.games import Games
from plytune.tuner.support.seating import Seating

SECONDS_BETWEEN_NOTES = 0.2
PAIRS_FOR_ELO = 10  # of fewer, the points say more than an interval


class LiveScore:
    def __init__(self, pairs: int, test: Sprt | None = None) -> None:
        """`pairs` is how many there will be at most."""
        self._all_pairs, self._test = pairs, test
        self._counts, self._pairs, self._forfeits = [0] * len(SCORES), 0, 0
        self._note: str | None = None
        self._next_note = 0.0

    def add(self, pair: Games) -> None:
        self._pairs += 1
        self._count(pair)
        self._forfeits += int((pair["ending"] >= FORFEIT).sum())

    def note(self) -> str | None:
        """None until a pair has ended."""
        pairs = self._pairs
        if pairs == self._all_pairs or (pairs and time.monotonic() >= self._next_note):
            self._note = ", ".join([self._score(pairs), *self._ratio(), counted(self._forfeits, "forfeit")])
            self._next_note = time.monotonic() + SECONDS_BETWEEN_NOTES
        return self._note

    def _count(self, pair: Games) -> None:
        self._counts[int(pair["winner"].sum()) + 2] += 1

    def _score(self, pairs: int) -> str:
        if pairs < PAIRS_FOR_ELO:
            return f"{np.dot(self._counts, range(len(SCORES))) / 2:g} of {2 * pairs} points"
        found = estimate(self._counts)
        return f"Elo {round(found.elo):+} ±{found.elo_95:.0f}"

    def _ratio(self) -> list[str]:
        if not self._test:
            return []
        lower, upper = self._test.limits
        return [f"LLR {self._test.llr(self._counts):+.2f} ({lower:+.2f}, {upper:+.2f})"]


class LiveMean(LiveScore):
    """The player's mean so far, in a game that has no Elo."""

    def __init__(self, seating: Seating, pairs: int) -> None:
        super().__init__(pairs)
        self._seating, self._total = seating, 0.0

    def _count(self, pair: Games) -> None:
        self._total += float(pair["points"][pair["player"] == 0].mean())

    def _score(self, pairs: int) -> str:
        scale = scale_for(self._seating.players)
        return f"{scale.label} {scale.text(self._total / pairs)}"


def live_score(seating: Seating, pairs: int) -> LiveScore:
    return LiveScore(pairs) if seating.players == 2 else LiveMean(seating, pairs)
