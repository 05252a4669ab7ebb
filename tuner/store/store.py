"""A run's SQLite store, its one source of truth. docs/reference/folders.md describes the tables."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plytune.engines.evaluation.tables import MAX_TABLE_ENTRIES
from plytune.tuner.optimizers.space import Genes
from plytune.tuner.store.base_store import GAME_COLUMNS, BaseStore
from plytune.tuner.store.database import Statement
from plytune.tuner.support.games import Games, Integers
from plytune.tuner.support.schedule import Stream

SCHEMA = f"""
CREATE TABLE rounds (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, number INTEGER NOT NULL, games_spent INTEGER NOT NULL,
    first_game INTEGER NOT NULL, games INTEGER NOT NULL, summary TEXT
);
CREATE TABLE candidates (
    round INTEGER, slot INTEGER, origin TEXT NOT NULL, genes TEXT NOT NULL, points REAL, elite INTEGER,
    PRIMARY KEY (round, slot)
) WITHOUT ROWID;
CREATE TABLE games (id INTEGER PRIMARY KEY, round INTEGER NOT NULL, {", ".join(GAME_COLUMNS)}, moves BLOB NOT NULL);
CREATE TABLE search_values (game INTEGER PRIMARY KEY, search_values BLOB NOT NULL);
CREATE TABLE snapshots (generation INTEGER PRIMARY KEY, genes TEXT NOT NULL, entries BLOB NOT NULL, state BLOB);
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


class Snapshot(NamedTuple):
    """The result after a generation, with its tables."""

    generation: int
    genes: list[float]
    entries: Integers


class Store(BaseStore):
    schema = SCHEMA
    repair = "play the same run again with: plytune tune {config}"

    def candidates(self, round_: Round) -> list[list[float]]:
        rows = self._database.execute("SELECT genes FROM candidates WHERE round = ? ORDER BY slot", (round_.id,))
        return [json.loads(genes) for (genes,) in rows]

    def begin_round(self, round_: Round, candidates: Genes, origins: Sequence[str]) -> None:
        row = (round_.id, round_.kind.name.lower(), round_.number, round_.games_spent, round_.first_game, round_.games)
        entries = zip(range(len(origins)), origins, map(json.dumps, candidates.tolist()), strict=True)
        self._write(
            ("INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?, NULL)", [row]),
            (f"INSERT INTO candidates VALUES ({round_.id}, ?, ?, ?, NULL, NULL)", list(entries)),
        )

    def add_games(
        self, round_: Round, places: Integers, games: Games, moves: Sequence[bytes], values: Sequence[bytes] = ()
    ) -> None:
        """Store games with their moves, and with their search values if a learner needs those."""
        ids = (places + round_.first_game).tolist()
        columns = [ids, *(games[name].tolist() for name in GAME_COLUMNS), moves]
        insert = f"INSERT INTO games VALUES (?, {round_.id}{', ?' * (len(columns) - 1)})"
        statements: list[Statement] = [(insert, list(zip(*columns, strict=True)))]
        if values:
            statements.append(("INSERT INTO search_values VALUES (?, ?)", list(zip(ids, values, strict=True))))
        self._write(*statements)

    def logs(self, round_: Round) -> list[bytes]:
        """The moves of its stored games, in their order."""
        query = "SELECT moves FROM games WHERE id >= ? AND id < ? ORDER BY id"
        return [
            moves for (moves,) in self._database.execute(query, (round_.first_game, round_.first_game + round_.games))
        ]

    def logs_with_values(self, round_: Round) -> dict[int, bytes]:
        """Each stored game's moves followed by its search values, by its index within the round."""
        query = "SELECT id, moves, search_values FROM games JOIN search_values ON id = game WHERE id >= ? AND id < ?"
        rows = self._database.execute(query, (round_.first_game, round_.first_game + round_.games))
        return {id_ - round_.first_game: moves + values for id_, moves, values in rows}

    def add_snapshot(self, snapshot: Snapshot, state: bytes, replacing: int | None) -> None:
        """Store a result with its tables, perhaps in place of an earlier one. Only the latest keeps its `state`."""
        entries = zlib.compress(snapshot.entries.astype("<i8").tobytes(), level=1)
        row = snapshot.generation, json.dumps(snapshot.genes), entries, state
        self._write(
            ("DELETE FROM snapshots WHERE generation = ?", [(replacing,)]),
            ("UPDATE snapshots SET state = NULL WHERE state IS NOT NULL", [()]),
            ("REPLACE INTO snapshots VALUES (?, ?, ?, ?)", [row]),
        )

    def games_begun(self) -> int:
        """The games spent on tuning, with all those of a generation that has begun."""
        return int(self._database.execute("SELECT coalesce(max(games_spent), 0) FROM rounds").fetchone()[0])

    def change_config(self, config: Mapping[str, Any], verdicts: int | None) -> None:
        """Store a config with another budget. With `verdicts`, drop all that was played after that many."""
        change: Statement = "REPLACE INTO run VALUES ('config', ?)", [(json.dumps(config),)]
        self._write(change, *([] if verdicts is None else self._dropping_after(verdicts)), commit=True)

    def _dropping_after(self, verdicts: int) -> list[Statement]:
        all_verdicts = list(self.rounds(Stream.VERDICT))
        last = all_verdicts[verdicts - 1].id if verdicts else 0
        generation = "SELECT coalesce(max(number), 0) FROM rounds WHERE kind = 'generation'"
        stages = range(verdicts + 1, len(all_verdicts) + 2)
        statements: list[Statement] = [
            (
                "DELETE FROM run WHERE key = ?",
                [(f"{key} {stage}",) for key in ("effects", "credit") for stage in stages],
            ),
            ("DELETE FROM rounds WHERE id > ?", [(last,)]),
            ("DELETE FROM candidates WHERE round > ?", [(last,)]),
            ("DELETE FROM games WHERE round > ?", [(last,)]),
        ]
        if self._database.execute("SELECT 1 FROM sqlite_master WHERE name = 'snapshots'").fetchone():
            statements.append(("DELETE FROM search_values WHERE game NOT IN (SELECT id FROM games)", [()]))
            statements.append((f"DELETE FROM snapshots WHERE generation > ({generation})", [()]))
        return statements

    def latest_snapshot(self) -> Snapshot | None:
        query = "SELECT generation, genes, entries FROM snapshots ORDER BY generation DESC LIMIT 1"
        if (row := self._database.execute(query).fetchone()) is None:
            return None
        try:
            entries = np.frombuffer(zlib.decompressobj().decompress(row[2], 8 * MAX_TABLE_ENTRIES), "<i8")
        except (zlib.error, TypeError, ValueError):
            raise self._damaged("its tables cannot be read") from None
        return Snapshot(row[0], json.loads(row[1]), entries.astype(np.int64))

    def optimizer_state(self) -> bytes:
        row = self._database.execute("SELECT state FROM snapshots ORDER BY generation DESC LIMIT 1").fetchone()
        return bytes(row[0] or b"") if row else b""

    def games(self, round_: Round) -> tuple[Integers, Games]:
        """The indexes within the round of its stored games, and those games."""
        rows = self._database.execute(
            f"SELECT id - :first, {', '.join(GAME_COLUMNS)} FROM games WHERE id >= :first AND id < :first + :count",
            {"first": round_.first_game, "count": round_.games},
        )
        return self._game_rows(rows, GAME_COLUMNS, f"round {round_.id}")

    def summary(self, round_: Round) -> dict[str, Any]:
        """The stored summary of a round that has begun. It is empty until the round is finished."""
        (text,) = self._database.execute("SELECT summary FROM rounds WHERE id = ?", (round_.id,)).fetchone()
        return dict(json.loads(text or "{}"))

    def finish_round(
        self, round_: Round, summary: dict[str, Any], points: NDArray[np.float64], elites: Sequence[int] = ()
    ) -> None:
        if self.summary(round_):
            return  # the round is being replayed
        scores = [(score, slot in elites, round_.id, slot) for slot, score in enumerate(points.tolist())]
        self._write(
            ("UPDATE rounds SET summary = ? WHERE id = ?", [(json.dumps(summary), round_.id)]),
            ("UPDATE candidates SET points = ?, elite = ? WHERE round = ? AND slot = ?", scores),
            commit=round_.kind == Stream.VERDICT,  # before any file gives the verdict
        )

    def rounds(self, kind: Stream, *, latest_first: bool = False) -> Iterator[Round]:
        """The finished rounds of one kind."""
        query = f"SELECT * FROM rounds WHERE kind = ? AND summary IS NOT NULL ORDER BY id {'DESC' * latest_first}"
        for id_, _, number, spent, first_game, games, summary in self._database.execute(query, (kind.name.lower(),)):
            yield Round(id_, kind, number, spent, first_game, games, json.loads(summary))

    def latest(self, kind: Stream) -> Round | None:
        return next(self.rounds(kind, latest_first=True), None)

    def first_difference(self, other: "Store") -> str | None:
        """The first game or candidate that differs in `other`. Returns None if there is none."""
        # A UCI engine's node counts can depend on the games that it played earlier.
        compared = ", ".join(column for column in GAME_COLUMNS if column != "nodes")
        for name, query in (
            ("game", f"SELECT id, round, {compared}, moves FROM games ORDER BY id"),
            ("a candidate of round", "SELECT round, slot, genes FROM candidates ORDER BY round, slot"),
        ):
            for before, now in zip_longest(self._database.execute(query), other._database.execute(query)):
                if before != now:
                    return f"{name} {(before or now)[0]} differs"
        return None
