"""Internal. Progress: a bar on a terminal or in a notebook, and a plain line now and then anywhere else."""

import html
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from threading import Event, Thread
from typing import Any

from plytune.tuner.support.progress import Progress, Status, activities, silent

SECONDS_BETWEEN_LINES = 5
SECONDS_BETWEEN_UPDATES = 0.2  # in a notebook
LONGEST_SILENCE = 2  # seconds, before a command says what it is doing

_quiet_until = [0.0]  # the time at which the next line may be shown
_watching, _has_bar = Event(), Event()


class Speedometer:
    """Measures the rate and the time left, from the first games played so that start-up does not distort them."""

    def __init__(self) -> None:
        self._first: tuple[float, Status] | None = None

    def describe(self, status: Status) -> str:
        now = time.monotonic()
        if not self._first or self._first[1].unit != status.unit or not status.played:
            self._first = now, status
        since, first = self._first
        of_total = f"/{status.total:,}" if status.total else ""
        parts = [f"{status.done:,}{of_total} {status.unit}"]
        if status.played > first.played and now > since:
            rate = (status.played - first.played) / (now - since)
            parts.append(f"{rate:,.{0 if rate >= 10 else 2}f} a second")
            if status.total:
                parts.append(f"{timedelta(seconds=round((status.total - status.done) / rate))} left")
        return "; ".join(filter(None, [", ".join(parts), status.note]))


@contextmanager
def showing_progress(wanted: bool = True) -> Iterator[Progress]:
    if not wanted:
        yield silent
        return
    with never_silent(), _display() as show:
        yield show


@contextmanager
def never_silent(wanted: bool = True) -> Iterator[None]:
    """A context in which work that shows nothing for two seconds is named, with the time that it has taken."""
    if _watching.is_set() or not wanted:
        yield
        return
    started, done, notebook = time.monotonic(), Event(), _notebook_line()
    show = notebook.show if notebook else _print

    def watch() -> None:
        while not done.wait(SECONDS_BETWEEN_UPDATES):
            now = time.monotonic()
            if now >= _quiet_until[0] and not _has_bar.is_set():
                show(f"{activities[-1]}: {now - started:.0f} s so far")

    _quiet_until[0] = started + LONGEST_SILENCE
    _watching.set()
    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        _watching.clear()
        if notebook:
            notebook.clear()


def _display() -> AbstractContextManager[Progress]:
    if notebook := _notebook_line():
        return _notebook_bar(notebook)
    return _terminal_bar() if sys.stderr.isatty() else _lines()


@contextmanager
def _showing_bar() -> Iterator[None]:
    _has_bar.set()
    try:
        yield
    finally:
        _quiet_until[0] = time.monotonic() + LONGEST_SILENCE
        _has_bar.clear()


@contextmanager
def _terminal_bar() -> Iterator[Progress]:
    from rich.console import Console
    from rich.progress import BarColumn, SpinnerColumn, TextColumn
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    if not console.is_interactive:
        with _lines() as show_line:
            yield show_line
        return
    pace = Speedometer()
    columns = (
        SpinnerColumn(finished_text="…"),
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=None),
        TextColumn("{task.fields[pace]}", markup=False),
    )
    with (
        _showing_bar(),
        Bar(*columns, console=console, transient=True, refresh_per_second=5, redirect_stdout=False) as bar,
    ):
        task = bar.add_task("starting", total=None, pace="")

        def show(status: Status) -> None:
            text = pace.describe(status)
            bar.update(task, description=status.activity, completed=status.done, total=status.total or None, pace=text)

        yield show


@contextmanager
def _lines() -> Iterator[Progress]:
    pace, next_line, unnamed = Speedometer(), 0.0, activities[0]

    def show(status: Status) -> None:
        nonlocal next_line
        activities[0] = status.activity  # for the line that breaks a long silence
        if time.monotonic() >= next_line or status.done == status.total:
            _print(f"{status.activity}: {pace.describe(status)}")
            next_line = time.monotonic() + SECONDS_BETWEEN_LINES
        _quiet_until[0] = max(_quiet_until[0], time.monotonic() + LONGEST_SILENCE)

    try:
        yield show
    finally:
        activities[0] = unnamed


def _print(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
    _quiet_until[0] = time.monotonic() + SECONDS_BETWEEN_LINES


class _NotebookLine:
    """One line of a cell's output, which is changed in place. It needs no widgets."""

    def __init__(self, display: Any) -> None:
        self._handle, self._next_update = display({}, raw=True, display_id=True), 0.0

    def show(self, text: str, status: Status | None = None) -> None:
        if time.monotonic() >= self._next_update:
            amount = f' value="{status.done}" max="{status.total}"' if status and status.total else ""
            page = f"<progress{amount}></progress> {html.escape(text)}"
            self._handle.update({"text/plain": text, "text/html": page}, raw=True)
            self._next_update = time.monotonic() + SECONDS_BETWEEN_UPDATES

    def clear(self) -> None:
        self._handle.update({}, raw=True)


def _notebook_line() -> _NotebookLine | None:
    ipython: Any = sys.modules.get("IPython")
    return _NotebookLine(ipython.display.display) if ipython and hasattr(ipython.get_ipython(), "kernel") else None


@contextmanager
def _notebook_bar(line: _NotebookLine) -> Iterator[Progress]:
    pace = Speedometer()
    line.show("starting")
    try:
        with _showing_bar():
            yield lambda status: line.show(f"{status.activity}: {pace.describe(status)}", status)
    finally:
        line.clear()
