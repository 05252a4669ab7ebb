"""The plots of a run's report."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from plytune.analysis.output.figures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    USUAL_LOOK,
    WIDTH,
    Look,
    legend_text,
    one_plot,
    style_axes,
    with_legend,
    with_root_scale,
)
from plytune.analysis.output.fonts import legible
from plytune.analysis.runs.history import History, opponents_level
from plytune.engines.support.errors import shorten
from plytune.tuner.play.record import ENDING_TEXTS

MAX_POINTS = 200  # along a plot; a longer run is shown as means over groups of generations
MAX_PANELS = 36  # of more weights, those that have moved most are shown
OUTCOME_COLOURS = {
    "decisive": BLUE,
    "draw": "#8db8e0",
    "repetition": "#b9b9b9",
    "draw_rule": GREY,
    "referee": ORANGE,
    "tiebreak": "#f0b883",
    "tie": "#8a4a17",
    "adjudication": GREEN,
    "forfeit": RED,
    "completed": BLUE,
    "capped": ORANGE,
}


class Plot(NamedTuple):
    name: str
    title: str
    caption: str | Callable[[History], str]
    draw: Callable[[History, Axes, Look], None] | None  # None for the panels of the weights, which take a whole figure
    applies: Callable[[History], bool] = lambda history: True

    def caption_for(self, history: History) -> str:
        return self.caption(history) if callable(self.caption) else self.caption

    def figure(self, history: History) -> Figure:
        if self.draw is None:
            return weights_figure(history)
        figure, axes = one_plot("", "", height=0.9 + 0.26 * len(history.credit) if self.name == "credit" else 3.4)
        self.draw(history, axes, USUAL_LOOK)
        return with_legend(figure, axes, columns=5) if axes.get_legend_handles_labels()[0] else figure


def downsampled(by_generation: pd.DataFrame) -> pd.DataFrame:
    generations = by_generation.index.to_numpy()
    groups = np.arange(len(generations)) // math.ceil(len(generations) / MAX_POINTS)
    means = by_generation.groupby(groups).mean()
    return means.set_index(pd.Series(generations).groupby(groups).mean())


def along_generations(axes: Axes, history: History, ticks: int = 10) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    if history.elites_alike_at:
        axes.axvline(history.elites_alike_at, color=GREEN, linestyle=":", label="elites alike")


def along_games(axes: Axes) -> None:
    """The axis of the checkpoints, which crowd at the start of a run."""
    axes.set_xlabel("games spent on tuning (square-root scale)")
    with_root_scale(axes)


def marker(history: History) -> str:
    return "." if len(history.generations) <= 20 else ""


def weight_labels(history: History) -> dict[str, str]:
    """What the plots call each weight: its name, or its number if no installed font can draw that."""
    names = history.state.settings.weights
    return {name: legible(name, f"weight {number}") for number, name in enumerate(names, start=1)}


def draw_progress(history: History, axes: Axes, look: Look) -> None:
    opponent = legible(history.state.settings.verdict.checkpoint_opponent_name, "the opponent")
    scale, strength, key = history.scale, history.curve, history.scale.key
    axes.set(ylabel=legend_text(scale.title(opponent)).lstrip())
    along_games(axes)
    level_name = legend_text(opponent) if scale.level is None else None
    axes.axhline(opponents_level(history.progress, scale), color=GREY, linewidth=1, label=level_name)
    axes.plot(strength["games_spent"], strength[key], color=look.colour_for(BLUE), alpha=0.35)
    for kind, colour, shape in (("checkpoint", BLUE, "o"), ("verdict", ORANGE, "D")):
        rows = strength[strength["kind"] == kind]
        if not rows.empty:
            errors = [rows[key] - rows[f"{key}_low"], rows[f"{key}_high"] - rows[key]]
            axes.errorbar(rows["games_spent"], rows[key], errors, fmt=shape, capsize=3, **look.series(kind, colour))
    verdicts = strength[strength["kind"] == "verdict"]
    if scale.level is None and not verdicts.empty:  # on other seeds, the opponent has another score
        style = look.series(f"{level_name}, on the verdict's seeds", GREY)
        axes.plot(verdicts["games_spent"], verdicts["opponent_mean_score"], "D", fillstyle="none", **style)
    if history.plateau and look == USUAL_LOOK:  # among other runs, it could not be told whose it is
        label = f"converged from generation {history.converged_at:,}"
        axes.axvline(history.plateau.games, color=GREEN, linestyle=":", label=label)
    if scale.is_share:
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def draw_loss(history: History, axes: Axes, look: Look) -> None:
    axes.set(xlabel="games spent on tuning", ylabel="mean squared error")
    losses = downsampled(history.learning.losses).set_index("games_spent")
    axes.plot(losses["new_loss"], marker=marker(history), **look.line("positions not yet learned from", ORANGE))
    axes.plot(losses["old_loss"], marker=marker(history), **look.line("positions being learned from", BLUE, 1))
    from_zero_games(axes)


def draw_entries(history: History, axes: Axes, look: Look) -> None:
    axes.set(xlabel="games spent on tuning", ylabel="share of the entries seen")
    learning = history.learning
    games, seen = downsampled(learning.losses)["games_spent"], downsampled(learning.entries_seen)
    for number, table in enumerate(history.tables, start=1):
        if table.seen is not None:
            label = legend_text(shorten(legible(table.name, f"table {number}"), 24))
            line = look.line(label, None, number - 1)
            axes.plot(games, seen[table.name] / table.entries, marker=marker(history), clip_on=False, **line)
    from_zero_games(axes)
    axes.set_ylim(top=1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def from_zero_games(axes: Axes) -> None:
    axes.set_xlim(left=0)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter("{x:,.0f}")


def draw_credit(history: History, axes: Axes, look: Look) -> None:
    axes.set(xlabel=f"{history.scale.unit} gained or lost by the weight's change", ylabel="")
    if history.scale.is_share:
        axes.xaxis.set_major_formatter(PercentFormatter(1, symbol=None))
    axes.axvline(0, color=GREY, linewidth=1)
    for row, score in enumerate(history.credit.values()):
        found, colour = score.lead, {"better": BLUE, "worse": ORANGE, "unclear": GREY}[score.verdict]
        errors = [[found.mean - found.low], [found.high - found.mean]]
        axes.errorbar(found.mean, row, xerr=errors, fmt="o", capsize=3, **look.series("", colour))
    labels = weight_labels(history)
    axes.set_yticks(range(len(history.credit)), [labels[name] for name in history.credit], parse_math=False)
    axes.set_ylim(len(history.credit) - 0.5, -0.5)


def draw_weight(history: History, name: str, axes: Axes, look: Look) -> None:
    generation, genes = history.candidates["generation"], history.genes[[name]]
    weight = history.state.settings.weights[name]
    if not history.learns:  # a learner's one set is its result
        tried = genes.groupby(generation)
        low, high = downsampled(tried.min())[name], downsampled(tried.max())[name]
        axes.fill_between(low.index, low, high, alpha=0.15, lw=0, **look.series("sets tried", BLUE))
        if history.evolves or not history.selects:  # the one elite of a random search is its result
            favoured, whose = (genes[history.candidates["elite"]], "elites") if history.selects else (genes, "sets")
            centres = downsampled(favoured.groupby(generation).mean())[name]
            axes.plot(centres, linewidth=1, marker=marker(history), **look.line(f"mean of the {whose}", BLUE, 2))
    axes.plot(downsampled(history.results[[name]])[name], marker=marker(history), **look.line("result so far", ORANGE))
    axes.axhline(weight.start, color=GREY, linestyle="--", lw=1, label="start")
    for bound in {weight.min, weight.max} & {genes[name].min(), genes[name].max()}:
        axes.axhline(bound, color=RED, linestyle=":", lw=1, label="a bound that it reached")
    axes.set_title(shorten(weight_labels(history)[name], 36), fontsize=10, y=1, parse_math=False)
    along_generations(axes, history, ticks=5)


def weights_figure(history: History) -> Figure:
    space = history.state.settings.space
    travelled = (history.results.iloc[-1] - space.start).abs() / space.step
    names = [name for name in space.names if name in travelled.nlargest(MAX_PANELS).index]
    columns = min(3, len(names))
    rows = math.ceil(len(names) / columns)
    figure = Figure(figsize=(WIDTH, 1.0 + 1.55 * rows))
    height = figure.get_figheight()
    # Fixed margins: an automatic layout of this many plots takes seconds.
    figure.subplots_adjust(0.06, 0.55 / height, 0.98, 1 - 0.65 / height, wspace=0.22, hspace=0.55)
    for place, name in enumerate(names, start=1):
        axes = style_axes(figure.add_subplot(rows, columns, place))
        draw_weight(history, name, axes, USUAL_LOOK)
        axes.tick_params(labelsize=8)
        axes.yaxis.set_major_locator(MaxNLocator(4))
    keys = {
        label: handle for axes in figure.axes for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        keys.values(), keys.keys(), loc="upper center", ncols=6, frameon=False, fontsize=8.5, columnspacing=1.2
    )
    figure.supxlabel("generation", fontsize=10)
    return figure


def draw_fitness(history: History, axes: Axes, look: Look) -> None:
    axes.set(xlabel="generation", ylabel=history.state.settings.seating.fitness_label)
    if history.scale.is_share:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    candidates = history.candidates
    middle = "mean" if history.scale.players == 1 else "median"  # the mean of shared points never changes
    points = downsampled(candidates.groupby("generation")["points"].agg(["min", middle, "max"]))
    if history.learns:  # it has one set
        axes.plot(points["max"], marker=marker(history), **look.line("its own games, with their random moves", BLUE))
        along_generations(axes, history)
        return
    axes.plot(points["max"], marker=marker(history), **look.line("best", BLUE))
    if history.evolves:
        elites = downsampled(candidates[candidates["elite"]].groupby("generation")[["points"]].mean())
        axes.plot(elites["points"], marker=marker(history), **look.line("mean of the elites", ORANGE, 1))
    axes.plot(points[middle], marker=marker(history), **look.line(middle, GREY, 2))
    axes.plot(points["min"], alpha=0.4, marker=marker(history), **look.line("worst", BLUE))
    along_generations(axes, history)


def draw_diversity(history: History, axes: Axes, look: Look) -> None:
    axes.set(xlabel="generation", ylabel="standard deviation, in steps")
    whole, elites = look.line("whole population", BLUE), look.line("elites", ORANGE, 1)
    for line, members in ((whole, None), (elites, history.candidates["elite"])):
        axes.plot(downsampled(history.spread(members)).mean(axis=1), marker=marker(history), **line)
    axes.set_ylim(bottom=0)
    along_generations(axes, history)


def draw_endings(history: History, axes: Axes, look: Look) -> None:
    """Its areas fill the axes, so it is never overlaid, and has no use for a look."""
    axes.set(xlabel="generation", ylabel="share of the games")
    counts = downsampled(history.generations[list(OUTCOME_COLOURS)])
    shares = counts.div(counts.sum(axis=1), axis=0)
    edges = np.linspace(0.5, len(history.generations) + 0.5, len(shares) + 1)
    floor = np.zeros(len(shares))
    for outcome, colour in OUTCOME_COLOURS.items():
        if shares[outcome].any():
            top = floor + shares[outcome].to_numpy()
            axes.stairs(top, edges, baseline=floor, fill=True, color=colour, label=ENDING_TEXTS[outcome])
            floor = top
    axes.set(xlim=(edges[0], edges[-1]), ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    along_generations(axes, history)


PLOTS = (
    Plot(
        "progress",
        "True progress",
        "The result so far against one opponent, in games that have no effect on tuning, with 95% intervals.",
        draw_progress,
        lambda history: not history.progress.empty,
    ),
    Plot(
        "loss",
        "Loss",
        "How far the evaluation is from its targets, where a win is 1 and a loss -1. A gap between the lines is "
        "what the weights fit by chance. Neither line need fall, since the targets move as play improves.",
        draw_loss,
        lambda history: bool(history.learning),
    ),
    Plot(
        "entries",
        "Entries seen",
        "An entry keeps its start value until a position with it is learned from. Many stand for patterns that "
        "never arise, so a line may level off far below 100%.",
        draw_entries,
        lambda history: not history.learning.entries_seen.empty,
    ),
    Plot(
        "credit",
        "What each weight's change gained or lost",
        "The result against itself with one weight put back to its start, with 95% intervals; grey ones include 0. "
        "Weights work together, so the figures need not add up to the verdict's.",
        draw_credit,
        lambda history: bool(history.credit),
    ),
    Plot(
        "weights",
        "Each weight's path and spread",
        "A weight that moves one way and stays there matters. One that wanders has little effect at this budget. "
        f"Of more than {MAX_PANELS} weights, those that moved most are shown.",
        None,
        lambda history: not history.learns and bool(history.state.genes),
    ),
    Plot(
        "paths",
        "Each weight's path",
        "Tables can take over the work of a term, so a weight that drifts is no fault. "
        f"Of more than {MAX_PANELS} weights, those that moved most are shown.",
        None,
        lambda history: history.learns and bool(history.state.genes),
    ),
    Plot(
        "fitness",
        "Fitness by generation",
        lambda history: history.state.settings.seating.fitness_caption,
        draw_fitness,
        lambda history: history.selects or history.scale.players == 1,
    ),
    Plot(
        "diversity",
        "Diversity",
        "How far the sets lie apart, as a mean over the tuned weights. Near 0, selection has nothing to choose from.",
        draw_diversity,
        lambda history: history.evolves and bool(history.state.genes),
    ),
    Plot(
        "endings",
        "How games ended",
        lambda history: history.state.settings.seating.endings_caption,
        draw_endings,
    ),
)
