"""Blending the scores that a search gave some positions with the results of their games.

A score is far less noisy than a result, but knows only what its own evaluation knew.
"""

import math

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_expit

from plytune.engines.support.errors import InputError
from plytune.engines.support.wording import counted
from plytune.tuner.formats.labelled.examples import Examples
from plytune.tuner.learning.fit_labels import SURE
from plytune.tuner.support.games import Reals

SAMPLE_ROWS = 100_000
FACTOR_RANGE = 1e4  # how far from 1 the logit of a usual score may be, either way
SURE_LOGIT = 10  # so that a mate that was thrown away cannot decide the scale
NO_SCORES = (
    "--blend needs positions with scores, as in the lines `FEN | score | result` that `plytune positions` writes"
)
UNRELATED = (
    "its scores do not rise with its results, so they cannot be blended. Check their signs, or leave out --blend"
)
FOR_MOVER = "The scores are read as those of the side to move, which fit the results better than the first player's."


def blend_scores(examples: Examples, share: float) -> None:
    """Move each result by this share towards what its position's score predicts. The results must be the mover's.

    Whose scores they are, and their scale, are found from the results. So scores may be in any unit.
    """
    if not examples.are_positions:
        raise InputError(NO_SCORES)
    scores, results, turns = (
        np.concatenate([getattr(block, name) for block in examples.blocks]) for name in ("scores", "results", "turns")
    )
    has_score = ~np.isnan(scores)
    if not has_score.any():
        raise InputError(NO_SCORES)
    if not has_score.all():
        missing = len(scores) - int(has_score.sum())
        positions = counted(len(scores), "position")
        examples.notes.append(f"There is no clear score for {missing:,} of {positions}, where the result stands.")
    scores = np.where(has_score, scores.astype(float), 0)
    if _agreement(scores[turns], results[turns]) > 0:
        examples.notes.append(FOR_MOVER)
    else:
        scores = np.where(turns, -scores, scores)
    if _agreement(scores, results) <= 0 or _agreement(scores[~turns], results[~turns]) < -SURE:
        raise InputError(UNRELATED)
    predicted = expit(_logits_per_unit(scores, results) * scores)
    labels = (results + share * has_score * (predicted - results)).astype(np.float32)
    ends = np.cumsum([len(block.results) for block in examples.blocks])
    own_labels = np.split(labels, ends[:-1])
    examples.blocks = [block._replace(results=own) for block, own in zip(examples.blocks, own_labels, strict=True)]


def _agreement(scores: Reals, results: Reals) -> float:
    """The evidence, in standard errors, that the side with the better score mostly wins."""
    products = np.sign(scores) * (results - 0.5)
    return float(products.sum() / math.sqrt(products @ products)) if products.any() else 0


def _logits_per_unit(scores: Reals, results: Reals) -> float:
    """The factor by which the scores best predict the results."""
    rows = np.flatnonzero(scores)
    rows = rows[:: math.ceil(len(rows) / SAMPLE_ROWS)]
    scores, results = scores[rows], results[rows]
    usual = float(np.quantile(abs(scores), 0.25))  # below the median, since many may be mates

    def loss(log_factor: float) -> float:
        logits = np.clip(math.exp(log_factor) / usual * scores, -SURE_LOGIT, SURE_LOGIT)
        return float(-(results * log_expit(logits) + (1 - results) * log_expit(-logits)).mean())

    limit = math.log(FACTOR_RANGE)
    return math.exp(minimize_scalar(loss, bounds=(-limit, limit), method="bounded").x) / usual
