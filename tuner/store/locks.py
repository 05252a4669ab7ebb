"""The lock that keeps two processes from playing into one folder."""

import fcntl
import os
from contextlib import AbstractContextManager
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock, Timeout

from plytune.engines.support.errors import InputError

LOCK_FILE = ".lock"


def locked(folder: Path) -> AbstractContextManager[object]:
    _check_locks_work(folder)
    try:
        return FileLock(folder / LOCK_FILE, timeout=0.5).acquire()  # `is_locked` holds the lock for less
    except Timeout:
        raise InputError(f"another process is playing the run in {folder}") from None


def is_locked(folder: Path) -> bool:
    """Whether a job is being played. The test takes a shared lock, so it writes nothing and misleads no other test."""
    try:
        with (folder / LOCK_FILE).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _check_locks_work(folder: Path) -> None:
    """Refuse a file system without locks, on which SQLite would blame the disk or another process."""
    with TemporaryFile(dir=folder, prefix=".", suffix=f".{os.getpid()}.tmp") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            raise InputError(
                f"the file system of {folder} cannot lock files ({error.strerror}), which a run needs. Keep "
                "the run on another disk, or mount this one with locks."
            ) from None
