"""How much less pairs of games tell when they share openings. docs/explanation/method.md gives the formula."""

import numpy as np

from plytune.tuner.stats.elo import FEW_PAIRS
from plytune.tuner.support.games import Integers


def design_effect(scores: Integers, openings: Integers) -> float:
    """How many of these pairs are worth one independent pair. It is exactly 1 if no two share an opening.

    This is the jackknife's variance when whole openings are left out, over its variance when single pairs are.
    """
    _, cluster, sizes = np.unique(openings, return_inverse=True, return_counts=True)
    pairs, deviations = len(scores), scores - scores.mean()
    if len(sizes) == pairs:
        return 1.0
    # With few openings the variance among them is itself unknown, so each counts once at most.
    least = pairs / len(sizes) if len(sizes) < FEW_PAIRS or not deviations.any() else 1.0
    if len(sizes) == 1 or not deviations.any():
        return least
    by_opening = np.sum((np.bincount(cluster, deviations) / (pairs - sizes)) ** 2)
    by_pair = np.sum((deviations / (pairs - 1)) ** 2)
    return float(np.clip(by_opening / by_pair, least, pairs))
