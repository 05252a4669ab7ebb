"""Turning labelled positions into rows of features, by the game's own evaluation.

The columns are the tuned terms, then all that the frozen terms give, and then each table entry's early and late value.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.game import Game
from plytune.engines.game.history import Variation
from plytune.engines.kernels.interface import EARLIEST, MAX_MOVES, NO_MOVE, Position, is_calm, play, tactical_moves
from plytune.engines.kernels.marks import kernel
from plytune.engines.search import features
from plytune.engines.search.searcher import position_key
from plytune.tuner.formats.labelled.positions import Labelled
from plytune.tuner.optimizers.space import Space
from plytune.tuner.play.positions import PROBE, list_features
from plytune.tuner.support.games import Integers

NO_GAME = -1
MAX_SCORE = 1e30  # which a mate counts as


class Rows(NamedTuple):
    """The quiet positions of a batch."""

    features: Any  # a CSR matrix, for the player to move
    results: NDArray[np.float32]  # as `Labelled` has them
    scores: NDArray[np.float32]
    games: Integers  # or NO_GAME
    turns: NDArray[np.bool_]

    def cut(self, rows: slice) -> "Rows":
        return Rows._make(part[rows] for part in self)


class Found(NamedTuple):
    """All that a fit needs of a batch."""

    rows: Rows
    keys: Integers  # of its positions, quiet or not, and of its openings
    whole_games: Integers  # the number and the set opening of each
    skipped: int  # positions that are not quiet


@kernel
def scan_positions(
    start: Position, moves: list[int], scratch: list[int], marks: list[int], keys: list[int], row: int
) -> None:
    """From `row` on, note each position's key, and mark those where a search would still try a tactical move."""
    position = start
    for ply in range(len(moves)):
        marks[row + ply] = int(is_calm(position) and tactical_moves(position, scratch, 0) > 0)
        keys[row + ply] = position_key(position)
        if moves[ply] != NO_MOVE:
            position = play(position, moves[ply])


def features_of(game: Game, space: Space, batch: list[Labelled]) -> Found:
    """The features of some games or positions. The game must be `running`."""
    # Features are listed before each move, so a position alone is given one.
    variations = [Variation(one.variation.end, (NO_MOVE,)) if one.is_position else one.variation for one in batch]
    lengths = np.array([len(variation.moves) for variation in variations], np.int64)
    first_plies = [one.first_ply for one in batch]
    rows, entries, _ = list_features(game, space, variations, first_plies)
    has_tactics, keys = _scanned(game, variations, len(rows))
    is_calm = rows[:, features.IS_CALM] > 0
    is_quiet = is_calm & ~has_tactics

    def for_each_ply(values: list[Any], dtype: type) -> Any:
        return np.repeat(np.array(values, dtype), lengths)

    quiet = Rows(
        _matrix(space, rows[is_calm], entries)[is_quiet[is_calm]],
        for_each_ply([one.result for one in batch], np.float32)[is_quiet],
        for_each_ply([min(max(one.score, -MAX_SCORE), MAX_SCORE) for one in batch], np.float32)[is_quiet],
        for_each_ply([NO_GAME if one.game is None else one.game for one in batch], np.int64)[is_quiet],
        rows[is_quiet, features.TURN] > 0,
    )
    is_played = np.arange(len(rows)) >= np.repeat(np.cumsum(lengths) - lengths + first_plies, lengths)
    whole_games = np.array([(one.game, one.set_opening) for one in batch if not one.is_position], np.int64)
    seen = np.concatenate([keys[is_played], _opening_identities(game, batch)])
    return Found(quiet, np.unique(seen), whole_games.reshape(-1, 2), int(is_played.sum() - is_quiet.sum()))


def _matrix(space: Space, calm: Integers, entries: Integers) -> Any:
    frozen = calm[:, features.FIRST_VALUE, None]
    probed = calm[:, features.FIRST_VALUE + 1 :]
    terms = sparse.csr_array(np.hstack([(probed - frozen) / (PROBE * SCALE), frozen / SCALE]))
    matrix = sparse.hstack([terms, _table_columns(space, calm, entries)], format="csr", dtype=np.float32)
    parts = matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return sparse.csr_array(parts, shape=matrix.shape)


def _scanned(game: Game, variations: list[Variation], plies: int) -> tuple[Any, Integers]:
    """Whether each position has tactics, and its key."""
    scan, convert = game.chooser.kernel_for(scan_positions)
    marks, keys = np.zeros(plies, np.int64), np.zeros(plies, np.int64)
    scratch, row = convert([0] * MAX_MOVES), 0
    for start, moves in variations:
        scan(game.evaluation.attached(start), convert(moves), scratch, marks, keys, row)
        row += len(moves)
    return marks > 0, keys


def _opening_identities(game: Game, batch: list[Labelled]) -> Integers:
    """A number for each game's opening, whichever moves reach it. In a user's rules, a key may depend on the moves."""
    openings = (Variation(one.variation.start, one.variation.moves[: one.first_ply]) for one in batch)
    return np.array(game.rules.identities(openings), np.int64)


def _table_columns(space: Space, calm: Integers, entries: Integers) -> Any:
    """The features of the tables: two columns for each entry, of which a table with one phase uses the first."""
    shared = space.tables.shared(entries)
    numbers = np.where(shared < 0, ~shared, shared)
    signs = np.where(shared < 0, -1.0, 1.0)
    rows = np.repeat(np.arange(len(calm)), calm[:, features.ENTRY_COUNT])
    early = np.where(space.tables.has_one_phase[numbers], 1, calm[rows, features.PHASE] / EARLIEST)
    values = np.r_[signs * early, signs * (1 - early)]
    places = np.r_[rows, rows], np.r_[2 * numbers, 2 * numbers + 1]
    matrix = sparse.csr_array((values, places), shape=(len(calm), 2 * len(space.tables.start)))
    matrix.eliminate_zeros()
    return matrix
