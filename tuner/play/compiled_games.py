"""The fast path: whole batches of games between two compiled searches."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from plytune.engines.game.our_search import CompiledSearch
from plytune.engines.game.rules import Conditions
from plytune.engines.game.transcript import GameLog
from plytune.engines.kernels.compiler import native, native_buffer, native_rows
from plytune.engines.kernels.move_log import MAX_MOVE_BYTES, VALUE_BYTES
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.batch import SearchState, play_games
from plytune.engines.search.compiled_engine import native_searcher
from plytune.engines.search.searcher import SearchSettings, new_searcher
from plytune.tuner.support.games import Games

UNPLAYED = -1  # the `log_end` of the games that an error has left
PLIES_AT_ONCE = 1 << 24  # that the kernel is given room to log


class CompiledLoop:
    """The kernel `play_games`, with the search states of the player, the opponent and the referee."""

    def __init__(
        self, chooser: CompiledSearch, conditions: Conditions, search: SearchSettings, opponent_search: SearchSettings
    ) -> None:
        self._chooser, self._rules, self._conditions = chooser, chooser.rules, conditions
        player, opponent = (
            SearchState(native_searcher(new_searcher(own, chooser.endgames(own))), native_buffer(own.table_size))
            for own in (search, opponent_search)
        )
        referee = conditions.referee()
        opener = SearchState(native(referee.opener.searcher), native_buffer(0))
        referee = referee._replace(opener=opener, judge=native(referee.judge), tiebreak=native(referee.tiebreak))
        referee = referee._replace(line=native_buffer(referee.max_plies), values=native_buffer(referee.max_plies))
        self.states = player, opponent, referee

    def play(
        self, weights: Sequence[Weights], games: Games, first_position: Callable[[int], str | None]
    ) -> list[GameLog]:
        """Fill in the outcomes of `games`, and return their logs. An opening's seed may give a `first_position`."""
        rows = native_rows(weights)
        games["log_end"] = UNPLAYED
        logs = []
        if not (len(games) and first_position(int(games["opening"][0]))):
            for some in np.array_split(games, 1 + len(games) * self._conditions.max_plies // PLIES_AT_ONCE):
                logs += self._play_from(self._rules.start(), b"", rows, some)
            return logs
        for alike in np.split(games, np.flatnonzero(np.diff(games["opening"])) + 1):
            opening = first_position(int(alike["opening"][0])) or ""
            logs += self._play_from(self._rules.parse_position(opening), f"{opening}\n".encode(), rows, alike)
        games["fingerprint"] = self._rules.from_book(games["fingerprint"], games["opening_key"])
        return logs

    def _play_from(self, start: Any, heading: bytes, rows: list[list[int]], games: Games) -> list[GameLog]:
        room = np.empty(len(games) * self._conditions.max_plies * (MAX_MOVE_BYTES + VALUE_BYTES), np.uint8)
        kernel, _ = self._chooser.kernel_for(play_games)
        kernel(start, *self.states, rows, games, room)
        bounds = [0, *games["log_end"].tolist()]
        written, from_book = room[: bounds[-1]].tobytes(), bool(heading)
        value_bytes = VALUE_BYTES if self._conditions.exploring else 0  # for each ply, after the game's moves
        logs: list[GameLog] = []
        lengths = games[["plies", "opening_plies"]].tolist()
        for (begin, end), (plies, opening_plies) in zip(pairwise(bounds), lengths, strict=True):
            cut = end - value_bytes * plies
            moves = self._chooser.logged_moves(len(logs), written[begin:cut])
            logs.append(GameLog(heading + moves, from_book, opening_plies, written[cut:end]))
        return logs


compiled_loop = lru_cache(maxsize=8)(CompiledLoop)  # its states are large, and are kept for later batches
