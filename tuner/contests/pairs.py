"""Playing the pairs of one pairing in order. A game that the contest's store has is never played again."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from plytune.engines.game.player import Player
from plytune.engines.game.transcript import GameLog, Notes
from plytune.engines.search.endings import FORFEIT
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.pool import GamePool
from plytune.tuner.stats.elo import SCORES, estimate
from plytune.tuner.stats.sprt import Sprt
from plytune.tuner.store.contest import ContestStore, StoredGames
from plytune.tuner.support.games import GAME_ROW, Games
from plytune.tuner.support.numbers import counted
from plytune.tuner.support.stopping import PermanentFailure

SLOW_GAME_SECONDS = 0.02  # from here on, each game is worth a wait for the disk
SECONDS_BETWEEN_NOTES = 0.2
PAIRS_FOR_ELO = 10  # of fewer, the points say more than an interval


def stored_games(store: ContestStore | None, pairing: int, games: Games) -> StoredGames:
    """Fill in those of the scheduled `games` that the store has, and return them."""
    stored = store.games(pairing) if store else StoredGames(np.zeros(0, np.int64), np.zeros(0, GAME_ROW), [], [])
    if (stored.places >= len(games)).any() or (stored.games["seed"] != games["seed"][stored.places]).any():
        raise PermanentFailure("the stored games are not those that this plytune would play, so it cannot go on")
    games[stored.places] = stored.games
    return stored


def stored_notes(log: GameLog) -> dict[str, Any]:
    return {key: value for key, value in log.notes._asdict().items() if value} | {"from_book": log.from_book}


def ordered_pairs(
    pool: GamePool,
    arena: Arena,
    players: Sequence[Player],
    games: Games,
    store: ContestStore | None = None,
    pairing: int = 0,
) -> Iterator[tuple[Games, list[GameLog], bool]]:
    """Play `games` in place. Yields each pair with its logs once all earlier ones have ended, and whether it is new."""
    stored = stored_games(store, pairing, games)
    logs, due = {}, 0
    for place, moves, notes in zip(stored.places.tolist(), stored.logs, stored.notes, strict=True):
        known = Notes(**{key: notes[key] for key in Notes._fields if key in notes})
        logs[place] = GameLog(moves, bool(arena.book), notes=known)
    missing = np.delete(np.arange(len(games)), stored.places)

    def finished(is_new: bool) -> Iterator[tuple[Games, list[GameLog], bool]]:
        nonlocal due
        while due in logs and due + 1 in logs:
            yield games[due : due + 2], [logs.pop(due), logs.pop(due + 1)], is_new
            due += 2

    yield from finished(is_new=False)
    for batch in pool.play(arena, players, games[missing]):
        places = missing[batch.offset : batch.offset + len(batch.games)]
        games[places] = batch.games
        logs.update(zip(places.tolist(), batch.logs, strict=True))
        if store:
            is_slow = pool.seconds_per_game(arena, players) > SLOW_GAME_SECONDS
            if any(player.chooser.is_outside for player in players):
                for at, log in enumerate(batch.logs):
                    store.add_games(
                        pairing, places[[at]], batch.games[[at]], [log.moves], stored_notes(log), commit=True
                    )
            else:
                store.add_games(pairing, places, batch.games, [log.moves for log in batch.logs], None, commit=is_slow)
        yield from finished(is_new=True)


class LiveScore:
    """The score of a pairing so far, for the line that shows progress."""

    def __init__(self, test: Sprt | None = None) -> None:
        self._test, self._counts, self._forfeits = test, [0] * len(SCORES), 0
        self._note, self._next_note = "", 0.0

    def add(self, lead: int, forfeits: int) -> None:
        """Count a pair in which the player won `lead` more games than it lost."""
        self._counts[lead + 2] += 1
        self._forfeits += forfeits

    def add_pair(self, pair: Games) -> None:
        self.add(int(pair["winner"].sum()), int((pair["ending"] >= FORFEIT).sum()))

    def note(self, afresh: bool = False) -> str:
        if any(self._counts) and (afresh or time.monotonic() >= self._next_note):
            found = estimate(self._counts)
            ratio = []
            if self._test:
                lower, upper = self._test.limits
                ratio = [f"LLR {self._test.llr(self._counts):+.2f} ({lower:+.2f}, {upper:+.2f})"]
            score = f"Elo {round(found.elo):+} ±{found.elo_95:.0f}"
            if (pairs := sum(self._counts)) < PAIRS_FOR_ELO:
                score = f"{np.dot(self._counts, range(len(SCORES))) / 2:g} of {2 * pairs} points"
            self._note = ", ".join([score, *ratio, counted(self._forfeits, "forfeit")])
            self._next_note = time.monotonic() + SECONDS_BETWEEN_NOTES
        return self._note
