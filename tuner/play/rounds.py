"""Playing a round: the games that are scheduled together, such as a generation, a verdict or a pairing."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from plytune.engines.game.player import Player
from plytune.engines.game.transcript import GameLog
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.pool import GamePool
from plytune.tuner.support.games import Games, Integers


class Played(NamedTuple):
    """Some of a round's games, whose rows now have their outcomes."""

    places: Integers
    logs: Sequence[GameLog]  # stored games come with theirs only if a learner needs them
    is_new: bool  # False for games that were read from the store


class StoredRound(Protocol):
    def restore(self, games: Games, with_logs: bool) -> Played:
        """Fill in those of the scheduled games that have been played before."""

    def add(self, played: Played, games: Games, seconds_per_game: float) -> None: ...


def play_round(
    pool: GamePool, arena: Arena, players: Sequence[Player], games: Games, stored: StoredRound | None = None
) -> Iterator[Played]:
    """Play `games` in place, and yield them as they end. A stored game is never played again."""
    missing = np.arange(len(games))
    if stored:
        restored = stored.restore(games, with_logs=arena.exploring)
        missing = np.delete(missing, restored.places)
        yield restored
    for batch in pool.play(arena, players, games[missing]):
        played = Played(missing[batch.offset : batch.offset + len(batch.games)], batch.logs, is_new=True)
        games[played.places] = batch.games
        if stored:
            stored.add(played, batch.games, batch.seconds_per_game)
        yield played


def all_logs(round_: Iterable[Played]) -> list[GameLog]:
    """Play a round to its end, and return its logs in the order of the schedule."""
    logs: dict[int, GameLog] = {}
    for played in round_:
        logs.update(zip(played.places.tolist(), played.logs, strict=False))
    return [logs[place] for place in sorted(logs)]


def ordered_pairs(round_: Iterable[Played], games: Games, pair_games: int = 2) -> Iterator[Games]:
    """Each pair of a round's games, once it and all earlier ones have ended. So workers cannot change the order."""
    has_ended, due = np.zeros(len(games), bool), 0
    for played in round_:
        has_ended[played.places] = True
        while due < len(games) and has_ended[due : due + pair_games].all():
            yield games[due : due + pair_games]
            due += pair_games
