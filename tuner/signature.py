"""The engine's signature: the nodes that a fixed set of games takes.

A change to the rules, evaluation, search or openings changes it, and a refactoring or a speed-up does not.
"""

import time
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from plytune.engines.adapters.outside_game import ClosedGame
from plytune.engines.game import Game
from plytune.engines.searcher import MAX_DEPTH, SearchSettings
from plytune.tuner.arena import Arena, load
from plytune.tuner.schedule import Games, Stream, opening_seeds, schedule

COMPILED_TRIAL = 2, 120, 1000  # pairs of games, plies, and nodes a move
PLAIN_TRIAL = 1, 20, 100


class Speed(NamedTuple):
    depth: int
    games_per_second: float
    nodes_per_second: float


@cache
def signature(game: Game[Any]) -> int:
    """One side searches as shallow tuning does and the other with a node limit, so every technique takes part."""
    if isinstance(game, ClosedGame):
        return 0  # we search nothing in it, and a run knows its programs by their hashes
    pairs, plies, nodes = COMPILED_TRIAL if game.compiled else PLAIN_TRIAL
    shallow, deep = SearchSettings(depth=2), SearchSettings(depth=MAX_DEPTH, nodes=nodes)
    arena = replace(Arena.usual(game), player_search=shallow, opponent_search=deep, max_plies=plies)
    return int(_self_play(arena, pairs)["nodes"].sum())


def measure_speed(game: Game[Any], seconds: float) -> Speed:
    """Games at the game's usual depth on one core, for about that much CPU time."""
    arena = Arena.usual(game)
    load(arena)
    pairs = 1
    while True:
        started = time.process_time()
        games = _self_play(arena, pairs)
        if (spent := time.process_time() - started) >= seconds / 2:
            return Speed(arena.player_search.depth, len(games) / spent, int(games["nodes"].sum()) / spent)
        pairs *= 2


def _self_play(arena: Arena, pairs: int) -> Games:
    every_term_on = arena.game.scaled(arena.game.busy_weights())
    openings = opening_seeds(0, Stream.MATCH, 0, pairs)
    games = schedule(0, Stream.MATCH, 0, np.zeros((pairs, 2), np.int64), openings, paired=True)
    arena.play(np.array([every_term_on]), games)
    return games
