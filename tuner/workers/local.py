"""Workers on this machine. Each is a loky executor with one process, so that a crash can be traced to one job."""

import gc
import math
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import resource_tracker
from threading import Event

import psutil
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor, process_executor

from plytune.engines.support.errors import Failure, InputError
from plytune.tuner.workers.worker import WorkerLost

WATCH_SECONDS = 0.2
END_SECONDS = 0.5  # to wait for the programs that a killed worker had started


class LocalWorker:
    name = "a worker"

    def __init__(self) -> None:
        # An interrupt in the middle would leave a process that nobody closes, and that ends with a traceback.
        with _interrupts_put_off(self.close):
            self._start()

    def _start(self) -> None:
        # After a kill, loky's tracker removes our semaphores. It would also warn of them, once the prompt is back.
        sys.warnoptions.append("ignore:resource_tracker")
        try:
            self._executor = ProcessPoolExecutor(1, initializer=_set_up_process, initargs=(os.getpid(),))
        finally:
            sys.warnoptions.pop()
        self._future: Future[bytes] | None = None
        # The process inherits a blocked SIGINT, so that Ctrl-C cannot reach it while it starts. The tracker must be
        # running first, since starting it unblocks the signal.
        resource_tracker.ensure_running()
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self._executor._adjust_process_count()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        # loky does not notice a stopped process, so we watch the process ourselves. It also keeps the child's ends of
        # the pipes open, and would wait for ever on a child that dies in the middle of a message.
        (self._process,) = self._executor._processes.values()
        self._executor._call_queue._reader.close()
        self._executor._result_queue._writer.close()

    def submit(self, request: bytes, when_done: Callable[[], object]) -> None:
        try:
            self._future = future = self._executor.submit(_answer, request)
        except BrokenProcessPool:
            raise self._lost() from None
        future.add_done_callback(lambda _: when_done())

    def answer(self) -> bytes:
        assert self._future
        try:
            return self._future.result()
        except BrokenProcessPool:
            raise self._lost() from None

    def call(self, request: bytes, is_wanted: Callable[[], bool] = lambda: True) -> bytes:
        """Submit a request, and wait for the answer as long as it is wanted."""
        done = Event()
        self.submit(request, done.set)
        while not done.wait(WATCH_SECONDS):
            self.check()
            if not is_wanted():
                raise WorkerLost("is no longer needed")
        return self.answer()

    def check(self) -> None:
        try:
            status = psutil.Process(self._process.pid).status()
        except psutil.NoSuchProcess:
            status = psutil.STATUS_ZOMBIE
        if status == psutil.STATUS_ZOMBIE:  # loky misses the death of one that has forked
            raise self._lost()
        if status == psutil.STATUS_STOPPED:
            raise WorkerLost("was stopped by a signal")

    def close(self) -> None:
        """Kill the process with all that it has started, and wait until it is gone."""
        children = self._children()
        for kill in [os.killpg, os.kill] if self._process.exitcode is None else [os.killpg]:
            with suppress(ProcessLookupError, PermissionError):
                kill(self._process.pid, signal.SIGKILL)
        wait(filter(None, [self._future]), timeout=1)  # loky fails if it is shut down before it has sent a job
        self._executor.shutdown(kill_workers=True)
        self._process.join()
        _await_end(children)  # a supervisor has a session of its own, and ends once it has killed its agent

    def _children(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self._process.exitcode is None:
                return list(psutil.Process(self._process.pid).children())
        return []

    def _lost(self) -> WorkerLost:
        self.close()
        code = self._process.exitcode
        if -code in list(signal.Signals):
            return WorkerLost(f"was killed by {signal.Signals(-code).name}")
        return WorkerLost(f"ended with exit code {code}")


@dataclass
class LocalBackend:
    count: int
    shortest_batch_seconds: float = 0.002
    longest_batch_seconds: float = 0.25
    batch_share: float = 0.85

    def new_workers(self, present: Collection[LocalWorker]) -> Iterator[LocalWorker]:
        return (LocalWorker() for _ in range(self.count - len(present)))

    def refuse(self, worker: LocalWorker, error: Exception) -> None:
        raise error

    def close(self) -> None:
        pass


def _await_end(processes: list[psutil.Process]) -> None:
    deadline = time.monotonic() + END_SECONDS
    for process in processes:
        with suppress(psutil.Error):
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.002)


@contextmanager
def _interrupts_put_off(undo: Callable[[], None]) -> Iterator[None]:
    """A context that Ctrl-C and SIGTERM wait for. If one then raises an error, `undo` is called first."""
    if threading.current_thread() is not threading.main_thread():  # only that one hears them
        yield
        return
    arrived: list[int] = []
    heard = [number for number in (signal.SIGINT, signal.SIGTERM) if callable(signal.getsignal(number))]
    handlers = {number: signal.signal(number, lambda sent, _: arrived.append(sent)) for number in heard}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    for which in arrived:
        try:
            signal.raise_signal(which)
        except BaseException:
            undo()
            raise


def _set_up_process(parent: int) -> None:
    os.setpgid(0, 0)  # a group of its own: Ctrl-C misses it, and one kill ends all that a user's game starts
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # or printing could stop it, now that it is in the background
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    os.dup2(2, 1)  # stdout is for results
    threading.Thread(target=_watch_parent, args=(parent,), daemon=True).start()  # or it would outlive a killed parent
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf  # it would take a large search table for a leak
    gc.disable()  # the first request imports Numba, whose objects all stay


def _answer(request: bytes) -> bytes:
    """Run a pickled function in the worker, and return its pickled result or error.

    An error is sent as its base class, since a subclass may not survive pickling.
    """
    try:
        return pickle.dumps(pickle.loads(request)())
    except (InputError, Failure, OSError) as error:
        return pickle.dumps((InputError if isinstance(error, InputError) else Failure)(str(error)))
    except Exception:
        return pickle.dumps(RuntimeError(f"in a worker:\n{traceback.format_exc()}"))
    finally:
        if not gc.isenabled():
            gc.freeze()
            gc.enable()


def _watch_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(WATCH_SECONDS)
    os.killpg(0, signal.SIGKILL)
