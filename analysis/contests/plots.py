"""The plots of the studies."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from plytune.analysis.contests.results import Results
from plytune.analysis.output.figures import COLOURS, GREY, ORANGE, WIDTH, name_ending, one_plot, style_axes, with_legend
from plytune.analysis.output.fonts import legible
from plytune.tuner.play.record import PHASES

SHAPES = "os^Dv<>P"
FEW_POSITIONS = 40  # a mean of fewer is mostly luck


def label(name: str, place: int) -> str:
    """Shorten and escape a name for a legend. Matplotlib reads $ as maths, and hides a label that starts with _."""
    name = legible(name, f"player {place + 1}")
    ending = name_ending(name, 28).replace("$", r"\$")
    return f" {ending}" if name.startswith("_") else ending


def draw_ratings(axes: Axes, places: Sequence[float], standings: pd.DataFrame, style: int, name: str) -> None:
    errors = [standings["elo"] - standings["elo_low"], standings["elo_high"] - standings["elo"]]
    axes.errorbar(
        places,
        standings["elo"],
        errors,
        marker=SHAPES[style],
        color=COLOURS[style],
        capsize=3,
        label=label(name, style),
    )


def draw_elo_by_depth(results: Results, depths: Sequence[int], player: str) -> Figure:
    """Plot Elo against depth. The last entrant must be the sample opponent."""
    figure, axes = one_plot("search depth, in plies", f"Elo over depth {depths[0]}, with 95% interval")
    standings = results.standings.sort_index()
    draw_ratings(axes, depths, standings.iloc[:-1], 0, player)
    sample = standings.iloc[-1]
    axes.axhline(sample["elo"], color=ORANGE, linestyle="--", label="the sample opponent")
    axes.axhspan(sample["elo_low"], sample["elo_high"], color=ORANGE, alpha=0.15, linewidth=0)
    axes.set_xticks(depths)
    return with_legend(figure, axes)


def draw_crosstable(results: Results, depths: Sequence[int]) -> Figure:
    """Draw the crosstable as a heat map. The last entrant must be the sample opponent."""
    names = [*(f"depth {depth}" for depth in depths), results.names[-1]]
    figure = Figure(figsize=(WIDTH, 1.4 + 0.45 * len(names)), layout="constrained")
    axes = figure.add_subplot()
    axes.imshow(results.shares, cmap="RdBu", vmin=-0.1, vmax=1.1, aspect="auto")
    for (row, column), share in np.ndenumerate(results.shares):
        if row != column:
            colour = "white" if abs(share - 0.5) > 0.35 else "black"
            axes.text(column, row, f"{share:.0%}", ha="center", va="center", color=colour)
    slant = 30 if len(names) * max(map(len, names)) > 80 else 0
    axes.set_xticks(range(len(names)), names, rotation=slant, ha="right" if slant else "center")
    axes.set_yticks(range(len(names)), names)
    axes.set_title("The row's share of the points against the column", fontsize=11)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure


def draw_elo_by_evaluation(standings: pd.DataFrame, names: Sequence[str]) -> Figure:
    """Plot each evaluation's Elo by depth. `names` has the one rated 0 first, and the sample opponent last."""
    figure, axes = one_plot("search depth, in plies", f"Elo over {label(names[0], 0)}, with 95% interval")
    axes.axhline(0, color=COLOURS[0], label=label(names[0], 0))
    for style, name in enumerate(names[1:-1], start=1):
        own = standings[standings["name"] == name]
        aside = 0.04 * (2 * style - len(names) + 1)  # so that intervals do not hide each other
        draw_ratings(axes, (own["depth"] + aside).tolist(), own, style, name)
    depths = standings["depth"].unique()
    axes.set(xticks=depths, xlim=(depths.min() - 0.5, depths.max() + 0.5))
    return with_legend(figure, axes)


def draw_calibration(bins: pd.DataFrame, names: Sequence[str]) -> Figure:
    """Plot each phase's calibration, and below it the spread of the forecasts, as a constant 50% is calibrated too."""
    figure = Figure(figsize=(WIDTH, 4.9), layout="constrained")
    above, below = figure.subplots(2, len(PHASES), sharex=True, sharey="row", height_ratios=(3, 1.1))
    for axes, spread, phase in zip(above, below, PHASES, strict=True):
        style_axes(axes).plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1, label="perfectly calibrated")
        for place, (name, colour, shape) in enumerate(zip(names, COLOURS, SHAPES, strict=False)):
            own = bins[(bins["phase"] == phase) & (bins["evaluation"] == name)]
            shown = own[own["positions"] >= FEW_POSITIONS]
            legend = label(name, place)
            axes.plot(shown["expect"], shown["points"], marker=shape, markersize=4, color=colour, label=legend)
            shares = own["positions"] / own["positions"].sum()
            style_axes(spread).plot(own["expect"], shares, marker=shape, markersize=3, color=colour)
        axes.set(xlim=(-0.05, 1.05), ylim=(-0.03, 1.03), xticks=[0, 0.25, 0.5, 0.75, 1])
        axes.set_title(phase, fontsize=11)
    for axis in (above[0].xaxis, above[0].yaxis, below[0].yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    above[0].set_ylabel("points that the first side took")
    below[0].set(ylabel="positions", ylim=(0, None))
    below[1].set_xlabel("points that the evaluation forecast")
    return with_legend(figure, above[0])
