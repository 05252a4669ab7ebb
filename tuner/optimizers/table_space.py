"""A game's tables as an optimizer sees them: all entries end to end, some tuned and some frozen."""

from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plytune.engines.evaluation.grid import pattern_starts, patterns_of
from plytune.engines.evaluation.tables import HALF_BITS, MAX_TABLE_VALUE, Table, first_entries, halves
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.support.errors import InputError
from plytune.tuner.support.games import Integers, Reals

TRIAL_CHANGE = 3
MIRROR_IMAGES = {
    "left-right": lambda grid: np.flip(grid, -1),
    "up-down": lambda grid: np.flip(grid, -2),
    "diagonal": lambda grid: np.swapaxes(grid, -1, -2),
    "half-turn": lambda grid: np.flip(grid, (-1, -2)),
}


class Tuned(NamedTuple):
    """How a table is tuned. Only evolution has use for the range and the step."""

    low: float
    high: float
    step: float
    rows: int  # if only the first so many along its first index are tuned, and else 0


class TableSpace:
    def __init__(self, tables: Sequence[Table], tuned: Mapping[str, Tuned], start: bytes = b"") -> None:
        """`start` has the packed entries of all the tables, or is empty if all start at 0."""
        self.settings = tuned
        self.tables = tables
        self.tuned = [table for table in tables if table.name in self.settings]
        self._firsts = first_entries(tables)
        # With no table in use there are no entries at all, and so the search looks none up.
        size_in_use = self._firsts[-1] if self.tuned else 0
        self.start: Integers = np.frombuffer(start, np.int64) if start else np.zeros(size_in_use, np.int64)

    @cached_property
    def is_tuned(self) -> NDArray[np.bool_]:
        flags = np.zeros(len(self.start), bool)
        for table, first in zip(self.tables, self._firsts, strict=False):
            if table.name in self.settings:
                rows = self.settings[table.name].rows or table.shape[0]
                flags[first : first + rows * (table.size // table.shape[0])] = True
        return flags

    @cached_property
    def genes(self) -> tuple[Integers, Integers, Integers]:
        """The entry, the phase and the table of each number that evolution can change. Mirror images count once."""
        is_own = self.is_tuned & (self._representatives == np.arange(len(self.start)))
        entries, phases = np.nonzero(np.column_stack([is_own, is_own & ~self.has_one_phase]))
        return entries, phases, np.searchsorted(self._firsts, entries, side="right") - 1

    def with_genes(self, genes: Reals) -> Integers:
        """The packed entries for each row of values of `self.genes`. They end with the last table that is in use."""
        entries, phases, tables = self.genes
        end = max(self._firsts[tables[-1] + 1], *np.flatnonzero(self.start)[-1:] + 1, 0)
        end = self._firsts[np.searchsorted(self._firsts, end)]
        counts = np.rint(genes * SCALE).astype(np.int64)
        is_early, is_late = phases == 0, (phases == 1) | self.has_one_phase[entries]
        packed = np.zeros((len(genes), end), np.int64)
        packed[:, entries[is_early]] = counts[:, is_early] << HALF_BITS
        packed[:, entries[is_late]] += counts[:, is_late]
        return np.where(self.is_tuned[:end], packed[:, self._representatives[:end]], self.start[:end])

    @cached_property
    def has_one_phase(self) -> NDArray[np.bool_]:
        flags = np.array([table.phases == 1 for table in self.tables], bool)
        return np.repeat(flags, np.diff(self._firsts))[: len(self.start)]

    @property
    def start_values(self) -> Reals:
        """Each entry's early and late value at the start, in the units of weights."""
        return self.values_of(self.start)

    def values_of(self, entries: Integers) -> Reals:
        return np.column_stack(halves(entries)) / SCALE  # type: ignore[arg-type]

    def packed(self, values: NDArray[Any], unit: int) -> Integers:
        """Entries for the search from early and late values, in multiples of `unit` thousandths."""
        rounded = np.rint(np.clip(values, -MAX_TABLE_VALUE, MAX_TABLE_VALUE) * (SCALE / unit)).astype(np.int64) * unit
        entries = (rounded[:, 0] << HALF_BITS) + rounded[:, 1]
        return np.where(self.is_tuned, entries[self._representatives], self.start)

    def near_start(self, rng: np.random.Generator) -> Integers:
        """The start's entries with a small random change to each tuned one, for games that stand in for a run's."""
        return self.packed(self.start_values + rng.integers(-TRIAL_CHANGE, TRIAL_CHANGE + 1, (len(self.start), 1)), 1)

    def shared(self, entries: Integers) -> Integers:
        """Each entry replaced by the first of its mirror images. A subtracted entry, written ~entry, stays so."""
        signs = entries >> 63
        numbers = entries ^ signs
        if len(numbers) and numbers.max() >= len(self.start):
            raise InputError(
                f"a position has the table entry {numbers.max():,}, but the tables end at {len(self.start) - 1:,}"
            )
        return np.asarray(self._representatives[numbers] ^ signs)

    def count_by_table(self, flags: NDArray[np.bool_]) -> dict[str, int]:
        """For each tuned table, how many entries have their early or late flag set, or an image's."""
        marked = (flags[:, 0] | flags[:, 1])[self._representatives]
        places = zip(self.tables, pairwise(self._firsts), strict=True)
        return {table.name: int(marked[first:end].sum()) for table, (first, end) in places if table in self.tuned}

    @cached_property
    def _representatives(self) -> Integers:
        """For each entry, the first of its mirror images."""
        entries = np.arange(len(self.start))
        for table, (first, end) in zip(self.tables, pairwise(self._firsts), strict=True):
            if table in self.tuned:
                own = entries[first:end]
                images = [_mirror_images(table, mirror) for mirror in table.mirrors]
                for image in images * 4:  # a square has images that only several reflections in a row reach
                    np.minimum(own, own[image], out=own)
        return entries


def _mirror_images(table: Table, mirror: str) -> Integers:
    """For each entry of a table, the number of its image in this mirror."""
    grid, entries = table.grid, np.arange(table.size).reshape(table.shape)
    if not grid:
        return np.ravel(MIRROR_IMAGES[mirror](entries))
    reflected, patterns, starts = grid.mirror_image(mirror), patterns_of(grid), pattern_starts(grid)
    sources = np.arange(starts[-1])
    numbers = {frozenset(pattern): number for number, pattern in enumerate(patterns)}
    for number, pattern in enumerate(patterns):
        other = numbers[frozenset(reflected[cell] for cell in pattern)]
        # A filling's number has a digit for each cell, and the image has the same digits in other places.
        places = [patterns[other].index(reflected[cell]) for cell in reversed(pattern)]
        fillings = reduce(np.add.outer, [np.arange(grid.states) * grid.states**place for place in places]).ravel()
        sources[starts[number] : starts[number] + len(fillings)] = starts[other] + fillings
    return entries.reshape(-1, starts[-1])[:, sources].ravel()
