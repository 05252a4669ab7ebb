"""Finding repeated games where we cannot see the opening, as in a user's own match.

Two seeds whose games look the same may be the same opening, or may agree by chance. To tell which, both are played
again between other weights: seeds that are the same opening go on agreeing, whoever plays.
"""

import math
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plytune.engines.kernels.weights import Weights
from plytune.tuner.optimizers.space import Genes, Space
from plytune.tuner.support.games import COMPLETED, Games, Integers
from plytune.tuner.support.seating import TWO, Seating

# A sample of 3 √n of n pairs expects 4.5 coincidences when the repeats are enough to double the variance.
SAMPLE_FACTOR = 3
LEVEL_SAMPLE = 8  # level pairs cannot mislead a verdict, so few are needed
AGREEING_ROUNDS = 10  # in a row, after which the seeds that still agree count as one opening
MAX_ROUNDS = 30
PARTED_SHARE = 0.25  # of the sample. If more had equal records and yet differ, a record does not identify its game

Play = Callable[[list[Weights], Games], object]  # plays games in place, between two sets of weights


class HiddenRepeats(NamedTuple):
    openings: float  # an estimate of how many there are; infinite if none was found to repeat
    identified: bool  # whether the games' records tell them apart


def find_hidden_repeats(
    games: Games, space: Space, players: Genes, play: Play, seating: Seating = TWO
) -> HiddenRepeats:
    """Estimate how many openings lie behind a match's seeds. No game is played if all its pairs visibly differ.

    Where games have no record, this adds about a fifth to the games of a verdict.
    """
    pairs = seating.pairs(games)
    pairs = pairs[np.sort(np.unique(pairs["start_key"][:, 0], return_index=True)[1])]
    is_decisive = seating.leads(pairs.ravel()) != 0
    decisive = pairs[is_decisive][: math.ceil(SAMPLE_FACTOR * math.sqrt(len(pairs)))]
    sample = np.concatenate([decisive, pairs[~is_decisive][:LEVEL_SAMPLE]])
    seeds, identified = _Seeds(sample, seating), bool(games["plies"].any())
    alike_at_first = seeds.alike().sum()
    rng, agreeing = np.random.default_rng(int(games["seed"][0])), 0

    for played in range(MAX_ROUNDS if space.names else 0):
        if not seeds.alike()[: len(decisive)].any():
            break
        # Where one random number decides a game, near values of it agree for long, though each is a fair sample.
        if played >= AGREEING_ROUNDS and (seating.players == 1 or not identified) and seeds.are_ordered():
            break
        if agreeing == AGREEING_ROUNDS:
            sizes = np.bincount(seeds.groups[: len(decisive)])
            # One more than were seen, since a low count would narrow the interval.
            coincidences = min(1, (np.sum(sizes * (sizes - 1) / 2) + 1) / max(1, math.comb(len(decisive), 2)))
            return HiddenRepeats(max(1, 1 / (coincidences * is_decisive.mean())), identified)
        groups = seeds.groups.max()
        seeds.play_again(space.scaled(_near(space, players, rng)), play)
        agreeing = agreeing + 1 if seeds.groups.max() == groups else 0
        identified &= bool(alike_at_first - seeds.alike().sum() <= PARTED_SHARE * len(sample))
    return HiddenRepeats(math.inf, identified)


def appearances(games: Games) -> Integers:
    """All that can be seen of each game: a hash of its moves, or with no record of them, its result."""
    results = np.where(games["judge"] == COMPLETED, games["view"], games["winner"])
    return np.where(games["plies"], games["fingerprint"], results)


def _near(space: Space, players: Genes, rng: np.random.Generator) -> Genes:
    """Two random sets of weights, between the two players' or a step or two beyond."""
    shape = players.shape
    between = players[0] + rng.random(shape) * (players[1] - players[0])
    return space.legal(between + space.step * rng.uniform(-2, 2, shape))


class _Seeds:
    """A sample of seeds, in groups whose games have all looked the same."""

    def __init__(self, pairs: Games, seating: Seating) -> None:
        self._pairs, self._seating = pairs, seating
        self._results: list[NDArray[np.float64]] = []  # for the first player in each round; NaN if not played
        self.groups = np.zeros(len(pairs), np.int64)
        for games in pairs.T:
            self._add(games, np.ones(len(pairs), bool))

    def alike(self) -> NDArray[np.bool_]:
        """Which seeds share their group with another."""
        return np.asarray(np.bincount(self.groups)[self.groups] > 1)

    def play_again(self, weights: list[Weights], play: Play) -> None:
        alike = self.alike()
        # Of two seats, one's result tells the other's. Of more, each is looked at in turn.
        seat = len(self._results) % self._seating.players if self._seating.players > 2 else 0
        games = self._pairs[alike, seat]
        play(weights, games)
        self._add(games, alike)

    def are_ordered(self) -> bool:
        """Whether there are several groups, and of any two, one never did better for the first player."""
        results = np.array(self._results).T[np.unique(self.groups, return_index=True)[1]]
        crossing = (np.any(one > other) and np.any(one < other) for one, other in combinations(results, 2))
        return len(results) > 1 and not any(crossing)

    def _add(self, games: Games, played: NDArray[np.bool_]) -> None:
        results, looks = np.full(len(played), np.nan), np.zeros(len(played), np.int64)
        results[played] = self._seating.results(games)
        looks[played] = appearances(games)
        self._results.append(results)
        self.groups = np.unique(np.stack([self.groups, looks], axis=1), axis=0, return_inverse=True)[1].ravel()
