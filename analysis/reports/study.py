"""What the reports of the studies share."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from plytune.analysis.contests.games import games_table
from plytune.analysis.contests.results import Results, cautions
from plytune.analysis.output.document import Chapter, Document
from plytune.analysis.output.figures import write_plot
from plytune.analysis.output.sheets import csv_text, json_rows, markdown_table
from plytune.analysis.reports.base import ContestReport
from plytune.tuner.play.record import SELF_PLAY
from plytune.tuner.store.records import read_contests
from plytune.tuner.store.schema import Json
from plytune.tuner.store.store import Store
from plytune.tuner.support.outputs import write_output


class Conclusions(NamedTuple):
    findings: Sequence[str]
    chapters: Sequence[Chapter]
    tables: dict[str, pd.DataFrame]


class Study(ContestReport):
    """A study of depths or of evaluations."""

    findings: list[str]
    """What it shows, as sentences. An unfinished study has none."""
    cautions: list[str]
    """Reasons to doubt the figures, as sentences."""
    tables: dict[str, pd.DataFrame]
    """Its tables by name, as in its CSV files."""

    _plot_names: Sequence[str]

    def __init__(self, folder: Path, store: Store) -> None:
        super().__init__(folder, store)
        self._contests = read_contests(store, self._config)
        self._rated = [contest for contest in self._contests if contest.pairs and contest.title != SELF_PLAY]
        self._results = [Results.of(contest, anchor=0) for contest in self._rated]
        self.cautions = [*self._if_unfinished, *(cautions(*self._results) if self._results else ())]
        if self._result is None:
            self.findings, self._chapters, self.tables = [], self._ratings_so_far(), {}
        else:
            findings, self._chapters, self.tables = self._conclude(self._result["tables"])
            self.findings = [*findings, self._starter_finding()]

    @abstractmethod
    def _conclude(self, measured: Mapping[str, list[Json]]) -> Conclusions:
        """`measured` has the rows of those tables that took the game's rules to make."""

    @abstractmethod
    def _plots(self) -> Sequence[Figure]:
        """In the order of their names."""

    def table(self) -> Json:
        table = {"folder": str(self.folder), "findings": self.findings, "cautions": self.cautions}
        return table | {name: json_rows(rows) for name, rows in self.tables.items()}

    def text(self) -> str:
        return self.document().text(f"Report, plots and games: {self.folder}")

    def document(self) -> Document:
        plots = self._plot_names if self.tables else ()
        return Document(self._title, self._job["conditions"], self.findings, self.cautions, self._chapters, plots)

    def _write_tables(self, plots: str) -> None:
        if not self.tables:
            return
        write_output(self.folder / "games.md", markdown_table(games_table(*self._contests)) + "\n")
        for name, table in self.tables.items():
            write_output(self.folder / f"{name}.csv", csv_text(table))
        for name, figure in zip(self._plot_names, self._plots(), strict=True):
            write_plot(figure, self.folder / name, plots)

    def _ratings_so_far(self) -> Sequence[Chapter]:
        return [
            Chapter(contest.title or "Ratings", f"Elo over {results.names[0]}.", results.standings_sheet())
            for contest, results in zip(self._rated, self._results, strict=True)
        ]

    def _starter_finding(self) -> str:
        games = [game for results in self._results for pair in results.counted for game in pair]
        share = sum(game.result + 1 for game in games) / (2 * len(games))
        return (
            f"The side that starts took {share:.1%} of the points in {len(games):,} counted games, after any opening."
        )
