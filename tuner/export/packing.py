"""Packing a table into little text, in the form that `engines/evaluation/packed_text.py` describes."""

import json
import zlib
from base64 import b85encode
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from plytune.engines.evaluation.grid import CellGrid, patterns_of
from plytune.engines.evaluation.packed_text import PACKED_PREFIX
from plytune.engines.evaluation.tables import MAX_TABLE_VALUE, Table
from plytune.engines.evaluation.terms import SCALE


class PackedTable:
    """A table's values, without those of the patterns that mirror an earlier one."""

    def __init__(self, table: Table, values: Sequence[float]) -> None:
        thousandths = np.rint(np.array(values) * SCALE).astype(np.int64)
        is_stored = np.ones(len(values), bool)
        self._blocks: list[int | list[int]] = []
        end = 0
        for first, length, block in _mirrored_blocks(table, thousandths):
            self._blocks += [first - end, block] if first > end else [block]
            end = first + length
            is_stored[first:end] = False
        if end < len(values):
            self._blocks.append(len(values) - end)
        self._stored = thousandths[is_stored]

    @property
    def spread(self) -> float:
        """The usual size of the values that are not 0, in thousandths. A few huge ones do not change it."""
        sizes = np.abs(self._stored[self._stored != 0])
        return float(np.median(sizes)) if len(sizes) else 0

    def text(self, step: int = 1) -> str:
        """The table with its values rounded to multiples of `step` thousandths."""
        step = max(step, int(np.gcd.reduce(self._stored)))  # which loses nothing
        most = MAX_TABLE_VALUE * SCALE // step
        steps = np.clip(np.rint(self._stored / step).astype(np.int64), -most, most)
        numbers = steps << 1 ^ steps >> 63
        width = max(1, (int(numbers.max()).bit_length() + 7) // 8)
        header = json.dumps([step, width, self._blocks], separators=(",", ":")).encode()
        stored = b"".join((numbers >> 8 * byte).astype(np.uint8).tobytes() for byte in range(width))
        packings = (_deflated(header + b"\n" + stored, way) for way in (zlib.Z_DEFAULT_STRATEGY, zlib.Z_FILTERED))
        return PACKED_PREFIX + b85encode(min(packings, key=len)).decode()


def _deflated(data: bytes, strategy: int) -> bytes:
    compressor = zlib.compressobj(strategy=strategy)
    return compressor.compress(data) + compressor.flush()


def _mirrored_blocks(table: Table, values: NDArray[np.int64]) -> Iterator[tuple[int, int, list[int]]]:
    """For each pattern with the values of an earlier mirror image: its first value, their number, and its block."""
    grid = table.grid
    if not grid:
        return
    patterns, symmetries = patterns_of(grid), _symmetries(grid, table.mirrors)
    numbers = {frozenset(pattern): number for number, pattern in enumerate(patterns)}
    for turn in range(table.shape[0]):
        for number, pattern in enumerate(patterns):
            first = table.phases * grid.first_entry_of(turn, number)
            for symmetry in symmetries:
                image = [symmetry[cell] for cell in pattern]
                other = numbers.get(frozenset(image), number)
                if other >= number:
                    continue
                source = table.phases * grid.first_entry_of(turn, other)
                strides = [table.phases * grid.states ** patterns[other].index(cell) for cell in reversed(image)]
                axes = [*((grid.states, stride) for stride in strides), (table.phases, 1)]
                places = np.ravel(sum(np.ix_(*(np.arange(length) * stride for length, stride in axes)), source))
                if np.array_equal(values[first : first + len(places)], values[places]):
                    yield first, len(places), [source, *(part for axis in axes for part in axis)]
                    break


def _symmetries(grid: CellGrid, mirrors: Sequence[str]) -> list[list[int]]:
    """The cell that each cell is taken to, by each mirror and by every series of them."""
    images = [grid.mirror_image(mirror) for mirror in mirrors]
    found = list(images)
    for symmetry in found:
        for image in images:
            both = [image[cell] for cell in symmetry]
            if both not in found:
                found.append(both)
    return found
