"""Bradley-Terry ratings of a round robin, with intervals. docs/guides/contest.md gives the method."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from plytune.engines.support.errors import InputError
from plytune.tuner.stats.elo import SCORES, elo_of
from plytune.tuner.stats.score import Score
from plytune.tuner.support.games import Reals

ELO_PER_LOGIT = 400 / math.log(10)
PAIR_POINTS = 2 * np.array(SCORES)
MAX_STEPS = 200


class Rating(NamedTuple):
    elo: float
    elo_low: float
    elo_high: float


def bradley_terry(points: Reals, anchor: int | None = None) -> Reals:
    """Fit Elo ratings, with the anchor's, or else the mean, at 0. `points[i, j]` is what i took from j."""
    met = points + points.T > 0
    if not np.linalg.matrix_power(met | np.eye(len(met), dtype=bool), len(met)).all():
        raise InputError("ratings need all players to be linked by games")
    points = _with_imaginary_draws(points)
    games = points + points.T
    strength = np.zeros(len(points))
    # Newton's method. The classic iteration reaches the same answer, but in thousands of steps if scores are lopsided.
    for _ in range(MAX_STEPS):
        step = np.linalg.solve(_curvature(games, strength), (points - games * _expected(strength)).sum(1))
        longest = abs(step).max()
        strength += step / max(longest, 1)
        if longest < 1e-8:
            break
    elo: Reals = ELO_PER_LOGIT * (strength if anchor is None else strength - strength[anchor])
    return elo.round(6) + 0  # so that equals are equal, and none is -0


def rate(players: int, scores: Mapping[tuple[int, int], Score], anchor: int | None = None) -> list[Rating]:
    """Rate the players of a round robin, with 95% intervals. `scores[i, j]` is that of i against j, for each pairing.

    Each pairing has the interval that it would have as a match. A rating's margin on either side is the root of the
    sum of squares of how far it moves when each pairing goes to the end of its interval.
    """
    points = np.zeros((players, players))
    for (player, opponent), score in scores.items():
        points[player, opponent] = PAIR_POINTS @ score.pentanomial
        points[opponent, player] = PAIR_POINTS @ score.pentanomial[::-1]
    elo = bradley_terry(points, anchor)

    points = _with_imaginary_draws(points)
    games = points + points.T
    response = np.linalg.inv(_curvature(games, elo / ELO_PER_LOGIT))  # of each strength, to each player's points
    if anchor is not None:
        response = response - response[anchor]
    below, above = np.zeros(players), np.zeros(players)
    for (player, opponent), score in scores.items():
        share, found = points[player, opponent] / games[player, opponent], score.estimate
        # How far each rating moves for one Elo in this pairing.
        lever = (response[:, player] - response[:, opponent]) * games[player, opponent] * share * (1 - share)
        moves = np.outer([min(0, found.elo_low - elo_of(share)), max(0, found.elo_high - elo_of(share))], lever)
        below += moves.min(0) ** 2
        above += moves.max(0) ** 2
    return [Rating(*row) for row in np.stack([elo, elo - np.sqrt(below), elo + np.sqrt(above)], 1).tolist()]


def _with_imaginary_draws(points: Reals) -> Reals:
    """The points with one more draw in each pairing that met, which keeps a perfect score finite."""
    return np.where(points + points.T > 0, points + 0.5, points)


def _expected(strength: Reals) -> Reals:
    """Each player's expected score against each other one."""
    return np.asarray(1 / (1 + np.exp(strength - strength[:, None])))


def _curvature(games: Reals, strength: Reals) -> Reals:
    """How each player's expected points change with each strength. The added 1 holds the mean strength at 0."""
    expected = _expected(strength)
    variance = games * expected * (1 - expected)
    return np.asarray(np.diag(variance.sum(1)) - variance + 1)
