"""Any game of a run, read back from its store."""

import json
from dataclasses import dataclass

import numpy as np

from plytune.engines.errors import InputError
from plytune.engines.games import read_moves
from plytune.tuner.config import Config
from plytune.tuner.contests.record import GameRecord
from plytune.tuner.referee import count_outcomes
from plytune.tuner.schedule import GAME_ROW
from plytune.tuner.store import GAME_COLUMNS, Store

GAME = f"""
SELECT round, kind, number, moves, {", ".join(GAME_COLUMNS)} FROM games JOIN rounds ON round = rounds.id
WHERE games.id = ?
"""
CANDIDATE = "SELECT origin, genes FROM candidates WHERE round = ? AND slot = ?"


@dataclass(frozen=True)
class Replay:
    """`record.positions(game)` gives every position of the game, from the one it started in."""

    id: int  # its place in the run's schedule, from 1
    kind: str  # "generation", "checkpoint" or "verdict"
    number: int  # of its round, among those of that kind
    record: GameRecord
    weights: tuple[dict[str, float], dict[str, float]]  # in the order of `record.names`
    nodes: int


def last_game(store: Store) -> int:
    """0 if there is none yet. While a round is being played, some of its earlier games may be missing."""
    return int(store.database.execute("SELECT coalesce(max(id), 0) FROM games").fetchone()[0])


def read_replay(store: Store, config: Config, game_id: int) -> Replay:
    """`config` is the run's own, from its standing."""
    last = last_game(store)
    found = store.database.execute(GAME, (game_id,)).fetchone() if 1 <= game_id <= last else None
    if found is None:
        known = f"its games are numbered from 1 to {last}" if last else "it has played none yet"
        raise InputError(f"the run has no game {game_id}: {'it is not played yet' if 1 <= game_id <= last else known}")
    round_id, kind, number, moves, *values = found
    row = dict(zip(GAME_COLUMNS, values, strict=True))

    def side(slot: int) -> tuple[str, dict[str, float]]:
        origin, genes = store.database.execute(CANDIDATE, (round_id, slot)).fetchone()
        name = f"candidate {slot} ({origin})" if kind == "generation" else origin
        # The verdict's opponent may differ in weights that the run froze, and those are not among the genes.
        is_opponent = kind == "verdict" and slot == 1
        return name, dict(config.opponent_weights) if is_opponent else config.space.named(json.loads(genes))

    slots = (row["opponent"], row["player"]) if row["swapped"] else (row["player"], row["opponent"])
    names, weights = zip(*map(side, slots), strict=True)
    result = -row["winner"] if row["swapped"] else row["winner"]
    record = GameRecord(names, tuple(read_moves(moves)), row["opening_plies"], result, _outcome(row))
    return Replay(game_id, kind, number, record, weights, row["nodes"])


def _outcome(row: dict[str, int]) -> str:
    game = np.zeros(1, GAME_ROW)
    for name, value in row.items():
        game[name] = value
    return next(name for name, count in count_outcomes(game).items() if count)
