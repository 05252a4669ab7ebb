"""What runs on a dask worker: for each of its threads, a berth that holds one of our worker processes.

So games run side by side whatever the GIL does, and one that crashes or hangs costs dask nothing.
"""

import weakref
from multiprocessing import current_process
from multiprocessing.connection import wait
from typing import Any

from distributed import get_worker

from plytune.tuner.workers.process import WATCH_SECONDS, WorkerLost, WorkerProcess


class Berth:
    """Lives in dask's memory, as a task's result. Dask drops it when the run ends, however that ends."""

    def __init__(self) -> None:
        self._worker: WorkerProcess | None = None

    def __reduce__(self) -> tuple[type["Berth"], tuple[()]]:
        """Dask may spill it to disk, or copy it from a worker that retires."""
        return Berth, ()

    def ask(self, question: bytes) -> bytes | WorkerLost:
        """A loss is returned, since dask would log it as its own failure if it were raised."""
        worker, host = self._worker or self._start(), get_worker()
        task = host.state.tasks[host.get_current_task()]
        try:
            worker.send(question)
            while not wait([worker.fileno()], WATCH_SECONDS):
                worker.check()
                if task.state == "cancelled":
                    raise WorkerLost("is no longer needed")
            return worker.receive()
        except WorkerLost as fate:
            self._close()
            self._worker = None
            return WorkerLost(str(fate))

    def _start(self) -> WorkerProcess:
        # A nanny's worker is a daemon, which may have no children lest they outlive it. Ours see to that themselves.
        current_process().daemon = False
        self._worker = WorkerProcess()
        self._close: Any = weakref.finalize(self, self._worker.close)
        return self._worker
