"""What a pool needs of a worker, and of the back end that provides the workers."""

import pickle
from collections.abc import Callable, Collection, Iterator
from typing import Any, Protocol


class WorkerLost(Exception):
    """A worker will not answer. The message says what it did, as in "was killed by SIGKILL"."""


class Worker(Protocol):
    """Calls one pickled function at a time. Requests and answers are bytes, so that dask passes them on unread."""

    name: str  # for messages

    def submit(self, request: bytes, when_done: Callable[[], object]) -> None:
        """Start a request, and call `when_done` from another thread at its end. May raise WorkerLost."""

    def answer(self) -> bytes: ...

    def check(self) -> None:
        """Raise WorkerLost at any sign that it will never answer."""

    def close(self) -> None: ...


class Backend(Protocol):
    shortest_batch_seconds: float  # below this, sending a job costs more than doing it
    batch_share: float  # of a worker's part of the work left. More means fewer jobs, but workers must be alike in speed
    longest_batch_seconds: float  # a crash loses that much of each worker's time

    def new_workers(self, present: Collection[Any]) -> Iterator[Worker]:
        """Workers to add to those present: at the start, on joining a cluster, or in the place of lost ones."""

    def refuse(self, worker: Any, error: Exception) -> None:
        """Give up a worker that cannot do these jobs. Raises the error, unless others may be able to."""

    def close(self) -> None: ...


def result_of(answer: bytes) -> Any:
    """Unpickle a worker's answer: return its function's result, or raise its error."""
    result = pickle.loads(answer)
    if isinstance(result, Exception):
        raise result
    return result
