"""The table and plot of a comparison of optimizers, or of a sweep over any settings."""

import json
import math
import textwrap
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator
from matplotlib.typing import ColorType

from plytune.analysis.output.document import Chapter, Document
from plytune.analysis.output.figures import (
    GREY,
    USUAL_LOOK,
    Look,
    legend_text,
    new_axes,
    one_plot,
    with_legend,
    with_own_legend,
    write_plot,
)
from plytune.analysis.output.fonts import legible
from plytune.analysis.output.sheets import csv_text, json_rows, text_table
from plytune.analysis.reports.base import Report
from plytune.engines.support.errors import shorten
from plytune.engines.support.wording import counted
from plytune.tuner.config.plan import NAMED_OPPONENTS
from plytune.tuner.stats.elo import mean_and_margin
from plytune.tuner.store.store import Store
from plytune.tuner.store.trials import labelled_trials, trial_file_name
from plytune.tuner.support.files import json_text, printable, write_whole
from plytune.tuner.support.outputs import write_output

MARKERS = "osD^vP*Xh<"
MARGIN = 1.4  # the factor by which the axis of games reaches beyond the budgets
LEAST_TICK_RATIO = 1.1  # the labels of closer budgets would overlap
NOTE = "Means of the trials, with 95% intervals"


class Comparison(Report):
    """A comparison of optimizers, or a sweep."""

    def __init__(self, folder: Path, store: Store) -> None:
        super().__init__(folder, store)
        config = store.settings()
        self._rows, self._missing = labelled_trials(store)
        self._plan = {key: store.job[key] for key in ("cells", "trials", "pairs")}
        self._scale = config.scale
        self._key, self._margin_key = config.scale.key, f"{config.scale.key}_95"
        self._opponent = config.verdict.opponent_name
        games_differ = any(key.lower().startswith("game.") for key in self._varied)
        self._title = config.game.label if games_differ else config.game.description()
        self._title += config.game.chooser.limit_text(config.search)
        if config.verdict_search != config.search:
            self._title += f", measured{config.game.chooser.limit_text(config.verdict_search)}"

    @cached_property
    def _varied(self) -> list[str]:
        """The keys of the settings that are varied, apart from the optimizer."""
        keys = dict.fromkeys(key for row in self._rows for key in row.get("vary", {}))
        return [key for key in keys if key not in ("optimizer", "optimizer.name")]

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row for each trial, with a column for each setting that is varied."""
        rows = [row | {key: _cell(row.get("vary", {}).get(key, "")) for key in self._varied} for row in self._rows]
        return pd.DataFrame(rows, columns=["optimizer", *self._varied, "games", "seed", "games_spent", self._key])

    @cached_property
    def _compared(self) -> str:
        """The column whose values are set against its first: the optimizers if there are several, or the first key."""
        return "optimizer" if self.trials["optimizer"].nunique() > 1 or not self._varied else self._varied[0]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each optimizer, varied setting and budget, with its mean `elo` and its `lead` over the first."""
        trials, keys = self.trials, ["optimizer", *self._varied, "games"]
        figures = ["games_spent", "trials", self._key, self._margin_key, "lead_over", "lead", "lead_95"]
        if trials.empty:
            return pd.DataFrame(columns=[*keys, *figures])
        first, alike = trials[self._compared].iloc[0], [*(key for key in keys if key != self._compared), "seed"]
        baseline = trials[trials[self._compared] == first].drop_duplicates(alike)[[*alike, self._key]]
        paired = trials.merge(baseline, "left", alike, suffixes=("", "_first"))
        paired["lead"] = paired[self._key] - paired[f"{self._key}_first"]
        comparisons = max(1, len(paired[paired[self._compared] != first].dropna(subset="lead").drop_duplicates(keys)))
        rows = []
        for cell, own in paired.groupby(keys, sort=False):
            leads = list(own["lead"].dropna())
            lead = mean_and_margin(leads, comparisons) if leads else (math.nan, math.nan)
            rows.append(
                (
                    *cell,
                    round(own["games_spent"].mean()),
                    len(own),
                    *mean_and_margin(list(own[self._key])),
                    first,
                    *lead,
                )
            )
        return pd.DataFrame(rows, columns=[*keys, *figures]).round(
            dict.fromkeys((self._key, self._margin_key, "lead", "lead_95"), self._scale.decimals)
        )

    def table(self) -> dict[str, Any]:
        return {"summary": json_rows(self.summary, exact=self._varied), "folder": str(self.folder)}

    def document(self) -> Document:
        cautions = [self._missing_trials] if self._missing else []
        chapters = [Chapter(self._scale.title(self._opponent), self._explanation, self._sheet())] if self._rows else []
        has_plot = not self._missing and (self.folder / f"{self._key}.png").is_file()
        plots = [self._key] if has_plot else []
        conditions = f"{counted(len(self._rows), 'trial')}. Each trial is a whole run with its own seed."
        return Document(f"Comparison: {self._title}", conditions, (), cautions, chapters, plots)

    @property
    def _missing_trials(self) -> str:
        return self._unfinished(f"{counted(self._missing, 'trial')} still to play")

    def text(self) -> str:
        if not self._rows:
            return self._missing_trials
        return f"{text_table(self._sheet())}\n{self._explanation}\nTables and plot: {self.folder}"

    def write(self, plots: str = "png") -> Path:
        write_output(self.folder / "plan.json", json_text(self._plan))
        write_output(
            self.folder / "trials.csv",
            csv_text(self.trials.round({self._key: self._scale.decimals}), exact=self._varied),
        )
        write_output(self.folder / "summary.csv", csv_text(self.summary, exact=self._varied))
        (self.folder / "trials").mkdir(exist_ok=True)
        for trial in self._rows:
            file = self.folder / "trials" / trial_file_name(trial)
            if not file.exists():  # a finished trial never changes, and its file may hold a user's edits
                write_whole(file, json_text(trial))
        if self._rows:
            figure, axes = one_plot("", "", height=5)
            write_plot(with_legend(figure, self._draw(axes, USUAL_LOOK)), self.folder / self._key, plots)
        return self.folder / "summary.csv"

    def plot(self, ax: Axes | None = None, *, label: str | None = None, color: ColorType | None = None) -> Axes:
        """Draw the mean Elo with its intervals, on new axes unless some are given."""
        ax = ax or new_axes()
        return with_own_legend(self._draw(ax, Look.on(ax, label, color, self.folder.name)))

    def _draw(self, axes: Axes, look: Look) -> Axes:
        """Plot Elo against the budget. With one budget, plot it by the last setting that is varied, or by optimizer."""
        summary = self.summary
        along = ["optimizer", *self._varied][-1] if summary["games"].nunique() == 1 else "games"
        differing = [key for key in ("optimizer", *self._varied) if key != along and summary[key].nunique() > 1]
        names = differing or ["optimizer"]
        lines, values = summary.groupby(names, sort=False), list(dict.fromkeys(summary[along]))
        for number, (cell, rows) in enumerate(lines):
            aside = number - (len(lines) - 1) / 2  # so that intervals do not hide each other
            if along == "games":
                rows = rows.sort_values("games")
                places = rows["games_spent"] * 1.01**aside
            else:
                places = rows[along].map(values.index)
                if along not in names:  # or else each line has a place of its own
                    places = places + min(0.06, 0.5 / len(lines)) * aside
            label = ", ".join(_named(key, value) for key, value in zip(names, cell, strict=True))
            label = legend_text(legible(label, f"line {number + 1}"))
            style = look.line(label, None, number)
            style["marker"] = MARKERS[number % len(MARKERS)]
            axes.errorbar(places, rows[self._key], rows[self._margin_key], capsize=3, markersize=4, lw=1.2, **style)
        if along == "games":
            _along_budgets(axes, sorted(values))
        else:
            labels = [
                textwrap.fill(shorten(legible(str(value), f"value {at}"), 70), 80 // len(values) + 4)
                for at, value in enumerate(values, 1)
            ]
            axes.set_xticks(range(len(values)), labels, parse_math=False)
            axes.set_xlim(-0.5, len(values) - 0.5)
            budget = counted(summary["games"].iloc[0], "game")
            axes.set_xlabel(f"{legible(along, 'the setting')}, with a budget of {budget}", parse_math=False)
        if summary[self._key].min() < 0:
            axes.axhline(0, color=GREY, linewidth=1)
        axes.set_ylabel(self._scale.title(legible(self._opponent, "the opponent")), parse_math=False)
        axes.set_title(f"{legible(self._title, '')}\n{NOTE}".lstrip(), fontsize=10, parse_math=False)
        return axes

    @property
    def _explanation(self) -> str:
        leads = self.summary[self.summary[self._compared] != self.summary["lead_over"]]["lead"].count()
        allowing = ""
        if leads > 1:
            allowing = f" The leads are taken seed by seed, and their intervals allow for there being {leads}."
        return f"{NOTE}.{allowing} Games are spent in whole generations."

    def _sheet(self) -> pd.DataFrame:
        scale = self._scale

        def figure(mean: float, margin: float, text: Callable[[float], str] = scale.signed) -> str:
            return "" if math.isnan(mean) else text(mean) + ("" if math.isnan(margin) else f" ±{scale.size(margin)}")

        summary = self.summary
        heading = scale.title("the start" if self._opponent == NAMED_OPPONENTS["start"] else self._opponent)
        others = [key for key in ("games", *self._varied) if key != self._compared]
        order = summary.assign(**{key: pd.factorize(summary[key], sort=key == "games")[0] for key in others})
        rows = []
        for row in summary.loc[order.sort_values(others, kind="stable").index].to_dict("records"):
            is_first = row[self._compared] == row["lead_over"]
            cells = {key: row[key] for key in ("optimizer", *self._varied)}
            cells |= {"games": f"{row['games']:,}", "spent": f"{row['games_spent']:,}", "trials": row["trials"]}
            cells[heading] = figure(row[self._key], row[self._margin_key], scale.text)
            cells[f"lead over {row['lead_over']}"] = "" if is_first else figure(row["lead"], row["lead_95"])
            rows.append(cells)
        return pd.DataFrame(rows)


def _along_budgets(axes: Axes, budgets: list[int]) -> None:
    """A logarithmic axis of games. It is never so narrow that a few games more look like a large difference."""
    axes.set_xscale("log")
    axes.set_xlabel("games spent on tuning")
    for games in (budgets[0] / MARGIN, budgets[-1] * MARGIN):
        axes.update_datalim([(games, 0)], updatey=False)
    axes.autoscale_view()
    ticks = budgets[:1]
    for games in budgets[1:]:
        if games >= ticks[-1] * LEAST_TICK_RATIO:
            ticks.append(games)
    axes.set_xticks(ticks, [f"{games:,}" for games in ticks])
    axes.xaxis.set_minor_locator(NullLocator())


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
