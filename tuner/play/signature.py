"""The engine's signature: the nodes that a fixed set of games takes.

A change to the rules, evaluation, search or openings changes it, and a refactoring or a speed-up does not. Each
table, the selective search and the endgame tables have a signature of their own, since those games use none of them.
"""

import random
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from plytune.engines.base.game import Game
from plytune.engines.core.terms import Weights
from plytune.engines.search.search_weights import SEARCH_TERMS
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings
from plytune.tuner.play.arena import Arena, load
from plytune.tuner.support.games import Games
from plytune.tuner.support.progress import doing
from plytune.tuner.support.schedule import Stream, opening_seeds, schedule

SEARCH, SELECTIVE, ENDGAMES, TABLE = "search", "selective", "endgames", "table"
SELECTIVE_NODES = 4  # times the usual, since some techniques begin only at a depth
ENDGAME_NODES = 30  # a move. The work goes into more games instead, since few come down to the last pieces


@cache
def signature(game: Game) -> int:
    """Count the nodes of the fixed games. One side has a depth and one a node limit, to use the whole search."""
    if game.signature_games is None:
        return 0
    pairs, plies, nodes = game.signature_games
    with doing(f"preparing {game.label}, which the first time includes compiling it"):
        return int(_self_play(_fixed_arena(game, plies, nodes), pairs)["nodes"].sum())


def parts_used(search: Mapping[str, Any], tables: Iterable[str]) -> Iterator[str]:
    """The parts beyond the plain search that a player uses, who has these search settings and tables."""
    if search.get("selective"):
        yield SELECTIVE
    if search.get("endgames"):
        yield f"{ENDGAMES} {search['endgames']}"
    for name in tables:
        yield f"{TABLE} {name}"


@cache
def part_signature(game: Game, part: str) -> int:
    """The signature of a part, by its name. Beyond the search, it is a checksum of fixed games that use the part."""
    if part == SEARCH or game.signature_games is None:
        return signature(game)
    pairs, plies, nodes = game.signature_games
    kind, _, detail = part.partition(" ")
    with doing(f"preparing {game.label}, which the first time includes compiling it"):
        if kind == SELECTIVE:
            starts = game.search_starts()
            every_technique = {term.name: starts[term.name] or term.start or term.step for term in SEARCH_TERMS}
            arena = _fixed_arena(game, plies, SELECTIVE_NODES * nodes, selective=True)
            return _checksum(_self_play(arena, pairs, every_technique))
        if kind == ENDGAMES:
            arena = _fixed_arena(game, game.defaults.max_plies, ENDGAME_NODES, endgames=int(detail))
            content = game.endgames_for(arena.player_search)
            return zlib.crc32(content, _checksum(_self_play(arena, nodes // ENDGAME_NODES)))
        chance = random.Random(0)
        sizes = {table.name: table.size * table.phases for table in game.tables if table.name == detail}
        tables = {name: [round(2 * chance.random() - 1, 3) for _ in range(size)] for name, size in sizes.items()}
        return _checksum(_self_play(_fixed_arena(game, plies, nodes), pairs, tables))


def _fixed_arena(game: Game, plies: int, nodes: int, **settings: Any) -> Arena:
    shallow, deep = SearchSettings(depth=2, **settings), SearchSettings(depth=MAX_DEPTH, nodes=nodes, **settings)
    return replace(Arena.default(game), player_search=shallow, opponent_search=deep, max_plies=plies)


def _checksum(games: Games) -> int:
    return zlib.crc32(ascii(games[["nodes", "fingerprint"]].tolist()).encode())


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


def _self_play(arena: Arena, pairs: int, more_weights: Weights | None = None) -> Games:
    every_term_on = arena.game.scaled({**arena.game.trial_weights(), **(more_weights or {})})
    openings = opening_seeds(0, Stream.MATCH, 0, pairs)
    games = schedule(0, Stream.MATCH, 0, np.zeros((pairs, 2), np.int64), openings, paired=True)
    arena.play(np.array([every_term_on]), games)
    return games
