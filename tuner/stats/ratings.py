"""Bradley-Terry ratings of a round robin, with bootstrap intervals. docs/guides/contest.md gives the method."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plytune.engines.core.errors import InputError
from plytune.tuner.stats.elo import SCORES
from plytune.tuner.support.games import Integers

Reals = NDArray[np.float64]
ELO_PER_LOGIT = 400 / math.log(10)
PAIR_POINTS = 2 * np.array(SCORES)
IMAGINARY_PAIR = np.array([0.5, 0, 0, 0, 0.5])  # as likely lost as won
RESAMPLES = 1000
MAX_STEPS = 200


class Rating(NamedTuple):
    elo: float
    elo_low: float
    elo_high: float


def bradley_terry(points: Reals, anchor: int | None = None) -> Reals:
    """Fit Elo ratings, with the anchor's, or else the mean, at 0. `points[..., i, j]` is what i took from j."""
    met = points + points.swapaxes(-1, -2) > 0
    if not np.linalg.matrix_power(met | np.eye(met.shape[-1], dtype=bool), met.shape[-1]).all():
        raise InputError("ratings need all players to be linked by games")
    points = points + met / 2  # an imaginary draw keeps a perfect score finite
    games = points + points.swapaxes(-1, -2)
    strength = np.zeros(points.shape[:-1])
    # Newton's method. The classic iteration reaches the same answer, but in thousands of steps if scores are lopsided.
    for _ in range(MAX_STEPS):
        expected = 1 / (1 + np.exp(strength[..., None, :] - strength[..., None]))
        variance = games * expected * (1 - expected)
        curvature = np.eye(met.shape[-1]) * variance.sum(-1)[..., None] - variance
        step = np.linalg.solve(curvature + 1, (points - games * expected).sum(-1)[..., None])[..., 0]  # + 1: mean 0
        longest = abs(step).max(-1, keepdims=True)
        strength += step / np.maximum(longest, 1)
        if longest.max() < 1e-8:
            break
    elo = ELO_PER_LOGIT * (strength if anchor is None else strength - strength[..., anchor, None])
    return elo.round(6) + 0  # so that equals are equal, and none is -0


def rate(pentanomials: Integers, seed: int, anchor: int | None = None) -> list[Rating]:
    """Rate the players of a round robin, with 95% intervals.

    `pentanomials[i, j]` counts the pairs in which i took 0, 0.5, 1, 1.5 and 2 points from j. Each pairing is resampled
    from its pairs and one imaginary pair, or else a pairing whose pairs all scored alike would seem certain.
    """
    first, second = np.triu_indices(len(pentanomials), 1)
    counts = pentanomials[first, second]
    pairs = counts.sum(-1)
    chances = (counts + IMAGINARY_PAIR) / (pairs[:, None] + 1)
    taken = np.random.default_rng(seed).multinomial(pairs, chances, (RESAMPLES, len(pairs))) @ PAIR_POINTS
    resampled = np.zeros((RESAMPLES, *pentanomials.shape[:2]))
    resampled[:, first, second], resampled[:, second, first] = taken, 2 * pairs - taken

    found = bradley_terry(pentanomials @ PAIR_POINTS, anchor)
    low, middle, high = np.percentile(bradley_terry(resampled, anchor), [2.5, 50, 97.5], axis=0)
    # The imaginary pair pulls the resampled ratings together, so only their spread is used.
    return [Rating(*row) for row in np.stack([found, found + low - middle, found + high - middle], 1).tolist()]
