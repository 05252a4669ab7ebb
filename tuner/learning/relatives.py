"""Finding the rows that probably share a game, in data that does not name its games.

The positions of one game look alike and have one result, so together they tell little more than one of them does.
Two rows are as alike as the cosine between them. Its sign is ignored, since a row may be for either player.
"""

import math
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from plytune.tuner.formats.labelled.examples import Block
from plytune.tuner.support.games import Integers, Reals

SAMPLE_ROWS = 20_000  # among which relatives are looked for
PROBES = 400  # the rows whose relatives are looked for
PROBES_AT_A_TIME = 100  # to save memory
NEAREST = 100  # rows count as a row's relatives. A game seldom has more, and a stranger among them adds only noise
NEAREST_SHARE = 0.05  # of the rows, at most
RARE_SQUARES = 100  # is added to each column's squares, so that no rare feature outweighs all others
FAMILIES, FAMILY_ROWS, FAMILY_ROUNDS = 100, 20, 6


class Relatives:
    """The nearest rows of some probes, in a random sample of the data."""

    def __init__(self, blocks: list[Block], is_free: Any, seed: int) -> None:
        self._blocks, self._rng = blocks, np.random.default_rng(seed)
        self._rows = sum(len(block.results) for block in blocks)
        self._places = np.sort(self._rng.choice(self._rows, min(SAMPLE_ROWS, self._rows), replace=False))
        self._features, self._results = _rows_at(blocks, self._places)
        self._sampled_share = len(self._places) / self._rows
        squares = np.asarray(self._features.power(2).sum(axis=0)).ravel() / self._sampled_share
        self._importance = (is_free / (squares + RARE_SQUARES)).astype(np.float32)  # of each column, to the cosine
        self._probes = self._rng.permutation(len(self._places))[:PROBES]
        self._nearest, self._cosines = self._nearest_rows()

    def share_in_order(self) -> float:
        """The share of the probes for which a row up to two lines away is as near as any in the sample."""
        order = np.argsort(self._probes)
        probes, nearest = self._probes[order], abs(self._cosines[order, 0])
        weighted = self._directions(self._features[probes]).multiply(self._importance)
        is_in_order = np.zeros(len(probes), bool)
        for step in (-2, -1, 1, 2):
            places = np.clip(self._places[probes] + step, 0, self._rows - 1)
            cosines = weighted.multiply(self._directions(_rows_at(self._blocks, places)[0])).sum(axis=1)
            is_in_order |= (abs(cosines) >= nearest - 1e-5) & (places != self._places[probes])
        return float(is_in_order.mean())

    def rows_per_game(self) -> float:
        """How many rows tell as much as one unrelated row. It goes by a rough fit, and so errs on the high side."""
        leads = self._results - 0.5
        values = self._features @ (leads @ self._features * self._importance)
        errors = leads - values * (values @ leads) / max(values @ values, 1e-12)
        return max(1, self._variance(errors) / max(float(np.mean(errors**2)), 1e-12))

    def noise(self, coefficients: Reals) -> tuple[float, float]:
        """A row's variance with its relatives' share, and the variance that these coefficients expect of it alone."""
        chances = expit(self._features @ coefficients)
        return self._variance(self._results - chances), max(float(np.mean(chances * (1 - chances))), 1e-12)

    def families(self) -> Integers:
        """A number for each row, which equal rows always share and alike ones mostly do. This is k-means."""
        count = min(FAMILIES, max(1, self._rows // FAMILY_ROWS))
        centres = self._features[self._probes[:count]].toarray()
        for _ in range(FAMILY_ROUNDS):
            lengths = np.sqrt(centres**2 @ self._importance)
            axes = np.ascontiguousarray((centres * self._importance / np.maximum(lengths, 1e-30)[:, None]).T)
            centres, families = np.zeros_like(centres), []
            for block in self._blocks:
                products, rows = block.features @ axes, np.arange(len(block.results))
                nearest = abs(products).argmax(axis=1)
                families.append(nearest)
                shares = np.sign(products[rows, nearest]) * self._inverse_lengths(block.features)
                members = sparse.csr_array((shares, (nearest, rows)), shape=(count, len(rows)))
                centres += (members @ block.features).toarray()
        return np.concatenate(families)

    def _variance(self, errors: Any) -> float:
        shared = errors[self._probes] * (self._cosines * errors[self._nearest]).sum(axis=1) / self._sampled_share
        return float(np.mean(errors**2)) + max(0.0, float(shared.mean()))

    def _nearest_rows(self) -> tuple[Integers, Reals]:
        """For each probe, its nearest rows with the very nearest first, and their cosines."""
        count = max(1, round(min(NEAREST, NEAREST_SHARE * self._rows) * self._sampled_share))
        directions = self._directions(self._features)
        nearest, cosines = [], []
        for probes in np.array_split(self._probes, math.ceil(len(self._probes) / PROBES_AT_A_TIME)):
            found = (directions @ (directions[probes].toarray() * self._importance).T).T.copy()
            found[np.arange(len(probes)), probes] = 0
            best = np.argpartition(-abs(found), [0, count - 1], axis=1)[:, :count].copy()
            nearest.append(best)
            cosines.append(np.take_along_axis(found, best, axis=1))
        return np.vstack(nearest), np.vstack(cosines)

    def _directions(self, features: Any) -> Any:
        return sparse.csr_array(features.multiply(self._inverse_lengths(features)[:, None]))

    def _inverse_lengths(self, features: Any) -> Any:
        squares = features.power(2) @ self._importance
        return np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=squares > 0)


def _rows_at(blocks: list[Block], places: Integers) -> tuple[Any, Any]:
    """The features and the results of these rows, which must be in order."""
    features, results, first = [], [], 0
    for block in blocks:
        rows = places[(places >= first) & (places < first + len(block.results))] - first
        features.append(block.features[rows])
        results.append(block.results[rows])
        first += len(block.results)
    return sparse.vstack(features, format="csr"), np.concatenate(results)
