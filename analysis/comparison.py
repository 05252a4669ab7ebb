"""The table and plot of a comparison of optimizers."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from plytune.analysis.figures import legend_above, one_plot, png
from plytune.analysis.sheets import csv_text, text_table
from plytune.tuner.comparison import Row
from plytune.tuner.files import write_whole
from plytune.tuner.stats.elo import mean_and_margin

MARKERS = "osD^vP*Xh<"


def summary_of(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each optimizer and budget. Its lead is over the first optimizer, seed by seed."""
    elo = trials.pivot(index="seed", columns=["optimizer", "games"], values="elo")
    first, rows = trials["optimizer"].iloc[0], []
    for optimizer, games in dict.fromkeys(zip(trials["optimizer"], trials["games"], strict=True)):
        own, rival = elo[optimizer, games], elo[first, games]
        rows.append((optimizer, games, len(own), *mean_and_margin(list(own)), *mean_and_margin(list(own - rival))))
    return pd.DataFrame(rows, columns=["optimizer", "games", "seeds", "elo", "elo_95", "lead", "lead_95"]).round(2)


def summary_text(summary: pd.DataFrame) -> str:
    def figure(mean: float, margin: float) -> str:
        return f"{round(mean):+}" + ("" if math.isnan(margin) else f" ±{margin:.0f}")

    first, seeds = summary["optimizer"].iloc[0], summary["seeds"].iloc[0]
    rows = [
        {
            "optimizer": row["optimizer"],
            "games": f"{row['games']:,}",
            "Elo over the start": figure(row["elo"], row["elo_95"]),
            f"lead over {first}": "" if row["optimizer"] == first else figure(row["lead"], row["lead_95"]),
        }
        for row in summary.sort_values("games", kind="stable").to_dict("records")
    ]
    note = f"Means of {seeds} seeds, with 95% intervals." if seeds > 1 else "One seed gives no intervals."
    return f"{text_table(pd.DataFrame(rows))}\n{note}"


def draw_summary(axes: Axes, summary: pd.DataFrame) -> None:
    contenders = summary.groupby("optimizer", sort=False)
    for place, (label, rows) in enumerate(contenders):
        aside = 1.025 ** (place - (len(contenders) - 1) / 2)  # so that the intervals do not hide each other
        style: dict[str, Any] = {
            "fmt": f"{MARKERS[place % len(MARKERS)]}-",
            "capsize": 3,
            "markersize": 4,
            "linewidth": 1.2,
        }
        axes.errorbar(rows["games"] * aside, rows["elo"], rows["elo_95"], label=str(label).replace("$", r"\$"), **style)
    budgets = sorted(set(summary["games"]))
    axes.set_xscale("log")
    axes.set_xticks(budgets, [f"{games:,}" for games in budgets])
    axes.xaxis.set_minor_locator(NullLocator())


def write_comparison(folder: Path, rows: Sequence[Row]) -> pd.DataFrame:
    trials = pd.DataFrame(rows).drop(columns="weights")
    summary = summary_of(trials)
    figure, axes = one_plot("games spent on tuning", "Elo over the start weights", height=5)
    draw_summary(axes, summary)
    legend_above(figure, axes)
    write_whole(folder / "trials.csv", csv_text(trials.round(2)))
    write_whole(folder / "summary.csv", csv_text(summary))
    write_whole(folder / "elo.png", png(figure))
    return summary
