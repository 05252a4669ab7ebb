"""Dividing the rows of a fit into those that are fitted and those that test it, so that no game is on both sides."""

from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from plytune.engines.support.errors import InputError
from plytune.tuner.formats.labelled.examples import Block
from plytune.tuner.learning.relatives import Relatives
from plytune.tuner.support.games import Integers

HELD_OUT, VALIDATION, TRAINING = range(3)  # the parts of the games
VALIDATION_SHARE = 0.1
STRETCHES, LONGEST_STRETCH = 100, 1000
IN_ORDER_SHARE = 0.25  # of the rows. If so many have their nearest row next to them, the games are in order
COPIED_SHARE = 0.25  # of the rows. If so many repeat one of another stretch, games were copied. Openings are fewer
AMPLE_GAMES = 100  # for each weight. With that many, the fit cannot learn any game by heart
LARGEST_FAMILY = 0.2  # of the rows. With a larger one, they differ too little to be told apart
COPY_ROWS = 5  # shorter games may be equal by chance


class Grouping(Enum):
    """The kind of group of rows that is held out as a whole."""

    GAMES = "games"
    STRETCHES = "stretches"  # of neighbouring rows, where the games are in order or the rows are unrelated
    FAMILIES = "families"  # of alike rows, where the games are shuffled


class Split(NamedTuple):
    parts: list[Any]  # each row's part, block by block
    grouping: Grouping
    is_ample: bool
    relatives: Relatives | None = None  # where no games can be kept for validation, as they are too few or unknown


def split_rows(blocks: list[Block], is_free: Any, held_out: float, seed: int) -> Split:
    if blocks[0].games is not None:
        games = _games(blocks)
        is_ample = games.max() + 1 >= AMPLE_GAMES * is_free.sum()
        parts = _parts(blocks, games, held_out, VALIDATION_SHARE, seed)
        can_validate = any(VALIDATION in part for part in parts)
        return Split(parts, Grouping.GAMES, is_ample, None if can_validate else Relatives(blocks, is_free, seed))
    rows = sum(len(block.results) for block in blocks)
    relatives = Relatives(blocks, is_free, seed)
    length = min(max(1, rows // STRETCHES), LONGEST_STRETCH)
    groups, grouping = np.arange(rows) // length, Grouping.STRETCHES
    is_ample = rows / relatives.rows_per_game() >= AMPLE_GAMES * is_free.sum()
    if is_ample or (relatives.share_in_order() >= IN_ORDER_SHARE and _copied_share(blocks, groups) < COPIED_SHARE):
        return Split(_parts(blocks, groups, held_out, VALIDATION_SHARE, seed), grouping, is_ample)
    families = np.unique(relatives.families(), return_inverse=True)[1]
    if np.bincount(families).max() <= LARGEST_FAMILY * rows:
        groups, grouping = families, Grouping.FAMILIES
    return Split(_parts(blocks, groups, held_out, 0, seed), grouping, False, relatives)


def _games(blocks: list[Block]) -> Integers:
    """Each row's game, numbered from 0. Games with the same rows are one, whatever the data calls them."""
    games = np.unique(np.concatenate([block.games for block in blocks]), return_inverse=True)[1]
    row_hashes = _row_hashes(blocks) % 2**32  # so that their sums are exact
    _, firsts, copies = np.unique(np.bincount(games, row_hashes), return_index=True, return_inverse=True)
    originals = np.where(np.bincount(games) >= COPY_ROWS, firsts[copies], np.arange(len(copies)))
    return np.unique(originals, return_inverse=True)[1][games]


def _copied_share(blocks: list[Block], groups: Integers) -> float:
    """The share of the rows that repeat a row of an earlier group."""
    _, firsts, copies = np.unique(_row_hashes(blocks), return_index=True, return_inverse=True)
    return float(np.mean(groups[firsts[copies]] != groups))


def _row_hashes(blocks: list[Block]) -> Integers:
    """A number for each row, from its features and its result."""
    mixers = np.random.default_rng(0).random((blocks[0].features.shape[1], 2), np.float32)
    mixed = np.concatenate([block.features @ mixers + block.results[:, None] for block in blocks])
    return mixed.view(np.int64).ravel()


def _parts(blocks: list[Block], groups: Integers, held_out: float, validation: float, seed: int) -> list[Any]:
    """Give each part its share of the groups, which are numbered from 0."""
    count = int(groups.max()) + 1
    if count < 2:
        raise InputError("it has only one game, but whole games are held out to test the fit, so it needs more")
    ranks = np.random.default_rng(seed).permutation(count)
    held = min(max(1, round(held_out * count)), count - 1)
    parts = np.digitize(ranks, [held, held + int(validation * (count - held))]).astype(np.int8)
    return np.split(parts[groups], np.cumsum([len(block.results) for block in blocks])[:-1])
