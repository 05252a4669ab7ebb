"""What the Python API returns. A field has the name that the command's JSON gives it.

Internal as a module: import these names from `plytune`.
"""

import html
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True)
class Result:
    """A finished run. The Elo figures are against the verdict's opponent, by default the start weights."""

    folder: Path
    """The run's folder."""
    weights: dict[str, float]
    """The tuned weights, by name."""
    verdict: str
    """`better`, `worse` or `unclear`."""
    elo: float
    """The result's Elo over the opponent."""
    elo_low: float
    """The lower end of its 95% interval."""
    elo_high: float
    """The upper end."""
    pairs: int
    """The pairs of games that the verdict counted."""
    diagnosis: list[dict[str, str]]
    """Each finding's `kind`, `problem` and `remedy`."""

    @property
    def report(self) -> Path:
        """The report, as one HTML page."""
        return self.folder / "report.html"

    def __fspath__(self) -> str:
        """Return the folder's path, so that a result can be passed wherever a run folder can."""
        return str(self.folder)

    def _repr_html_(self) -> str:
        from plytune.stored_run import Run

        return Run(self.folder)._repr_html_()


@dataclass(frozen=True, eq=False)
class _Answer:
    """A command's answer. A notebook shows the command's own report of it."""

    _document: Mapping[str, Any] | str = field(default="", repr=False, kw_only=True)  # as plain data, or else as text

    @classmethod
    def _of(cls, table: Mapping[str, Any], document: Mapping[str, Any] | str, **others: Any) -> Self:
        """From a command's JSON. A field that it lacks is None."""
        values = {one.name: table.get(one.name) for one in fields(cls) if not one.name.startswith("_")}
        if values.get("folder"):
            values["folder"] = Path(table["folder"])
        return cls(**values | others, _document=document)

    def _repr_html_(self) -> str:
        from plytune.analysis.output.document import document_html

        return (
            f"<pre>{html.escape(self._document)}</pre>"
            if isinstance(self._document, str)
            else document_html(self._document)
        )


@dataclass(frozen=True, eq=False)
class _InFolder(_Answer):
    folder: Path
    """The folder that holds it."""

    def __fspath__(self) -> str:
        return str(self.folder)


@dataclass(frozen=True, eq=False)
class Match(_Answer):
    """The first player's score against the second."""

    verdict: str
    """`better`, `worse` or `unclear`; or `unfinished` for one that is loaded before its end."""
    elo: float
    """The first player's Elo over the second."""
    elo_low: float
    """The lower end of its 95% interval."""
    elo_high: float
    """The upper end."""
    los: float
    """The likelihood that the first player is the stronger."""
    pairs: int
    """The pairs of games that were counted."""
    pentanomial: list[int]
    """How many pairs gave the first player 0, 0.5, 1, 1.5 and 2 points."""
    outcomes: dict[str, int]
    """How many games ended in each way, whoever won."""
    forfeits: list[int]
    """The games that each player forfeited."""
    time_losses: list[int]
    """Those of them that were lost on time."""
    depths: list[int]
    """The depth that each player searched to, at most."""
    sprt: str | None
    """`H0`, `H1` or `inconclusive`, if there was a sequential test."""
    sprt_model: str | None
    """`normalized` or `logistic`: the kind of Elo that its bounds were in."""
    llr: float | None
    """That test's log-likelihood ratio."""
    llr_logistic: float | None
    """The ratio with the bounds read as logistic Elo."""
    cautions: list[str]
    """Reasons to doubt the figures, as sentences."""
    folder: Path | None
    """The folder that holds it, if it has one."""


@dataclass(frozen=True, eq=False)
class Comparison(_InFolder):
    """A comparison of optimizers, or a sweep."""

    summary: "DataFrame" = field(repr=False)
    """A row for each optimizer, varied setting and budget, with its mean `elo` and its `lead` over the first."""
    trials: "DataFrame" = field(repr=False)
    """A row for each seed of those."""
    _draw: Callable[["Axes"], "Axes"] = field(repr=False, kw_only=True)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the mean Elo with its intervals, on new axes unless some are given."""
        return with_own_legend(self._draw(ax or new_axes()))


@dataclass(frozen=True, eq=False)
class Tournament(_InFolder):
    """A round robin or a gauntlet."""

    game: str
    """The game's name."""
    games: int
    """The games that were played."""
    counted_games: int
    """Those that were counted, which leaves out repeats."""
    standings: "DataFrame" = field(repr=False)
    """A row for each entrant, with its rank, score, Elo and forfeits."""
    crosstable: "DataFrame" = field(repr=False)
    """Each row's share of the points against each column."""
    incidents: "DataFrame" = field(repr=False)
    """A row for each forfeit, resignation and false claim."""
    cautions: list[str]
    """Reasons to doubt the figures, as sentences."""


@dataclass(frozen=True, eq=False)
class Fit(_InFolder):
    """Fitted weights. The verdict and its figures are None if the config has no game to play."""

    weights: dict[str, float]
    """The fitted weights, by name."""
    scale: float
    """Texel's K."""
    l2: float
    """How strongly the weights were drawn to their start."""
    loss_before: float
    """The start weights' cross-entropy on the held-out positions."""
    loss_after: float
    """That of the fitted weights."""
    positions: int
    """The positions that were used."""
    held_out_positions: int
    """How many of them only tested the fit."""
    skipped: int
    """The positions that were left out because they were not calm."""
    verdict: str | None
    """`better`, `worse` or `unclear`."""
    elo: float | None
    """The fitted weights' Elo over the opponent."""
    elo_low: float | None
    """The lower end of its 95% interval."""
    elo_high: float | None
    """The upper end."""
    pairs: int | None
    """The pairs of games that the verdict counted."""
    cautions: list[str]
    """Reasons to doubt the figures, as sentences."""


@dataclass(frozen=True, eq=False)
class Analysis(_Answer):
    """The value of each move, for the player to move."""

    moves: dict[str, float]
    """Each move's value, in the units of the weights."""
    best: str | None
    """The best move, or None if the game is over."""
    value: float
    """The position's value."""
    depth: int
    """The plies that were searched."""
    nodes: int
    """The positions that were visited."""
    seconds: float
    """The time that it took."""


@dataclass(frozen=True, eq=False)
class Rerun(_InFolder):
    """A run that was played again."""

    identical: bool
    """Whether every game and weight is the same."""
    difference: str | None
    """The first thing that differs, if any does."""


def new_axes() -> "Axes":
    from matplotlib import pyplot

    from plytune.analysis.output.figures import style_axes

    return style_axes(pyplot.subplots(figsize=(8, 4), layout="constrained")[1])


def with_own_legend(axes: "Axes") -> "Axes":
    if axes.get_legend_handles_labels()[0]:
        axes.legend(framealpha=0.85, edgecolor="none", fontsize="small")
    return axes
