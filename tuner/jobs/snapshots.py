"""Saving a run's result with its tables, and its optimizer's state, so that resuming need not learn it all again."""

import time

from plytune.tuner.store.store import Snapshot, Store
from plytune.tuner.support.games import Integers
from plytune.tuner.tuning import Tuning

FIRST_LEARNED = 2  # the first generation after which a learner has studied games
TIME_SHARE = 0.02  # of the run, that may go to snapshots between its checkpoints


class Snapshots:
    def __init__(self, store: Store, tuning: Tuning, start_entries: Integers) -> None:
        """Restore the optimizer from the last snapshot, or else save the first."""
        self._store, self._tuning, self._start_entries = store, tuning, start_entries
        last = store.latest_snapshot()
        self._saved = last.generation if last else -1
        self._lasting: set[int] = set()  # the generations whose snapshots no later one replaces
        self._due = 0.0
        self.restored = 0  # the last generation that the optimizer need not learn from again
        if state := store.optimizer_state():
            tuning.optimizer.restore(state)
            self.restored = self._saved
        self.save()

    def save(self) -> None:
        """Store a snapshot of the present generation, which no later one replaces."""
        self._lasting.add(self._tuning.generation)
        self._store_present()

    def save_if_due(self) -> None:
        """Store a snapshot that the next one replaces, so that a stopped run has its latest tables."""
        if time.monotonic() >= self._due:
            self._store_present()

    def _store_present(self) -> None:
        optimizer, generation = self._tuning.optimizer, self._tuning.generation
        if generation <= self._saved:  # the run is only replaying it
            return
        started = time.monotonic()
        entries = optimizer.result_tables()
        snapshot = Snapshot(
            generation, optimizer.result().tolist(), self._start_entries if entries is None else entries
        )
        self._store.add_snapshot(snapshot, optimizer.state(), None if self._saved in self._lasting else self._saved)
        self._saved = generation
        if generation >= FIRST_LEARNED:
            self._due = started + (time.monotonic() - started) / TIME_SHARE
