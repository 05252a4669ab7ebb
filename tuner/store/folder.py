"""A job's folder: making one without overwriting anything, and opening its store."""

import json
import os
import platform
import shlex
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from plytune.engines.support.errors import InputError, error_prefix, log
from plytune.engines.user.inputs import MAX_BYTES, Inputs
from plytune.tuner.config.loading import config_text, load_config
from plytune.tuner.config.model import Config, Settings
from plytune.tuner.config.parsing import parse_config
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.store import migration
from plytune.tuner.store.edits import has_settings
from plytune.tuner.store.locks import LOCK_FILE, locked
from plytune.tuner.store.schema import FORMAT, STORE_FILE, Json
from plytune.tuner.store.signatures import signature_of
from plytune.tuner.store.store import Store
from plytune.tuner.support.files import json_text, remove_stale_drafts
from plytune.tuner.support.outputs import is_as_written, unused_path, write_output

LIBRARIES = ("cmaes", "deap", "joblib", "numba", "numpy")
STARTING = ".starting"  # marks a folder until its store has been opened


def dated_path(name: str, suffix: str = "") -> Path:
    """A path under runs/, with the date and time in its name, that does not exist yet."""
    return unused_path(Path(f"runs/{name}-{time.strftime('%Y%m%d-%H%M%S')}{suffix}"))


def holds_job(path: Path) -> bool:
    """Whether a command wrote this folder. Path.is_file would raise an error where it may not look."""
    return any(os.path.isfile(path / name) for name in (STORE_FILE, *migration.OLDER_FILES))  # noqa: PTH113


def job_metadata(config: Config, job: Json, players: Sequence[Sequence[NamedPlayer]]) -> Json:
    """All that a new store needs for its job to be played. `players` has the fixed players of each contest."""
    metadata = {
        "job": job,
        "config": config.table(),
        "players": [[player.table() for player in entrants] for entrants in players],
        "signature": signature_of(config, [player for entrants in players for player in entrants]),
        "inputs": config.inputs.digests(),
        "origins": config.inputs.origins,
    }
    return dict(json.loads(json.dumps(metadata)))  # as it will be read back


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def store_file(self) -> Path:
        return self.path / STORE_FILE

    @property
    def config_file(self) -> Path:
        return self.path / "config.toml"

    @property
    def weights_file(self) -> Path:
        return self.path / "weights.json"

    @classmethod
    def existing(cls, path: str | Path) -> Self:
        if not holds_job(Path(path)):
            raise InputError(f"{path} is not a run folder: {_why_no_job(Path(path))}")
        return cls(Path(path))

    @classmethod
    def unused(cls, path: str | Path | None, name: str) -> Self:
        """A new folder, under runs/ if no path is given. It is checked, but not made yet."""
        folder = cls(dated_path(name) if path is None else Path(path))
        if folder.path.exists() and not folder._is_vacant():
            hint = f", or continue that run with: plytune resume {path}" if holds_job(folder.path) else "."
            raise InputError(f"{path} already exists and is never overwritten. Choose another --out{hint}")
        return folder

    @classmethod
    def begun(cls, out: Path | None, config: Config, job: Json, players: Sequence[Sequence[NamedPlayer]]) -> Self:
        """A new folder for this job, or the one at `out` if that has the same job and is unfinished."""
        metadata = job_metadata(config, job, players)
        if out and holds_job(out):
            with cls(out).reading() as store:
                is_same = all(store.metadata(key) == metadata[key] for key in ("job", "config", "players"))
                if is_same and not store.is_finished:
                    log.info("Going on from the %s games that %s has.", f"{store.game_count():,}", out)
                    return cls(out)
        folder = cls.unused(out, f"{job['kind'].replace(' ', '-')}-{config.game.label}")
        folder.create(config, metadata)
        return folder

    def create(self, config: Config, metadata: Mapping[str, Any]) -> None:
        manifest = {
            "format": FORMAT,
            "plytune": version("plytune"),
            "libraries": {name: version(name) for name in LIBRARIES},
            "signature": metadata["signature"],
            "python": platform.python_version(),
            "platform": platform.platform(),
        }
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with locked(self.path):
                self.unused(self.path, "")  # checked again under the lock, in case two jobs start at once
                (self.path / STARTING).touch()
                write_output(self.path / "manifest.json", json_text(manifest))
                write_output(self.config_file, config_text(config))
                config.inputs.copy_to(self.path)
                Store.create(self.store_file, metadata)
        except OSError as error:
            raise InputError(f"cannot start a run in {self.path}: {error.strerror}") from None

    def _is_vacant(self) -> bool:
        """Whether the folder is empty, or was left by a command that was killed before it had a store."""
        if not self.path.is_dir():
            return False
        is_half_made = (self.path / STARTING).exists() and not holds_job(self.path)
        return is_half_made or all(path.name == LOCK_FILE for path in self.path.iterdir())

    @property
    def is_older(self) -> bool:
        """Whether it has an older format, from which a writer migrates it."""
        return migration.readable_store(self.path) != self.store_file

    def reading(self) -> Store:
        return Store(migration.readable_store(self.path), shown_as=self.store_file)

    @contextmanager
    def writing(self) -> Iterator[Store]:
        """Open the store for writing, under a lock that keeps other processes out."""
        self.check_writable()
        with locked(self.path):
            migration.upgrade(self.path)
            with Store(self.store_file, writing=True) as store:
                (self.path / STARTING).unlink(missing_ok=True)
                remove_stale_drafts(self.path)
                yield store

    def kind(self) -> str:
        """Which job it holds, such as "run" or "match"."""
        with self.reading() as store:
            return str(store.job["kind"])

    @property
    def is_writable(self) -> bool:
        return all(os.access(path, os.W_OK) for path in (self.path, self.store_file) if path.exists())

    def check_writable(self) -> None:
        if not self.is_writable:
            command = shlex.join(["chmod", "-R", "u+w", str(self.path)])
            raise InputError(f"{self.path} is read-only. Copy it if it is not yours, and allow writing with: {command}")

    def write_config(self, config: Settings) -> None:
        """Bring the config file up to date. One that has these settings is left as it is, with any comments."""
        if not has_settings(self.config_file, config):
            write_output(self.config_file, config_text(config))

    def check_config_file(self, config: Config) -> None:
        """Refuse an edit to the settings, which would be ignored. A crash can leave our own file behind the store."""
        is_edited = self.config_file.exists() and not is_as_written(self.config_file)
        if is_edited and load_config(self.config_file).table() != config.table():
            raise InputError(
                f"{self.config_file} was edited, but a run's settings cannot change. Undo the edit or delete "
                "the file; change the budget with --games; or give the file to `plytune tune` for a new run."
            )

    def playable_config(self, store: Store) -> Config:
        """The job's config with the folder's copies of its input files. Playing its game may run their code."""
        inputs = Inputs(self.path)
        inputs.files |= {name: text.encode() for name, text in store.metadata("files", {}).items()}
        with error_prefix(f"the {store.job['kind']} in {self.path} cannot be played: "):
            return parse_config(store.metadata("config"), inputs)

    def warn_about_inputs(self) -> None:
        """Log which of a user's code the job will execute, and which originals now differ from its copies."""
        with self.reading() as store:
            kind, digests, origins = store.job["kind"], store.metadata("inputs", {}), store.metadata("origins", {})
            rules = store.metadata("config")["game"].get("file")  # which may be in C
        code = [name for name in digests if name.endswith(".py") or name == rules or Path(name).is_absolute()]
        if code:
            paths = ", ".join(str(self.path / name) for name in code)
            log.warning("This runs the code that the %s names: %s", kind, paths)
        for name, origin in origins.items():
            if _has_changed(Path(origin), digests[name]):
                message = "%s has changed since the run began. The run keeps to its own copy, %s."
                log.warning(message, origin, self.path / name)


def _has_changed(file: Path, digest: str) -> bool:
    return file.is_file() and (file.stat().st_size > MAX_BYTES or sha256(file.read_bytes()).hexdigest() != digest)


def _why_no_job(path: Path) -> str:
    if not path.is_dir():
        return "it is a file. If it is an archive, unpack it" if path.exists() else "there is no such folder"
    inner = [folder for folder in sorted(path.iterdir()) if holds_job(folder)]
    return f"it has no {STORE_FILE}" + (f", but {inner[0]} has" if inner else "")
