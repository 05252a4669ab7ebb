"""An open store's file and its metadata, with errors that a user can act on."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Self

from plytune.engines.support.errors import Failure, InputError, shorten
from plytune.tuner.store.database import Statement, Writer, connect_to_read, creating, error_code
from plytune.tuner.store.locks import is_locked
from plytune.tuner.store.schema import FORMAT, SCHEMA

# SQLite errors that do not mean that the file is damaged, each with a hint if SQLite's message needs one.
ENVIRONMENT_ERRORS = {
    sqlite3.SQLITE_IOERR: ", as when the disk is full",
    sqlite3.SQLITE_BUSY: " by another process",
    **dict.fromkeys((sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM), ""),
}


def explained(path: Path, error: Exception) -> Exception:
    """An error of the store at `path`, as the user is told of it."""
    hint = ENVIRONMENT_ERRORS.get(error_code(error))
    return damaged(path, error) if hint is None else Failure(f"cannot use {path}: {error}{hint}")


def damaged(path: Path, symptom: object) -> InputError:
    return InputError(
        f"{path} is damaged ({shorten(str(symptom))}), and is left as it is. Put back a copy of it, or give the same "
        f"command another --out. A run is played again with: plytune tune {path.with_name('config.toml')}"
    )


def metadata_changes(changes: Mapping[str, object]) -> list[Statement]:
    """The statements that set these keys. A value of None removes its key."""
    rows = [(key, json.dumps(value)) for key, value in changes.items() if value is not None]
    removed = [(key,) for key, value in changes.items() if value is None]
    return [("REPLACE INTO run VALUES (?, ?)", rows), ("DELETE FROM run WHERE key = ?", removed)]


class StoreFile:
    """Use it in a `with`, which translates SQLite's errors. A reader sees one snapshot, and changes nothing."""

    def __init__(self, path: Path, *, writing: bool = False, shown_as: Path | None = None) -> None:
        """`shown_as` is the store that this file is a temporary copy of."""
        self.path = shown_as or path
        # Asked before the snapshot is taken, or a job that finished in between would seem to have stopped.
        self.is_being_played = is_locked(self.path.parent)
        self._writer: Writer | None = None
        try:
            with ExitStack() as cleanup:
                # Even a writer begins by reading, since closing a writable store can change its file.
                self._snapshot = cleanup.enter_context(closing(connect_to_read(path)))
                self._check(thoroughly=writing)
                if not writing:
                    cleanup.pop_all()
                    return
            self._writer = Writer(path)
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            raise explained(self.path, error) from None

    @classmethod
    def create(cls, path: Path, metadata: Mapping[str, object]) -> None:
        """Write a new store, which holds only this metadata."""
        try:
            with creating(path) as database:
                database.executescript(f"BEGIN; {SCHEMA}")
                for sql, rows in metadata_changes(metadata):
                    database.executemany(sql, rows)
        except sqlite3.OperationalError as error:
            raise InputError(f"cannot write {path}: {error}{ENVIRONMENT_ERRORS.get(error_code(error), '')}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if self._writer:
                self._writer.close(interrupted=error is not None)
        except sqlite3.DatabaseError as failure:
            error = failure
        self._snapshot.close()
        if isinstance(error, sqlite3.DatabaseError | json.JSONDecodeError):
            raise explained(self.path, error) from None

    def query(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        database = self._writer.database if self._writer else self._snapshot
        return database.execute(sql, parameters)

    def metadata(self, key: str, default: object = None) -> Any:
        row = self.query("SELECT value FROM run WHERE key = ?", key).fetchone()
        return json.loads(row[0]) if row else default

    def set_metadata(self, changes: Mapping[str, object]) -> None:
        self._write(*metadata_changes(changes), commit=True)

    def _write(self, *statements: Statement, commit: bool = False) -> None:
        """Make one change. All changes go through here, since the writer may have to repeat them."""
        assert self._writer
        self._writer.write(*statements, commit=commit)

    def _check(self, thoroughly: bool) -> None:
        (version,) = self.query("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise InputError(
                f"{self.path} was written by a newer plytune: it has format {version}, and this one reads format "
                f"{FORMAT}. Upgrade plytune to open it."
            )
        if version < FORMAT or not all(isinstance(self.metadata(key), dict) for key in ("config", "job")):
            raise damaged(self.path, "it holds no run")
        if thoroughly:
            (finding,) = self.query("PRAGMA quick_check(1)").fetchone()
            if finding != "ok":
                raise damaged(self.path, finding.splitlines()[-1])
