"""Telling the user how to continue when a long task is interrupted or fails."""

import os
import shlex
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from threading import Event, Lock

from plytune.engines.support.errors import Failure

requested = Event()  # set by a signal handler
saving = Lock()  # held while files are written after an interrupt, so that the process is not ended before
_advice = [""]


class PermanentFailure(Failure):
    """A failure that trying again cannot get past."""


class FolderGone(PermanentFailure):
    """The folder that a command writes to, or its store, is no longer where it was."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} was moved or deleted while it was in use, so the work has stopped.")


def current_advice() -> str:
    """The advice in force, for a thread that must end the process while the main one is in compiled code."""
    return _advice[-1]


@contextmanager
def advising(advice: str, folder: Path, if_moved: str) -> Iterator[None]:
    """A context that gives an interrupt the advice as its message, and adds it to a failure as a note.

    The advice is about the work saved in `folder`. If that is gone, `if_moved` takes its place.
    """
    _advice.append(advice)
    try:
        yield
    except (KeyboardInterrupt, Exception) as error:
        # An import or a callback from C can turn an interrupt into any error.
        if isinstance(error, KeyboardInterrupt) or requested.is_set():
            raise KeyboardInterrupt(advice if os.path.isdir(folder) else "") from None  # noqa: PTH112  (never raises)
        if isinstance(error, Failure | OSError) and not os.path.isdir(folder):  # noqa: PTH112
            error = FolderGone(folder)
        if isinstance(error, FolderGone):
            error.add_note(if_moved)
            raise error from None
        if isinstance(error, Failure | OSError) and not isinstance(error, PermanentFailure):
            error.add_note(advice)
        raise
    finally:
        _advice.remove(advice)


def resumable(run: str | Path, budget: int | None, cluster: str | None) -> AbstractContextManager[None]:
    options = []
    if budget:
        options += ["--games", str(budget)]
    if cluster:
        options += ["--cluster", cluster]
    here = shlex.join(["plytune", "resume", str(Path(run)), *options])
    moved = shlex.join(["plytune", "resume", "NEW_PATH", *options])
    advice = f"The games so far are saved. Continue with: {here}"
    return advising(advice, Path(run), f"If it was moved, continue with: {moved}")
