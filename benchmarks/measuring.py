"""What the comparisons share: clocks, repeats with their spread, and a row of the table."""

import resource
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

from plytune.tuner.jobs.new_run import create_run, plan_run
from plytune.tuner.store.run_folder import RunFolder


class Row(NamedTuple):
    measure: str
    beside: str
    target: str
    measured: str
    met: bool | None  # None if it could not be measured here
    detail: str = ""


@dataclass(frozen=True)
class Samples:
    """One figure from each repeat."""

    values: list[float]

    @property
    def median(self) -> float:
        return median(self.values)

    def __truediv__(self, other: "Samples") -> "Samples":
        """Repeat by repeat, so that a slow spell of the machine touches both sides."""
        return Samples([one / two for one, two in zip(self.values, other.values, strict=True)])

    def __format__(self, unit: str) -> str:
        """As in f"{seconds: s}", which gives "1.20 s (1.18-1.31)"."""
        spread = f" ({rounded(min(self.values))}-{rounded(max(self.values))})" if len(self.values) > 1 else ""
        return f"{rounded(self.median)}{unit}{spread}"


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def side_by_side(repeats: int, *sides: Callable[[], float]) -> list[Samples]:
    """The sides take turns."""
    turns = [[side() for side in sides] for _ in range(repeats)]
    return [Samples(list(values)) for values in zip(*turns, strict=True)]


def cpu_clock() -> float:
    """The CPU seconds of this process, and of its children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work: Callable[[], object], clock: Callable[[], float] = cpu_clock) -> float:
    started = clock()
    work()
    return clock() - started


@contextmanager
def scratch_run(config: str, changes: Mapping[str, object]) -> Iterator[RunFolder]:
    """A new run that is deleted afterwards. Making it compiles or loads its game."""
    with tempfile.TemporaryDirectory() as folder:
        yield create_run(*plan_run(config, changes, Path(folder, "run"), None))


def budget(games: int) -> dict[str, object]:
    """Changes that shrink a bundled config's verdict and checkpoints along with its budget."""
    return {"games": games, "verdict.pairs": games // 20, "verdict.checkpoint_pairs": games // 200}
