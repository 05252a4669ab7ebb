"""A player for a user's own program, which asks it for one move at a time."""

import time
from contextlib import closing
from dataclasses import replace
from typing import Any

from plytune.engines.game.agent import Agent
from plytune.engines.game.history import GameHistory
from plytune.engines.game.player import Seat
from plytune.engines.search.searcher import NO_LIMITS, SearchSettings
from plytune.engines.support.errors import Failure
from plytune.engines.user.embedded import NO_LIMIT_MS, checked_ms
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.player_names import parse_own_settings, split_settings

LEAST_MS = 0.001  # since 0 is no limit
TABLE_MB = 1  # each move begins with an empty table, and a large one takes too long to clear


class GuestPlayer:
    """A player in your own program. It follows one game at a time, from the positions that it is shown."""

    def __init__(self, player: NamedPlayer, seed: int) -> None:
        """Compiles or loads all that a move needs, so that no move's time is spent on it."""
        self._player, self._seed = player, seed
        self._game, self._timed = player.file.game, _timed_search(player)
        with self._game.running():
            self._guest = self._game.rules.guest(self._game.running)
            player.check()
            player.chooser.prepare(player.search)
            self._agent(NO_LIMIT_MS, side=0).close()
            began = time.perf_counter()
            self._agent(NO_LIMIT_MS, side=0).close()
            self._setup_seconds = time.perf_counter() - began

    def choose_move(self, position: Any, seconds: float | None = None) -> Any:
        """A legal move within this time, or else within the limits of the player or its config."""
        deadline = None if seconds is None else time.perf_counter() + checked_ms(seconds) / 1000 - self._setup_seconds

        def choose(history: GameHistory) -> int:
            time_ms = None if deadline is None else max(1000 * (deadline - time.perf_counter()), LEAST_MS)
            with closing(self._agent(time_ms, history.present.turn)) as agent:
                reply = agent.choose(history)
            if reply is None:
                raise Failure(f"{self._player.name} gave no move")
            return reply.move

        return self._guest.answer(position, choose)

    def _agent(self, time_ms: float | None, side: int) -> Agent:
        """An agent for one move."""
        player, search = self._player, self._player.search
        if time_ms is not None:
            search = replace(self._timed, time_ms=min(time_ms, self._timed.time_ms or time_ms))
        return player.chooser.new_agent(player.weights, search, Seat(self._seed, side=side))


def _timed_search(player: NamedPlayer) -> SearchSettings:
    """The settings for moves that are given a time, which lifts all limits but those in the player's name."""
    named = parse_own_settings(split_settings(player.name)[1])
    search = replace(player.search, table_mb=player.settings.get("table_mb", TABLE_MB))
    if player.depth is not None or any(limit in named for limit in NO_LIMITS):
        return search
    return search.changed({"time_ms": NO_LIMIT_MS})
