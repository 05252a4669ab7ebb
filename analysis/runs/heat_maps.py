"""Heat maps of what a table holds: on the board where the game says how it lies there, and else as a matrix."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plytune.analysis.output.figures import WIDTH
from plytune.analysis.output.fonts import legible
from plytune.analysis.runs.matrix_layout import MatrixLayout, matrix_layout
from plytune.engines.evaluation.grid import pattern_starts
from plytune.engines.evaluation.tables import Table
from plytune.engines.game.rules import TableBoard, TableIndex
from plytune.tuner.config.model import Settings
from plytune.tuner.config.tables import TableSettings
from plytune.tuner.support.games import Reals

PHASES = ("early in the game", "late in the game")
MAX_HEAT_MAPS, MAX_PANELS = 12, 8  # tables in a report, and maps of each
MAX_NUMBERED_CELLS, MAX_NUMBERED_COLUMNS = 100, 12  # a larger map has no room to show its values
FEW_BLOCKS = 16  # more need the whole width for their titles
VALUE_LABEL = "value for the player to move"
ON_BOARD = "What a piece on each cell adds for the player to move. Blue is a gain, and red a loss."
FROM_PATTERNS = "It is a mean over the patterns that have been seen both with and without that piece."
AS_MATRIX = "Each entry's value for the player to move: blue is a gain, red a loss, and white is 0 or never seen."
IN_BLOCKS = "Each block counts from its top left corner."
UNNAMED_STATES = "A state is the number that the game gives a cell. The table's setting state_names can name them."
UNNAMED_INDEXES = "The table's setting index_names can name the axes."


class Panel(NamedTuple):
    title: str
    values: Reals  # NaN where there is no entry
    layout: MatrixLayout
    is_board: bool = False


def panels_of(config: Settings, table: Table, listed: Sequence[float]) -> list[Panel]:
    values = np.array(listed, float).reshape(*table.shape, table.phases)
    board, phases = config.game.rules.table_board(table), PHASES if table.phases == 2 else ("",)
    if board is None:
        layout = matrix_layout(table.shape, _indexes(config, table))
        return [Panel(name, layout.arranged(values[..., phase]), layout) for phase, name in enumerate(phases)]
    maps = [_on_board(board, table, values[..., phase]) for phase in range(table.phases)]
    shape, titles = (board.rows, board.columns), _own(config, table).state_names[1:] or board.titles
    names = ("row", "column") if board.rows > 1 else ("", "cell")
    layout = matrix_layout(shape, [TableIndex(name) for name in names])
    return [
        Panel(", ".join(filter(None, [title, name])), own[number].reshape(shape), layout, is_board=True)
        for number, title in enumerate(titles)
        for name, own in zip(phases, maps, strict=True)
    ][:MAX_PANELS]


def caption(config: Settings, table: Table) -> str:
    board, own = config.game.rules.table_board(table), _own(config, table)
    if board is None:
        text = f"{AS_MATRIX} {IN_BLOCKS}" if len(table.shape) > 2 else AS_MATRIX
        is_named = own.index_names or config.game.rules.table_indexes(table)
        return text if is_named else f"{text} {UNNAMED_INDEXES}"
    text = f"{ON_BOARD} {FROM_PATTERNS}" if board.patterns else ON_BOARD
    if table.grid and not own.state_names:
        return f"{text} {UNNAMED_STATES}"
    return text


def _own(config: Settings, table: Table) -> TableSettings:
    return config.tables.get(table.name, TableSettings())


def _indexes(config: Settings, table: Table) -> list[TableIndex]:
    """The game's own indexes, under any names that the config gives them."""
    numbered = [TableIndex(f"index {number}") for number in range(1, len(table.shape) + 1)]
    known = config.game.rules.table_indexes(table) or numbered
    names = _own(config, table).index_names or [index.name for index in known]
    return [
        index._replace(name=legible(name, plain.name))
        for index, name, plain in zip(known, names, numbered, strict=True)
    ]


def heat_map(config: Settings, table: Table, values: Sequence[float]) -> Figure:
    panels = panels_of(config, table, values)
    rows, columns = panels[0].values.shape
    is_wide = columns > 3 * rows or len(panels[0].layout.block_titles) > FEW_BLOCKS
    across = 1 if is_wide else min(2, len(panels))
    tallest = 6 if is_wide else 3.6
    height = min(max((WIDTH - 2.2) / across * rows / columns, 1.5), tallest) + 0.9
    figure = Figure(figsize=(WIDTH, height * math.ceil(len(panels) / across)), layout="constrained")
    limit = _limit(panels)
    for place, panel in enumerate(panels, start=1):
        draw_panel(panel, figure.add_subplot(math.ceil(len(panels) / across), across, place), limit)
    figure.colorbar(figure.axes[0].images[0], ax=figure.axes, shrink=0.8, aspect=30, label=VALUE_LABEL)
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
    axes.set_title(legible(panel.title, ""), fontsize=10, parse_math=False)
    for axis, ruler in ((axes.xaxis, panel.layout.across), (axes.yaxis, panel.layout.down)):
        axis.set_label_text(ruler.name, fontsize=9, parse_math=False)
        axis.set_ticks(list(ruler.ticks), list(ruler.ticks.values()), fontsize=8)
    for (row, column), title in panel.layout.block_titles.items():
        axes.text(column, row, title, ha="center", va="center", fontsize=7, parse_math=False)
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


def _on_board(board: TableBoard, table: Table, values: Reals) -> Reals:
    """A value for each of the board's titles and cells."""
    maps = np.full((len(board.titles), board.rows * board.columns), np.nan)
    if not board.patterns:
        maps[:, list(board.places)] = values
        return maps
    starts = pattern_starts(table.grid) if table.grid else np.arange(len(board.patterns) + 1) * table.shape[-1]
    states, by_side = len(board.titles) + 1, values.reshape(-1, starts[-1])
    maps[:, sorted({cell for cells in board.patterns for cell in cells})] = 0
    for start, cells in zip(starts, board.patterns, strict=False):
        for digit, cell in enumerate(cells):
            fillings = by_side[:, start : start + states ** len(cells)].reshape(-1, states, states**digit)
            for state in range(1, states):
                seen = (fillings[:, state] != 0) & (fillings[:, 0] != 0)
                if seen.any():
                    maps[state - 1, cell] += (fillings[:, state] - fillings[:, 0])[seen].mean()
    return maps
