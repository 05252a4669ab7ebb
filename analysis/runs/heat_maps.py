"""Heat maps of what a table holds: on the board where the game says how it lies there, and else as a matrix."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from plytune.analysis.output.figures import WIDTH
from plytune.engines.evaluation.tables import Table
from plytune.engines.game.game import Game
from plytune.engines.game.rules import TableBoard
from plytune.tuner.support.games import Reals

PHASES = ("early", "late")
MAX_HEAT_MAPS, MAX_PANELS = 12, 8  # tables in a report, and maps of each
MAX_NUMBERED_CELLS, MAX_NUMBERED_COLUMNS = 100, 12  # a larger map has no room to show its values
ON_BOARD = "What a piece on each cell adds for the player to move. Blue is a gain, and red a loss."
FROM_PATTERNS = "It is a mean over the patterns that have been seen both with and without that piece."
AS_MATRIX = (
    "Each entry's value for the player to move: blue is a gain, red a loss, and white is 0 or never seen. "
    "The last index runs across and the one before it down, and any earlier ones choose the block."
)


class Panel(NamedTuple):
    title: str
    values: Reals  # NaN where there is no entry
    is_board: bool = False


def panels_of(game: Game, table: Table, listed: Sequence[float]) -> list[Panel]:
    values = np.array(listed, float).reshape(*table.shape, table.phases)
    board, names = game.rules.table_board(table), PHASES if table.phases == 2 else ("",)
    if board is None:
        return [Panel(name, _as_blocks(values[..., phase])) for phase, name in enumerate(names)]
    maps = [_on_board(board, values[..., phase]) for phase in range(table.phases)]
    return [
        Panel(", ".join(filter(None, [title, name])), own[number].reshape(board.rows, board.columns), is_board=True)
        for number, title in enumerate(board.titles)
        for name, own in zip(names, maps, strict=True)
    ][:MAX_PANELS]


def caption(game: Game, table: Table) -> str:
    board = game.rules.table_board(table)
    if board is None:
        return AS_MATRIX
    return f"{ON_BOARD} {FROM_PATTERNS}" if board.patterns else ON_BOARD


def heat_map(game: Game, table: Table, values: Sequence[float]) -> Figure:
    panels = panels_of(game, table, values)
    rows, columns = panels[0].values.shape
    across = 1 if columns > 3 * rows else min(2, len(panels))
    height = min(max((WIDTH - 1.2) / across * rows / columns, 1), 3.6) + 0.55
    figure = Figure(figsize=(WIDTH, height * math.ceil(len(panels) / across)), layout="constrained")
    limit = _limit(panels)
    for place, panel in enumerate(panels, start=1):
        draw_panel(panel, figure.add_subplot(math.ceil(len(panels) / across), across, place), limit)
    figure.colorbar(figure.axes[0].images[0], ax=figure.axes, shrink=0.8)
    return figure


def draw_panel(panel: Panel, axes: Axes, limit: float | None = None) -> None:
    limit = limit or _limit([panel])
    colours = colormaps["RdBu"].with_extremes(bad="#c9ccd1")
    axes.imshow(
        panel.values,
        cmap=colours,
        vmin=-limit,
        vmax=limit,
        aspect="equal" if panel.is_board else "auto",
        interpolation="nearest",
    )
    axes.set_title(panel.title, fontsize=10)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
        axis.set_visible(not panel.is_board and not np.isnan(panel.values).any())
    if panel.values.size <= MAX_NUMBERED_CELLS and panel.values.shape[1] <= MAX_NUMBERED_COLUMNS:
        _write_values(panel, axes, limit)


def _write_values(panel: Panel, axes: Axes, limit: float) -> None:
    digits = 0 if limit >= 10 else 1 if limit >= 1 else 2
    for (row, column), value in np.ndenumerate(panel.values):
        if not math.isnan(value):
            text = f"{value:z.{digits}f}"
            colour = "white" if abs(value) > 0.6 * limit else "black"
            axes.text(column, row, text, ha="center", va="center", fontsize=8, color=colour)


def _limit(panels: Sequence[Panel]) -> float:
    """The value of the deepest colour. A few outliers may pass it, so that they do not bleach the rest."""
    sizes = abs(np.concatenate([panel.values.ravel() for panel in panels]))
    return float(np.percentile(sizes[sizes > 0], 99)) if (sizes > 0).any() else 1


def _on_board(board: TableBoard, values: Reals) -> Reals:
    """A value for each of the board's titles and cells."""
    maps = np.full((len(board.titles), board.rows * board.columns), np.nan)
    if not board.patterns:
        maps[:, list(board.places)] = values
        return maps
    states, by_pattern = len(board.titles) + 1, values.reshape(-1, len(board.patterns), values.shape[-1])
    maps[:, sorted({cell for cells in board.patterns for cell in cells})] = 0
    for number, cells in enumerate(board.patterns):
        for digit, cell in enumerate(cells):
            fillings = by_pattern[:, number, : states ** len(cells)].reshape(-1, states, states**digit)
            for state in range(1, states):
                seen = (fillings[:, state] != 0) & (fillings[:, 0] != 0)
                if seen.any():
                    maps[state - 1, cell] += (fillings[:, state] - fillings[:, 0])[seen].mean()
    return maps


def _as_blocks(values: Reals) -> Reals:
    """An array as one matrix: its last two indexes make a block, and the blocks lie in rows with gaps between."""
    if values.ndim <= 2:
        return np.atleast_2d(values)
    blocks = values.reshape(-1, *values.shape[-2:])
    across = values.shape[-3] if values.ndim > 3 else math.ceil(math.sqrt(len(blocks)))
    padded = np.pad(blocks, [(0, -len(blocks) % across), (0, 1), (0, 1)], constant_values=np.nan)
    _, rows, columns = padded.shape
    return padded.reshape(-1, across, rows, columns).swapaxes(1, 2).reshape(-1, across * columns)[:-1, :-1]
