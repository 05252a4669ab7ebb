"""Reading stored games as records, one by one or as the pairs of a contest."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from plytune.tuner.config.model import Settings
from plytune.tuner.play.record import ContestRecord, GameRecord, Pair
from plytune.tuner.play.scoring import score_pairs
from plytune.tuner.stats.score import Score
from plytune.tuner.store.schema import Round, RoundKind
from plytune.tuner.store.store import Store
from plytune.tuner.store.store_file import damaged
from plytune.tuner.support.games import Games

SELF_PLAY_NAMES = ("learner (first)", "learner (second)")


def player_names(store: Store, settings: Settings, round_: Round) -> list[str]:
    """The name of each of a round's slots. In a generation, a fixed pool follows the candidates."""
    names = store.names(round_)
    if round_.kind != RoundKind.GENERATION:
        return names
    return [*(f"candidate {slot} ({origin})" for slot, origin in enumerate(names)), *settings.opponents]


def read_round(store: Store, settings: Settings, round_: Round, first: int = 1, last: int = 2**62) -> list[GameRecord]:
    """The stored games of a round, or those of them with ids from `first` to `last`. It runs no user code."""
    first, last = max(first, round_.first_game), min(last, round_.last_game)
    names = player_names(store, settings, round_)
    stage = "" if round_.kind == RoundKind.PAIRING else f"{round_.kind} {round_.number}"
    ids, games = store.games(first, last)
    records = []
    for game_id, row, log in zip(ids.tolist(), games[:, np.newaxis], store.logs(first, last), strict=True):
        player, opponent = int(row["player"][0]), int(row["opponent"][0])
        try:
            players = (names[player], names[opponent]) if player != opponent else SELF_PLAY_NAMES
            records.append(GameRecord.from_row(settings.game, game_id, stage, players, row, log))
        except IndexError:
            raise damaged(store.path, f"game {game_id} cannot be read") from None
    return records


def read_contests(store: Store, settings: Settings) -> list[ContestRecord]:
    """Each of a job's contests, with the pairs of which both games are stored."""
    rounds, contests = iter(store.rounds()), []
    for table in store.job.get("contests", []):
        contest = ContestRecord(settings.game, **table)
        for round_ in islice(rounds, contest.rounds):
            contest.pairs.extend(whole_pairs(read_round(store, settings, round_)))
            margins = (round_.summary or {}).get("margins", [])
            contest.margins.update(enumerate(margins, start=round_.first_game))
        contests.append(contest)
    return contests


def whole_pairs(records: list[GameRecord]) -> Iterator[Pair]:
    """A pair's first game has an odd id, since every round of a contest is made of pairs."""
    by_id = {record.id: record for record in records}
    for record in records:
        if record.id % 2 and record.id + 1 in by_id:
            yield record, by_id[record.id + 1]


def match_games(store: Store) -> Games:
    """The rows of a match's whole pairs."""
    ids, games = store.games(1, store.last_game())
    partners = np.where(ids % 2, ids + 1, ids - 1)
    return games[np.isin(partners, ids)]


def match_score(store: Store) -> Score | None:
    """The score of a match or of a fit's verdict so far, or None if no whole pair is stored."""
    paired = match_games(store)
    if not len(paired):
        return None
    # A finished match has also been checked for repeats that its games do not show.
    return replace(score_pairs(paired), **store.metadata("result", {}))
