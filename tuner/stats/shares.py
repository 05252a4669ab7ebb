"""A side's share of the points in single games, where each game is not one of a pair."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from plytune.tuner.stats.elo import score_interval
from plytune.tuner.stats.means import Sample
from plytune.tuner.stats.score import design_effect
from plytune.tuner.support.games import Integers, Reals


@dataclass(frozen=True)
class Share:
    wins: int
    draws: int
    losses: int
    worth: float  # how many independent games these amount to

    @classmethod
    def of(cls, results: Integers, identities: Integers) -> Self:
        """The share of a side with these results of 1, 0 or -1. Games with the same identity are repeats.

        All count for the share, or the likeliest games would count too little. But a repeat adds no evidence.
        """
        losses, draws, wins = np.bincount(results + 1, minlength=3).tolist()
        return cls(wins, draws, losses, _worth(results, identities))

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def share(self) -> float:
        return (self.wins + self.draws / 2) / self.games

    @property
    def interval(self) -> tuple[float, float]:
        """The ends of the share's 95% interval."""
        return score_interval([count * self.worth / self.games for count in (self.losses, 0, self.draws, 0, self.wins)])

    @property
    def is_ahead(self) -> bool:
        """Whether it is clearly above an even share."""
        return self.interval[0] > 0.5

    def exceeds(self, other: "Share") -> bool:
        """Whether it is clearly the larger, by Newcombe's interval for the difference."""
        return self.share - other.share > math.hypot(self.share - self.interval[0], other.interval[1] - other.share)

    def for_the_other_side(self) -> "Share":
        return Share(self.losses, self.draws, self.wins, self.worth)

    def table(self) -> dict[str, float]:
        low, high = self.interval
        figures = {"share": round(self.share, 4), "low": round(low, 4), "high": round(high, 4)}
        return figures | {"wins": self.wins, "draws": self.draws, "losses": self.losses}

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.share:.1%} of the points (95% interval {low:.1%} to {high:.1%})"


@dataclass(frozen=True)
class SeatShare(Share):
    """The share of one of three or more seats. A game that it won together with others is a draw."""

    sample: Sample
    seats: int

    @classmethod
    def of_points(cls, points: Reals, identities: Integers, seats: int) -> Self:
        wins, losses = int(np.sum(points == 1)), int(np.sum(points == 0))
        draws = len(points) - wins - losses
        return cls(wins, draws, losses, _worth(points, identities), Sample.of(points, (0, 1)), seats)

    @property
    def share(self) -> float:
        return self.sample.mean

    @property
    def interval(self) -> tuple[float, float]:
        return self.sample.interval(self.games / self.worth)[1:]

    @property
    def is_ahead(self) -> bool:
        """By Bonferroni's rule, so that some seat of a fair game seems ahead only one time in twenty."""
        z = NormalDist().inv_cdf(1 - 0.05 / self.seats)
        return self.sample.interval(self.games / self.worth, z).low > 1 / self.seats


def _worth(results: Integers | Reals, identities: Integers) -> float:
    return min(len(results) / design_effect(results, identities), len(np.unique(identities)))
