"""Playing games in batches: in this process, on worker processes, or on a cluster."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from joblib import cpu_count

from plytune.engines.errors import Failure, InputError, check_range, import_extra
from plytune.tuner.arena import Arena, load
from plytune.tuner.schedule import Games, Integers
from plytune.tuner.sections import whole_number
from plytune.tuner.signature import signature
from plytune.tuner.workers.crew import Crew, LocalCrew
from plytune.tuner.workers.dispatch import Dispatcher, Job, Pace

MAX_WORKERS = 1024
Where = int | str  # a number of processes on this machine, or the address of a dask scheduler

_numbers = count()
_arenas: dict[int, Arena] = {}  # those that this process has been sent, by their venues' numbers


class Task(Protocol):
    """Work that goes to a worker whole. Its `str` tells the user which it is."""

    @property
    def games(self) -> int: ...


T = TypeVar("T", bound=Task)


class Batch(NamedTuple):
    offset: int  # of its first game, among those asked for
    games: Games
    logs: list[bytes]


def worker_count(asked: int | None) -> int:
    if asked is None:
        return int(cpu_count())
    check_range("the number of workers", asked := whole_number("workers", asked), 1, MAX_WORKERS)
    return asked


def where_to_play(workers: int | None, cluster: str | None) -> Where:
    """Checked now, before anything is written."""
    if cluster is None:
        return worker_count(workers)
    if workers is not None:
        raise InputError("--workers cannot go with --cluster: the games go to every worker of the cluster")
    import_extra("distributed", "cluster")
    from plytune.tuner.workers.cluster import check_scheduler

    check_scheduler(cluster)
    return cluster


class Workers:
    """Nothing starts until there is a game to play."""

    def __init__(self, where: Where) -> None:
        self._alone = where == 1
        self._crew = _crew(where)
        self._dispatcher = Dispatcher(self._crew)
        self._venues: dict[Arena, _Venue] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._crew.close()
        for venue in self._venues.values():
            if arena := _arenas.pop(venue.number, None):
                arena.close()

    def play(self, arena: Arena, weights: Integers, games: Games) -> Iterator[Batch]:
        """Played copies of `games`, in batches as they finish. How they are batched never changes a game."""
        venue = self._venue(arena)

        def batches() -> Iterator[Job]:
            sent = 0
            while sent < len(games):
                size = batch_size(len(games) - sent, self._dispatcher.count, venue.pace.seconds_per_game, self._crew)
                yield _BatchJob(venue.number, weights, games[sent : sent + size].copy(), sent)
                sent += size

        if len(games):
            yield from self._results(venue, batches(), venue.pace)

    def fill(self, arena: Arena, weights: Integers, games: Games) -> Iterator[int]:
        """Play `games` in place, for a caller that needs no logs. Yields the count so far, after each batch."""
        played = 0
        for batch in self.play(arena, weights, games):
            games[batch.offset : batch.offset + len(batch.games)] = batch.games
            played += len(batch.games)
            yield played

    def each(self, arena: Arena, work: Callable[[T], Any], tasks: Sequence[T]) -> Iterator[tuple[T, Any]]:
        """Each task with its result, as they finish. Their games are like those of `arena`."""
        if tasks:
            jobs = (_TaskJob(work, task, place) for place, task in enumerate(tasks))
            for place, result in self._results(self._venue(arena), jobs, Pace()):
                yield tasks[place], result

    def _venue(self, arena: Arena) -> "_Venue":
        if arena not in self._venues:
            # Taking the signature also compiles the game, once, before the workers need it.
            self._venues[arena] = _Venue(next(_numbers), arena, signature(arena.game), Pace())
        return self._venues[arena]

    def _results(self, venue: "_Venue", jobs: Iterator[Job], pace: Pace) -> Iterator[Any]:
        if not self._alone:
            yield from self._dispatcher.results(jobs, pace, venue)
            return
        venue()
        for job in jobs:
            result, seconds = job()
            pace.add(job.size, seconds)
            yield result


def batch_size(unsent: int, workers: int, seconds_per_game: float, crew: Crew) -> int:
    """Batches shrink towards the end of a round, so that the workers finish together."""
    if not seconds_per_game:
        return 1
    share = unsent / (2 * workers) if workers > 1 else unsent
    least, most = crew.shortest_batch_seconds / seconds_per_game, crew.longest_batch_seconds / seconds_per_game
    return max(1, int(min(max(share, least), most)))


def _crew(where: Where) -> Crew:
    if isinstance(where, int):
        return LocalCrew(where)
    from plytune.tuner.workers.cluster import Cluster

    return Cluster(where)


@dataclass(frozen=True, eq=False)
class _Venue:
    """An arena goes to each worker only once, since it may hold a large book or a user's files."""

    number: int
    arena: Arena
    signature: int
    pace: Pace

    def __call__(self) -> None:
        """A worker may be on another machine, or have started after plytune was upgraded."""
        if (found := signature(self.arena.game)) != self.signature:
            raise Failure(f"a worker's engine has the signature {found}, but the games need {self.signature}")
        load(self.arena)
        _arenas[self.number] = self.arena


@dataclass(frozen=True)
class _BatchJob:
    venue: int
    weights: Integers
    games: Games
    offset: int

    @property
    def size(self) -> int:
        return len(self.games)

    def __call__(self) -> tuple[Batch, float]:
        started = time.perf_counter()
        logs = _arenas[self.venue].play(self.weights, self.games)
        return Batch(self.offset, self.games, logs), time.perf_counter() - started

    def pieces(self) -> list[Self]:
        return [replace(self, games=self.games[[place]], offset=self.offset + place) for place in range(self.size)]

    def __str__(self) -> str:
        return f"the game with opening {self.games['opening'][0]} and seed {self.games['seed'][0]}"


@dataclass(frozen=True)
class _TaskJob:
    work: Callable[[Any], Any]
    task: Task
    place: int

    @property
    def size(self) -> int:
        return self.task.games

    def __call__(self) -> tuple[tuple[int, Any], float]:
        started = time.perf_counter()
        return (self.place, self.work(self.task)), time.perf_counter() - started

    def pieces(self) -> list[Self]:
        return [self]

    def __str__(self) -> str:
        return str(self.task)
