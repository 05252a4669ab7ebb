"""The fast path: whole batches of games in the compiled loop."""

from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from plytune.engines.core.compiler import compiled, native, native_buffer
from plytune.engines.core.kernels import BITS_63
from plytune.engines.core.move_log import MAX_MOVE_BYTES, VALUE_BYTES
from plytune.engines.search.batch import Referee, SearchState, play_games
from plytune.engines.search.compiled_engine import native_searcher
from plytune.engines.search.searcher import new_searcher
from plytune.tuner.support.games import Games, Integers

if TYPE_CHECKING:
    from plytune.tuner.play.arena import Arena


def play_compiled(arena: "Arena", weights: Integers, games: Games) -> list[bytes]:
    """Fill in the outcomes of `games`, and return their logs."""
    rules = arena.game.rules()

    def play_from(start: Any, batch: Games) -> list[bytes]:
        log = np.empty(len(batch) * arena.max_plies * (MAX_MOVE_BYTES + VALUE_BYTES), np.uint8)
        loop: Any = compiled(play_games, type(start))
        loop(start, *native_searches(arena), weights, batch, log)
        ends = [0, *batch["log_end"].tolist()]
        moves = log[: ends[-1]].tobytes()
        return [moves[begin:end] for begin, end in pairwise(ends)]

    if arena.book is None or not len(games):
        return play_from(rules.start(), games)
    logs = []
    for same_opening in np.split(games, np.flatnonzero(np.diff(games["opening"])) + 1):
        opening = arena.book.opening(int(same_opening["opening"][0]))
        logs += [f"{opening}\n".encode() + log for log in play_from(rules.parse_position(opening), same_opening)]
    games["fingerprint"] = (games["fingerprint"] + games["opening_key"]) & BITS_63
    return logs


@lru_cache(maxsize=8)
def native_searches(arena: "Arena") -> tuple[SearchState, SearchState, Referee]:
    """The search states of the player, the opponent and the referee, in native form and kept for later batches."""
    player, opponent = (
        SearchState(
            native_searcher(new_searcher(search, arena.game.endgames_for(search))), native_buffer(search.table_size)
        )
        for search in (arena.player_search, arena.opponent_search)
    )
    referee = arena.conditions.referee()
    opener = SearchState(native(referee.opener.searcher), native_buffer(0))
    return (
        player,
        opponent,
        referee._replace(opener=opener, judge=native(referee.judge), tiebreak=native(referee.tiebreak)),
    )
