"""How an array with any number of indexes lies on a page as one matrix, and what its axes say.

The last two indexes make a block. One more index numbers the blocks row by row. Of two or more, the last runs across
and the others down.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from plytune.engines.game.rules import TableIndex
from plytune.tuner.support.games import Reals

MAX_TICKS = 16
MAX_LETTERS = 48  # in all the labels along the bottom
MAX_TITLED_BLOCKS = 100
TITLE_SHARE = 0.3  # of a block's height, for the gap that holds its title


class Ruler(NamedTuple):
    name: str
    ticks: dict[float, str]  # the label at each place


class MatrixLayout(NamedTuple):
    down: Ruler
    across: Ruler
    block_titles: dict[tuple[float, float], str]  # by row and column
    blocks_across: int = 0  # 0 if the array is a matrix as it is
    gap_rows: int = 1  # above each block

    def arranged(self, values: Reals) -> Reals:
        """The array as one matrix, with NaN in the gaps between its blocks."""
        if not self.blocks_across:
            return np.atleast_2d(values)
        blocks, across = values.reshape(-1, *values.shape[-2:]), self.blocks_across
        padded = np.pad(blocks, [(0, -len(blocks) % across), (self.gap_rows, 0), (0, 1)], constant_values=np.nan)
        _, rows, columns = padded.shape
        return padded.reshape(-1, across, rows, columns).swapaxes(1, 2).reshape(-1, across * columns)[:, :-1]


def matrix_layout(shape: Sequence[int], indexes: Sequence[TableIndex]) -> MatrixLayout:
    labels = [index.labels or range(size) for index, size in zip(indexes, shape, strict=True)]
    names = [index.name for index in indexes]
    if len(shape) <= 2:
        down = Ruler(names[0], _ticks(labels[0])) if len(shape) == 2 and shape[0] > 1 else Ruler("", {})
        return MatrixLayout(down, Ruler(names[-1], _ticks(labels[-1], is_across=True)), {})

    rows, columns = shape[-2:]
    down_inside, across_inside = (f"{names[at]}, {labels[at][0]} to {labels[at][-1]}" for at in (-2, -1))
    if len(shape) == 3:
        across, gap = math.ceil(math.sqrt(shape[0])), max(1, int(TITLE_SHARE * rows))
        titles = {}
        for number, label in enumerate(labels[0] if shape[0] <= MAX_TITLED_BLOCKS else ()):
            row, column = divmod(number, across)
            place = row * (rows + gap) + (gap - 1) / 2, column * (columns + 1) + (columns - 1) / 2
            titles[place] = str(label) if indexes[0].labels else f"{names[0]}: {label}"
        down = Ruler(f"in a block: {down_inside}", {})
        return MatrixLayout(
            down, Ruler(f"in a block: {across_inside}\nfrom block to block: {names[0]}", {}), titles, across, gap
        )

    block_rows = [", ".join(map(str, row)) for row in product(*labels[:-3])]
    down_ticks = _ticks(block_rows, first=(rows + 1) / 2, step=rows + 1)
    across_ticks = _ticks(labels[-3], first=(columns - 1) / 2, step=columns + 1, is_across=True)
    return MatrixLayout(
        Ruler(f"{', '.join(names[:-3])}\n(in a block: {down_inside})", down_ticks),
        Ruler(f"{names[-3]}\n(in a block: {across_inside})", across_ticks),
        block_titles={},
        blocks_across=shape[-3],
    )


def _ticks(labels: Sequence[object], first: float = 0, step: int = 1, is_across: bool = False) -> dict[float, str]:
    """Every label at its place, or every few if there is no room for all."""
    room = min(MAX_TICKS, MAX_LETTERS // (len(str(labels[-1])) + 1)) if is_across else MAX_TICKS
    return {first + step * at: str(labels[at]) for at in range(0, len(labels), math.ceil(len(labels) / max(1, room)))}
