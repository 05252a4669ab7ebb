"""The positions of exploring games, rebuilt from their logs for a learner."""

from collections.abc import Iterable, Sequence

import numpy as np

from plytune.engines.evaluation.terms import SCALE, SCORE_SO_FAR
from plytune.engines.game.game import Game
from plytune.engines.game.history import Variation
from plytune.engines.game.transcript import GameLog
from plytune.engines.kernels.interface import EARLIEST, MAX_ENTRIES
from plytune.engines.kernels.move_log import LARGEST_VALUE, STORED_NO_VALUE
from plytune.engines.kernels.weights import Weights
from plytune.engines.search import features
from plytune.engines.search.batch import is_random_ply
from plytune.engines.search.endings import FINISHED
from plytune.tuner.optimizers.base import Positions
from plytune.tuner.optimizers.space import Space
from plytune.tuner.play.arena import Arena
from plytune.tuner.support.games import Games, Integers, Reals, starter_results

PROBE = 100  # a term's amount is measured with this weight, so that rounding to thousandths loses little


def probe_weights(space: Space) -> list[Weights]:
    """Sets of weights: the first with every tuned weight at 0, and then one with each of them switched on."""
    return space.scaled_terms(np.vstack([0 * space.start, PROBE * np.eye(len(space.names))]))


def read_positions(arena: Arena, space: Space, games: Games, logs: Sequence[GameLog]) -> Positions:
    """The positions of these games, for a learner. Each term's amount is measured with the game's own evaluation."""
    ends = np.concatenate([[0], np.cumsum(games["plies"], dtype=np.int64)])
    with arena.game.running():
        variations = arena.game.rules.own_variations(logs)
        rows, entries, margins = list_features(arena.game, space, variations, games["opening_plies"].tolist())
    signs = 1 - 2 * rows[:, features.TURN]
    values = np.frombuffer(b"".join(log.values for log in logs), "<i4")
    seeds = np.repeat(games["seed"], games["plies"])
    plies = np.arange(ends[-1]) - np.repeat(ends[:-1], games["plies"])  # counted within each game
    calm = np.flatnonzero(rows[:, features.IS_CALM])
    frozen_values = rows[calm, features.FIRST_VALUE]
    probed = rows[calm, features.FIRST_VALUE + 1 :]
    wins = np.where(abs(values) == LARGEST_VALUE, np.inf, 1)
    found: Reals = np.where(values == STORED_NO_VALUE, np.nan, wins * values / SCALE)  # for the player to move
    players = arena.game.rules.players
    views = np.zeros(len(calm), np.int64)
    if players == 1:
        results, found = _final_values(space, games, found, ends)[None], found[None]
    elif players == 2:
        results, found = starter_results(games)[None].astype(float), found[None] * signs
    else:
        is_own = rows[:, features.SEAT] == np.arange(players)[:, None]
        results, found, views = margins.T.astype(float), np.where(is_own, found, np.nan), rows[calm, features.VIEWER]
    return Positions(
        game_ends=ends,
        results=np.ascontiguousarray(results),
        values=found,
        views=views,
        is_random=np.asarray(is_random_ply(seeds, plies, arena.random_percent)),  # type: ignore[arg-type]
        plies=calm,
        signs=signs[calm],
        early_shares=rows[calm, features.PHASE] / EARLIEST,
        frozen_values=frozen_values / SCALE,
        amounts=(probed - frozen_values[:, None]) / (PROBE * SCALE),
        entry_counts=rows[calm, features.ENTRY_COUNT],
        entries=entries,
    )


def _final_values(space: Space, games: Games, found: Reals, ends: Integers) -> Reals:
    """What a lone player's scores count for. A game that did not finish is worth what its last search expected."""
    values: Reals = games["view"] / SCALE * space.named(space.start)[SCORE_SO_FAR.name]
    for game in np.flatnonzero(games["ending"] != FINISHED):
        own = found[ends[game] : ends[game + 1]]
        values[game] = [values[game], *own[np.isfinite(own)]][-1]
    return values


def list_features(
    game: Game, space: Space, variations: Sequence[Variation], first_plies: Iterable[int]
) -> tuple[Integers, Integers, Integers]:
    """A row of features for the position before each move, the calm positions' entries, and each game's margins."""
    weights = probe_weights(space)
    plies = sum(len(variation.moves) for variation in variations)
    rows = np.zeros((plies, features.FIRST_VALUE + len(weights)), np.int64)
    entries = np.empty(plies * MAX_ENTRIES, np.int64)
    scratch = np.zeros(MAX_ENTRIES, np.int64)
    has_tables = int(len(space.tables.start) > 0)
    margins = np.zeros((len(variations), game.rules.players), np.int64)
    row = end = 0
    kernel, convert = game.chooser.kernel_for(features.list_features)
    own_weights = game.chooser.rows_of(weights)
    for (start, moves), first_ply, own_margins in zip(variations, first_plies, margins, strict=True):
        found = features.Features(rows, entries, scratch, has_tables, own_margins)  # type: ignore[arg-type]
        end = kernel(game.evaluation.attached(start), convert(moves), first_ply, own_weights, found, row, end)
        row += len(moves)
    return rows, entries[:end], margins
