"""Keeping a crew of workers busy, and giving the job of one that dies or hangs to another.

A job is a pure function, so doing it again changes nothing. docs/runs.md gives these rules in words.
"""

import logging
import math
import pickle
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from plytune.engines.errors import Failure, InputError
from plytune.tuner.workers.crew import Crew, Worker
from plytune.tuner.workers.process import WorkerLost, result_of

TRIES = 5
INSPECTION_SECONDS = 1.0
LEAST_PATIENCE_SECONDS = 10
PATIENCE = 20  # times as long as a job should take
PATIENCE_GROWTH = 3  # with each try, so that a game that is merely long does finish
START_SECONDS = 1800  # a new worker may have to compile the game
Preparation = Callable[[], object]
log = logging.getLogger("plytune")


class Job(Protocol):
    """Its `str` tells the user which it is."""

    @property
    def size(self) -> int:
        """In games."""

    def __call__(self) -> tuple[Any, float]:
        """The result, and the seconds that its games took."""

    def pieces(self) -> Sequence["Job"]:
        """The smallest jobs that do the same."""


@dataclass
class Pace:
    """How long jobs of one kind have taken."""

    seconds_per_game: float = 0
    longest_seconds: float = 0

    def add(self, games: int, seconds: float) -> None:
        measured = seconds / games
        self.seconds_per_game = ((self.seconds_per_game or measured) + measured) / 2
        self.longest_seconds = max(self.longest_seconds, seconds)

    def patience(self, games: int) -> float:
        """Until some game has finished, nothing tells a hang from a long game."""
        expected = max(games * self.seconds_per_game, self.longest_seconds)
        return max(LEAST_PATIENCE_SECONDS, PATIENCE * expected) if expected else math.inf


@dataclass
class Attempt:
    job: Job | None  # None while the worker prepares
    failures: int = 0
    waited: float = 0  # counted in inspections, so that time in which we were suspended does not count


class Dispatcher:
    def __init__(self, crew: Crew) -> None:
        self._crew = crew
        self._idle: list[Worker] = []
        self._busy: dict[Worker, Attempt] = {}
        self._prepared: defaultdict[Worker, list[Preparation]] = defaultdict(list)
        self._retries: deque[Attempt] = deque()
        self._false_starts = 0  # in a row, with no other worker to fall back on
        self._largest_count = 0
        self._next_inspection = 0.0

    @property
    def count(self) -> int:
        return len(self._idle) + len(self._busy)

    @property
    def _has_jobs_out(self) -> bool:
        return any(attempt.job for attempt in self._busy.values())

    def results(self, jobs: Iterator[Job], pace: Pace, prepare: Preparation) -> Iterator[Any]:
        """As they finish. A job is taken from `jobs` only when a worker is free, and has once called `prepare`."""
        self._abandon_jobs()
        finished: list[Any] = []
        while True:
            if time.monotonic() >= self._next_inspection:
                self._inspect(pace)
            more = self._hand_out(jobs, prepare)
            yield from finished  # only now, so that the workers play while the caller stores
            if not (more or self._retries or self._has_jobs_out):
                return
            finished = []
            for worker in self._crew.wait(max(0, self._next_inspection - time.monotonic())):
                self._guarding(worker, partial(self._hear, worker, pace, finished))

    def _abandon_jobs(self) -> None:
        """Those of a caller that did not wait for all its results."""
        self._retries.clear()
        for worker in [worker for worker, attempt in self._busy.items() if attempt.job]:
            self._dismiss(worker)

    def _hand_out(self, jobs: Iterator[Job], prepare: Preparation) -> bool:
        """Returns whether there may be more jobs."""
        for worker in [worker for worker in self._idle if prepare not in self._prepared[worker]]:
            self._idle.remove(worker)
            self._prepared[worker].append(prepare)
            self._assign(worker, Attempt(None), prepare)
        while self._idle:
            attempt = self._retries.popleft() if self._retries else Attempt(next(jobs, None))
            if attempt.job is None:
                return False
            self._assign(self._idle.pop(), attempt, attempt.job)
        return True

    def _assign(self, worker: Worker, attempt: Attempt, work: Callable[[], object]) -> None:
        self._busy[worker] = attempt
        self._guarding(worker, partial(worker.send, pickle.dumps(work)))

    def _hear(self, worker: Worker, pace: Pace, finished: list[Any]) -> None:
        answer = worker.receive()
        if job := self._busy[worker].job:
            result, seconds = result_of(answer)
            pace.add(job.size, seconds)
            finished.append(result)
        else:
            try:
                result_of(answer)
            except (InputError, Failure) as error:
                self._crew.refuse(worker, error)
                self._dismiss(worker)
                return
            self._false_starts = 0
        del self._busy[worker]
        self._idle.append(worker)

    def _inspect(self, pace: Pace) -> None:
        self._idle += self._crew.recruit()
        self._largest_count = max(self._largest_count, self.count)
        for worker in [*self._idle, *self._busy]:
            self._guarding(worker, partial(self._check, worker, pace))
        self._next_inspection = time.monotonic() + INSPECTION_SECONDS

    def _check(self, worker: Worker, pace: Pace) -> None:
        worker.check()
        if attempt := self._busy.get(worker):
            allowed = pace.patience(attempt.job.size) if attempt.job else START_SECONDS
            if attempt.waited >= allowed * PATIENCE_GROWTH**attempt.failures:
                raise WorkerLost(f"gave no answer in {attempt.waited:,.0f} s")
            attempt.waited += INSPECTION_SECONDS

    def _guarding(self, worker: Worker, action: Callable[[], None]) -> None:
        try:
            action()
        except WorkerLost as fate:
            self._replace(worker, f"{worker.name} {fate}")

    def _replace(self, worker: Worker, what_happened: str) -> None:
        attempt = self._busy.get(worker)
        if attempt and attempt.job:
            self._retry(attempt.job, attempt.failures + 1, what_happened)
        elif attempt and not (self._idle or self._has_jobs_out):
            self._false_starts += 1
            if self._false_starts >= TRIES * max(1, self._largest_count):
                raise Failure(f"no worker gets as far as its first game. The last time, {what_happened}.")
        log.warning("Going on after %s.", what_happened)
        self._dismiss(worker)

    def _retry(self, job: Job, failures: int, what_happened: str) -> None:
        if failures == TRIES:
            raise Failure(f"{job} was tried {TRIES} times and never finished. The last time, {what_happened}.")
        # Once is bad luck. After that the games go singly, to find the one at fault.
        self._retries.extendleft(Attempt(piece, failures) for piece in ([job] if failures == 1 else job.pieces()))

    def _dismiss(self, worker: Worker) -> None:
        """The next inspection fills its place."""
        if not self._busy.pop(worker, None):
            self._idle.remove(worker)
        self._prepared.pop(worker, None)
        self._crew.dismiss(worker)
