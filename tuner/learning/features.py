"""Turning labelled positions into rows of features, by the game's own evaluation.

The columns are the tuned terms, then all that the frozen terms give, and then each table entry's early and late value.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.game import Game
from plytune.engines.game.history import Variation
from plytune.engines.kernels.interface import EARLIEST, MAX_MOVES, Position, is_calm, play, tactical_moves
from plytune.engines.kernels.marks import kernel
from plytune.engines.search import features
from plytune.engines.search.searcher import position_key
from plytune.tuner.formats.labelled.examples import Examples
from plytune.tuner.formats.labelled.positions import Labelled
from plytune.tuner.optimizers.space import Space
from plytune.tuner.play.positions import PROBE, list_features
from plytune.tuner.support.games import Integers
from plytune.tuner.support.progress import Progress, Status

BATCH_PLIES = 8192


@kernel
def scan_positions(
    start: Position, moves: list[int], scratch: list[int], marks: list[int], keys: list[int], row: int
) -> None:
    """From `row` on, note each position's key, and mark those where a search would still try a tactical move."""
    position = start
    for ply in range(len(moves)):
        marks[row + ply] = int(is_calm(position) and tactical_moves(position, scratch, 0) > 0)
        keys[row + ply] = position_key(position)
        position = play(position, moves[ply])


def examples_of(game: Game, space: Space, labelled: Iterable[Labelled], progress: Progress) -> Examples:
    examples = Examples()
    batch: list[Labelled] = []
    plies = done = 0
    with game.running():
        for one in labelled:
            start, moves = one.variation
            # Features are listed before each move, so a position alone is given any move.
            if not moves and one.game is None:
                moves = tuple(game.rules.moves(start)[:1])
                if not moves:
                    examples.skipped += 1
            batch.append(one._replace(variation=Variation(start, moves)))
            plies += len(moves)
            if plies >= BATCH_PLIES:
                _add(examples, game, space, batch)
                done += plies
                progress(Status("reading", done, 0, done, "positions"))
                batch, plies = [], 0
        if plies:
            _add(examples, game, space, batch)
    return examples


def _add(examples: Examples, game: Game, space: Space, batch: list[Labelled]) -> None:
    variations = [one.variation for one in batch]
    first_plies = [one.first_ply for one in batch]
    rows, entries, _ = list_features(game, space, variations, first_plies)
    lengths = [len(variation.moves) for variation in variations]
    is_calm = rows[:, features.IS_CALM] > 0
    has_tactics, keys = _scanned(game, variations, len(rows))
    calm, is_kept = rows[is_calm], ~has_tactics[is_calm]
    frozen = calm[:, features.FIRST_VALUE, None]
    probed = calm[:, features.FIRST_VALUE + 1 :]
    terms = sparse.csr_array(np.hstack([(probed - frozen) / (PROBE * SCALE), frozen / SCALE]))
    matrix = sparse.hstack([terms, _table_columns(space, calm, entries)], format="csr")
    results = np.repeat([one.result for one in batch], lengths)[is_calm]
    for_mover = np.where(calm[:, features.TURN], 1 - results, results)
    games = None
    if batch[0].game is not None:
        games = np.repeat(np.array([one.game for one in batch]), lengths)[is_calm][is_kept]
    examples.add(matrix[is_kept], for_mover[is_kept], games, turns=calm[is_kept, features.TURN] > 0)
    is_played = np.concatenate([np.arange(plies) >= first for plies, first in zip(lengths, first_plies, strict=True)])
    examples.keys += [keys[is_played], _opening_identities(game, batch)]
    examples.skipped += len(rows) - int(is_kept.sum()) - sum(map(min, first_plies, lengths))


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
