"""The search's speed in the built-in games, beside the signature that shows which engine was measured."""

import time
from collections.abc import Iterable
from typing import Any

from plytune.engines.game.game import Game
from plytune.engines.search.searcher import SearchSettings
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.signature import self_play, signature

BENCH_SECONDS = 1  # of CPU time, at least, for measuring a game's speed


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
    """Games and nodes a second on one core, at the game's default depth, over at least `BENCH_SECONDS`."""
    arena, search = Arena.default(game), SearchSettings(depth=game.defaults.depth)
    arena.load()
    pairs = 1
    while True:
        started = time.process_time()
        games = self_play(arena, (search, search), pairs, {})
        spent = time.process_time() - started
        if spent >= BENCH_SECONDS:
            rates = {"games_per_second": len(games) / spent, "nodes_per_second": int(games["nodes"].sum()) / spent}
            return {"depth": search.depth} | rates
        pairs *= 2
