"""The engine's signature: the nodes that a fixed set of games takes.

A change to the rules, evaluation, search or openings changes it, and a refactoring or a speed-up does not. Each
table, the selective search, the endgame tables and `mcts` have their own, since those games use none of them.
"""

import random
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from plytune.engines.evaluation.search_weights import SEARCH_TERMS
from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.game.game import Game
from plytune.engines.game.monte_carlo import MCTS
from plytune.engines.game.player import Player
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.matches import match_schedule
from plytune.tuner.play.player import monte_carlo
from plytune.tuner.support.games import Games
from plytune.tuner.support.progress import doing
from plytune.tuner.support.schedule import Stream, opening_seeds

SEARCH, SELECTIVE, ENDGAMES, TABLE = "search", "selective", "endgames", "table"
SELECTIVE_NODES = 4  # times the usual, since some techniques begin only at a depth
ENDGAME_NODES = 30  # a move. The work goes into more games instead, since few come down to the last pieces


@cache
def signature(game: Game) -> int:
    """Count the nodes of the fixed games. One side has a depth and one a node limit, to use the whole search."""
    if game.chooser.signature_games is None:
        return 0
    pairs, plies, nodes = game.chooser.signature_games
    with doing(f"preparing {game.label}, which the first time includes compiling it"):
        return int(_fixed_games(game, pairs, plies, nodes)["nodes"].sum())


def parts_used(search: SearchSettings, tables: Iterable[str]) -> Iterator[str]:
    """The parts beyond the plain search that a player uses, who has these search settings and tables."""
    if search.is_selective:
        yield SELECTIVE
    if search.endgames:
        yield f"{ENDGAMES} {search.endgames}"
    for name in tables:
        yield f"{TABLE} {name}"


@cache
def part_signature(game: Game, part: str) -> int:
    """The signature of a part, by its name. Beyond the search, it is a checksum of fixed games that use the part."""
    if part == SEARCH or game.chooser.signature_games is None:
        return signature(game)
    pairs, plies, nodes = game.chooser.signature_games
    kind, _, detail = part.partition(" ")
    with doing(f"preparing {game.label}, which the first time includes compiling it"):
        if kind == SELECTIVE:
            both = zip(game.evaluation.search_terms, SEARCH_TERMS, strict=True)
            every_technique = {own.name: own.start or usual.start or usual.step for own, usual in both}
            return _checksum(_fixed_games(game, pairs, plies, SELECTIVE_NODES * nodes, every_technique, selective=True))
        if kind == MCTS:
            search = SearchSettings(depth=MAX_DEPTH, nodes=nodes)
            players = [Player(monte_carlo(game, rave), Weights(), search) for rave in (False, True)]
            return _checksum(_played(replace(Arena.default(game), max_plies=plies), players, pairs))
        if kind == ENDGAMES:
            size, endgames = int(detail), game.rules.endgame_tables()
            games = _fixed_games(game, nodes // ENDGAME_NODES, game.defaults.max_plies, ENDGAME_NODES, endgames=size)
            return zlib.crc32(endgames.load(size) if endgames else b"", _checksum(games))
        chance = random.Random(0)
        sizes = {table.name: table.size * table.phases for table in game.evaluation.tables if table.name == detail}
        tables = {name: [round(2 * chance.random() - 1, 3) for _ in range(size)] for name, size in sizes.items()}
        return _checksum(_fixed_games(game, pairs, plies, nodes, tables))


def _fixed_games(
    game: Game, pairs: int, plies: int, nodes: int, more_weights: NamedWeights | None = None, **settings: Any
) -> Games:
    searches = SearchSettings(depth=2, **settings), SearchSettings(depth=MAX_DEPTH, nodes=nodes, **settings)
    return self_play(replace(Arena.default(game), max_plies=plies), searches, pairs, more_weights or {})


def _checksum(games: Games) -> int:
    return zlib.crc32(ascii(games[["nodes", "fingerprint"]].tolist()).encode())


def self_play(arena: Arena, searches: Sequence[SearchSettings], pairs: int, more_weights: NamedWeights) -> Games:
    every_term_on = arena.game.evaluation.scaled({**arena.game.evaluation.trial_weights(), **more_weights})
    return _played(arena, [Player(arena.game.chooser, every_term_on, search) for search in searches], pairs)


def _played(arena: Arena, players: Sequence[Player], pairs: int) -> Games:
    games = match_schedule(0, Stream.MATCH, 0, opening_seeds(0, Stream.MATCH, 0, pairs), arena.seating)
    arena.play(players, games)
    return games
