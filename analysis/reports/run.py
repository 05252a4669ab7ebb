"""The report of a tuning run."""

import io
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.typing import ColorType
from numpy.typing import NDArray

from plytune.analysis.output.document import Chapter, Document
from plytune.analysis.output.figures import Look, legend_text, new_axes, with_own_legend
from plytune.analysis.output.sheets import json_rows
from plytune.analysis.reports.base import Report
from plytune.analysis.runs.diagnosis import diagnose, outlook
from plytune.analysis.runs.heat_maps import draw_panel, panels_of
from plytune.analysis.runs.history import History, read_run
from plytune.analysis.runs.plots import PLOTS, draw_weight
from plytune.analysis.runs.report import write_report
from plytune.engines.support.errors import InputError, check_range, unknown_name
from plytune.engines.support.wording import counted
from plytune.tuner.store.reader import RunReader
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.store.schema import Json
from plytune.tuner.store.state import read_state
from plytune.tuner.store.store import Store

FIGURES = [f"{key}{end}" for key in ("elo", "mean_score", "share") for end in ("", "_low", "_high")]


class Run(Report):
    """A tuning run, finished or not. Each frame is read when it is first used.

    Each `plot_` method draws on the axes that it is given, or on new ones, and returns them. A `label` and a
    `color` tell apart runs that share the axes. By default a later run gets its folder's name and an unused colour.
    """

    config: dict[str, Any]
    """Every setting, as nested dicts."""
    weights: dict[str, float]
    """The result so far."""
    verdict: str
    """`better`, `worse`, `unclear` or `unfinished`."""
    elo: float | None
    """The verdict's Elo. It and the next three are None while the run is unfinished."""
    elo_low: float | None
    """The lower end of its 95% interval."""
    elo_high: float | None
    """The upper end."""
    pairs: int | None
    """The pairs of games that the verdict counted."""
    mean_score: float | None
    """In place of Elo, with one player: its mean score. `table()` has the opponent's, and the `lead` over it."""
    mean_score_low: float | None
    """The lower end of its 95% interval."""
    mean_score_high: float | None
    """The upper end."""
    share: float | None
    """In place of Elo, with three or more: its share of the points."""
    share_low: float | None
    """The lower end of its 95% interval."""
    share_high: float | None
    """The upper end."""
    mcts: dict[str, Any] | None
    """The result's match with `mcts`, if it had one: `opponent`, `pairs`, and its `share` from `low` to `high`."""

    def __init__(self, folder: Path, store: Store) -> None:
        super().__init__(folder, store)
        self._folder = RunFolder(folder)
        self._state = state = read_state(store)
        figures = state.score.figures() if state.score else {}
        self.config = state.settings.table()
        self.weights = state.weights.weights
        self.verdict = state.verdict
        for name in FIGURES:
            setattr(self, name, figures.get(name))
        self.pairs = state.score.pairs if state.score else None
        self.mcts = state.yardstick.table() if state.yardstick else None

    @property
    def report(self) -> Path:
        """The report, as one HTML page."""
        return self._folder.report_file

    @cached_property
    def tables(self) -> dict[str, NDArray[np.float64]]:
        """Each table in its shape. One with two phases has a last index for its early and its late value."""
        values, config = self._state.weights.tables, self._state.settings
        shapes = {
            one.name: (*one.shape, *[2] * (one.phases - 1))
            for one in config.game.evaluation.tables
            if one.name in config.tables
        }
        return {
            name: np.reshape(values[name], shape).astype(float) if name in values else np.zeros(shape)
            for name, shape in shapes.items()
        }

    @cached_property
    def diagnosis(self) -> list[dict[str, str]]:
        """What held the run back: each finding's `problem`, `remedy` and `kind`.

        The kinds are `idle_weight`, `small_steps`, `pinned_weight`, `unused_table`, `duplicate_games`, `referee`,
        `capped_games`, `small_budget`, `collapse`, `cycling`, `divergence`, `overfitting`, `short_verdict` and
        `weak_result`.
        """
        return [finding._asdict() for finding in diagnose(self._history)]

    @property
    def converged_at(self) -> int | None:
        """The generation from which its lead at the checkpoints has been level, or None if that is not shown."""
        return self._history.converged_at

    @cached_property
    def generations(self) -> pd.DataFrame:
        """A row for each candidate of each generation, as in generations.csv."""
        columns = ["generation", "candidate", "origin", "points", "elite", *self._state.settings.space.names]
        with RunReader(self._folder) as reader:
            if not (text := "".join(reader.candidates_as_csv())):
                return pd.DataFrame(columns=columns)
        return pd.read_csv(io.StringIO(text), header=None, dtype={4: bool}).set_axis(columns, axis=1)

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each game, whose `kind` tells tuning from checkpoints and verdicts. Results are for `first`."""
        with RunReader(self._folder) as reader:
            return reader.all_games()

    @cached_property
    def progress(self) -> pd.DataFrame:
        """A row for each checkpoint and verdict, as in progress.csv."""
        with RunReader(self._folder) as reader:
            return reader.strength()

    @cached_property
    def opponents(self) -> pd.DataFrame:
        """A row for each player of the config's [opponents]."""
        with RunReader(self._folder) as reader:
            return reader.opponents()

    def plot_progress(
        self, ax: Axes | None = None, *, label: str | None = None, color: ColorType | None = None
    ) -> Axes:
        """Draw the Elo, mean score or share at each checkpoint."""
        return self._plot("progress", ax, label, color)

    def plot_fitness(self, ax: Axes | None = None, *, label: str | None = None, color: ColorType | None = None) -> Axes:
        """Draw the points of each generation's candidates."""
        return self._plot("fitness", ax, label, color)

    def plot_diversity(
        self, ax: Axes | None = None, *, label: str | None = None, color: ColorType | None = None
    ) -> Axes:
        """Draw how far apart each generation's candidates lie."""
        return self._plot("diversity", ax, label, color)

    def plot_endings(self, ax: Axes | None = None) -> Axes:
        """Draw how each generation's games ended."""
        return self._plot("endings", ax)

    def plot_loss(self, ax: Axes | None = None, *, label: str | None = None, color: ColorType | None = None) -> Axes:
        """Draw a learner's losses."""
        return self._plot("loss", ax, label, color)

    def plot_entries(self, ax: Axes | None = None, *, label: str | None = None, color: ColorType | None = None) -> Axes:
        """Draw how many entries of each table a learner has seen."""
        return self._plot("entries", ax, label, color)

    def plot_credit(self, ax: Axes | None = None, *, label: str | None = None, color: ColorType | None = None) -> Axes:
        """Draw what each weight's change gained or lost, once `plytune credit` has measured that."""
        return self._plot("credit", ax, label, color)

    def plot_weight(
        self, name: str, ax: Axes | None = None, *, label: str | None = None, color: ColorType | None = None
    ) -> Axes:
        """Draw one weight's path through the generations."""
        names = self._state.settings.space.names if self._state.generations else []
        if name not in names:
            raise unknown_name("tuned weight", name, names)
        ax = ax or new_axes()
        draw_weight(self._history, name, ax, Look.on(ax, label, color, self.folder.name))
        ax.set_xlabel("generation")
        return with_own_legend(ax)

    def plot_table(self, name: str, ax: Axes | None = None, *, panel: int = 0) -> Axes:
        """Draw one of the heat maps that the report has for a table. They are numbered from 0."""
        if name not in self.tables:
            raise unknown_name("table", name, self.tables)
        config = self._state.settings
        table = next(table for table in config.game.evaluation.tables if table.name == name)
        panels = panels_of(config, table, self.tables[name].ravel().tolist())
        check_range("panel", panel, 0, len(panels) - 1)
        ax = ax or new_axes()
        draw_panel(panels[panel], ax)
        ax.grid(visible=False)
        ax.figure.colorbar(ax.images[-1], ax=ax, label=legend_text(f"{name}, for the player to move"))
        return ax

    def table(self) -> Json:
        found: Json = {"weights": self.weights, "diagnosis": self.diagnosis, "opponents": json_rows(self.opponents)}
        found["converged_at"] = self.converged_at
        return self._state.verdict_table() | found | {"folder": str(self.folder), "report": str(self.report)}

    def text(self) -> str:
        state, score = self._state, self._state.score
        lines = [f"Verdict: {state.verdict}. {state.advice}"]
        if score:
            limit = state.settings.game.chooser.limit_text(state.settings.verdict_search)
            unseen = f", on {score.unseen} that tuning never saw" if score.unseen else ""
            remarks = [f"{score.headline}{limit}{unseen}", score.comparison, score.evidence, *score.cautions]
            lines += [f"  {remark}" for remark in remarks if remark]
            if state.yardstick:
                lines.append(f"  {state.yardstick}")
            for row in json_rows(self.opponents):
                found = score.scale.of_row(row)
                lines.append(
                    f"  Against {row['opponent']}: {score.scale.headline(found.mean)} ({score.scale.span(found)})"
                )
        lines.append("Diagnosis:" if self.diagnosis else "Diagnosis: no problem found.")
        lines += [f"  - {finding['problem']}\n    {finding['remedy']}" for finding in self.diagnosis]
        if state.generations and state.settings.verdict.checkpoints:
            lines.append(outlook(self._history))
        return "\n".join([*lines, f"Weights: {self._folder.weights_file}", f"Report:  {self.report}"])

    def brief(self) -> str:
        return str(self.report)

    def write(self, plots: str = "png") -> Path:
        self._history = write_report(self._folder, plots)
        return self.report

    def __repr__(self) -> str:
        scale = self._state.settings.scale
        figure = getattr(self, scale.key)
        rounded = figure and round(figure, scale.decimals - 1)
        return f"Run({str(self.folder)!r}, verdict={self.verdict!r}, {scale.key}={rounded})"

    def document(self) -> Document:
        state, config = self._state, self._state.settings
        spent = counted(state.games_spent, "game")
        conditions = f"{config.game.description()}, tuned by {config.optimizer.name} in {spent}."
        measured = f"{state.score.described(f' {config.verdict_conditions}')}." if state.score else ""
        problems = [f"{finding['problem']} {finding['remedy']}" for finding in self.diagnosis]
        rows = [(name, config.start_weights[name], self.weights[name]) for name in config.space.names]
        weights = [Chapter("Weights", "", pd.DataFrame(rows, columns=["weight", "start", "result"], dtype=object))]
        findings = [
            f"Verdict: {state.verdict}. {measured[:1].upper()}{measured[1:]}".strip(),
            *(state.score.cautions if state.score else ()),
        ]
        if state.yardstick:
            findings.append(f"{state.yardstick}.")
        if state.generations:
            findings.append(outlook(self._history))
        return Document(str(self.folder), conditions, findings, problems, weights if rows else [])

    @cached_property
    def _history(self) -> History:
        return read_run(self._folder)

    def _plot(self, name: str, axes: Axes | None, label: str | None = None, color: ColorType | None = None) -> Axes:
        plots = {
            plot.name: plot.draw
            for plot in PLOTS
            if self._state.generations and plot.draw and plot.applies(self._history)
        }
        if name not in plots:
            raise InputError(
                f"this run has nothing for plot_{name} to show. It has: {', '.join(plots) or 'no generation yet'}"
            )
        axes = axes or new_axes()
        plots[name](self._history, axes, Look.on(axes, label, color, self.folder.name))
        return with_own_legend(axes)


Result = Run  # the name under which `tune` is documented to return it
