"""Evolving tables: to an optimizer that sees only games, each number in a table is one more gene.

A run stores only the terms of its candidates. Their tables follow from the seed and the games' results.
"""

from copy import copy

import numpy as np

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.support.errors import InputError
from plytune.tuner.optimizers.base import Generation, Optimizer, OptimizerSettings, Selection
from plytune.tuner.optimizers.space import Genes, Space
from plytune.tuner.support.games import Games, Integers
from plytune.tuner.support.seating import TWO, Seating

MAX_TABLE_GENES = 10_000


def build_optimizer(settings: OptimizerSettings, space: Space, seed: int) -> Optimizer:
    if settings.learns or not space.tables.tuned:
        return settings.build(space, seed)
    return TableEvolution(settings.build(with_table_genes(space), seed), space)


def check_table_genes(settings: OptimizerSettings, space: Space) -> None:
    if settings.learns or not space.tables.tuned:
        return
    count = len(space.tables.genes[0])
    if count > MAX_TABLE_GENES:
        raise InputError(
            f"the tables have {count:,} numbers, but {settings.name} evolves at most {MAX_TABLE_GENES:,}. "
            'Set optimizer.name = "learn", or freeze a table, or tune only its first rows.'
        )
    wide = with_table_genes(space)
    outside = np.flatnonzero((wide.start < wide.low) | (wide.start > wide.high))
    if len(outside):
        gene = outside[0]
        raise InputError(f"{wide.names[gene]} starts at {wide.start[gene]:g}, which is outside its table's min and max")


def with_table_genes(space: Space) -> Space:
    """The space with a gene for each tuned number of a table, after those of the terms."""
    tables, wide = space.tables, copy(space)
    entries, phases, owners = tables.genes
    names = [tables.tables[owner].name for owner in owners.tolist()]
    low, high, step, _ = np.array([tables.settings[name] for name in names]).T
    numbers = np.arange(len(owners)) - np.searchsorted(owners, owners)
    wide.names = [*space.names, *(f"{name}[{number}]" for name, number in zip(names, numbers.tolist(), strict=True))]
    wide.start = np.r_[space.start, tables.start_values[entries, phases]]
    wide.low = np.r_[space.low, low]
    wide.high = np.r_[space.high, high]
    wide.step = np.r_[space.step, step]
    wide.given_step = np.r_[space.given_step, step]
    wide.integer = np.r_[space.integer, np.zeros(len(names), bool)]
    wide.grid = np.r_[space.grid, [SCALE] * len(names)]
    return wide


class TableEvolution(Optimizer):
    def __init__(self, inner: Optimizer, space: Space) -> None:
        self._inner, self._terms, self._tables = inner, len(space.names), space.tables

    def ask(self, spent: int, budget: int) -> Generation:
        asked = self._inner.ask(spent, budget)
        terms, genes = np.hsplit(asked.candidates, [self._terms])
        return asked._replace(candidates=terms, tables=self._tables.with_genes(genes))

    def tell(self, games: Games) -> Selection:
        return self._inner.tell(games)

    def tell_of_pool(self, games: Games, seating: Seating = TWO) -> Selection:
        return self._inner.tell_of_pool(games, seating)

    def result(self) -> Genes:
        return self._inner.result()[: self._terms]

    def result_tables(self) -> Integers:
        entries: Integers = self._tables.with_genes(self._inner.result()[None, self._terms :])[0]
        return entries
