"""The games of a folder as training data: a contest's games, or a run's tuning games."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from plytune.engines.game.rules import Rules
from plytune.engines.game.transcript import GameLog
from plytune.tuner.formats.labelled.positions import Labelled, Tally
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.schema import RoundKind
from plytune.tuner.support.games import OUTCOMES, outcomes_of, starter_results

BATCH_PLIES = 8192
GAMES_AT_ONCE = 2000  # in memory. It is even, so that no pair is split


class StoredGame(NamedTuple):
    log: GameLog
    result: float  # from 0 to 1, for the side that starts
    pair: int  # both games of a pair have one opening, so they are held out together
    opening_plies: int
    is_forfeit: bool


class StoredBatch(NamedTuple):
    games: list[StoredGame]
    writer: Rules[Any]  # the rules that wrote the logs

    def read(self, rules: Rules[Any], tally: Tally) -> Iterator[Labelled]:
        for game in self.games:
            tally.read += 1
            if game.is_forfeit:
                tally.forfeits += 1
            else:
                yield Labelled(rules.read_log(game.log, self.writer), game.result, game.pair, game.opening_plies)


def stored_batches(folder: Folder, writer: Rules[Any]) -> Iterator[StoredBatch]:
    batch, plies = [], 0
    for game, own_plies in stored_games(folder):
        batch.append(game)
        plies += own_plies
        if plies >= BATCH_PLIES:
            yield StoredBatch(batch, writer)
            batch, plies = [], 0
    if batch:
        yield StoredBatch(batch, writer)


def stored_games(folder: Folder) -> Iterator[tuple[StoredGame, int]]:
    """Each game, with its length."""
    first_pair = 0
    with folder.reading() as store:
        for round_ in list(store.finished_rounds(RoundKind.GENERATION)) or store.rounds():
            for first in range(round_.first_game, round_.last_game + 1, GAMES_AT_ONCE):
                last = min(first + GAMES_AT_ONCE - 1, round_.last_game)
                (ids, games), logs = store.games(first, last), store.logs(first, last)
                results = (starter_results(games) + 1) / 2
                pairs = first_pair + (ids - first) // 2
                are_forfeits = outcomes_of(games) == OUTCOMES.index("forfeit")
                columns = (column.tolist() for column in (results, pairs, games["opening_plies"], are_forfeits))
                yield from zip(map(StoredGame, logs, *columns), games["plies"].tolist(), strict=True)
                first_pair = int(pairs.max(initial=first_pair)) + 1
