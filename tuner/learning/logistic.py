"""Texel's method: the weights whose values best predict the results, by logistic regression with L-BFGS.

The model and the loss are those of the learner. With all positions at hand, whole passes converge sooner than its
single steps do. A value v stands for the expected score 1 / (1 + 10^(-K v / 400)), where K is the scale.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from plytune.engines.support.errors import Failure, InputError
from plytune.tuner.formats.labelled.examples import Block
from plytune.tuner.learning.curvature import Curvature
from plytune.tuner.learning.relatives import Relatives
from plytune.tuner.learning.splitting import AMPLE_GAMES, HELD_OUT, TRAINING, VALIDATION, split_rows
from plytune.tuner.support.games import Reals

LOGITS_PER_UNIT = math.log(10) / 400  # at a scale of 1
FITTED = {VALIDATION, TRAINING}
L2_CHOICES = (10_000, 1000, 100, 10, 1)
L2_STEPS = (10_000, 3000, 1000, 300, 100, 30, 10, 3, 1)  # finer, since each is judged by the errors of the one before
COMMON_SHARE = 0.1  # of the rows, in which a common feature is not 0
TELLING_GAIN = 2  # in log-likelihood, which is two standard errors
STOPPING = {"maxiter": 2000, "maxcor": 10, "gtol": 5e-5}
FINE, ROUGH = 1e-8, 2e-6  # the least gain of a step. A rough fit is enough to choose the penalty by
ATTEMPTS = 5
SETTLED_SLOPE = 1e-3  # where the curvature is 1. About half its square is left to gain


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

    @property
    def factor(self) -> float:
        """The logits for each unit of value."""
        return self.scale * LOGITS_PER_UNIT

    @property
    def coefficients(self) -> Reals:
        return self.weights * self.factor


@dataclass
class Regression:
    blocks: list[Block]
    columns: Columns
    held_out: float  # the share of the games
    seed: int
    threads: ThreadPoolExecutor
    report: Callable[[], None]  # is called after each pass over the data

    def __post_init__(self) -> None:
        is_used = _used_columns(self.blocks, self.columns.is_free)
        self.split = split_rows(self.blocks, is_used, self.held_out, self.seed)
        self._parts = self.split.parts
        self._squares: Reals = reduce(np.add, self.threads.map(_column_squares, self.blocks, self._parts))
        self.is_fitted = self.columns.is_free & (self._squares > 0)
        if not self.is_fitted.any():
            raise InputError("no weight that may move has a feature in any position, so there is nothing to fit")
        mean_squares = np.r_[self._squares, self._start_squares] / sum(map(self.rows, FITTED))
        self._curvature = Curvature(self.blocks, self.columns.start, mean_squares, self.is_fitted)

    def rows(self, part: int) -> int:
        return sum(int((parts == part).sum()) for parts in self._parts)

    def held_out_loss(self, weights: Reals, scale: float) -> float:
        """The mean cross-entropy of the positions that the fit never sees."""
        return self._loss(weights * scale * LOGITS_PER_UNIT, HELD_OUT) / self.rows(HELD_OUT)

    def start_scale(self) -> float | None:
        """The scale that best fits the start weights. None if they say nothing, or the opposite of the results."""
        if not self._start_squares:
            return None
        none = np.zeros_like(self.is_fitted)
        factor = self._minimum(none, none, None, 0, FITTED)[1]
        return factor / LOGITS_PER_UNIT if factor > 0 else None

    def solve(self, scale: float | None, l2: float | None, start_scale: float | None) -> Solution:
        """Fit the weights. Unless it is given, the scale is fitted too if a frozen weight pins the units."""
        factor = self._fixed_factor(start_scale) if scale is None else scale * LOGITS_PER_UNIT
        if l2 is None and self.split.relatives:
            return self._solved_by_estimate(factor, self.split.relatives)
        if l2 is not None:
            return self._fitted(factor, l2, FITTED)
        return self._solved_by_validation(factor)

    def _fixed_factor(self, start_scale: float | None) -> float | None:
        """The logits for each unit of value, or None if they are to be fitted with the weights."""
        if not start_scale:
            return LOGITS_PER_UNIT
        factor = start_scale * LOGITS_PER_UNIT
        loss = sum(self._loss(factor * self.columns.start, part) for part in FITTED)
        beats_chance = sum(map(self.rows, FITTED)) * math.log(2) - loss >= TELLING_GAIN
        if (self._squares * self.columns.start)[~self.columns.is_free].any():
            return None if beats_chance else factor
        return factor if beats_chance else LOGITS_PER_UNIT  # a scale near 0 would blow up every change

    def _with_weaker(self, choices: tuple[float, ...]) -> list[float]:
        """These penalties, and weaker ones if a common feature is so small that even 1 would hold its weight back."""
        features = self.blocks[0].features
        counts = np.bincount(features.indices, minlength=features.shape[1])
        squares = np.bincount(features.indices, features.data**2, features.shape[1])
        is_common = self.is_fitted & (counts >= COMMON_SHARE * features.shape[0]) & (squares > 0)
        smallest = (squares[is_common] / counts[is_common]).min(initial=1)
        return [*choices, *(10.0**-power for power in range(1, 13) if 10.0**-power >= smallest)]

    def _solved_by_estimate(self, factor: float | None, relatives: Relatives) -> Solution:
        """Weaken the regularisation as long as the fit gains more than it would by learning games by heart.

        This is Mallows' Cp, with the noise that related rows share. It needs no rows that are set aside, which in
        shuffled data would have relatives among the fitted ones, and so would favour the weakest choice.
        """
        steps = self._with_weaker(L2_STEPS)
        best = self._fitted(factor, steps[0], FITTED)
        for l2 in steps[1:]:
            variance, expected = relatives.noise(best.coefficients)
            if self.rows(TRAINING) >= AMPLE_GAMES * self.is_fitted.sum() * max(1, variance / expected):
                return self._fitted(factor, steps[-1], FITTED, near=best)
            curvatures = expected * self._squares[self.is_fitted]
            freedom = (curvatures / (curvatures + l2) - curvatures / (curvatures + best.l2)).sum()
            weaker = self._fitted(factor, l2, FITTED, near=best)
            gain = self._loss(best.coefficients, TRAINING) - self._loss(weaker.coefficients, TRAINING)
            if gain < freedom * variance / expected:
                break
            best = weaker
        return best

    def _solved_by_validation(self, factor: float | None) -> Solution:
        """Weaken the regularisation as long as that lowers the loss of the games kept for this choice."""
        choices = self._with_weaker(L2_CHOICES)
        if self.split.is_ample or not self.rows(VALIDATION):
            return self._fitted(factor, choices[-1], FITTED)
        best, least = None, math.inf
        for l2 in choices:
            weaker = self._fitted(factor, l2, {TRAINING}, best, ROUGH)
            loss = self._loss(weaker.coefficients, VALIDATION)
            if loss > least:
                break
            best, least = weaker, loss
        assert best
        return self._fitted(factor, best.l2, FITTED, near=best)

    def _fitted(
        self, factor: float | None, l2: float, parts: set[int], near: Solution | None = None, tolerance: float = FINE
    ) -> Solution:
        """The best weights, looked for from those `near` them.

        Ranges can be kept only once the factor is known. They also slow the search, so a weight is boxed into its
        range only when it has left it. A minimum with some boxes that lies within all is the minimum with all.
        """
        start, low, high, _ = self.columns
        is_boxed = np.zeros_like(self.is_fitted)
        while True:
            change, factor = self._minimum(self.is_fitted, is_boxed, factor, l2, parts, near, tolerance)
            if factor <= 0:
                raise InputError(
                    "the frozen weights point away from the results. Check their signs and whose results these are, "
                    "or give --scale"
                )
            weights = start + change / factor
            near = Solution(np.clip(weights, low, high), factor / LOGITS_PER_UNIT, l2)
            has_left = (weights != near.weights) & self.is_fitted & ~is_boxed
            if not has_left.any():
                return near
            is_boxed |= has_left

    def _minimum(
        self,
        free: Any,
        is_boxed: Any,
        factor: float | None,
        l2: float,
        parts: set[int],
        near: Solution | None = None,
        tolerance: float = FINE,
    ) -> tuple[Reals, float]:
        """Minimize the loss of the logits `factor * start + change`, over the free changes and an unknown factor."""
        start, low, high, _ = self.columns
        rows, variables = sum(map(self.rows, parts)), np.r_[free, factor is None]
        penalties = np.r_[np.full(len(start), l2 / rows), 0]
        coordinates = self._curvature.coordinates(variables, np.r_[is_boxed, False], penalties)

        def unpacked(point: Reals) -> tuple[Reals, float]:
            values = np.r_[np.zeros(len(start)), factor or 0]
            values[variables] = coordinates.values(point)
            return values[:-1], values[-1]

        def loss_and_gradient(point: Reals) -> tuple[Any, Reals]:
            change, found = unpacked(point)
            loss, gradient = self._pass(found * start + change, parts)
            by_value = np.r_[gradient + l2 * change, gradient @ start][variables]
            return (loss + l2 * (change @ change) / 2) / rows, coordinates.slopes(by_value / rows)

        def limits(end: Reals, unboxed: float) -> Reals:
            changes = np.where(is_boxed, (end - start) * (factor or 0), unboxed)
            return np.asarray(np.r_[changes, unboxed][variables] / coordinates.units)

        first = np.r_[(near.weights - start) * near.factor, near.factor] if near else np.zeros(len(variables))
        bounds = Bounds(limits(low, -np.inf), limits(high, np.inf))
        return unpacked(_settled(loss_and_gradient, coordinates.point(first[variables]), bounds, tolerance))

    @cached_property
    def _start_squares(self) -> float:
        start = self.columns.start.astype(np.float32)
        if not start.any():
            return 0
        return sum(float(np.square(block.features @ start, dtype=float).sum()) for block in self.blocks)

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
            logits = (block.features @ narrow).astype(np.float64)
            is_counted = counts[part_of_row]
            losses = _cross_entropy(logits, block.results)
            errors = (expit(logits) - block.results) * is_counted
            return float((losses * is_counted).sum()), errors.astype(np.float32) @ block.features

        loss, gradient = 0.0, np.zeros(len(coefficients))
        for block_loss, block_gradient in self.threads.map(one, self.blocks, self._parts):
            loss, gradient = loss + block_loss, gradient + block_gradient
        self.report()
        return loss, gradient


def _settled(
    loss_and_gradient: Callable[[Reals], tuple[Any, Reals]], point: Reals, bounds: Bounds, tolerance: float
) -> Reals:
    """The minimum. L-BFGS may stop short of it and still report success, so the slope decides."""
    options = STOPPING | {"ftol": tolerance}
    for _ in range(ATTEMPTS):
        found = minimize(loss_and_gradient, point, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        point = found.x
        if abs(np.clip(point - found.jac, bounds.lb, bounds.ub) - point).max() <= SETTLED_SLOPE:
            return point
        options["ftol"] = 0
    raise Failure(
        "the fit did not converge, so it has no weights to give. The start weights may give values that are far too "
        "large for the scale. Leave out --scale, start nearer to 0, or make the features smaller"
    )


def _used_columns(blocks: list[Block], is_free: Any) -> Any:
    """A mask of the free columns that have a value other than 0."""
    is_used = np.zeros_like(is_free)
    for block in blocks:
        if not is_used[is_free].all():
            is_used[block.features.indices] = True
    return is_used & is_free


def _cross_entropy(logits: Any, results: Any) -> Any:
    return np.maximum(logits, 0) + np.log1p(np.exp(-abs(logits))) - results * logits


def _column_squares(block: Block, parts: Any) -> Reals:
    """The sum of each column's squares, over the rows that are not held out."""
    features = block.features
    squares = type(features)((features.data**2, features.indices, features.indptr), shape=features.shape)
    return np.asarray((parts != HELD_OUT).astype(np.float32) @ squares, np.float64)
