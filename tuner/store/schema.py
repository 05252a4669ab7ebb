"""The tables of a store, which are the same for every job. docs/reference/folders.md describes them."""

from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from plytune.tuner.support.games import Integers

FORMAT = 3
STORE_FILE = "run.sqlite"
GAME_COLUMNS = [
    *("player", "opponent", "swapped", "opening", "seed"),
    *("ending", "result", "view", "tiebreak", "judge", "winner", "points"),
    *("opening_plies", "plies", "nodes", "fingerprint", "start_key"),
]
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS run (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS rounds (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, number INTEGER NOT NULL, games_spent INTEGER NOT NULL,
    first_game INTEGER NOT NULL, games INTEGER NOT NULL, summary TEXT
);
CREATE TABLE IF NOT EXISTS candidates (
    round INTEGER, slot INTEGER, origin TEXT NOT NULL, genes TEXT NOT NULL, points REAL, elite INTEGER,
    PRIMARY KEY (round, slot)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS games (
    id INTEGER PRIMARY KEY, round INTEGER NOT NULL, {", ".join(GAME_COLUMNS)}, moves BLOB NOT NULL, notes TEXT
);
CREATE TABLE IF NOT EXISTS search_values (game INTEGER PRIMARY KEY, search_values BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS details (
    game INTEGER PRIMARY KEY, date TEXT NOT NULL, time_controls TEXT NOT NULL, move_info BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS snapshots (
    generation INTEGER PRIMARY KEY, genes TEXT NOT NULL, entries BLOB NOT NULL, state BLOB
);
PRAGMA user_version = {FORMAT};
"""
Json = dict[str, Any]


class RoundKind(StrEnum):
    GENERATION = "generation"
    CHECKPOINT = "checkpoint"
    OPPONENT = "opponent"  # a run's result against one of its [opponents]
    MCTS = "mcts"  # a run's result against that yardstick
    VERDICT = "verdict"
    PAIRING = "pairing"  # two players of a match, a tournament or a study
    TRIAL = "trial"  # the match that measures one trial of a comparison


class Round(NamedTuple):
    """Games that are scheduled together. They have consecutive ids."""

    id: int
    kind: RoundKind
    number: int  # among the rounds of its kind, from 1
    games_spent: int  # on tuning, by the end of the round
    first_game: int
    games: int
    summary: Any = None  # a table, once the round is finished

    @property
    def last_game(self) -> int:
        return self.first_game + self.games - 1

    @property
    def ids(self) -> Integers:
        return np.arange(self.first_game, self.last_game + 1)

    @property
    def row(self) -> tuple[object, ...]:
        """Its columns in the table `rounds`, up to the summary."""
        return self.id, self.kind.value, self.number, self.games_spent, self.first_game, self.games
