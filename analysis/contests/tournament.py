"""A tournament's tables and report."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from plytune.analysis.contests.games import games_table, write_games
from plytune.analysis.contests.results import Results, cautions
from plytune.analysis.output.document import Chapter, Document
from plytune.analysis.output.sheets import csv_text, json_rows, text_table
from plytune.tuner.play.record import ContestRecord
from plytune.tuner.support.files import json_text
from plytune.tuner.support.outputs import write_outputs

CROSSTABLE = "The row's points against the column, out of the games counted."


@dataclass(frozen=True)
class TournamentReport:
    contest: ContestRecord
    folder: Path

    @cached_property
    def results(self) -> Results:
        return Results.of(self.contest)

    @cached_property
    def incidents(self) -> pd.DataFrame:
        """The games with a forfeit, a resignation or a false claim."""
        if not any(game.notes for game in self.contest.games):
            return pd.DataFrame()
        games = games_table(self.contest)
        return games.loc[games["note"] != "", ["game", "first", "second", "winner", "ending", "note"]]

    def table(self) -> dict[str, Any]:
        results = self.results
        return {
            "game": self.contest.game.name,
            "folder": str(self.folder),
            "games": len(results.played),
            "counted_games": 2 * len(results.counted),
            "limits": asdict(self.contest.limits),
            "standings": json_rows(results.standings),
            "crosstable": json.loads(results.crosstable.set_index("").to_json(orient="index")),
            "incidents": json_rows(self.incidents),
            "cautions": cautions(results),
        }

    def text(self) -> str:
        tables = text_table(self.results.standings_sheet()), text_table(self.results.crosstable_sheet())
        remarks = [self.contest.conditions, *cautions(self.results), f"Report and games: {self.folder}"]
        return "\n\n".join([*tables, "\n".join(remarks)])

    def document(self) -> Document:
        contest, results = self.contest, self.results
        anchor = (
            f"{results.names[0]} met all the others, and is rated 0." if contest.gauntlet else "The mean rating is 0."
        )
        chapters = [
            Chapter("Standings", anchor, results.standings_sheet()),
            Chapter("Crosstable", CROSSTABLE, results.crosstable_sheet()),
        ]
        said = (zip(game.names, game.introductions, strict=True) for game in results.played)
        if introductions := {name: text for both in said for name, text in both if text}:
            chapters.append(
                Chapter("In their own words", "", pd.DataFrame(introductions.items(), columns=["name", "introduction"]))
            )
        if len(self.incidents):
            incidents = self.incidents.drop(columns=["winner", "ending"])
            chapters.append(Chapter("Forfeits, resignations and false claims", "", incidents))
        conditions = f"{len(results.played):,} games in both move orders. {contest.conditions}"
        return Document(f"Tournament: {contest.game.description()}", conditions, (), cautions(results), chapters)

    def write(self) -> None:
        write_games(self.folder, self.contest)
        files = {
            "standings.csv": csv_text(self.results.standings),
            "crosstable.csv": csv_text(self.results.crosstable),
            "report.md": self.document().markdown(),
            "tournament.json": json_text(self.table()),
        }
        write_outputs(self.folder, files)
