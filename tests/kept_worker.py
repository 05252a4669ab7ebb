"""One worker process for many checks of a game, each of which would otherwise start its own."""

import os
import pickle
from functools import partial
from pathlib import Path

from plytune.tuner.workers.local import LocalWorker
from plytune.tuner.workers.worker import WorkerLost


class KeptWorker:
    """A real worker, which starts at the first call and outlasts `close`."""

    def __init__(self):
        self._worker = None

    def call(self, request):
        self._worker = self._worker or LocalWorker()
        try:
            return self._worker.call(pickle.dumps(partial(answer_in, Path.cwd(), dict(os.environ), request)))
        except WorkerLost:
            self.end()
            raise

    def close(self):
        pass

    def end(self):
        if self._worker:
            self._worker.close()
        self._worker = None


def answer_in(folder, environment, request):
    """Answer in the caller's folder and environment, as a new worker would."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    return pickle.loads(request)()
