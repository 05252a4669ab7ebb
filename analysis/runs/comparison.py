"""The table and plot of a comparison of optimizers, or of a sweep over any settings."""

import json
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from plytune.analysis.output.document import Chapter, Document
from plytune.analysis.output.figures import GREY, legend_text, one_plot, with_legend, write_plot
from plytune.analysis.output.fonts import legible
from plytune.analysis.output.sheets import csv_text, json_rows, text_table
from plytune.engines.support.errors import InputError, shorten
from plytune.tuner.stats.elo import mean_and_margin
from plytune.tuner.store.comparison import ComparisonFolder, Row
from plytune.tuner.support.files import printable
from plytune.tuner.support.numbers import counted
from plytune.tuner.support.outputs import write_output

MARKERS = "osD^vP*Xh<"
FIGURES = ["games_spent", "trials", "elo", "elo_95", "lead_over", "lead", "lead_95"]
START = "the start weights"
NOTE = "Means of the trials, with 95% intervals"


@dataclass(frozen=True)
class Comparison:
    folder: Path
    title: str
    rows: Sequence[Row]
    missing: int = 0  # trials of its plan
    opponent: str = START  # against whom the results were measured

    @classmethod
    def read(cls, path: Path) -> "Comparison":
        folder = ComparisonFolder(path)
        config, (rows, missing) = folder.config(), folder.labelled_rows()
        if folder.plan() is None and (path / "trials.csv").is_file():  # whose order says which optimizer came first
            order = list(dict.fromkeys(_first_column(path / "trials.csv")))
            rows.sort(key=lambda row: order.index(row["optimizer"]) if row["optimizer"] in order else len(order))
        title = config.game.description() + config.game.chooser.limit_text(config.search)
        if config.verdict_search != config.search:
            title += f", measured{config.game.chooser.limit_text(config.verdict_search)}"
        return cls(path, title, rows, missing, config.verdict.opponent_name)

    @cached_property
    def varied(self) -> list[str]:
        """The keys of the settings that are varied, apart from the optimizer."""
        keys = dict.fromkeys(key for row in self.rows for key in row.get("vary", {}))
        return [key for key in keys if key not in ("optimizer", "optimizer.name")]

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row for each trial, with a column for each setting that is varied."""
        rows = [row | {key: _cell(row.get("vary", {}).get(key, "")) for key in self.varied} for row in self.rows]
        return pd.DataFrame(rows, columns=["optimizer", *self.varied, "games", "seed", "games_spent", "elo"])

    @cached_property
    def compared(self) -> str:
        """The column whose values are set against its first: the optimizers if there are several, or the first key."""
        return "optimizer" if self.trials["optimizer"].nunique() > 1 or not self.varied else self.varied[0]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Each cell's mean Elo, and its lead seed by seed over the cell that differs only in the compared column."""
        trials, keys = self.trials, ["optimizer", *self.varied, "games"]
        if trials.empty:
            return pd.DataFrame(columns=[*keys, *FIGURES])
        first, alike = trials[self.compared].iloc[0], [*(key for key in keys if key != self.compared), "seed"]
        baseline = trials[trials[self.compared] == first].drop_duplicates(alike)[[*alike, "elo"]]
        paired = trials.merge(baseline, "left", alike, suffixes=("", "_first"))
        paired["lead"] = paired["elo"] - paired["elo_first"]
        comparisons = max(1, len(paired[paired[self.compared] != first].dropna(subset="lead").drop_duplicates(keys)))
        rows = []
        for cell, own in paired.groupby(keys, sort=False):
            leads = list(own["lead"].dropna())
            lead = mean_and_margin(leads, comparisons) if leads else (math.nan, math.nan)
            rows.append(
                (*cell, round(own["games_spent"].mean()), len(own), *mean_and_margin(list(own["elo"])), first, *lead)
            )
        return pd.DataFrame(rows, columns=[*keys, *FIGURES]).round(
            dict.fromkeys(("elo", "elo_95", "lead", "lead_95"), 2)
        )

    def table(self) -> dict[str, Any]:
        return {"summary": json_rows(self.summary, exact=self.varied), "folder": str(self.folder)}

    def document(self) -> Document:
        unfinished = f"Unfinished: {counted(self.missing, 'trial')} still to play. `plytune resume` goes on."
        chapters = [Chapter(f"Elo over {self.opponent}", self._explanation, self._sheet())] if self.rows else []
        plots = ["elo"] * (not self.missing and (self.folder / "elo.png").is_file())
        conditions = f"{counted(len(self.rows), 'trial')}, each a whole run with its own seed."
        return Document(f"Comparison: {self.title}", conditions, (), [unfinished] * bool(self.missing), chapters, plots)

    def text(self) -> str:
        return f"{text_table(self._sheet())}\n{self._explanation}\nTables and plot: {self.folder}"

    def write(self, plot_format: str) -> None:
        write_output(self.folder / "trials.csv", csv_text(self.trials.round({"elo": 2}), exact=self.varied))
        write_output(self.folder / "summary.csv", csv_text(self.summary, exact=self.varied))
        figure, axes = one_plot("", "", height=5)
        write_plot(with_legend(figure, self.draw(axes)), self.folder / "elo", plot_format)

    def draw(self, axes: Axes) -> Axes:
        """Plot Elo against the budget, or with one budget against the last setting that is varied."""
        summary = self.summary
        along = self.varied[-1] if self.varied and summary["games"].nunique() == 1 else "games"
        names = [key for key in ("optimizer", *self.varied) if key != along and summary[key].nunique() > 1] or [
            "optimizer"
        ]
        lines, values = summary.groupby(names, sort=False), list(dict.fromkeys(summary[along]))
        for number, (cell, rows) in enumerate(lines):
            aside = number - (len(lines) - 1) / 2  # so that intervals do not hide each other
            if along == "games":
                rows = rows.sort_values("games")
                places = rows["games_spent"] * 1.01**aside
            else:
                places = rows[along].map(values.index) + min(0.06, 0.5 / len(lines)) * aside
            label = ", ".join(_named(key, value) for key, value in zip(names, cell, strict=True))
            label = legend_text(legible(label, f"line {number + 1}"))
            style = f"{MARKERS[number % len(MARKERS)]}-"
            axes.errorbar(places, rows["elo"], rows["elo_95"], fmt=style, label=label, capsize=3, markersize=4, lw=1.2)
        if along == "games":
            axes.set_xscale("log")
            axes.set_xticks(sorted(values), [f"{games:,}" for games in sorted(values)])
            axes.xaxis.set_minor_locator(NullLocator())
        else:
            labels = [
                textwrap.fill(shorten(legible(str(value), f"value {at}"), 70), 80 // len(values) + 4)
                for at, value in enumerate(values, 1)
            ]
            axes.set_xticks(range(len(values)), labels, parse_math=False)
            axes.set_xlim(-0.5, len(values) - 0.5)
        if summary["elo"].min() < 0:
            axes.axhline(0, color=GREY, linewidth=1)
        axes.set_xlabel(
            "games spent on tuning" if along == "games" else legible(along, "the setting"), parse_math=False
        )
        axes.set_ylabel(f"Elo over {legible(self.opponent, 'the opponent')}", parse_math=False)
        axes.set_title(f"{legible(self.title, '')}\n{NOTE}".lstrip(), fontsize=10, parse_math=False)
        return axes

    @property
    def _explanation(self) -> str:
        leads = self.summary[self.summary[self.compared] != self.summary["lead_over"]]["lead"].count()
        allowing = f" The leads are taken seed by seed, and their intervals allow for there being {leads}." * bool(
            leads > 1
        )
        return f"{NOTE}.{allowing} Games are spent in whole generations."

    def _sheet(self) -> pd.DataFrame:
        def figure(mean: float, margin: float) -> str:
            return "" if math.isnan(mean) else f"{round(mean):+}" + ("" if math.isnan(margin) else f" ±{margin:.0f}")

        summary = self.summary
        heading = "Elo over the start" if self.opponent == START else f"Elo over {self.opponent}"
        others = [key for key in ("games", *self.varied) if key != self.compared]
        order = summary.assign(**{key: pd.factorize(summary[key], sort=key == "games")[0] for key in others})
        rows = [
            {key: row[key] for key in ("optimizer", *self.varied)}
            | {"games": f"{row['games']:,}", "spent": f"{row['games_spent']:,}", "trials": row["trials"]}
            | {heading: figure(row["elo"], row["elo_95"])}
            | {
                f"lead over {row['lead_over']}": figure(row["lead"], row["lead_95"])
                * (row[self.compared] != row["lead_over"])
            }
            for row in summary.loc[order.sort_values(others, kind="stable").index].to_dict("records")
        ]
        return pd.DataFrame(rows)


def _cell(value: Any) -> Any:
    """A setting's value as one cell of a table."""
    return _inline(value) if isinstance(value, dict | list) else printable(value) if isinstance(value, str) else value


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        parts = (
            key if item == {} else _inline(item) if key == "name" else f"{key}={_inline(item)}"
            for key, item in value.items()
        )
        return printable(f"{{{', '.join(parts)}}}")
    return value if isinstance(value, str) else json.dumps(value)


def _named(key: str, value: object) -> str:
    return str(value) if key == "optimizer" else f"{key.rpartition('.')[2]} {value}"


def _first_column(file: Path) -> list[str]:
    try:
        return list(pd.read_csv(file, dtype=str).iloc[:, 0])
    except ValueError as error:
        raise InputError(f"{file} cannot be read: {error}") from None
