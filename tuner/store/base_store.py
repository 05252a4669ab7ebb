"""What the stores of runs and of contests share: their format, their metadata, and errors that a user can act on."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from plytune.engines.support.errors import Failure, InputError, shorten
from plytune.tuner.store.database import Statement, Writer, connect_to_read, creating, error_code
from plytune.tuner.support.games import GAME_ROW, Games, Integers

FORMAT = 2  # format 1 has no contests, and lacks the two tables that only a run with tables or a learner uses
METADATA = f"CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL); PRAGMA user_version = {FORMAT};"
GAME_COLUMNS = [
    *("player", "opponent", "swapped", "opening", "seed"),
    *("ending", "result", "view", "tiebreak", "judge", "winner", "points"),
    *("opening_plies", "plies", "nodes", "fingerprint"),
]
# SQLite errors that do not mean that the file is damaged, each with a hint if SQLite's message needs one.
ENVIRONMENT_ERRORS = {
    sqlite3.SQLITE_IOERR: ", as when the disk is full",
    sqlite3.SQLITE_BUSY: " by another process",
    **dict.fromkeys((sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM), ""),
}


class BaseStore:
    """An open store. Use it in a `with`, which translates SQLite's errors. Reading does not change the file."""

    schema: ClassVar[str]  # its tables, besides that of the metadata
    repair: ClassVar[str]  # how else to get a damaged store's content

    def __init__(self, path: Path, *, writing: bool = False) -> None:
        self._path = path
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
            raise self._explained(error) from None

    @property
    def _database(self) -> sqlite3.Connection:
        return self._writer.database if self._writer else self._snapshot

    def _check(self, thoroughly: bool) -> None:
        if (version := self._database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
            raise InputError(
                f"{self._path} was written by a newer plytune: it has format {version}, and this one reads format "
                f"{FORMAT}. Upgrade plytune to open it."
            )
        if version < 1 or not isinstance(self.metadata("config"), dict):
            raise self._damaged("it holds no run")
        if thoroughly and (finding := self._database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise self._damaged(finding.splitlines()[-1])

    @classmethod
    def create(cls, path: Path, metadata: dict[str, Any]) -> None:
        """Write a new store, which holds only this metadata."""
        rows = [(key, json.dumps(value)) for key, value in metadata.items()]
        try:
            with creating(path) as database:
                database.executescript(f"BEGIN; {METADATA} {cls.schema}")
                database.executemany("INSERT INTO run VALUES (?, ?)", rows)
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
            raise self._explained(error) from None

    def _explained(self, error: Exception) -> Exception:
        if (hint := ENVIRONMENT_ERRORS.get(error_code(error))) is None:
            return self._damaged(error)
        return Failure(f"cannot use {self._path}: {error}{hint}")

    def _damaged(self, symptom: object) -> InputError:
        repair = self.repair.format(config=self._path.with_name("config.toml"))
        return InputError(
            f"{self._path} is damaged ({shorten(str(symptom))}), and is left as it is. "
            f"Put back a copy of it, or {repair}"
        )

    def _write(self, *statements: Statement, commit: bool = False) -> None:
        """Make one change. All changes go through here, since the writer may have to repeat them."""
        assert self._writer
        self._writer.write(*statements, commit=commit)

    def metadata(self, key: str, default: object = None) -> Any:
        row = self._database.execute("SELECT value FROM run WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else default

    def set_metadata(self, key: str, value: object) -> None:
        self._write(("REPLACE INTO run VALUES (?, ?)", [(key, json.dumps(value))]), commit=True)

    def changed_inputs(self, digests: Mapping[str, str]) -> str | None:
        """A sentence naming the files and programs whose hashes differ from the stored ones, or None if none do."""
        stored = self.metadata("inputs", {})
        if names := [name for name in sorted({*stored, *digests}) if stored.get(name) != digests.get(name)]:
            return f"{', '.join(names)} {'has' if len(names) == 1 else 'have'} changed since the run began"
        return None

    def _game_rows(self, rows: sqlite3.Cursor, columns: list[str], what: str) -> tuple[Integers, Games]:
        """The places and the games in rows that have a place, and then these columns."""
        try:
            stored = np.fromiter(rows, [("place", np.int64), *((name, GAME_ROW[name]) for name in columns)])
        except (TypeError, ValueError, OverflowError):
            raise self._damaged(f"a game of {what} cannot be read") from None
        games = np.zeros(len(stored), GAME_ROW)
        for name in columns:
            games[name] = stored[name]
        return stored["place"], games
