"""The engine's signature: the nodes that a fixed set of games takes.

A change to the rules, evaluation, search or openings changes it, and a refactoring or a speed-up does not.
"""

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from plytune.engines.base.game import Game
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings
from plytune.tuner.play.arena import Arena, load
from plytune.tuner.support.games import Games
from plytune.tuner.support.progress import doing
from plytune.tuner.support.schedule import Stream, opening_seeds, schedule


@cache
def signature(game: Game) -> int:
    """Count the nodes of the fixed games. One side has a depth and one a node limit, to use the whole search."""
    if game.signature_games is None:
        return 0
    pairs, plies, nodes = game.signature_games
    shallow, deep = SearchSettings(depth=2), SearchSettings(depth=MAX_DEPTH, nodes=nodes)
    arena = replace(Arena.default(game), player_search=shallow, opponent_search=deep, max_plies=plies)
    with doing(f"preparing {game.label}, which the first time includes compiling it"):
        return int(_self_play(arena, pairs)["nodes"].sum())


class Bench:
    """The signature and speed of some games, which are measured when it is made."""

    def __init__(self, games: Iterable[Game]) -> None:
        self._rows = {game.name: {"signature": signature(game)} | _speed(game) for game in games}

    def table(self) -> dict[str, Any]:
        return self._rows

    def text(self) -> str:
        line = "{:<10} {signature:>10} {depth:>6} {games_per_second:>10,.1f} {nodes_per_second:>12,.0f}"
        heading = f"{'game':<10} {'signature':>10} {'depth':>6} {'games/s':>10} {'nodes/s':>12}"
        return "\n".join([heading, *(line.format(name, **row) for name, row in self._rows.items())])


def _speed(game: Game) -> dict[str, float]:
    """Games and nodes a second on one core, at the game's default depth, over at least a second of CPU time."""
    load(arena := Arena.default(game))
    pairs = 1
    while True:
        started = time.process_time()
        games = _self_play(arena, pairs)
        if (spent := time.process_time() - started) >= 1:
            rates = {"games_per_second": len(games) / spent, "nodes_per_second": int(games["nodes"].sum()) / spent}
            return {"depth": arena.player_search.depth} | rates
        pairs *= 2


def _self_play(arena: Arena, pairs: int) -> Games:
    every_term_on = arena.game.scaled(arena.game.trial_weights())
    openings = opening_seeds(0, Stream.MATCH, 0, pairs)
    games = schedule(0, Stream.MATCH, 0, np.zeros((pairs, 2), np.int64), openings, paired=True)
    arena.play(np.array([every_term_on]), games)
    return games
