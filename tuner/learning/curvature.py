"""Coordinates in which a fit's loss curves about equally in every direction, so that L-BFGS needs few passes.

Features overlap: a knight's worth is both a term and the sum of its squares. Scaling each weight by itself cannot undo
that. So the commonest features are also untangled from each other, by the curvature that a sample of rows shows.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, solve_triangular

from plytune.tuner.formats.labelled.examples import Block
from plytune.tuner.support.games import Integers, Reals

COMMON_COLUMNS = 1000
SAMPLE_ROWS = 8192
ROWS_AT_A_TIME = 1024  # to save memory
STEEPEST = 1 / 4  # the curvature of one row's loss, where its value is 0
OVERLAP = 4  # how much steeper the loss is along a rare feature than it alone would make it, as measured on Kalah


class Coordinates(NamedTuple):
    """Converts between the values of some variables and a point that L-BFGS moves."""

    units: Reals  # the value of a step of 1, for each variable that is scaled by itself
    tangled: Integers  # the other variables
    root: Reals  # the upper Cholesky factor of their curvature

    def values(self, point: Reals) -> Reals:
        values = point * self.units
        values[self.tangled] = self._divided(point[self.tangled], "N")
        return values

    def point(self, values: Reals) -> Reals:
        point = values / self.units
        point[self.tangled] = self.root @ values[self.tangled]
        return point

    def slopes(self, gradient: Reals) -> Reals:
        """The gradient at a point, from that by the values."""
        slopes = gradient * self.units
        slopes[self.tangled] = self._divided(gradient[self.tangled], "T")
        return slopes

    def _divided(self, vector: Reals, trans: str) -> Any:
        """A vector times the inverse of the root, or of its transpose. SciPy 1.13 refuses an empty one."""
        return solve_triangular(self.root, vector, trans, check_finite=False) if len(vector) else vector


class Curvature:
    """That of the loss, by the weight of each column, and lastly by a factor on all the start weights."""

    def __init__(self, blocks: list[Block], start: Reals, mean_squares: Reals, is_fitted: Any) -> None:
        """`mean_squares` are those of each column, and lastly of the rows' values with the start weights."""
        self._mean_squares = mean_squares
        step = math.ceil(sum(len(block.results) for block in blocks) / SAMPLE_ROWS)
        sample = sparse.vstack([block.features[::step] for block in blocks], format="csr", dtype=float)
        sample = sparse.hstack([sample, sparse.csr_array((sample @ start)[:, None])], format="csr")
        sample.eliminate_zeros()
        rows = sample.shape[0]
        counts = np.bincount(sample.indices, minlength=sample.shape[1]) * np.r_[is_fitted, True]
        commonest = np.sort(np.argsort(-counts, kind="stable")[:COMMON_COLUMNS])
        self._common = commonest[counts[commonest] > 0]
        sample = sample[:, self._common]
        parts = (sample[first : first + ROWS_AT_A_TIME].toarray() for first in range(0, rows, ROWS_AT_A_TIME))
        self._products: Any = sum(part.T @ part for part in parts) / rows
        # One more row for each column keeps the matrix regular. Large values that the sample missed count too.
        sampled, known = np.diag(self._products), mean_squares[self._common]
        self._products += np.diag(sampled / counts[self._common] + np.where(known > 2 * sampled, known, 0))

    def coordinates(self, variables: Any, is_boxed: Any, penalties: Reals) -> Coordinates:
        """Those for a mask of variables, with these penalties for each row. One that `is_boxed` keeps its own axis."""
        is_tangled = variables[self._common] & ~is_boxed[self._common]
        tangled = self._common[is_tangled]
        matrix = STEEPEST * self._products[np.ix_(is_tangled, is_tangled)] + np.diag(penalties[tangled])
        units = 1 / np.sqrt((OVERLAP * STEEPEST * self._mean_squares + penalties)[variables])
        return Coordinates(units, np.cumsum(variables)[tangled] - 1, cholesky(matrix))
