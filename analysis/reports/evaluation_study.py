"""The report of an evaluation study: several evaluations at equal depths, and how well each predicts the result."""

from collections.abc import Callable, Iterator, Mapping

import pandas as pd
from matplotlib.figure import Figure

from plytune.analysis.contests.plots import draw_calibration, draw_elo_by_evaluation
from plytune.analysis.contests.results import Results
from plytune.analysis.output.document import Chapter
from plytune.analysis.output.sheets import elo_cells, percent_cells
from plytune.analysis.reports.study import Conclusions, Study
from plytune.engines.programs.commands import SAMPLE
from plytune.tuner.store.schema import Json

COLUMNS = {  # of the measured tables, which may have no row
    "agreement": ["evaluation", "won_games", "agrees", "level_games", "valued_zero"],
    "prediction": ["evaluation", "phase", "positions", "names_winner", "brier"],
    "calibration": ["evaluation", "phase", "expect", "points", "positions"],
}
SHARES = ("agrees", "valued_zero", "names_winner")


class EvaluationStudy(Study):
    _plot_names = ("elo", "calibration")

    def _conclude(self, measured: Mapping[str, list[Json]]) -> Conclusions:
        by_depth = dict(zip(self._job["depths"], self._results, strict=True))
        standings = _stacked(by_depth, lambda it: it.standings.sort_index().assign(against_sample=it.shares[:, -1]))
        tables = {"standings": standings, "pairings": _stacked(by_depth, lambda it: it.pairings)}
        for name, columns in COLUMNS.items():
            shares = {column: float for column in columns if column in SHARES}
            tables[name] = pd.DataFrame(measured[name], columns=columns).astype(shares)
        shown = standings, tables["agreement"], tables["prediction"]
        return Conclusions(list(_findings(*shown)), list(_chapters(*shown)), tables)

    def _plots(self) -> list[Figure]:
        names = self._job["evaluations"]
        return [
            draw_elo_by_evaluation(self.tables["standings"], [*names, SAMPLE]),
            draw_calibration(self.tables["calibration"], names),
        ]


def _stacked(by_depth: dict[int, Results], table_of: Callable[[Results], pd.DataFrame]) -> pd.DataFrame:
    tables = {depth: table_of(results) for depth, results in by_depth.items()}
    return pd.concat(tables, names=["depth"]).reset_index("depth").reset_index(drop=True)


def _findings(standings: pd.DataFrame, agreement: pd.DataFrame, accuracy: pd.DataFrame) -> Iterator[str]:
    anchor, *others, _ = standings["name"].unique()
    for name in others:
        own = standings[standings["name"] == name].to_dict("records")
        leads = ", ".join(f"{round(row['elo']):+} at depth {row['depth']}" for row in own)
        clear = sum(row["elo_low"] > 0 or row["elo_high"] < 0 for row in own)
        yield f"Elo of {name} over {anchor}: {leads}. The difference is clear at {clear} of these {len(own)}."
    for row in agreement.dropna(subset="agrees").to_dict("records"):
        yield f"Once the game is over, {row['evaluation']} names the winner in {row['agrees']:.1%} of won games."
    for name in accuracy.dropna()["evaluation"].unique():
        phases = accuracy[accuracy["evaluation"] == name].dropna()
        shares = ", ".join(f"{row['phase']} {row['names_winner']:.0%}" for row in phases.to_dict("records"))
        yield f"During the game, {name} names the winner in this share of positions: {shares}."
    if accuracy.empty:
        yield "No game ended by the rules after its opening, so there is nothing to predict."


def _chapters(standings: pd.DataFrame, agreement: pd.DataFrame, accuracy: pd.DataFrame) -> Iterator[Chapter]:
    counts = standings[["games", "wins", "draws", "losses"]]
    yield Chapter(
        "Ratings",
        f"A round robin at each depth, with {standings['name'][0]} rated 0. The sample opponent keeps its own depth.",
        standings[["depth", "name"]]
        .assign(**elo_cells(standings), **{"against sample": percent_cells(standings["against_sample"])})
        .join(counts),
    )
    yield Chapter(
        "Finished games",
        "Whether the value of a game's last position has the sign of the true result. "
        "Each evaluation plays itself, and all of them judge all those games.",
        agreement.assign(
            agrees=percent_cells(agreement["agrees"]), valued_zero=percent_cells(agreement["valued_zero"])
        ).rename(columns=_spaced),
    )
    yield Chapter(
        "Predicting the winner",
        "How often the value's sign names the winner, and the Brier score of its forecast, where less is better. "
        "That is the mean squared error, so always saying 50% gives about 0.25.",
        accuracy.assign(
            names_winner=percent_cells(accuracy["names_winner"]), brier=[f"{brier:.3f}" for brier in accuracy["brier"]]
        ).rename(columns=_spaced),
    )


def _spaced(column: str) -> str:
    return column.replace("_", " ")
