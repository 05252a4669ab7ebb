"""One page that sets runs side by side: their verdicts, progress, weights and settings."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from plytune.analysis.output.figures import GREY, legend_text, one_plot, png, with_legend, write_plot
from plytune.analysis.output.fonts import legible
from plytune.analysis.output.pages import TEMPLATES
from plytune.analysis.runs.diagnosis import Finding, diagnose
from plytune.analysis.runs.history import History
from plytune.analysis.runs.learning import TableUse
from plytune.analysis.runs.plots import along_games
from plytune.engines.support.errors import InputError
from plytune.tuner.stats.scales import Scale
from plytune.tuner.store.folder import dated_path
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.store.state import RunState
from plytune.tuner.support.files import write_new
from plytune.tuner.support.sections import flattened

MARKERS = "osD^v"  # with the ten colours, they tell fifty runs apart
DIFFERENT_GAMES = "The runs are of different games ({}), whose Elo and weights cannot be compared. Each is shown apart."


@dataclass(frozen=True)
class RunGroup:
    """The runs of one game, by name."""

    game: str
    runs: dict[str, History]

    @property
    def states(self) -> dict[str, RunState]:
        return {name: history.state for name, history in self.runs.items()}

    @property
    def scale(self) -> Scale:
        return next(iter(self.runs.values())).scale

    @property
    def findings(self) -> dict[str, list[Finding]]:
        return {name: diagnose(history) for name, history in self.runs.items()}

    @property
    def weights(self) -> list[str]:
        """The names of the weights that any of the runs has."""
        return list(dict.fromkeys(name for state in self.states.values() for name in state.settings.weights))

    @property
    def tables(self) -> dict[str, list[TableUse | None]]:
        """The tables that any of the runs has, with each run's use of them."""
        runs = [{use.name: use for use in history.tables} for history in self.runs.values()]
        return {name: [run.get(name) for run in runs] for run in runs for name in run}

    @property
    def settings(self) -> dict[str, list[str]]:
        """The settings in which the runs differ, with each run's value."""
        return _differing([dict(flattened(state.settings.table())) for state in self.states.values()])

    @property
    def conclusion(self) -> str:
        found = {name: state.score.lead for name, state in self.states.items() if state.score}
        if len(found) < 2:
            return f"Fewer than two finished runs are of {self.game}, so there are no verdicts to compare."
        # Verdicts that were taken under different conditions have no common Elo scale.
        unlike = _differing([_conditions(self.runs[name]) for name in found])
        if unlike:
            return (
                f"The verdicts cannot be compared, since they differ in: {', '.join(unlike)}. "
                "`plytune match` plays one run against another."
            )
        first, second, *_ = sorted(found, key=lambda name: -found[name].mean)
        lead = found[first].mean - found[second].mean
        margin = math.hypot(*(found[name].high - found[name].low for name in (first, second))) / 2
        reading = "Another seed may still reverse that" if lead > margin else "That may be luck"
        return f"{first} leads {second} by {self.scale.size(lead)} ± {self.scale.amount(margin)}. {reading}."

    def progress_figure(self) -> Figure | None:
        measured = {name: history.curve for name, history in self.runs.items() if len(history.progress)}
        if not measured:
            return None
        scale, key = self.scale, self.scale.key
        figure, axes = one_plot("", scale.title("the opponent of the run's checkpoints"), height=4.2)
        along_games(axes)
        if scale.level is not None:
            axes.axhline(scale.level, color=GREY, linewidth=1)
        for number, (name, rows) in enumerate(measured.items()):
            games, found, low, high = (rows[column] for column in ("games_spent", key, f"{key}_low", f"{key}_high"))
            colour, marker = f"C{number}", MARKERS[number // 10 % len(MARKERS)]
            label = legend_text(legible(name, f"run {list(self.runs).index(name) + 1}"))
            axes.plot(games, found, color=colour, marker=marker, markersize=4, label=label)
            axes.fill_between(games, low, high, color=colour, alpha=0.12, linewidth=0)
        return with_legend(figure, axes, columns=8)


def unused_page(path: Path | None) -> Path:
    """Choose the path of a new page, under runs/ if none is given. Nothing is written yet."""
    if path is None:
        return dated_path("side-by-side", ".html")
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} already exists and is never overwritten. Choose another --out.")
    return path


def write_side_by_side(runs: Mapping[RunFolder, History], page: Path, plot_format: str = "png") -> list[str]:
    """Write the page, and return its conclusions. Plots in another format go beside it."""
    groups = _by_game(runs)
    conclusions = [groups[0].conclusion]
    if len(groups) > 1:
        conclusions = [DIFFERENT_GAMES.format(", ".join(group.game for group in groups))]
        conclusions += [f"{group.game}: {group.conclusion}" for group in groups if len(group.runs) > 1]
    page.parent.mkdir(parents=True, exist_ok=True)
    plots = {}
    for number, group in enumerate(groups, start=1):
        if figure := group.progress_figure():
            stem = page.with_name(f"{page.stem}-{number}")
            plots[group.game] = png(figure) if plot_format == "png" else write_plot(figure, stem, plot_format)
    write_new(
        page, TEMPLATES.get_template("side_by_side.html").render(groups=groups, conclusions=conclusions, plots=plots)
    )
    return conclusions


def _by_game(runs: Mapping[RunFolder, History]) -> list[RunGroup]:
    """Group the runs by game. Each is named for its folder, or by its path if two folders share a name."""
    names = [folder.path.resolve().name for folder in runs]
    if len(set(names)) < len(names):
        names = [str(folder.path) for folder in runs]
    games: dict[str, dict[str, History]] = {}
    for name, history in zip(names, runs.values(), strict=True):
        label, players = history.state.settings.game.label, history.scale.players
        games.setdefault(label if players == 2 else f"{label} for {players}", {})[name] = history
    return [RunGroup(game, histories) for game, histories in games.items()]


def _conditions(history: History) -> dict[str, object]:
    config = history.state.settings
    return {
        "the engine's signature": history.signature,
        **{f"the file {name}": digest for name, digest in history.inputs.items()},
        "the game's options": config.game.options(),
        "the opponent": (
            config.verdict.opponent_name,
            config.start_weights if config.verdict.opponent == "start" else {},
        ),
        "the search": replace(config.verdict_search, selective=config.verdict_search.is_selective),
        "the openings": (config.verdict.opening_plies, config.match.opening_margin, config.match.book),
        "the move cap": config.match.max_plies,
        "the referee": config.referee,
    }


def _differing(tables: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    rows = {key: [table.get(key, "") for table in tables] for table in tables for key in table}
    return {key: values for key, values in rows.items() if any(value != values[0] for value in values)}
