"""Labelled examples as blocks of a sparse matrix, and what every reader of them shares."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from plytune.engines.support.errors import InputError
from plytune.tuner.support.games import Integers

MAX_DATA_BYTES = 16 << 30  # of text, once it is unpacked
MAX_ROWS = 100_000_000
MAX_VALUES = 500_000_000  # values other than 0, each of which takes 8 bytes
MAX_COLUMNS = 100_000  # of a table or a matrix
MAX_FEATURE = 1e9
BLOCK_ROWS = 32_768
TITLE_LINES = 100  # among which a header must be
RESULT_WORDS = {"1-0": 1.0, "2-0": 1.0, "0-1": 0.0, "0-2": 0.0, "1/2-1/2": 0.5, "½-½": 0.5, "1-1": 0.5, "1/2": 0.5}
RESULT_RULE = "1 for a win, 0.5 for a draw or 0 for a loss"


class Block(NamedTuple):
    features: Any  # a CSR matrix of 32-bit numbers, with a row for each position
    results: NDArray[np.float32]  # from 0 to 1, for the side whose lead the features count
    games: Integers | None = None  # a number for each row's game, if that is known
    phases: NDArray[np.float32] | None = None  # from 1 in the opening to 0 in the ending
    turns: NDArray[np.bool_] | None = None  # whether the second player is to move, if that is known
    scores: NDArray[np.float32] | None = None  # that a search gave the positions of a list, or NaN


@dataclass
class Examples:
    blocks: list[Block] = field(default_factory=list)
    names: list[str] | None = None  # of the columns, if the data gives them
    skipped: int = 0  # positions that are not calm
    notes: list[str] = field(default_factory=list)
    keys: list[Integers] = field(default_factory=list)  # of the positions, calm or not, if the data has positions
    knows_width: bool = False  # or else a sparse format may have left out last columns that are all 0
    are_positions: bool = False  # from a list, and not from whole games or a table
    seem_for_mover: bool = False  # whether the results have the form of a format in which they are the mover's
    _values: int = 0

    @property
    def rows(self) -> int:
        return sum(len(block.results) for block in self.blocks)

    @property
    def columns(self) -> int:
        return max((block.features.shape[1] for block in self.blocks), default=0)

    def add(
        self, features: Any, results: Any, games: Any = None, phases: Any = None, turns: Any = None, scores: Any = None
    ) -> None:
        features = sparse.csr_array(features, dtype=np.float32)
        features.indices = features.indices.astype(np.int32, copy=False)
        features.indptr = features.indptr.astype(np.int32, copy=False)
        if features.nnz and not abs(features.data).max() <= MAX_FEATURE:
            raise InputError(f"a feature is not a number from {-MAX_FEATURE:g} to {MAX_FEATURE:g}")
        self._values += features.nnz
        if self._values > MAX_VALUES or self.rows + len(results) > MAX_ROWS:
            raise InputError(
                f"it has more than the limit of {MAX_ROWS:,} rows, or of {MAX_VALUES:,} values that are not 0"
            )
        if phases is not None and not np.all((phases >= 0) & (phases <= 1)):
            raise InputError("a phase must be from 1 in the opening to 0 in the ending. Divide it by its largest value")
        if len(results):
            phases = None if phases is None else np.asarray(phases, np.float32)
            self.blocks.append(Block(features, np.asarray(results, np.float32), games, phases, turns, scores))

    def finished(self) -> "Examples":
        """The examples once all are read: checked, and with blocks of one width."""
        if not (self.blocks and self.columns):
            raise InputError("it holds no position with a result and a feature")
        columns = self.columns
        found = set(np.unique(np.concatenate([block.results for block in self.blocks])).tolist())
        outside = [result for result in found if not 0 <= result <= 1]
        if -1 in found and found <= {-1, 0, 1}:
            self._rescale_results(loss=-1)
        elif 2 in found and found <= {0, 1, 2} and self.are_positions:  # as in the samples of c-chess-cli
            self._rescale_results(loss=0)
            self.seem_for_mover = True
        elif outside:
            raise InputError(f"it has the result {outside[0]:g}, but each must be {RESULT_RULE}, or lie between those")
        if len(found) == 1:
            raise InputError("all its positions have the same result, so there is nothing to fit")
        for block in self.blocks:
            block.features.resize(len(block.results), columns)
        return self

    def _rescale_results(self, loss: int) -> None:
        self.notes.append(f"The results are read as {loss + 2} for a win, {loss + 1} for a draw and {loss} for a loss.")
        self.blocks = [block._replace(results=((block.results - loss) / 2).astype(np.float32)) for block in self.blocks]

    def taper(self, names: Iterable[str]) -> list[str]:
        """If the rows have phases, give each column an early and a late part. Returns the names of the columns."""
        if self.blocks[0].phases is None:
            return list(names)
        for place, (features, results, games, phases, *_) in enumerate(self.blocks):
            assert phases is not None
            parts = [features.multiply(share[:, None]).tocsr() for share in (phases, 1 - phases)]
            self.blocks[place] = Block(sparse.hstack(parts, format="csr", dtype=np.float32), results, games)
        listed = list(names)
        return [f"{name}_{phase}" for phase in ("early", "late") for name in listed]


def game_numbers(labels: Iterable[object], known: dict[object, int]) -> Integers:
    """A number for each game's label. `known` has those of earlier rows, and gets the new ones."""
    return np.array([known.setdefault(label, len(known)) for label in labels], np.int64)
