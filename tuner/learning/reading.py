"""Reading batches of positions or games on all workers, and joining their rows in the order of the data."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Protocol, Self

import numpy as np
from scipy import sparse

from plytune.engines.game.game import Game
from plytune.engines.game.rules import Rules
from plytune.tuner.config.model import Config
from plytune.tuner.formats.labelled.examples import BLOCK_ROWS, Examples
from plytune.tuner.formats.labelled.positions import Labelled, Tally
from plytune.tuner.learning.feature_cache import FeatureCache, packed, unpacked
from plytune.tuner.learning.features import NO_GAME, Found, Rows, features_of
from plytune.tuner.learning.fit_labels import turn_results
from plytune.tuner.optimizers.space import Space
from plytune.tuner.support.games import Integers
from plytune.tuner.support.progress import Progress, Status
from plytune.tuner.workers.identity import BUILD, check_same
from plytune.tuner.workers.pool import Pace, WorkerPool

SECONDS_FOR_A_BATCH = 600  # before its worker counts as hung. Batches of comments or faults take no time at all


class Batch(Protocol):
    """Some of a fit's data. Its `repr` tells it from any other."""

    def read(self, rules: Rules[Any], tally: Tally) -> Iterator[Labelled]: ...


@dataclass(frozen=True)
class ReadingJob:
    game: Game
    space: Space
    batch: Batch
    number: int

    size = 1

    def __call__(self) -> tuple[int, bytes]:
        tally = Tally()
        with self.game.running():
            found = features_of(self.game, self.space, list(self.batch.read(self.game.rules, tally)))
        return self.number, packed(found, tally)

    def pieces(self) -> list[Self]:
        return [self]

    def __str__(self) -> str:
        return f"batch {self.number + 1} of the data"


def read_examples(config: Config, batches: Iterator[Batch], workers: int | str, progress: Progress) -> Examples:
    """The quiet positions of the batches. Their results are taken to be the first player's."""
    joined = JoinedRows()
    with closing(_contents(config, batches, workers)) as contents:
        for content in contents:
            joined.add(*unpacked(content))
            progress(Status("reading", joined.positions, 0, joined.positions, "positions"))
    joined.tally.check(config.game.label)
    examples = joined.finished()
    turn_results(examples)
    return examples


def _contents(config: Config, batches: Iterator[Batch], workers: int | str) -> Generator[bytes, None, None]:
    """What each batch holds, in their order.

    The first is always read, and in this process. That compiles the game before the workers need it, spares small
    data their start, and shows the cache what the evaluation gives today.
    """
    jobs = (ReadingJob(config.game, config.space, batch, number) for number, batch in enumerate(batches))
    first = next(jobs, None)
    if first is None:
        return
    _, sample = first()
    yield sample
    cache = FeatureCache(config, sample)
    for job in jobs:
        content = cache.read(cache.key(job.batch))
        if content is None:
            yield from _with_workers(chain([job], jobs), job.number, cache, workers)
        else:
            yield content


def _with_workers(jobs: Iterator[ReadingJob], due: int, cache: FeatureCache, workers: int | str) -> Iterator[bytes]:
    """The contents of the jobs in order, from the number `due` on. The workers read those that the cache lacks."""
    keys: dict[int, str] = {}
    waiting: dict[int, bytes] = {}

    def missing() -> Iterator[ReadingJob]:
        for job in jobs:
            keys[job.number] = cache.key(job.batch)
            content = cache.read(keys[job.number])
            if content is None:
                yield job
            else:
                waiting[job.number] = content

    with closing(WorkerPool(workers)) as pool:
        pace, prepare = Pace(allowed_per_unit=SECONDS_FOR_A_BATCH), partial(check_same, BUILD, {})
        for number, content in pool.results(missing(), pace, prepare):
            cache.write(keys[number], content)
            waiting[number] = content
            while due in waiting:
                yield waiting.pop(due)
                due += 1
    for number in sorted(waiting):
        yield waiting.pop(number)


class JoinedRows:
    """Joins the rows of batches into blocks of one size, so that a fit does not depend on where the batches end."""

    def __init__(self) -> None:
        self.tally, self.positions = Tally(), 0
        self._examples = Examples()
        self._pending: list[Rows] = []
        self._whole_games: list[Integers] = []

    def add(self, found: Found, tally: Tally) -> None:
        self.tally.add(tally)
        self.positions += len(found.rows.results) + found.skipped
        self._examples.skipped += found.skipped
        self._examples.keys.append(found.keys)
        self._whole_games.append(found.whole_games)
        self._pending.append(found.rows)
        while sum(len(rows.results) for rows in self._pending) >= BLOCK_ROWS:
            self._add_block()

    def finished(self) -> Examples:
        examples = self._examples
        if self._pending:
            self._add_block()
        whole_games = np.concatenate([np.zeros((0, 2), np.int64), *self._whole_games])
        examples.are_positions = not len(whole_games)
        if not examples.are_positions:
            pairs = _pairs(whole_games)
            examples.blocks = [
                block._replace(games=pairs[np.searchsorted(whole_games[:, 0], np.asarray(block.games))])
                for block in examples.blocks
            ]
        examples.finished()
        examples.notes = self.tally.notes + examples.notes
        return examples

    def _add_block(self) -> None:
        *whole, last = self._pending
        room = BLOCK_ROWS - sum(len(rows.results) for rows in whole)
        self._pending = [last.cut(slice(room, None))]
        features, *others = zip(*whole, last.cut(slice(room)), strict=True)
        results, scores, games, turns = map(np.concatenate, others)
        known_games = None if NO_GAME in games else games
        self._examples.add(sparse.vstack(features, format="csr"), results, known_games, turns=turns, scores=scores)


def _pairs(whole_games: Integers) -> Integers:
    """A number for each game, which neighbours with one set opening share, so that they are held out together."""
    numbers: list[int] = []
    unpaired = 0
    for number, opening in whole_games.tolist():
        is_second = opening != 0 and opening == unpaired
        numbers.append(numbers[-1] if is_second else number)
        unpaired = 0 if is_second else opening
    return np.array(numbers, np.int64)
