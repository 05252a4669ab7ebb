"""Reading stored games as records, one by one or as the pairs of a contest."""

from collections.abc import Iterator
from itertools import groupby, islice

import numpy as np

from plytune.tuner.config.model import Settings
from plytune.tuner.play.record import ContestRecord, GameRecord, Pair
from plytune.tuner.play.scoring import score_games
from plytune.tuner.stats.score import BaseScore
from plytune.tuner.store.schema import Round, RoundKind
from plytune.tuner.store.store import Store
from plytune.tuner.store.store_file import damaged
from plytune.tuner.support.games import Games, Integers
from plytune.tuner.support.seating import Seating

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
            plays_itself = player == opponent and settings.seating.players == 2
            players = SELF_PLAY_NAMES if plays_itself else (names[player], names[opponent])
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
            contest.pairs.extend(whole_pairs(read_round(store, settings, round_), settings.seating))
            margins = (round_.summary or {}).get("margins", [])
            contest.margins.update(enumerate(margins, start=round_.first_game))
        contests.append(contest)
    return contests


def whole_pairs(records: list[GameRecord], seating: Seating) -> Iterator[Pair]:
    """The ids tell the pairs, since every round of a contest is made of pairs."""
    for _, alike in groupby(records, lambda record: (record.id - 1) // seating.pair_games):
        pair = tuple(alike)
        if len(pair) == seating.pair_games:
            yield pair


def match_games(store: Store, seating: Seating) -> tuple[Integers, Games]:
    """The ids and the rows of a match's whole pairs."""
    ids, games = store.games(1, store.last_game())
    pairs = (ids - 1) // seating.pair_games
    is_whole = np.bincount(pairs)[pairs] == seating.pair_games
    return ids[is_whole], games[is_whole]


def match_score(store: Store) -> BaseScore | None:
    """The score of a match or of a fit's verdict so far, or None if no whole pair is stored."""
    seating = store.settings().seating
    ids, paired = match_games(store, seating)
    if not len(paired):
        return None
    # A finished match has also been checked for repeats that its games do not show.
    return score_games(paired, seating, ids).checked(**store.metadata("result", {}))
