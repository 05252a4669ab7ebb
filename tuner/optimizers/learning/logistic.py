"""Texel's method: the weights whose values best predict the results, by logistic regression with L-BFGS.

The model and the loss are those of the learner. With all positions at hand, whole passes converge sooner than its
single steps do. A value v stands for the expected score 1 / (1 + 10^(-K v / 400)), where K is the scale.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from plytune.engines.core.errors import InputError
from plytune.tuner.formats.labelled.examples import Block
from plytune.tuner.optimizers.table_space import Reals

LOGITS_PER_UNIT = math.log(10) / 400  # at a scale of 1
HELD_OUT, VALIDATION, TRAINING = range(3)  # the parts of the games
VALIDATION_SHARE = 0.1
STRETCHES, LONGEST_STRETCH = 100, 1000  # of neighbouring rows, which stand for games where those are not known
L2_CHOICES = (10_000, 1000, 100, 10, 1)
AMPLE_GAMES = 100  # for each weight. With that many, the least regularisation is taken untried
STOPPING = {"maxiter": 2000, "maxcor": 30, "ftol": 1e-8, "gtol": 1e-5}


class Columns(NamedTuple):
    """The weight of each column: where it starts, its range, and whether it may move."""

    start: Reals
    low: Reals
    high: Reals
    is_free: Any


class Solution(NamedTuple):
    weights: Reals
    scale: float
    l2: float


@dataclass
class Regression:
    blocks: list[Block]
    columns: Columns
    held_out: float  # the share of the games
    seed: int
    threads: ThreadPoolExecutor
    report: Callable[[], None]  # is called after each pass over the data

    def __post_init__(self) -> None:
        self._parts, self.games = _split(self.blocks, self.held_out, self.seed)
        self._squares: Reals = reduce(np.add, self.threads.map(_column_squares, self.blocks, self._parts))
        self.is_fitted = self.columns.is_free & (self._squares > 0)
        if not self.is_fitted.any():
            raise InputError("no weight that may move has a feature in any position, so there is nothing to fit")

    def rows(self, part: int) -> int:
        return sum(int((parts == part).sum()) for parts in self._parts)

    def held_out_loss(self, weights: Reals, scale: float) -> float:
        """The mean cross-entropy of the positions that the fit never sees."""
        return self._loss(weights * scale * LOGITS_PER_UNIT, HELD_OUT) / self.rows(HELD_OUT)

    def start_scale(self) -> float | None:
        """The scale that best fits the start weights. None if they say nothing, or the opposite of the results."""
        nothing_free = np.zeros_like(self.is_fitted)
        factor = self._minimum(nothing_free, None, 0, {VALIDATION, TRAINING})[1] if self._start_squares() else 0
        return factor / LOGITS_PER_UNIT if factor > 0 else None

    def solve(self, scale: float | None, l2: float | None, start_scale: float | None) -> Solution:
        """Fit the weights. Unless it is given, the scale is fitted too if a frozen weight pins the units."""
        is_pinned = (self._squares * self.columns.start)[~self.columns.is_free].any()
        factor = None if scale is None and is_pinned and start_scale else (scale or start_scale or 1) * LOGITS_PER_UNIT
        l2 = self._best_l2(factor) if l2 is None else l2
        weights, factor = self._fitted(factor, l2, {VALIDATION, TRAINING})
        return Solution(weights, factor / LOGITS_PER_UNIT, l2)

    def _best_l2(self, factor: float | None) -> float:
        """Weaken the regularisation as long as that lowers the loss of the games kept for this choice."""
        if self.games >= AMPLE_GAMES * self.is_fitted.sum() or not self.rows(VALIDATION):
            return L2_CHOICES[-1]
        losses: list[float] = []
        for l2 in L2_CHOICES:
            weights, fitted_factor = self._fitted(factor, l2, {TRAINING})
            losses.append(self._loss(weights * fitted_factor, VALIDATION))
            if losses[-1] > min(losses):
                break
        return L2_CHOICES[losses.index(min(losses))]

    def _fitted(self, factor: float | None, l2: float, parts: set[int]) -> tuple[Reals, float]:
        """The weights, and the logits for each unit of value. Ranges can be kept only once that factor is known."""
        start, low, high, _ = self.columns
        change, found = self._minimum(self.is_fitted, factor, l2, parts)
        if found <= 0:
            raise InputError("the frozen weights point away from the results. Check their signs, or give --scale")
        if factor is None and ((start + change / found < low) | (start + change / found > high)).any():
            change, _ = self._minimum(self.is_fitted, found, l2, parts)
        return np.clip(start + change / found, low, high), found

    def _minimum(self, free: Any, factor: float | None, l2: float, parts: set[int]) -> tuple[Reals, float]:
        """Minimize the loss of the logits `factor * start + change`, over the free changes and an unknown factor."""
        start, low, high, _ = self.columns
        rows, fits_factor = sum(map(self.rows, parts)), factor is None
        # Each variable is measured in units that give it about the same curvature, which L-BFGS needs.
        units = np.sqrt(rows / (np.r_[self._squares[free], [self._start_squares()] if fits_factor else []] / 4 + l2))

        def unpacked(point: Reals) -> tuple[Reals, float]:
            values, change = point * units, np.zeros(len(start))
            change[free] = values[: len(values) - fits_factor]
            return change, values[-1] if factor is None else factor

        def loss_and_gradient(point: Reals) -> tuple[Any, Reals]:
            change, found = unpacked(point)
            loss, gradient = self._pass(found * start + change, parts)
            slopes = np.r_[(gradient + l2 * change)[free], [gradient @ start] if fits_factor else []]
            return (loss + l2 * (change @ change) / 2) / rows, slopes * units / rows

        bounds = None if factor is None else Bounds(*((end - start)[free] * factor / units for end in (low, high)))
        point = minimize(loss_and_gradient, 0 * units, jac=True, method="L-BFGS-B", bounds=bounds, options=STOPPING).x
        return unpacked(point)

    def _start_squares(self) -> float:
        start = self.columns.start.astype(np.float32)
        return (
            sum(float(np.square(block.features @ start, dtype=float).sum()) for block in self.blocks)
            if start.any()
            else 0
        )

    def _loss(self, coefficients: Reals, part: int) -> float:
        """The summed loss of one part, which is quicker than a pass with its gradient."""
        narrow = coefficients.astype(np.float32)

        def one(block: Block, part_of_row: Any) -> float:
            rows = np.flatnonzero(part_of_row == part)
            return float(_cross_entropy((block.features[rows] @ narrow).astype(np.float64), block.results[rows]).sum())

        return sum(self.threads.map(one, self.blocks, self._parts))

    def _pass(self, coefficients: Reals, parts: set[int]) -> tuple[float, Reals]:
        """The summed loss of these parts, and its gradient. Blocks are added in order, so threads change nothing."""
        narrow, counts = coefficients.astype(np.float32), np.isin(range(3), list(parts))

        def one(block: Block, part_of_row: Any) -> tuple[float, Any]:
            logits, is_counted = (block.features @ narrow).astype(np.float64), counts[part_of_row]
            losses = _cross_entropy(logits, block.results)
            errors = (expit(logits) - block.results) * is_counted
            return float((losses * is_counted).sum()), errors.astype(np.float32) @ block.features

        loss, gradient = 0.0, np.zeros(len(coefficients))
        for block_loss, block_gradient in self.threads.map(one, self.blocks, self._parts):
            loss, gradient = loss + block_loss, gradient + block_gradient
        self.report()
        return loss, gradient


def _cross_entropy(logits: Any, results: Any) -> Any:
    return np.maximum(logits, 0) + np.log1p(np.exp(-abs(logits))) - results * logits


def _column_squares(block: Block, parts: Any) -> Reals:
    """The sum of each column's squares, over the rows that are not held out."""
    features = block.features
    squares = type(features)((features.data**2, features.indices, features.indptr), shape=features.shape)
    return np.asarray((parts != HELD_OUT).astype(np.float32) @ squares, np.float64)


def _split(blocks: list[Block], held_out: float, seed: int) -> tuple[list[Any], int]:
    """Each row's part, block by block, and the number of games, or else of rows. No game is ever divided."""
    ends = np.cumsum([len(block.results) for block in blocks])
    known = [block.games for block in blocks if block.games is not None]
    stretch = min(max(1, ends[-1] // STRETCHES), LONGEST_STRETCH)
    labels, games = np.unique(np.concatenate(known) if known else np.arange(ends[-1]) // stretch, return_inverse=True)
    if len(labels) < 2:
        raise InputError("it has only one game, but whole games are held out to test the fit, so it needs more")
    ranks = np.random.default_rng(seed).permutation(len(labels))
    held = min(max(1, round(held_out * len(labels))), len(labels) - 1)
    parts = np.digitize(ranks, [held, held + int(VALIDATION_SHARE * (len(labels) - held))]).astype(np.int8)
    return np.split(parts[games], ends[:-1]), len(labels) if known else int(ends[-1])
