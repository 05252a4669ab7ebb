"""Workers on a dask.distributed cluster.

A dask worker is here called a host, and each of its threads runs one of our workers. Every task is pinned to its host,
so that we know how long it has been running, and a refused host never gets one.
"""

import logging
from asyncio import CancelledError
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any
from uuid import uuid4

from distributed import Client
from distributed.comm import get_address_host_port

from plytune.engines.support.errors import Failure, InputError, log
from plytune.tuner.workers.identity import BUILD
from plytune.tuner.workers.slot import WorkerSlot
from plytune.tuner.workers.worker import WorkerLost

CONNECT_SECONDS = 5
SILENCE_SECONDS = 60  # of a scheduler that has answered before
CLOSE_SECONDS = 1
# Asked for through the standard library, since the other side may have another plytune or none.
REMOTE_BUILD = "plytune.tuner.workers.identity:BUILD"
for _name in ("distributed.client", "distributed.batched"):  # they log tracebacks for errors that we report ourselves
    logging.getLogger(_name).setLevel(logging.CRITICAL)


def check_scheduler(address: str) -> None:
    try:
        host, port = get_address_host_port(address)
    except (ValueError, NotImplementedError):
        host, port = "", 0
    if not host or not 0 < port < 1 << 16:
        raise InputError(f"--cluster is {address!r}, but must be a dask scheduler's address, as in tcp://HOST:8786")
    scheduler = Scheduler(address, CONNECT_SECONDS)
    try:
        problem = _build_mismatch(scheduler.build())
        if problem:
            raise Failure(f"the dask scheduler at {address} is refused: {problem}")
    finally:
        scheduler.close()


def _build_mismatch(answer: object) -> str | None:
    """Describe how the remote plytune differs from ours, or return None if it does not."""
    if answer == BUILD:
        return None
    found = answer if isinstance(answer, str) else "an older plytune or none"
    return f"it has {found}, and this is {BUILD}. Install the same there, and start it again"


class Scheduler:
    """A connection to a dask scheduler, which limits every wait and turns dask's errors into `Failure`."""

    def __init__(self, address: str, seconds: int) -> None:
        self.address = address
        try:
            self._client: Any = Client(address, timeout=seconds, set_as_default=False, name="plytune")
        except (OSError, TypeError) as error:  # the second for tls:// without certificates
            problem = error if isinstance(error, TypeError) else f"none answered in {seconds} s"
            raise Failure(f"cannot reach a dask scheduler at {address}: {problem}") from None

    def build(self) -> object:
        try:
            return self._client.run_on_scheduler(resolve_name, REMOTE_BUILD)
        except (ImportError, AttributeError) as error:
            return error

    def threads_by_host(self) -> dict[str, int]:
        self.check()
        try:
            return dict(self._client.nthreads(callback_timeout=SILENCE_SECONDS))
        except OSError:
            raise self._lost() from None

    def submit(self, host: str, function: Callable[..., object], *arguments: object) -> Any:
        self.check()
        return self._client.submit(function, *arguments, workers=[host], key=f"plytune-{uuid4().hex}")

    def when_done(self, task: Any, callback: Callable[[object], None]) -> None:
        """Call back with the task's result or error, from dask's thread, so that a silent host blocks nobody."""

        async def fetch() -> None:
            try:
                callback(await task)
            except (Exception, CancelledError) as error:
                callback(error)

        self._client.loop.add_callback(fetch)

    def check(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=CLOSE_SECONDS)

    def _lost(self) -> Failure:
        return Failure(f"the dask scheduler at {self.address} no longer answers")


class Host:
    """A dask worker, with its build of plytune and the reason if it has been refused."""

    def __init__(self, scheduler: Scheduler, address: str) -> None:
        self.scheduler, self.address = scheduler, address
        self.present = True
        self.refusal: Exception | None = None
        self.build: object = None  # until it has answered
        scheduler.when_done(scheduler.submit(address, resolve_name, REMOTE_BUILD), partial(setattr, self, "build"))

    def refuse(self, error: Exception) -> None:
        if not self.refusal:
            self.refusal = error
            log.warning("Refusing the worker at %s: %s", self.address, error)


class RemoteWorker:
    """A worker that runs in one thread of a host."""

    def __init__(self, host: Host) -> None:
        self.host, self.name = host, f"the worker at {host.address}"
        self._outcome: object = None
        self._slot = self._task = host.scheduler.submit(host.address, WorkerSlot)

    def submit(self, request: bytes, when_done: Callable[[], object]) -> None:
        def deliver(outcome: object) -> None:
            self._outcome = outcome
            when_done()

        self._task = self.host.scheduler.submit(self.host.address, WorkerSlot.call, self._slot, request)
        self.host.scheduler.when_done(self._task, deliver)

    def answer(self) -> bytes:
        if isinstance(self._outcome, bytes):
            return self._outcome
        self.host.scheduler.check()
        raise self._outcome if isinstance(self._outcome, WorkerLost) else WorkerLost(f"failed with {self._outcome!r}")

    def check(self) -> None:
        if not self.host.present:
            raise WorkerLost("left the cluster")

    def close(self) -> None:
        self._task.release()
        self._slot.release()


class Cluster:
    shortest_batch_seconds = 0.03
    longest_batch_seconds = 1.0
    batch_share = 0.5

    def __init__(self, address: str) -> None:
        self._scheduler = Scheduler(address, SILENCE_SECONDS)
        self._hosts: dict[str, Host] = {}
        self._was_empty = False

    def new_workers(self, present: Collection[RemoteWorker]) -> Iterator[RemoteWorker]:
        threads = self._scheduler.threads_by_host()
        filled = Counter(worker.host for worker in present)
        for address in self._hosts.keys() - threads.keys():
            self._hosts.pop(address).present = False
        for address in threads:
            if address not in self._hosts:
                self._hosts[address] = Host(self._scheduler, address)
            host = self._hosts[address]
            if host.build is None:
                continue
            problem = _build_mismatch(host.build)
            if problem:
                host.refuse(Failure(problem))
            if not host.refusal:
                yield from (RemoteWorker(host) for _ in range(threads[address] - filled[host]))
        self._check_hosts()

    def refuse(self, worker: RemoteWorker, error: Exception) -> None:
        worker.host.refuse(error)

    def close(self) -> None:
        self._scheduler.close()

    def _check_hosts(self) -> None:
        """Fail if every host is refused. Wait for an empty cluster, whose hosts may still be in a batch queue."""
        refusals = [host.refusal for host in self._hosts.values()]
        if refusals and all(refusals):
            raise Failure(f"every worker of the cluster at {self._scheduler.address} is refused. One: {refusals[0]}")
        if not self._hosts and not self._was_empty:
            log.warning("Waiting for workers to join the cluster at %s.", self._scheduler.address)
        self._was_empty = not self._hosts
