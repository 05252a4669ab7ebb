"""A tournament or a study that has no store, read back from its tables and transcripts."""

import tomllib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from plytune.analysis.archive.folders import NotFound
from plytune.analysis.contests.results import standings_sheet
from plytune.analysis.output.document import Chapter, Document
from plytune.analysis.output.sheets import FORMULA_STARTS
from plytune.engines.game.notation import Entry
from plytune.engines.support.errors import InputError
from plytune.tuner.formats.books.pdn import pdn_entries
from plytune.tuner.formats.books.sampling import pdn_games
from plytune.tuner.support.files import read_json_object, read_text
from plytune.tuner.support.sections import as_table

COLUMNS = {"game": int, "first": str, "second": str, "points": float, "plies": int, "ending": str, "counted": str}
END_OF_OPENING = "{end of the set opening}"
STUDY_TABLES = ("standings", "pairings", "cost", "agreement", "prediction", "calibration")


@dataclass(frozen=True)
class OldContest:
    path: Path
    modified: int  # the folder's modification time, so that a cached tournament is never stale

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The config as a plain table, since loading it could run code that it names."""
        try:
            return tomllib.loads(read_text(self.path / "config.toml"))
        except (ValueError, RecursionError) as error:
            raise InputError(f"the config of {self.path.name} cannot be read: {error}") from None

    @property
    def rules(self) -> dict[str, Any]:
        return as_table("game", self.settings.get("game"))

    @cached_property
    def results(self) -> dict[str, Any]:
        """The content of tournament.json, which is empty for a study and for an interrupted tournament."""
        file = self.path / "tournament.json"
        return read_json_object(file) if file.exists() else {}

    @cached_property
    def games(self) -> pd.DataFrame:
        try:
            games = pd.read_csv(self.path / "games.csv", dtype=COLUMNS, keep_default_na=False)[list(COLUMNS)]
        except (ValueError, KeyError) as error:
            raise InputError(f"games.csv of {self.path.name} is not a table of games: {error}") from None
        first, second = (games[side].map(_unescaped) for side in ("first", "second"))
        return games.assign(first=first, second=second).sort_values("game")  # a spreadsheet may have sorted the file

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """A tournament's standings, or all the tables of a study."""
        if self.results:
            return {"standings": pd.DataFrame(self.results.get("standings", []))}
        try:
            files = {name: file for name in STUDY_TABLES if (file := self.path / f"{name}.csv").is_file()}
            return {
                name: pd.read_csv(file).map(lambda cell: _unescaped(cell) if isinstance(cell, str) else cell)
                for name, file in files.items()
            }
        except ValueError as error:
            raise InputError(f"a table of {self.path.name} cannot be read: {error}") from None

    @property
    def kind(self) -> str:
        return (
            "tournament"
            if self.results or not self.tables
            else "depth study"
            if "cost" in self.tables
            else "evaluation study"
        )

    def document(self) -> Document:
        standings, chapters = self.tables.get("standings"), []
        try:
            for depth, own in (
                [] if standings is None else standings.groupby(standings.get("depth", 0 * standings["rank"]))
            ):
                chapters.append(Chapter(f"At depth {depth}" if depth else "Standings", "", standings_sheet(own)))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"the standings of {self.path.name} cannot be read: {error}") from None
        cautions = (
            self.results.get("cautions", []) if chapters else ["Unfinished: it was stopped, and has no standings."]
        )
        plots = sorted(file.stem for file in self.path.glob("*.png"))
        return Document(f"{self.kind.capitalize()}: {self.rules.get('name')}", "", (), cautions, chapters, plots)

    @cached_property
    def _transcripts(self) -> list[str]:
        files = [file for name in ("games.pdn", "games.txt") if (file := self.path / name).is_file()]
        return [text for file in files for _, text in pdn_games(file.read_text("utf-8", "replace").split("\n"))]

    def game(self, number: int) -> tuple["pd.Series[Any]", Entry, int]:
        """Return a game's row in the table, its transcript, and the plies of its set opening."""
        rows = self.games[self.games["game"] == number]
        if len(rows) != 1 or not 1 <= number <= len(self._transcripts):
            raise NotFound(f"{self.path.name} has no game {number:,}: it has the moves of {len(self._transcripts):,}")
        opening, mark, _ = (text := self._transcripts[number - 1]).partition(END_OF_OPENING)
        entry, begun = (next(pdn_entries(part), Entry(0)) for part in (text, opening))
        return rows.iloc[0], entry, len(begun.words) if mark else 0


_cached = lru_cache(maxsize=32)(OldContest)


def read_old_contest(path: Path) -> OldContest:
    return _cached(path, max(one.stat().st_mtime_ns for one in (path, path / "games.csv")))


def _unescaped(cell: str) -> str:
    """Remove the quote that keeps a spreadsheet from running a name as a formula."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell
