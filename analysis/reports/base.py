"""What the reports of all jobs share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from plytune.analysis.contests.games import write_games
from plytune.analysis.output.document import Document, document_html
from plytune.engines.support.wording import counted
from plytune.tuner.play.record import ContestRecord
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.records import read_contests
from plytune.tuner.store.schema import Json
from plytune.tuner.store.store import Store
from plytune.tuner.support.outputs import write_output


class Report(ABC):
    """A job's result so far, from one snapshot of its store."""

    folder: Path
    """The folder that holds it."""

    def __init__(self, folder: Path, store: Store) -> None:
        self.folder = folder
        self._is_running = store.is_being_played

    @abstractmethod
    def table(self) -> Json:
        """The result as the command prints it with --json."""

    @abstractmethod
    def text(self) -> str:
        """The result as the command prints it."""

    @abstractmethod
    def document(self) -> Document:
        """The result as a notebook and the browser show it."""

    @abstractmethod
    def write(self, plots: str = "png") -> Path:
        """Write its tables, plots and report into its folder again, and return the report's file."""

    def brief(self) -> str:
        """What `plytune report` prints for it."""
        return self.text()

    def contests(self, store: Store | None = None) -> Sequence[ContestRecord]:
        """Its matches and round robins. Give the snapshot that it was made from, if the job may have gone on since."""
        return ()

    def _unfinished(self, extent: str) -> str:
        """The caution of a job that has come only this far."""
        if self._is_running:
            return f"Still running: {extent}, so these figures are not the result."
        return f"Unfinished: {extent}, so these figures are not the result. `plytune resume` goes on."

    def _take_fields(self, table: Json) -> None:
        """Give each field of the class the value that the command's JSON has under its name, or else None."""
        for name in type(self).__annotations__:
            setattr(self, name, table.get(name))

    def __fspath__(self) -> str:
        """The folder's path, so that a result can be given wherever a folder can."""
        return str(self.folder)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.folder)!r})"

    def _repr_html_(self) -> str:
        return document_html(self.document().table())


class ContestReport(Report):
    """The report of a job whose games are pairs between fixed players."""

    def __init__(self, folder: Path, store: Store) -> None:
        super().__init__(folder, store)
        self._job, self._config = store.job, store.settings()
        self._result: Json | None = store.metadata("result")
        self._played = store.game_count()

    @cached_property
    def _contests(self) -> list[ContestRecord]:
        with Folder(self.folder).reading() as store:
            return read_contests(store, self._config)

    def contests(self, store: Store | None = None) -> Sequence[ContestRecord]:
        is_read = "_contests" in vars(self)  # a match's figures need none of its moves
        return read_contests(store, self._config) if store and not is_read else self._contests

    @property
    def _title(self) -> str:
        return f"{self._job['kind'].capitalize()}: {self._config.game.description()}"

    @property
    def _if_unfinished(self) -> list[str]:
        """The caution that an unfinished job needs."""
        games = counted(self._job["games"], "game is", "games are")
        planned = f"at most {games}" if self._job.get("sprt") else games
        return [self._unfinished(f"{self._played:,} of {planned} played")] if self._result is None else []

    def write(self, plots: str = "png") -> Path:
        write_games(self.folder, self._job, self._contests)
        return self.write_results(plots)

    def write_results(self, plots: str = "png") -> Path:
        """Write all but the lists of games."""
        self._write_tables(plots)
        write_output(self.folder / "report.md", self.document().markdown())
        return self.folder / "report.md"

    @abstractmethod
    def _write_tables(self, plots: str) -> None: ...
