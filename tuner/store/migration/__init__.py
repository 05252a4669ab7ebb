"""The one migration, which turns a folder of format 1 or 2 into the present format.

A reader gets a migrated copy in a temporary folder, and leaves the original as it is. A writer migrates in place, and
the new store takes the place of the old one in a single step.
"""

import sqlite3
import tomllib
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import config_text
from plytune.tuner.config.parsing import parse_settings
from plytune.tuner.store.database import LOG_SUFFIXES, connect_to_read, creating
from plytune.tuner.store.migration.comparisons import migrate_comparison
from plytune.tuner.store.migration.metadata import Metadata, upgraded_metadata
from plytune.tuner.store.migration.stores import migrate_contest, migrate_run
from plytune.tuner.store.migration.transcripts import migrate_transcripts
from plytune.tuner.store.schema import FORMAT, STORE_FILE
from plytune.tuner.store.store_file import damaged, explained, metadata_changes
from plytune.tuner.support.files import MAX_CONFIG_BYTES, read_text
from plytune.tuner.support.outputs import write_output

# By the file that marks an older folder: what fills an empty database from it, and returns its metadata.
STEPS: dict[str, Callable[[Path, sqlite3.Connection], Metadata]] = {
    STORE_FILE: migrate_run,
    "contest.sqlite": migrate_contest,
    "comparison.json": migrate_comparison,
    "games.csv": migrate_transcripts,
}
OLDER_FILES = tuple(name for name in STEPS if name != STORE_FILE)
REPLACED_FILES = ("contest.sqlite", "contest.sqlite-journal", "comparison.json")

_copying = Lock()
_copied: dict[Path, object] = {}  # for each temporary copy, the state of its original's files


def readable_store(folder: Path) -> Path:
    """The folder's store in the present format: its own, or else a migrated copy."""
    source = _older_source(folder)
    if source is None:
        return folder / STORE_FILE
    copy = Path(_scratch().name, sha256(bytes(folder.resolve())).hexdigest())
    with _copying:
        files = [*folder.glob(f"{source.name}*"), *folder.glob("trials")]
        state = [(file.stat().st_ino, file.stat().st_mtime_ns, file.stat().st_size) for file in files]
        if _copied.get(copy) != state:
            with creating(copy) as database:
                _migrate(source, database)
            _copied[copy] = state
    return copy


def upgrade(folder: Path) -> None:
    """Migrate a folder in place, if it has an older format. The caller holds its lock."""
    source = _older_source(folder)
    if source is None:
        return
    with creating(folder / STORE_FILE) as database:
        old, new = _migrate(source, database)
        if _is_unedited(folder / "config.toml", old):
            write_output(folder / "config.toml", config_text(parse_settings(new["config"])))
        _empty_log(source)
    for name in (*REPLACED_FILES, *(STORE_FILE + suffix for suffix in LOG_SUFFIXES)):
        (folder / name).unlink(missing_ok=True)


def _older_source(folder: Path) -> Path | None:
    """The file from which a folder is to be migrated, or None if it needs no migration."""
    store = folder / STORE_FILE
    if not store.is_file():
        return next((folder / name for name in OLDER_FILES if (folder / name).is_file()), None)
    with suppress(sqlite3.DatabaseError), closing(connect_to_read(store)) as database:  # a Store explains any error
        if 1 <= database.execute("PRAGMA user_version").fetchone()[0] < FORMAT:
            return store
    return None


def _migrate(source: Path, database: sqlite3.Connection) -> tuple[Metadata, Metadata]:
    """Fill an empty database, and return the old metadata and the new."""
    try:
        old = STEPS[source.name](source, database)
        new = upgraded_metadata(old)
        database.execute("DELETE FROM run")
        for sql, rows in metadata_changes(new):
            database.executemany(sql, rows)
    except sqlite3.DatabaseError as error:
        raise explained(source, error) from None
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise damaged(source, repr(error)) from None
    return old, new


def _empty_log(source: Path) -> None:
    """Move a write-ahead log into its store. After a kill, SQLite would otherwise apply it to the new store."""
    if Path(f"{source}-wal").exists():
        with closing(sqlite3.connect(source)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _is_unedited(config_file: Path, old: Metadata) -> bool:
    try:
        return bool(tomllib.loads(read_text(config_file, MAX_CONFIG_BYTES)) == old["config"])
    except (ValueError, RecursionError):
        return False


@cache
def _scratch() -> TemporaryDirectory[str]:
    """A folder that lasts as long as the process."""
    return TemporaryDirectory(prefix="plytune-")
