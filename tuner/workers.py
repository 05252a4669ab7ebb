"""Playing games in batches, in this process or on joblib's worker processes."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, as_completed, wait
from typing import NamedTuple, Self, TypeVar

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from plytune.engines.errors import Failure, check_range
from plytune.tuner.arena import Arena, load
from plytune.tuner.schedule import Games, Integers

Job = TypeVar("Job")
T = TypeVar("T")

MAX_WORKERS = 1024
LONGEST_BATCH_SECONDS = 0.25  # Ctrl-C waits for a batch, and a crash loses it
SHORTEST_BATCH_SECONDS = 0.002  # below this, sending a batch costs more than playing it


class WorkerError(Failure):
    """A worker process died."""


class Batch(NamedTuple):
    offset: int  # of its first game, among those asked for
    games: Games
    moves: list[bytes]
    seconds: float


def worker_count(asked: int | None) -> int:
    if asked is None:
        return int(cpu_count())
    check_range("the number of workers", asked, 1, MAX_WORKERS)
    return asked


class Workers:
    """Compile the game before using these, or each worker will compile it for itself."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = None
        if count > 1:
            self._pool = ProcessPoolExecutor(count, initializer=_serve, initargs=(os.getpid(),))
        self._seconds_per_game: dict[Arena, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def play(self, arena: Arena, weights: Integers, games: Games) -> Iterator[Batch]:
        """Played copies of `games`, in batches as they finish. How they are batched never changes a game."""
        sent = 0
        running: set[Future[Batch]] = set()
        while sent < len(games) or running:
            if sent < len(games) and len(running) < 2 * self.count:  # one batch waits behind each that is playing
                size = self._batch_size(arena, len(games) - sent)
                job = (arena, weights, games[sent : sent + size].copy(), sent)
                sent += size
                if self._pool:
                    running.add(self._pool.submit(_play_batch, *job))
                    continue
                finished = [_play_batch(*job)]
            else:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                finished = [_result(future) for future in done]
            for batch in finished:
                self._time(arena, batch)
                yield batch

    def fill(self, arena: Arena, weights: Integers, games: Games) -> Iterator[int]:
        """Play `games` in place, for a caller that needs no moves. Yields the count so far, after each batch."""
        played = 0
        for batch in self.play(arena, weights, games):
            games[batch.offset : batch.offset + len(batch.games)] = batch.games
            played += len(batch.games)
            yield played

    def each(self, work: Callable[[Job], T], jobs: Iterable[Job]) -> Iterator[T]:
        """The results of whole jobs, as they finish."""
        if not self._pool:
            yield from map(work, jobs)
            return
        for future in as_completed([self._pool.submit(work, job) for job in jobs]):
            yield _result(future)

    def _time(self, arena: Arena, batch: Batch) -> None:
        measured = batch.seconds / len(batch.games)
        self._seconds_per_game[arena] = (self._seconds_per_game.get(arena, measured) + measured) / 2

    def _batch_size(self, arena: Arena, unsent: int) -> int:
        """Batches shrink towards the end of a round, so that the workers finish together."""
        seconds_per_game = self._seconds_per_game.get(arena, LONGEST_BATCH_SECONDS)
        share = unsent if self.count == 1 else unsent / (2 * self.count)
        size = min(max(share, SHORTEST_BATCH_SECONDS / seconds_per_game), LONGEST_BATCH_SECONDS / seconds_per_game)
        return max(1, int(size))


def _result(future: Future[T]) -> T:
    try:
        return future.result()
    except BrokenExecutor:
        raise WorkerError("a worker process died, perhaps killed for lack of memory") from None


def _play_batch(arena: Arena, weights: Integers, games: Games, offset: int) -> Batch:
    load(arena)
    started = time.perf_counter()
    moves = arena.play(weights, games)
    return Batch(offset, games, moves, time.perf_counter() - started)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
