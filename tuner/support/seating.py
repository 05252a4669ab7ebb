"""How two candidates are compared, which depends on the number of players: who sits where, and what a game is worth.

A *pair* is the games that compare two candidates on one opening and the same dice. For three or more it is a *block*.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import WHOLE_SHARE
from plytune.engines.search.endings import CAP, FINISHED
from plytune.engines.support.errors import InputError
from plytune.engines.support.wording import counted
from plytune.tuner.support.games import (
    BY_RULES,
    CAPPED,
    COMPLETED,
    Games,
    Integers,
    Reals,
    points_by_candidate,
    starter_results,
)
from plytune.tuner.support.numbers import tidy

RESULTS = {1: "1-0", 0: "1/2-1/2", -1: "0-1"}


@dataclass(frozen=True)
class Seating:
    """Two players, who play each opening twice with the sides swapped. The subclasses are for other numbers."""

    players: int = 2

    has_referee: ClassVar[bool] = True
    pair_rule: ClassVar[str] = "Each opening is played twice, with the sides swapped."
    fitness_label: ClassVar[str] = "points against the other sets"
    fitness_caption: ClassVar[str] = (
        "A generation's points sum to zero, so they show how clearly its sets differ, and never progress."
    )
    endings_caption: ClassVar[str] = (
        "When many games go to the referee, the weights learn to please the referee rather than to win."
    )

    @property
    def pair_games(self) -> int:
        return max(2, self.players)

    def pairs(self, games: Games) -> Games:
        """The games with a row for each pair."""
        return games.reshape(-1, self.pair_games)

    def require_two(self, what: str, advice: str) -> None:
        if self.players != 2:
            raise InputError(
                f"{what} needs a game for two, and this one has {counted(self.players, 'player')}. {advice}"
            )

    def seat(self, games: Games, paired: bool) -> None:
        """Seat the players of games that have their pairings and seeds: in turn within a pair, or else at random."""
        games["swapped"] = (np.arange(len(games)) if paired else games["seed"]) % self.players

    def level_field(self, games: Games) -> None:
        """Change a generation's pairs so that all its candidates can be ranked together."""

    def slots(self, row: Any) -> tuple[int, ...]:
        """The candidate in each seat of one game."""
        player, opponent, seat = int(row["player"]), int(row["opponent"]), int(row["swapped"])
        return tuple(player if other == seat else opponent for other in range(self.players))

    def outcome(self, numbers: Sequence[float], seat: int) -> tuple[int, int]:
        """The `result` and the `view` of the player in `seat`, in a game that ended with a number for each seat."""
        own, other = numbers[seat], numbers[1 - seat]
        return (own > other) - (own < other), 0

    def leads(self, games: Games) -> Reals:
        """By how much the first candidate of each pair did better than the second. Here that is wins less losses."""
        return np.asarray(self.pairs(games)["winner"].sum(axis=1), np.float64)

    def fitness(self, games: Games) -> Reals:
        """What each candidate's games were worth."""
        return points_by_candidate(games)

    def means(self, games: Games) -> Reals:
        """Each candidate's mean result, which is its share of the points unless it plays alone."""
        slots = np.r_[games["player"], games["opponent"]]
        leads = np.r_[games["winner"], -games["winner"]]
        return np.asarray((np.bincount(slots, leads) / np.maximum(1, np.bincount(slots)) + 1) / 2)

    def results(self, games: Games) -> Reals | Integers:
        """How each game went: for the side that starts if there are two, and else for the player."""
        return starter_results(games)

    def shares(self, games: Games) -> Reals:
        """The player's share of each game's point."""
        return np.asarray((games["winner"] + 1) / 2)

    def reverse(self, games: Games) -> None:
        """Make each game as bad for the player as it was good."""
        games["winner"], games["points"] = -games["winner"], -games["points"]

    def result_text(self, result: float) -> str:
        return RESULTS[int(result)]

    def result_words(self, result: float) -> str:
        return {1: "won by the first player", 0: "drawn", -1: "won by the second player"}[int(result)]


class Unrefereed(Seating):
    """A game whose worth for the player is its `view`, whether or not it reached the cap."""

    has_referee = False
    view_per_point: ClassVar[int]

    def score(self, games: Games) -> None:
        """Fill in the judge, winner and points of games that have been played."""
        endings = games["ending"]
        games["judge"] = np.select([endings == FINISHED, endings == CAP], [COMPLETED, CAPPED], default=BY_RULES)
        games["winner"] = games["result"]
        games["points"] = games["view"] / self.view_per_point

    def fitness(self, games: Games) -> Reals:
        return self.means(games)

    def results(self, games: Games) -> Reals:
        return np.asarray(games["points"])

    def result_text(self, result: float) -> str:
        return str(tidy(result))

    def result_words(self, result: float) -> str:
        return f"worth {tidy(result)} to the player"


class Alone(Unrefereed):
    """One player. The two candidates of a pair each play by themselves, and a game's points are its score."""

    view_per_point = SCALE
    pair_rule = "Each plays alone, and both have the same seeds."
    fitness_label = "mean score"
    fitness_caption = "Each set's mean score in tuning. Each generation has new seeds, so its luck moves the lines."
    endings_caption = "A game that stops at the cap counts with its score so far."

    def seat(self, games: Games, paired: bool) -> None:
        if paired:
            games["player"][1::2] = games["opponent"][1::2]
        games["opponent"] = games["player"]

    def level_field(self, games: Games) -> None:
        """Give every candidate the same seeds, in the same order."""
        openings = games["opening"][::2].copy()
        by_candidate = np.argsort(games["player"], kind="stable")
        candidates = games["player"][by_candidate]
        games["opening"][by_candidate] = openings[np.arange(len(games)) - np.searchsorted(candidates, candidates)]

    def outcome(self, numbers: Sequence[float], seat: int) -> tuple[int, int]:
        return 0, round(numbers[0] * SCALE)

    def leads(self, games: Games) -> Reals:
        return np.asarray(games["points"][0::2] - games["points"][1::2])

    def means(self, games: Games) -> Reals:
        return np.asarray(np.bincount(games["player"], games["points"]) / np.bincount(games["player"]))


class InTurn(Unrefereed):
    """Three or more. The player takes each seat in turn, the opponent has all the others, and the points are shares."""

    view_per_point = WHOLE_SHARE
    pair_rule = "In a block of games with the same dice, the player takes each seat in turn, and the opponent the rest."
    fitness_label = "share of the points"
    fitness_caption = "The sets share a generation's points, which show how clearly they differ, and never progress."
    endings_caption = "A game that stops at the cap is shared evenly."

    def level_field(self, games: Games) -> None:
        """Make each candidate the lone player in half its blocks, since to be the odd one out may help or harm."""
        player, opponent = games["player"].copy(), games["opponent"].copy()
        if np.all(player < opponent):  # as in a round robin; a ring is level already
            turned = (player + opponent) % 2 == 1
            games["player"][turned], games["opponent"][turned] = opponent[turned], player[turned]

    def outcome(self, numbers: Sequence[float], seat: int) -> tuple[int, int]:
        """The seats with the highest number share the game."""
        best = max(numbers)
        part = WHOLE_SHARE // numbers.count(best) if numbers[seat] == best else 0
        return int(np.sign(part * self.players - WHOLE_SHARE)), part

    def leads(self, games: Games) -> Reals:
        """The points above an even share, doubled as in wins less losses."""
        return np.asarray(2 * (self.pairs(games)["view"].sum(axis=1) / WHOLE_SHARE - self.pair_games / self.players))

    def means(self, games: Games) -> Reals:
        slots = np.r_[games["player"], games["opponent"]]
        points = np.bincount(slots, np.r_[games["points"], 1 - games["points"]])
        seats = np.bincount(slots, np.repeat([1, self.players - 1], len(games)))
        return np.asarray(points / np.maximum(1, seats))

    def shares(self, games: Games) -> Reals:
        return np.asarray(games["points"])

    def reverse(self, games: Games) -> None:
        games["view"] = 2 * WHOLE_SHARE // self.players - games["view"]
        games["points"] = games["view"] / WHOLE_SHARE


class InTurnAgainstPool(InTurn):
    """Three or more, where the two candidates of a pair each play a block against one fixed opponent."""

    @property
    def pair_games(self) -> int:
        return 2 * self.players


TWO = Seating()


def seating_for(players: int, against_pool: bool = False) -> Seating:
    return {1: Alone, 2: Seating}.get(players, InTurnAgainstPool if against_pool else InTurn)(players)
