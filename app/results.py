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
    weights: dict[str, float]
    verdict: str  # "better", "worse" or "unclear"
    elo: float
    elo_low: float  # the 95% interval
    elo_high: float
    pairs: int
    diagnosis: list[dict[str, str]]  # each finding's "kind", "problem" and "remedy"

    @property
    def report(self) -> Path:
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

    def __fspath__(self) -> str:
        return str(self.folder)


@dataclass(frozen=True, eq=False)
class Match(_Answer):
    """The first player's score against the second."""

    verdict: str  # "better", "worse" or "unclear"; or "unfinished" for one that is loaded before its end
    elo: float
    elo_low: float  # the 95% interval
    elo_high: float
    los: float  # the likelihood of superiority
    pairs: int
    pentanomial: list[int]  # the pairs that gave the first player 0, 0.5, 1, 1.5 and 2 points
    outcomes: dict[str, int]
    forfeits: list[int]  # by each player
    time_losses: list[int]
    sprt: str | None  # "H0", "H1" or "inconclusive", if there was a sequential test
    llr_logistic: float | None
    cautions: list[str]
    folder: Path | None


@dataclass(frozen=True, eq=False)
class Comparison(_InFolder):
    """`summary` has a row for each optimizer, varied setting and budget, and `trials` one for each seed of those."""

    summary: "DataFrame" = field(repr=False)
    trials: "DataFrame" = field(repr=False)
    _draw: Callable[["Axes"], "Axes"] = field(repr=False, kw_only=True)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the mean Elo with its intervals, on new axes unless some are given."""
        return with_own_legend(self._draw(ax or new_axes()))


@dataclass(frozen=True, eq=False)
class Tournament(_InFolder):
    game: str
    games: int
    counted_games: int
    standings: "DataFrame" = field(repr=False)
    crosstable: "DataFrame" = field(repr=False)  # the row's share of the points against the column
    incidents: "DataFrame" = field(repr=False)
    cautions: list[str]


@dataclass(frozen=True, eq=False)
class Fit(_InFolder):
    """Fitted weights. The verdict and its figures are None if the config has no game to play."""

    weights: dict[str, float]
    scale: float
    l2: float
    loss_before: float  # on the held-out positions
    loss_after: float
    positions: int
    held_out: int
    skipped: int
    verdict: str | None
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    pairs: int | None
    cautions: list[str]


@dataclass(frozen=True, eq=False)
class Analysis(_Answer):
    """The value of each move, for the player to move."""

    moves: dict[str, float]
    best: str | None  # None if the game is over
    value: float
    depth: int
    nodes: int
    seconds: float


@dataclass(frozen=True, eq=False)
class Rerun(_InFolder):
    identical: bool
    difference: str | None


def new_axes() -> "Axes":
    from matplotlib import pyplot

    from plytune.analysis.output.figures import style_axes

    return style_axes(pyplot.subplots(figsize=(8, 4), layout="constrained")[1])


def with_own_legend(axes: "Axes") -> "Axes":
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False, fontsize="small")
    return axes
