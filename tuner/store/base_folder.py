"""What the folders of runs and of contests share: making one without overwriting anything, and locking it."""

import fcntl
import os
import platform
import shlex
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from hashlib import sha256
from importlib.metadata import version
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import Any, ClassVar, Generic, Self, TypeVar

from filelock import FileLock, Timeout

from plytune.engines.support.errors import InputError, error_prefix, log
from plytune.engines.user.inputs import MAX_BYTES, Inputs
from plytune.tuner.config.loading import config_text
from plytune.tuner.config.model import Config
from plytune.tuner.config.older import from_older_release
from plytune.tuner.config.parsing import parse_config
from plytune.tuner.store.base_store import FORMAT, BaseStore
from plytune.tuner.support.files import json_text, remove_stale_drafts
from plytune.tuner.support.outputs import write_output

S = TypeVar("S", bound=BaseStore)

# The file that each kind of folder has. An older tournament or study has no store, but only its table of games.
MARKS = {"run": "run.sqlite", "contest": "contest.sqlite", "comparison": "comparison.json", "old contest": "games.csv"}
LIBRARIES = ("cmaes", "deap", "joblib", "numba", "numpy")
_lock_probe = Lock()  # two threads that tested a run's lock at once would each think that the run is being played


def dated_path(name: str, suffix: str = "") -> Path:
    """A path under runs/, with the date and time in its name, that does not exist yet."""
    stem = f"runs/{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    choices = (Path(f"{stem}{suffix}" if number == 1 else f"{stem}-{number}{suffix}") for number in count(1))
    return next(choice for choice in choices if not choice.exists())


def kind_of(folder: Path) -> str | None:
    """Which of the MARKS a folder has. Path.is_file would raise an error where it may not look."""
    return next((kind for kind, file in MARKS.items() if os.path.isfile(folder / file)), None)  # noqa: PTH113


def why_no_folder(path: Path) -> str:
    """Why a path is none of the folders that a command writes."""
    if not path.is_dir():
        return "it is a file. If it is an archive, unpack it" if path.exists() else "there is no such folder"
    inner = next((folder for folder in sorted(path.iterdir()) if kind_of(folder)), None)
    return f"it has no {MARKS['run']}" + (f", but {inner} has" if inner else "")


def locked(folder: Path) -> AbstractContextManager[object]:
    """Take the lock that keeps other processes from playing into a folder."""
    _check_locks_work(folder)
    try:
        return FileLock(folder / ".lock", timeout=0.5).acquire()  # `is_being_played` holds the lock for less
    except Timeout:
        raise InputError(f"another process is playing the run in {folder}") from None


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


class Folder(Generic[S]):
    kind: ClassVar[str]
    store_type: type[S]

    def __init__(self, path: Path) -> None:
        self.path, self.store_file = path, path / MARKS[self.kind]
        self.config_file = path / "config.toml"
        self.weights_file = path / "weights.json"
        self.lock_file = path / ".lock"
        self._start_marker = path / ".starting"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Folder) and other.store_file == self.store_file

    def __hash__(self) -> int:
        return hash(self.store_file)

    @property
    def is_writable(self) -> bool:
        return all(os.access(path, os.W_OK) for path in (self.path, self.store_file))

    def check_writable(self) -> None:
        if not self.is_writable:
            command = shlex.join(["chmod", "-R", "u+w", str(self.path)])
            raise InputError(f"{self.path} is read-only. Copy it if it is not yours, and allow writing with: {command}")

    @classmethod
    def unused(cls, path: str | Path | None, name: str) -> Self:
        """A new folder, under runs/ if no path is given. It is checked, but not made yet."""
        folder = cls(dated_path(name) if path is None else Path(path))
        if folder.path.exists() and not (folder.path.is_dir() and folder._is_vacant()):
            resumes = kind_of(folder.path) in ("run", "contest", "comparison")
            hint = f", or continue that run with: plytune resume {path}" if resumes else "."
            raise InputError(f"{path} already exists and is never overwritten. Choose another --out{hint}")
        return folder

    def _is_vacant(self) -> bool:
        """Whether the folder is empty, or was left by a command that was killed before it had a store."""
        half_made = self._start_marker.exists() and not kind_of(self.path)
        return half_made or all(path == self.lock_file for path in self.path.iterdir())

    def create(self, config: Config, signature: Mapping[str, int], more: Mapping[str, Any] | None = None) -> None:
        """Make the folder, with a store that has the config and `more` as its metadata."""
        manifest = {
            "format": FORMAT,
            "plytune": version("plytune"),
            "libraries": {name: version(name) for name in LIBRARIES},
            "signature": signature,
            "python": platform.python_version(),
            "platform": platform.platform(),
        }
        metadata = {"config": config.table(), "signature": signature}
        metadata |= {"inputs": config.inputs.digests(), "origins": config.inputs.origins}
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with locked(self.path):
                self.unused(self.path, "")  # checked again under the lock, in case two runs start at once
                self._start_marker.touch()
                write_output(self.path / "manifest.json", json_text(manifest))
                write_output(self.config_file, config_text(config))
                config.inputs.copy_to(self.path)
                self.store_type.create(self.store_file, {**metadata, **(more or {})})
        except OSError as error:
            raise InputError(f"cannot start a run in {self.path}: {error.strerror}") from None

    @contextmanager
    def writing(self) -> Iterator[S]:
        """Open the store for writing, under a lock that keeps other processes out."""
        self.check_writable()
        with locked(self.path), self.store_type(self.store_file, writing=True) as store:
            self._start_marker.unlink(missing_ok=True)
            remove_stale_drafts(self.path)
            yield store

    def reading(self) -> S:
        return self.store_type(self.store_file)

    def is_being_played(self) -> bool:
        if not self.lock_file.exists():
            return False
        try:
            with _lock_probe, FileLock(self.lock_file, timeout=0):
                return False
        except OSError as error:  # any error but Timeout means that the folder is read-only
            return isinstance(error, Timeout)

    def playable_config(self, store: BaseStore) -> Config:
        """The run's config with the folder's copies of its input files. Playing its game may run their code."""
        with error_prefix(f"the run in {self.path} cannot be played: "):
            return parse_config(from_older_release(store.metadata("config"), stored=True), Inputs(self.path))

    def warn_about_inputs(self) -> None:
        """Log which of a user's code the run will execute, and which originals now differ from the run's copies."""
        with self.reading() as store:
            digests, origins = store.metadata("inputs", {}), store.metadata("origins", {})
        if code := [str(self.path / name) for name in digests if name.endswith(".py") or Path(name).is_absolute()]:
            log.warning("This runs the code that the run names: %s", ", ".join(code))
        for name, origin in origins.items():
            path, copy = Path(origin), self.path / name
            if path.is_file() and (
                path.stat().st_size > MAX_BYTES or sha256(path.read_bytes()).hexdigest() != digests[name]
            ):
                log.warning("%s has changed since the run began. The run keeps to its own copy, %s.", path, copy)
