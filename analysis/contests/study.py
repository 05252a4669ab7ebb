"""What the studies' reports share: the files of games, and chapters of tables and plots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd
from matplotlib.figure import Figure

from plytune.analysis.contests.games import write_games
from plytune.analysis.contests.results import Results
from plytune.analysis.output.document import Chapter, Document
from plytune.analysis.output.figures import write_plot
from plytune.analysis.output.sheets import csv_text, json_rows, markdown_table
from plytune.tuner.play.record import StudyRecord
from plytune.tuner.support.outputs import write_outputs


def first_mover_finding(*found: Results) -> str:
    games = [game for results in found for pair in results.counted for game in pair]
    share = sum(game.result + 1 for game in games) / (2 * len(games))
    return f"The side that starts took {share:.1%} of the points in {len(games):,} counted games, after any opening."


def write_study_games(study: StudyRecord) -> list[Results]:
    """Write every game, and return each round robin's results with its first entrant rated 0."""
    games = write_games(study.folder, *study.contests)
    write_outputs(study.folder, {"games.md": markdown_table(games) + "\n"})
    return [Results.of(contest, anchor=0) for contest in study.contests]


@dataclass(frozen=True)
class StudyReport:
    study: StudyRecord
    title: str
    findings: Sequence[str]
    cautions: Sequence[str]
    chapters: Sequence[Chapter]
    tables: Mapping[str, pd.DataFrame]
    plots: Mapping[str, Figure]

    def document(self) -> Document:
        title = f"{self.title}: {self.study.contests[0].game.description()}"
        return Document(title, self.study.conditions, self.findings, self.cautions, self.chapters, list(self.plots))

    def write(self, plot_format: str) -> Self:
        write_outputs(self.study.folder, {f"{name}.csv": csv_text(table) for name, table in self.tables.items()})
        for name, figure in self.plots.items():
            write_plot(figure, self.study.folder / name, plot_format)
        write_outputs(self.study.folder, {"report.md": self.document().markdown()})
        return self

    def table(self) -> dict[str, Any]:
        table = {"folder": str(self.study.folder), "findings": self.findings, "cautions": self.cautions}
        return table | {name: json_rows(rows) for name, rows in self.tables.items()}

    def text(self) -> str:
        return self.document().text(f"Report, plots and games: {self.study.folder}")
