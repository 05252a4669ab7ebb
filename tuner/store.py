"""A run's SQLite store, its one source of truth. docs/runs.md describes the tables."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from plytune.engines.errors import InputError
from plytune.tuner.schedule import GAME_ROW, Games, Integers, Stream
from plytune.tuner.space import Genes

FORMAT = 1
GAME_COLUMNS = [
    *("player", "opponent", "swapped", "opening", "seed"),
    *("ending", "result", "view", "tiebreak", "judge", "winner", "points"),
    *("opening_plies", "plies", "nodes", "fingerprint"),
]
SCHEMA = f"""
CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE rounds (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, number INTEGER NOT NULL, games_spent INTEGER NOT NULL,
    first_game INTEGER NOT NULL, games INTEGER NOT NULL, summary TEXT
);
CREATE TABLE candidates (
    round INTEGER, slot INTEGER, origin TEXT NOT NULL, genes TEXT NOT NULL, points REAL, elite INTEGER,
    PRIMARY KEY (round, slot)
) WITHOUT ROWID;
CREATE TABLE games (id INTEGER PRIMARY KEY, round INTEGER NOT NULL, {", ".join(GAME_COLUMNS)}, moves BLOB NOT NULL);
PRAGMA user_version = {FORMAT};
"""


class Round(NamedTuple):
    """A generation, a checkpoint or a verdict."""

    id: int
    kind: Stream
    number: int  # among the rounds of its kind, from 1
    games_spent: int  # on tuning, by the end of the round
    first_game: int
    games: int
    summary: dict[str, Any]  # empty until the round is finished


class Store:
    def __init__(self, path: Path, *, writing: bool = False) -> None:
        self._path, self._writing = path, writing
        try:
            address = f"{path.resolve().as_uri()}?mode={'rw' if writing else 'ro'}"
            self.database = sqlite3.connect(address, uri=True, timeout=30)
            version = self.database.execute("PRAGMA user_version").fetchone()[0]
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path} is damaged or is not a run's store: {error}") from None
        if version != FORMAT:
            self.database.close()
            problem = "was written by a newer plytune" if version > FORMAT else "is not a run's store"
            raise InputError(f"{path} {problem}: it has format {version}, and this plytune reads format {FORMAT}")
        if writing:
            # With a write-ahead log a commit is cheap, survives a kill, and does not block readers.
            self.database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        else:
            self.database.execute("BEGIN")  # see one moment of a run that is still going

    @staticmethod
    def image(facts: dict[str, Any]) -> bytes:
        """The content of a new store's file."""
        database = sqlite3.connect(":memory:")
        database.executescript(SCHEMA)
        with database:
            database.executemany("INSERT INTO run VALUES (?, ?)", [(key, json.dumps(facts[key])) for key in facts])
        image = database.serialize()
        database.close()
        return image

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._writing:
            # Back to a single file, which can be copied alone or read from a read-only disk. A reader may prevent it.
            with suppress(sqlite3.OperationalError):
                self.database.rollback()
                self.database.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")
        self.database.close()
        if kind is sqlite3.DatabaseError:  # and none of its subclasses, which are other troubles
            raise InputError(f"{self._path} is damaged: {error}") from None

    def fact(self, key: str, default: object = None) -> Any:
        row = self.database.execute("SELECT value FROM run WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else default

    def set_fact(self, key: str, value: object) -> None:
        with self.database:
            self.database.execute("REPLACE INTO run VALUES (?, ?)", (key, json.dumps(value)))

    def candidates(self, round_: Round) -> list[list[float]]:
        rows = self.database.execute("SELECT genes FROM candidates WHERE round = ? ORDER BY slot", (round_.id,))
        return [json.loads(genes) for (genes,) in rows]

    def begin_round(self, round_: Round, candidates: Genes, origins: Sequence[str]) -> None:
        row = (round_.id, round_.kind.name.lower(), round_.number, round_.games_spent, round_.first_game, round_.games)
        entries = zip(range(len(origins)), origins, map(json.dumps, candidates.tolist()), strict=True)
        with self.database:
            self.database.execute("INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?, NULL)", row)
            self.database.executemany(f"INSERT INTO candidates VALUES ({round_.id}, ?, ?, ?, NULL, NULL)", entries)

    def add_games(self, round_: Round, places: Integers, games: Games, moves: list[bytes]) -> None:
        columns = [(places + round_.first_game).tolist(), *(games[name].tolist() for name in GAME_COLUMNS), moves]
        insert = f"INSERT INTO games VALUES (?, {round_.id}{', ?' * (len(columns) - 1)})"
        with self.database:
            self.database.executemany(insert, zip(*columns, strict=True))

    def games(self, round_: Round) -> tuple[Integers, Games]:
        """The round's stored games, and their places in it."""
        rows = self.database.execute(
            f"SELECT id - :first, {', '.join(GAME_COLUMNS)} FROM games WHERE id >= :first AND id < :first + :count",
            {"first": round_.first_game, "count": round_.games},
        )
        stored = np.fromiter(rows, [("place", np.int64), *((name, GAME_ROW[name]) for name in GAME_COLUMNS)])
        games = np.zeros(len(stored), GAME_ROW)
        for name in GAME_COLUMNS:
            games[name] = stored[name]
        return stored["place"], games

    def finish_round(
        self, round_: Round, summary: dict[str, Any], points: NDArray[np.float64], elites: Sequence[int] = ()
    ) -> None:
        scores = [(score, slot in elites, round_.id, slot) for slot, score in enumerate(points.tolist())]
        with self.database:
            update = "UPDATE rounds SET summary = ? WHERE id = ? AND summary IS NULL"
            if self.database.execute(update, (json.dumps(summary), round_.id)).rowcount:
                update = "UPDATE candidates SET points = ?, elite = ? WHERE round = ? AND slot = ?"
                self.database.executemany(update, scores)

    def rounds(self, kind: Stream, *, latest_first: bool = False) -> Iterator[Round]:
        """The finished rounds of one kind."""
        query = f"SELECT * FROM rounds WHERE kind = ? AND summary IS NOT NULL ORDER BY id {'DESC' * latest_first}"
        for id_, _, number, spent, first_game, games, summary in self.database.execute(query, (kind.name.lower(),)):
            yield Round(id_, kind, number, spent, first_game, games, json.loads(summary))

    def latest(self, kind: Stream) -> Round | None:
        return next(self.rounds(kind, latest_first=True), None)
