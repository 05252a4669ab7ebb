"""The weights being tuned: their ranges, and the conversion of an optimizer's genes to an engine's weights."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.evaluation.precision import MAX_ROUNDING_ERROR, SEARCH_PRECISION, Precision, significant
from plytune.engines.evaluation.terms import SCORE_SO_FAR
from plytune.engines.kernels.weights import Weights, split_weights
from plytune.engines.support.errors import InputError
from plytune.tuner.optimizers.table_space import TableSpace
from plytune.tuner.support.games import Integers

Genes = NDArray[np.float64]  # a value for each weight that is not frozen; or a row of them for each candidate
VALUES_IN_A_STEP = 100  # at least, for a real weight whose game has the decimals for them


@dataclass(frozen=True)
class Weight:
    start: float
    """Where tuning starts, which is also the verdict's usual opponent."""
    min: float
    """The least value. For a weight of your own, the range is by default -100 to 100 around a start of 0, and else
    reaches twice the start's size each way."""
    max: float
    """The greatest value."""
    step: Annotated[float, Field(gt=0)]
    """The size of one mutation. A good step is just large enough to matter. For a weight of your own, it is by default
    a twentieth of the range. For a whole weight it counts as at least 1, or 0.5 in `spsa`, or 0.25 in `auto` and
    `cmaes`, which round at random."""
    integer: bool
    """Take whole values only. That is the default unless one of the numbers above has a decimal point."""
    frozen: bool = False
    """Keep the start value."""
    unit: Annotated[float, Field(gt=0)] = 1
    """The engine's weight is the value times this. `generations.csv` holds values, and `weights.json` the products."""

    def __post_init__(self) -> None:
        low, high = significant(self.min), significant(self.max)
        if low > high:
            raise InputError(f"min {low} is above max {high}")
        if not self.min <= self.start <= self.max:
            raise InputError(f"start {significant(self.start)} is outside its range, from min {low} to max {high}")
        if self.integer and any(value % 1 for value in (self.start, self.min, self.max)):
            raise InputError("start, min and max must be whole numbers, unless integer = false")

    @property
    def is_whole(self) -> bool:
        """Whether the engine only ever gets whole numbers."""
        if self.frozen:
            return (self.start * self.unit) % 1 == 0
        return self.integer and self.unit % 1 == 0

    @property
    def working_step(self) -> float:
        """The step of one change. On a whole weight, one below 1 would be lost in rounding."""
        return max(1, self.step) if self.integer else self.step

    @property
    def decimals(self) -> int:
        """The decimals that its real values need: those of its settings, and enough to divide a step finely."""
        settings = (self.start, self.min, self.max, self.step)
        given = next((n for n in range(15) if all(round(x, n) == significant(x) for x in settings)), 15)
        return max(SEARCH_PRECISION.decimals, given, math.ceil(math.log10(VALUES_IN_A_STEP / self.step)))

    def engine_values(self) -> dict[str, float]:
        """The weight's start, min and max in the engine's units."""
        return {key: significant(getattr(self, key) * self.unit) for key in ("start", "min", "max")}

    def check(self, precision: Precision) -> None:
        """Refuse settings that a game of this precision cannot be played with."""
        for key, value in self.engine_values().items():
            precision.check(key, value)
        step = min(self.step, self.step * self.unit)
        if step * precision.scale < 1 - MAX_ROUNDING_ERROR:
            raise precision.too_fine("step", step)


class Space:
    """The weights of a config as an optimizer sees them: an array for each of their settings."""

    def __init__(
        self, weights: Mapping[str, Weight], evaluation: Evaluation, tables: TableSpace, search_starts: tuple[int, ...]
    ) -> None:
        """Candidates get `search_starts` if the search weights are not among the `weights`."""
        self.seeks_score = SCORE_SO_FAR in evaluation.terms  # as a lone player's search does
        self._term_count, self._precision = evaluation.term_count, evaluation.precision
        self._search_starts = search_starts
        tuned = {name: weight for name, weight in weights.items() if not weight.frozen}
        self.weights, self.tables = weights, tables
        self.names = list(tuned)
        self.start: Genes = np.array([weight.start for weight in tuned.values()], float)
        self.low: Genes = np.array([weight.min for weight in tuned.values()], float)
        self.high: Genes = np.array([weight.max for weight in tuned.values()], float)
        self.step: Genes = np.array([weight.working_step for weight in tuned.values()], float)
        self.given_step: Genes = np.array([weight.step for weight in tuned.values()], float)
        self.integer = np.array([weight.integer for weight in tuned.values()], bool)
        decimals = self._precision.decimals
        self.grid = np.array([10 ** min(weight.decimals, decimals) for weight in tuned.values()], float)
        self._is_tuned = np.array([not weight.frozen for weight in weights.values()], bool)
        self._all_starts = np.array([weight.start for weight in weights.values()], float)
        self._units = np.array([weight.unit for weight in weights.values()], float)

    def legal(self, genes: Genes | Sequence[Sequence[float]]) -> Genes:
        """The nearest values that are within bounds, and whole where they must be."""
        rounded = np.where(self.integer, np.round(genes), np.round(genes * self.grid) / self.grid)
        return self.clip(rounded) + 0.0  # adding 0 turns -0.0 into 0.0

    def clip(self, genes: Genes) -> Genes:
        return np.asarray(np.clip(genes, self.low, self.high))

    def sample(self, genes: Genes, rng: np.random.Generator) -> Genes:
        """Legal values without rounding bias: an integer weight is rounded up or down at random."""
        return self.legal(np.where(self.integer, np.floor(genes + rng.random(genes.shape)), genes))

    def sampling_step(self, least: float) -> Genes:
        """The steps of a method that uses `sample`. A whole weight's may then be below 1, down to `least`."""
        return np.where(self.integer, np.maximum(least, self.given_step), self.given_step)

    def near_start(self, count: int, rng: np.random.Generator) -> Genes:
        """Random candidates that are a step or two from the start in each weight."""
        return self.legal(self.start + self.step * rng.choice([-2, -1, 1, 2], (count, len(self.names))))

    def scaled(self, candidates: Genes, entries: Integers | None = None) -> list[Weights]:
        """The weights of each candidate. `entries` are those of each one's tables or of all, by default the start's."""
        entries = self.tables.start if entries is None else entries
        tables = [row.tobytes() for row in np.atleast_2d(entries)]
        if len(tables) == 1:
            tables *= len(candidates)
        both = zip(self._counts(candidates), tables, strict=True)
        sets = (split_weights(counts, self._term_count, own_tables) for counts, own_tables in both)
        return [weights if weights.search else weights._replace(search=self._search_starts) for weights in sets]

    def scaled_terms(self, candidates: Genes) -> list[Weights]:
        """The weights of each candidate, without tables."""
        return self.scaled(candidates, np.zeros(0, np.int64))

    def _counts(self, candidates: Genes) -> list[list[int]]:
        """All the weights of each candidate, frozen ones included, in whole units."""
        values = np.tile(self._all_starts, (len(candidates), 1))
        values[:, self._is_tuned] = candidates
        return list(np.round(values * self._units * self._precision.scale).astype(np.int64).tolist())

    def genes_of(self, weights: Weights) -> Genes:
        """The genes of the candidate that has these weights."""
        counts = (*weights.terms, weights.noise, *weights.search)
        return self.genes(dict(zip(self.weights, map(self._precision.unscaled, counts), strict=False)))

    def genes(self, weights: Mapping[str, float]) -> Genes:
        """The genes for weights that are given by name, in the engine's units. One that is left out counts as 0."""
        return np.array([weights.get(name, 0) / self.weights[name].unit for name in self.names])

    def named(self, genes: Genes | Sequence[float]) -> dict[str, float]:
        """All the weights by name, frozen ones included, in the engine's units."""
        scaled = self._counts(np.array([genes]))[0]
        return dict(zip(self.weights, map(self._precision.unscaled, scaled), strict=True))
