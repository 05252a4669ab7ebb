"""Where workers come from: what the dispatcher needs of a crew, and the crew of this machine."""

import selectors
from typing import Any, Protocol

from plytune.tuner.workers.process import WorkerProcess


class Worker(Protocol):
    """Answers one question at a time. Any method may raise WorkerLost."""

    name: str  # for messages

    def send(self, question: bytes) -> None: ...

    def receive(self) -> bytes: ...

    def check(self) -> None:
        """Look for signs that it will never answer."""


class Crew(Protocol):
    shortest_batch_seconds: float  # below this, sending a batch costs more than playing it
    longest_batch_seconds: float  # a crash loses that much of each worker's time

    def recruit(self) -> list[Any]:
        """The workers that are new: at the start, on joining, or in the place of those dismissed."""

    def wait(self, seconds: float) -> list[Any]:
        """The workers that have something to receive."""

    def dismiss(self, worker: Any) -> None: ...

    def refuse(self, worker: Any, error: Exception) -> None:
        """The worker cannot play these games. Raises the error, unless there is hope of others that can."""

    def close(self) -> None: ...


class LocalCrew:
    shortest_batch_seconds = 0.002
    longest_batch_seconds = 0.25

    def __init__(self, count: int) -> None:
        self._count = count
        self._workers: set[WorkerProcess] = set()
        self._lines = selectors.DefaultSelector()

    def recruit(self) -> list[WorkerProcess]:
        recruits = []
        while len(self._workers) < self._count:
            recruits.append(worker := WorkerProcess())
            self._workers.add(worker)
            self._lines.register(worker, selectors.EVENT_READ, worker)
        return recruits

    def wait(self, seconds: float) -> list[WorkerProcess]:
        return [key.data for key, _ in self._lines.select(seconds)]

    def dismiss(self, worker: WorkerProcess) -> None:
        self._lines.unregister(worker)
        worker.close()
        self._workers.remove(worker)

    def refuse(self, worker: WorkerProcess, error: Exception) -> None:
        raise error

    def close(self) -> None:
        self._lines.close()
        while self._workers:
            self._workers.pop().close()
