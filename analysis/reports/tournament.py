"""The report of a tournament."""

from pathlib import Path

import pandas as pd

from plytune.analysis.contests.games import games_table
from plytune.analysis.contests.results import Results, cautions
from plytune.analysis.output.document import Chapter, Document
from plytune.analysis.output.sheets import csv_text, json_rows, text_table
from plytune.analysis.reports.base import ContestReport
from plytune.tuner.store.records import read_contests
from plytune.tuner.store.schema import Json
from plytune.tuner.store.store import Store
from plytune.tuner.support.files import json_text
from plytune.tuner.support.outputs import write_output

CROSSTABLE = "The row's points against the column, out of the games counted."
UNEVEN = "The entrants have not yet met the same opponents, and one who has played no pair is left out."


class Tournament(ContestReport):
    """A round robin or a gauntlet."""

    game: str
    """The game's name."""
    games: int
    """The games that were played."""
    counted_games: int
    """Those that were counted, which leaves out repeats."""
    standings: pd.DataFrame
    """A row for each entrant, with its rank, score, Elo and forfeits."""
    crosstable: pd.DataFrame
    """Each row's share of the points against each column."""
    incidents: pd.DataFrame
    """A row for each forfeit, resignation and false claim."""
    cautions: list[str]
    """Reasons to doubt the figures, as sentences."""

    def __init__(self, folder: Path, store: Store) -> None:
        super().__init__(folder, store)
        self._contests = read_contests(store, self._config)
        (self._contest,) = self._contests
        self._results = Results.of(self._contest) if self._contest.pairs else None
        self._incidents = pd.DataFrame()
        if any(game.notes for game in self._contest.games):
            games = games_table(self._contest)
            self._incidents = games.loc[games["note"] != "", ["game", "first", "second", "winner", "ending", "note"]]
        table = self.table()
        self._take_fields(table)
        self.standings, self.incidents = pd.DataFrame(table["standings"]), pd.DataFrame(table["incidents"])
        self.crosstable = pd.DataFrame.from_dict(table["crosstable"], orient="index", dtype=float)

    def table(self) -> Json:
        results = self._results
        return {
            "game": self._config.game.name,
            "folder": str(self.folder),
            "games": 2 * len(self._contest.pairs),
            "counted_games": 2 * len(results.counted) if results else 0,
            "limits": self._contest.limits,
            "standings": json_rows(results.standings) if results else [],
            "crosstable": results.crosstable_json() if results else {},
            "incidents": json_rows(self._incidents),
            "cautions": self._cautions(),
        }

    def text(self) -> str:
        sheets = (self._results.standings_sheet(), self._results.crosstable_sheet()) if self._results else ()
        remarks = [self._contest.conditions, *self._cautions(), f"Report and games: {self.folder}"]
        return "\n\n".join([*map(text_table, sheets), "\n".join(remarks)])

    def document(self) -> Document:
        conditions = f"{2 * len(self._contest.pairs):,} games in both move orders. {self._contest.conditions}"
        chapters = self._chapters(self._results) if self._results else []
        return Document(self._title, conditions.strip(), (), self._cautions(), chapters)

    def _write_tables(self, plots: str) -> None:
        if self._results:
            write_output(self.folder / "standings.csv", csv_text(self._results.standings))
            write_output(self.folder / "crosstable.csv", csv_text(self._results.crosstable))
        write_output(self.folder / "tournament.json", json_text(self.table()))

    def _cautions(self) -> list[str]:
        unfinished = [*self._if_unfinished, UNEVEN] if self._result is None else []
        return [*unfinished, *(cautions(self._results) if self._results else ())]

    def _chapters(self, results: Results) -> list[Chapter]:
        anchor = "The mean rating is 0."
        if self._contest.gauntlet:
            anchor = f"{results.names[0]} met all the others, and is rated 0."
        chapters = [
            Chapter("Standings", anchor, results.standings_sheet()),
            Chapter("Crosstable", CROSSTABLE, results.crosstable_sheet()),
        ]
        introductions = {
            name: text
            for game in results.played
            for name, text in zip(game.names, game.log.notes.introductions, strict=True)
            if text
        }
        if introductions:
            sheet = pd.DataFrame(introductions.items(), columns=["name", "introduction"])
            chapters.append(Chapter("In their own words", "", sheet))
        if len(self._incidents):
            sheet = self._incidents.drop(columns=["winner", "ending"])
            chapters.append(Chapter("Forfeits, resignations and false claims", "", sheet))
        return chapters
