"""A store's SQLite file: making it, reading it wherever it lies, and writing it without waiting for readers.

The file has a rollback journal. A write-ahead log would keep the latest games in a second file, and needs shared
memory, which network file systems lack. But a commit then waits for the disk and for readers, so commits are grouped.
"""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from plytune.tuner.support.files import drafting
from plytune.tuner.support.stopping import FolderGone

Statement = tuple[str, Sequence[Sequence[object]]]  # SQL, and the rows to execute it with

COMMIT_SECONDS = 1.0  # between commits, on average
BURST_SECONDS = 10.0  # unused commits are saved up for this long, so that slow games are each committed as they end
READER_WAIT_SECONDS = 0.2  # at each commit
READER_LIMIT_SECONDS = 10.0  # for which readers can put commits off
WRITER_WAIT_SECONDS = 30.0
LOG_SUFFIXES = ("-wal", "-shm")  # of a write-ahead log, which earlier versions kept and a killed run left behind
DRAFT_MODE = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF"  # an incomplete draft is thrown away
UNUSABLE_IN_PLACE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR)


def error_code(error: Exception) -> int:
    """SQLite's primary result code, or 0 for an error that has none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def creating(path: Path) -> Iterator[sqlite3.Connection]:
    """A new database, which takes the place of `path` once it is complete."""
    with drafting(path) as draft, closing(sqlite3.connect(draft)) as database:
        database.executescript(DRAFT_MODE)
        yield database
        database.commit()


def connect_to_read(path: Path) -> sqlite3.Connection:
    """A read-only connection that sees a consistent snapshot, even while the run is being played."""
    try:
        return _snapshot(path)
    except sqlite3.DatabaseError as error:
        if error_code(error) not in UNUSABLE_IN_PLACE:
            raise
        try:
            return _recovered_copy(path)
        except OSError:
            raise error from None


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", uri=True, timeout=WRITER_WAIT_SECONDS)


def _snapshot(path: Path) -> sqlite3.Connection:
    try:
        return _begin_reading(path)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_READONLY_ROLLBACK:
            raise
    with closing(_connect(path, "rw")) as writer:  # a process was killed in a commit, which only a writer can undo
        writer.execute("PRAGMA user_version")
    return _begin_reading(path)


def _begin_reading(path: Path) -> sqlite3.Connection:
    with ExitStack() as cleanup:
        database = cleanup.enter_context(closing(_connect(path, "ro")))
        database.executescript("BEGIN; PRAGMA user_version")
        cleanup.pop_all()
    return database


def _recovered_copy(path: Path) -> sqlite3.Connection:
    """A temporary copy of a store whose journal or log cannot be applied where it lies, as in a read-only folder."""
    with TemporaryDirectory() as scratch:
        copy = shutil.copyfile(path, Path(scratch, path.name))
        for suffix in ("-journal", "-wal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{path.resolve()}{suffix}", f"{copy}{suffix}")
        with closing(_connect(copy, "rw")) as recovered:
            database = sqlite3.connect("")  # SQLite deletes a nameless file when it is closed
            recovered.backup(database)
    return database


class Writer:
    """The one connection that writes a store. It sees its changes at once, and others see them at the next commit."""

    def __init__(self, path: Path) -> None:
        self._folder, self._path = path.parent, path.resolve()
        self._uncommitted: list[Statement] = []
        self._committed_at = time.monotonic()
        self._due = self._committed_at - BURST_SECONDS
        self.database = _connect(self._path, "rw")
        try:
            self._prepare()
        except sqlite3.OperationalError:  # it has a write-ahead log, which a reader or the file system holds on to
            self._move_to_copy()

    def write(self, *statements: Statement, commit: bool = False) -> None:
        """Make one change, which is stored whole or not at all. With `commit`, it is on the disk when this returns."""
        self._check_in_place()
        self._execute(statements)
        self._uncommitted += statements
        if commit or time.monotonic() >= self._due:
            self._commit(insist=commit or time.monotonic() > self._committed_at + READER_LIMIT_SECONDS)

    def close(self, interrupted: bool) -> None:
        """Commit every whole change, and leave the store as a single file."""
        try:
            self._check_in_place()
            if interrupted:  # perhaps in the middle of a change
                self.database.rollback()
                self._execute(self._uncommitted)
            self._commit(insist=True)
            self.database.execute("PRAGMA journal_mode = DELETE")
        except (sqlite3.DatabaseError, OSError, FolderGone):
            if not interrupted:  # or else the first error is the one to report
                raise
        finally:
            self.database.close()

    def _prepare(self) -> None:
        self._file = self._path.stat()
        self.database.execute(f"PRAGMA busy_timeout = {READER_WAIT_SECONDS * 1000:.0f}")
        # Changes stay in memory until the commit, since writing the file shuts readers out. The journal is emptied
        # and not deleted, since by then its path may lead to another run's.
        self.database.executescript("PRAGMA cache_spill = OFF; PRAGMA journal_mode = TRUNCATE")

    def _check_in_place(self) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            if os.path.samestat(self._file, self._path.stat()):
                return
        raise FolderGone(self._folder / self._path.name if self._folder.is_dir() else self._folder)

    def _execute(self, statements: Sequence[Statement]) -> None:
        for sql, rows in statements:
            self.database.executemany(sql, rows)

    def _commit(self, insist: bool) -> None:
        """Commit. If a reader prevents that, put it off; or, to `insist`, commit to a copy."""
        self._due = max(self._due, time.monotonic() - BURST_SECONDS) + COMMIT_SECONDS
        try:
            self.database.commit()
        except sqlite3.OperationalError as error:
            if error_code(error) != sqlite3.SQLITE_BUSY:
                raise
            self.database.rollback()  # a waiting commit shuts new readers out
            if insist:
                self._move_to_copy()
            else:
                self._due = time.monotonic() + COMMIT_SECONDS
                self._execute(self._uncommitted)
                return
        self._uncommitted, self._committed_at = [], time.monotonic()

    def _move_to_copy(self) -> None:
        """Replace the file with a copy that has all changes. Its readers keep the old one, and so their snapshot."""
        mode = self._path.stat().st_mode
        self.database.close()
        with creating(self._path) as self.database, closing(connect_to_read(self._path)) as original:
            original.backup(self.database)
            self.database.executescript(f"PRAGMA user_version; {DRAFT_MODE}")  # in case it copied the log's mode
            self._execute(self._uncommitted)
        self._path.chmod(mode)
        for suffix in LOG_SUFFIXES:
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        self.database = _connect(self._path, "rw")
        self._prepare()
