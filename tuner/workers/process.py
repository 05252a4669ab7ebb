"""One of joblib's worker processes, on a line of its own.

joblib's pools share their queues, so one death ends every worker and cannot be traced to a job, and a worker that is
killed while it writes blocks the pool for good.
"""

import gc
import os
import pickle
import signal
import socket
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing import current_process, resource_tracker
from typing import Any

from joblib.externals.loky.backend import get_context

from plytune.engines.errors import Failure, InputError

STALL_SECONDS = 10  # in the middle of a message
WATCH_SECONDS = 0.2


class WorkerLost(Exception):
    """A worker will not answer. The message says what it did, as in "was killed by SIGKILL"."""


class WorkerProcess:
    """Calls one pickled function at a time. Questions and answers are bytes, so that others can pass them on."""

    name = "a worker"

    def __init__(self) -> None:
        self._line, far_end = socket.socketpair()
        self._line.settimeout(STALL_SECONDS)
        self._answers = self._line.makefile("rb")
        self._process = get_context("loky").Process(target=_serve, args=(far_end, os.getpid()), daemon=True)
        # The worker inherits the block, and so cannot hear Ctrl-C while it starts. Starting the tracker would lift it.
        resource_tracker.ensure_running()
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            with far_end:
                self._process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)

    def fileno(self) -> int:
        return self._line.fileno()

    def send(self, question: bytes) -> None:
        try:
            self._line.sendall(pickle.dumps(question))
        except OSError:
            raise self._lost() from None

    def receive(self) -> bytes:
        try:
            answer: bytes = pickle.load(self._answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise self._lost() from None
        return answer

    def check(self) -> None:
        if not self._process.is_alive():  # its line stays open if it has forked
            raise self._lost()
        with suppress(AttributeError, ChildProcessError):  # macOS has waitid only from Python 3.13
            if os.waitid(os.P_PID, self._process.pid, os.WSTOPPED | os.WNOHANG):
                raise WorkerLost("was stopped by a signal")

    def close(self) -> None:
        """Returns when the process is gone. What it has started goes with it."""
        if self._process.is_alive():
            os.kill(self._process.pid, signal.SIGKILL)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.join()
        self._answers.close()
        self._line.close()

    def _lost(self) -> WorkerLost:
        self._process.join(1)
        if (code := self._process.exitcode) is None:
            return WorkerLost("stopped answering")
        if -code in list(signal.Signals):
            return WorkerLost(f"was killed by {signal.Signals(-code).name}")
        return WorkerLost(f"ended with exit code {code}")


def result_of(answer: bytes) -> Any:
    """What the worker's function returned. What it raised is raised here."""
    result = pickle.loads(answer)
    if isinstance(result, Exception):
        raise result
    return result


def _serve(line: socket.socket, parent: int) -> None:
    os.setpgid(0, 0)  # out of the terminal's reach, and a handle on all that a user's game starts
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # or printing could stop it, now that it is in the background
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    os.dup2(2, 1)  # stdout is for results
    current_process().daemon = False  # a daemon may not use multiprocessing
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    gc.disable()  # the first question imports Numba, whose objects all stay
    with suppress(EOFError, OSError, pickle.UnpicklingError), line.makefile("rb") as questions:
        while True:
            line.sendall(pickle.dumps(_answer(pickle.load(questions))))
            if not gc.isenabled():
                gc.freeze()
                gc.enable()
    os.killpg(0, signal.SIGKILL)


def _answer(question: bytes) -> bytes:
    """An error is sent as a plain one of its kind, since a subclass may not survive pickling."""
    try:
        return pickle.dumps(pickle.loads(question)())
    except (InputError, Failure, OSError) as error:
        return pickle.dumps((InputError if isinstance(error, InputError) else Failure)(str(error)))
    except Exception:
        return pickle.dumps(RuntimeError(f"in a worker:\n{traceback.format_exc()}"))


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(WATCH_SECONDS)
    os.killpg(0, signal.SIGKILL)
