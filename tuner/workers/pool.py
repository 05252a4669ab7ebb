"""Keeping workers busy, and giving the job of one that dies or hangs to another.

Neither loky nor dask tells a hang from a long job, and loky tries nothing again, so these rules are ours. A job is a
pure function, so doing it again changes nothing.
"""

import math
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Protocol

from joblib import cpu_count

from plytune.engines.support.errors import Failure, InputError, check_range, import_extra, log
from plytune.tuner.support.sections import whole_number
from plytune.tuner.workers.local import LocalBackend
from plytune.tuner.workers.worker import Backend, Worker, WorkerLost, result_of

MAX_WORKERS = 1024
TRIES = 5
CHECK_SECONDS = 1.0
MIN_TIMEOUT_SECONDS = 10
TIMEOUT_FACTOR = 20  # times as long as a job should take
TIMEOUT_GROWTH = 3  # with each try, so that a game that is merely long does finish
START_SECONDS = 1800  # a new worker may have to compile the game
Preparation = Callable[[], object]  # what a worker must call once before jobs of some kind


class Job(Protocol):
    """Work for one worker. Its `str` tells the user which it is."""

    @property
    def size(self) -> int:
        """The amount of work, in any unit that jobs of the same kind share."""

    def __call__(self) -> Any: ...

    def pieces(self) -> Sequence["Job"]:
        """Split this job into the smallest jobs that together do the same work."""


@dataclass
class Pace:
    """How long jobs of one kind have taken."""

    seconds_per_unit: float = 0
    longest_seconds: float = 0
    allowed_per_unit: float = 0  # the seconds that its own rules allow a job, however quick the others were

    def record(self, job: Job, result: Any, seconds: float) -> Any:
        """Note how long a job took, and pass on its result."""
        latest = seconds / job.size
        self.seconds_per_unit = ((self.seconds_per_unit or latest) + latest) / 2
        self.longest_seconds = max(self.longest_seconds, seconds)
        return result

    def timeout(self, size: int) -> float:
        """The seconds to wait for a job. There is no limit until one has finished, since it may just be long."""
        expected = max(size * self.seconds_per_unit, self.longest_seconds)
        if not expected:
            return math.inf
        return max(MIN_TIMEOUT_SECONDS, TIMEOUT_FACTOR * expected) + size * self.allowed_per_unit


@dataclass
class Attempt:
    job: Job | None  # None while the worker prepares
    failures: int = 0
    waited: float = 0  # counted in checks, so that time in which we were suspended does not count


def worker_count(asked: int | None) -> int:
    if asked is None:
        return int(cpu_count())
    asked = whole_number("workers", asked)
    check_range("the number of workers", asked, 1, MAX_WORKERS)
    return asked


def chosen_workers(workers: int | None, cluster: str | None) -> int | str | None:
    """Check --workers and --cluster. Returns a number of local processes, a dask scheduler's address, or neither."""
    if cluster is None:
        return None if workers is None else worker_count(workers)
    if workers is not None:
        raise InputError("--workers cannot go with --cluster: the games go to every worker of the cluster")
    import_extra("distributed", "cluster")
    from plytune.tuner.workers.cluster import check_scheduler

    check_scheduler(cluster)
    return cluster


class WorkerPool:
    """Runs jobs on a number of local processes, or on the cluster at an address. One worker means this process."""

    def __init__(self, workers: int | str | Backend) -> None:
        if isinstance(workers, str):
            from plytune.tuner.workers.cluster import Cluster

            workers = Cluster(workers)
        self.in_process = workers == 1
        self.backend: Backend = LocalBackend(workers) if isinstance(workers, int) else workers
        self.most_jobs = math.inf  # at a time
        self._prepared: dict[Worker, list[Preparation]] = {}  # for every worker
        self._busy: dict[Worker, Attempt] = {}
        self._answered: SimpleQueue[Worker] = SimpleQueue()
        self._retries: deque[Attempt] = deque()
        self._failed_starts = 0  # in a row, with no other worker to fall back on
        self._largest_count = 0
        self._next_check = 0.0

    @property
    def count(self) -> int:
        return len(self._prepared)

    def start(self, prepare: Preparation) -> None:
        """Start the workers ahead of their first jobs, and have each call `prepare` meanwhile."""
        if not self.in_process:
            self._check_workers(Pace())
            self._hand_out(iter(()), prepare)

    def close(self) -> None:
        with ThreadPoolExecutor(self.count or 1) as threads:  # all at once, since an interrupt allows only a second
            list(threads.map(self._remove, list(self._prepared)))
        self.backend.close()

    def results(self, jobs: Iterator[Job], pace: Pace, prepare: Preparation) -> Iterator[Any]:
        """Yield the jobs' results as they finish. Each worker calls `prepare` once, before it takes its first job."""
        if self.in_process:
            prepare()
            yield from (pace.record(job, *_timed(job)) for job in jobs)
            return
        # An earlier caller may not have waited for all its results.
        self._retries.clear()
        for worker in self._with_jobs():
            self._remove(worker)
        finished: list[Any] = []
        while True:
            if time.monotonic() >= self._next_check:
                self._check_workers(pace)
            more = self._hand_out(jobs, prepare)
            yield from finished  # only now, so that the workers go on while the caller stores
            if not (more or self._retries or self._with_jobs()):
                return
            finished = []
            with suppress(Empty):
                worker = self._answered.get(timeout=max(0, self._next_check - time.monotonic()))
                if worker in self._busy:
                    with self._replacing_if_lost(worker):
                        finished = self._receive(worker, pace)

    def _with_jobs(self) -> list[Worker]:
        return [worker for worker, attempt in self._busy.items() if attempt.job]

    def _hand_out(self, jobs: Iterator[Job], prepare: Preparation) -> bool:
        """Give every idle worker something to do. Returns whether there may be more jobs."""
        more = True
        for worker in self._prepared.keys() - self._busy.keys():
            if prepare not in self._prepared[worker]:
                self._prepared[worker].append(prepare)
                self._submit(worker, Attempt(None), prepare)
            elif self.most_jobs >= self.count or len(self._with_jobs()) < self.most_jobs:
                attempt = self._retries.popleft() if self._retries else Attempt(next(jobs, None))
                if attempt.job:
                    self._submit(worker, attempt, partial(_timed, attempt.job))
                else:
                    more = False
        return more

    def _submit(self, worker: Worker, attempt: Attempt, work: Callable[[], object]) -> None:
        self._busy[worker] = attempt
        with self._replacing_if_lost(worker):
            worker.submit(pickle.dumps(work), partial(self._answered.put, worker))

    def _receive(self, worker: Worker, pace: Pace) -> list[Any]:
        """The result of the worker's job, or none if it was preparing."""
        answer = worker.answer()
        job = self._busy.pop(worker).job
        if job:
            return [pace.record(job, *result_of(answer))]
        try:
            result_of(answer)
            self._failed_starts = 0
        except (InputError, Failure) as error:
            self.backend.refuse(worker, error)
            self._remove(worker)
        return []

    def _check_workers(self, pace: Pace) -> None:
        """Add new workers, and replace those that have died or hang."""
        for worker in self.backend.new_workers(list(self._prepared)):
            self._prepared[worker] = []
        self._largest_count = max(self._largest_count, self.count)
        for worker in list(self._prepared):
            with self._replacing_if_lost(worker):
                worker.check()
                attempt = self._busy.get(worker)
                if attempt:
                    allowed = pace.timeout(attempt.job.size) if attempt.job else START_SECONDS
                    if attempt.waited >= allowed * TIMEOUT_GROWTH**attempt.failures:
                        raise WorkerLost(f"gave no answer in {attempt.waited:,.0f} s")
                    attempt.waited += CHECK_SECONDS
        self._next_check = time.monotonic() + CHECK_SECONDS

    @contextmanager
    def _replacing_if_lost(self, worker: Worker) -> Iterator[None]:
        """Catch WorkerLost: the worker's job is tried again, and the next check starts another worker."""
        try:
            yield
        except WorkerLost as loss:
            attempt, what_happened = self._busy.get(worker), f"{worker.name} {loss}"
            if attempt and attempt.job:
                self._retry(attempt.job, attempt.failures + 1, what_happened)
            elif attempt and len(self._busy) == self.count and not self._with_jobs():
                self._failed_starts += 1
                if self._failed_starts >= TRIES * self._largest_count:
                    raise Failure(f"no worker gets as far as its first game. The last time, {what_happened}.") from None
            log.warning("Going on after %s.", what_happened)
            self._remove(worker)

    def _retry(self, job: Job, failures: int, what_happened: str) -> None:
        if failures == TRIES:
            raise Failure(f"{job} was tried {TRIES} times and never finished. The last time, {what_happened}.")
        # One failure may be bad luck. After a second, the job is split, to find the piece at fault.
        self._retries.extendleft(Attempt(piece, failures) for piece in ([job] if failures == 1 else job.pieces()))

    def _remove(self, worker: Worker) -> None:
        self._busy.pop(worker, None)
        del self._prepared[worker]
        worker.close()


def _timed(job: Job) -> tuple[Any, float]:
    started = time.perf_counter()
    return job(), time.perf_counter() - started
