"""A player for a user's own program, which asks it for one move at a time."""

import time
from contextlib import closing
from dataclasses import replace
from typing import Any

from plytune.engines.game.agent import Agent
from plytune.engines.game.history import GameHistory
from plytune.engines.game.player import Seat
from plytune.engines.support.errors import Failure
from plytune.engines.user.embedded import NO_LIMIT_MS, checked_ms
from plytune.tuner.play.player import NamedPlayer

LEAST_MS = 0.001  # since 0 is no limit
TABLE_MB = 1  # each move begins with an empty table, and a large one takes too long to clear


class GuestPlayer:
    """A player in your own program. It follows one game at a time, from the positions that it is shown."""

    def __init__(self, player: NamedPlayer, seed: int) -> None:
        """Compiles or loads all that a move needs, so that no move's time is spent on it."""
        self._player, self._seed = player, seed
        self._game = player.file.game
        with self._game.running():
            self._guest = self._game.rules.guest(self._game.running)
            player.check()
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
        """An agent for one move. A time lifts the config's limits, but not the player's own."""
        player, search = self._player, self._player.search
        if time_ms is not None:
            limit: dict[str, Any] = {"time_ms": min(time_ms, player.settings.get("time_ms") or time_ms)}
            limit["table_mb"] = player.settings.get("table_mb", TABLE_MB)
            search = replace(search, **limit) if player.has_own_limit else search.changed(limit)
        return player.chooser.new_agent(player.weights, search, Seat(self._seed, side=side))
