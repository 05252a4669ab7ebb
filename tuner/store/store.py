"""A job's store, its one source of truth: the rounds, their candidates and their games."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from plytune.engines.evaluation.tables import MAX_TABLE_ENTRIES
from plytune.engines.game.transcript import NO_DETAILS, NO_NOTES, Details, GameLog, Notes
from plytune.tuner.config.model import Settings
from plytune.tuner.config.parsing import merged, parse_settings
from plytune.tuner.store.database import Statement
from plytune.tuner.store.schema import GAME_COLUMNS, Json, Round, RoundKind
from plytune.tuner.store.store_file import StoreFile, damaged, metadata_changes
from plytune.tuner.support.games import GAME_ROW, Games, Integers


class Snapshot(NamedTuple):
    """The result after a generation, with its tables."""

    generation: int
    genes: list[float]
    entries: Integers


class Store(StoreFile):
    @property
    def job(self) -> Json:
        """What is to be played. Its `kind` says which job it is."""
        job: Json = self.metadata("job")
        return job

    @property
    def is_finished(self) -> bool:
        return self.metadata("result") is not None

    def settings(self) -> Settings:
        table = self.metadata("config")
        settings = parse_settings(table)
        later_terms = settings.weights.keys() - table["weights"].keys()  # added to the game since the job began
        if not later_terms:
            return settings
        return parse_settings(merged(table, {"weights": {name: {"start": 0, "frozen": True} for name in later_terms}}))

    def changed_inputs(self, digests: Mapping[str, str]) -> str | None:
        """A clause that names the files and programs whose hashes differ from the stored ones, if any do."""
        stored = self.metadata("inputs", {})
        names = [name for name, digest in sorted(digests.items()) if stored.get(name) != digest]
        if not names:
            return None
        return f"{', '.join(names)} {'has' if len(names) == 1 else 'have'} changed since the {self.job['kind']} began"

    def rounds(self) -> list[Round]:
        """The rounds that have begun, in order."""
        return list(self._rounds("ORDER BY id"))

    def rounds_between(self, first_game: int, last_game: int) -> list[Round]:
        return list(self._rounds("WHERE first_game + games > ? AND first_game <= ? ORDER BY id", first_game, last_game))

    def finished_rounds(self, kind: RoundKind) -> Iterator[Round]:
        return self._rounds("WHERE kind = ? AND summary IS NOT NULL ORDER BY id", kind.value)

    def latest(self, kind: RoundKind) -> Round | None:
        """The last finished round of a kind."""
        return next(self._rounds("WHERE kind = ? AND summary IS NOT NULL ORDER BY id DESC LIMIT 1", kind.value), None)

    def last_round(self) -> Round | None:
        return next(self._rounds("ORDER BY id DESC LIMIT 1"), None)

    def find_round(self, kind: RoundKind, number: int) -> Round | None:
        return next(self._rounds("WHERE kind = ? AND number = ?", kind.value, number), None)

    def round(self, round_id: int) -> Round | None:
        return next(self._rounds("WHERE id = ?", round_id), None)

    def _rounds(self, condition: str, *parameters: object) -> Iterator[Round]:
        for round_id, kind, *numbers, summary in self.query(f"SELECT * FROM rounds {condition}", *parameters):
            if kind not in list(RoundKind):
                raise damaged(self.path, f"round {round_id} is of no known kind")
            yield Round._make((round_id, RoundKind(kind), *numbers, summary and json.loads(summary)))

    def begin_round(self, round_: Round, names: Sequence[str], genes: Sequence[Sequence[float]] = ()) -> None:
        """Store a round with its players' names, and with their genes if they are being tuned."""
        texts = map(json.dumps, genes or [[]] * len(names))
        candidates = [(round_.id, slot, *candidate) for slot, candidate in enumerate(zip(names, texts, strict=True))]
        self._write(
            ("REPLACE INTO rounds VALUES (?, ?, ?, ?, ?, ?, NULL)", [round_.row]),
            ("REPLACE INTO candidates VALUES (?, ?, ?, ?, NULL, NULL)", candidates),
        )

    def finish_round(
        self, round_: Round, summary: Json, points: Sequence[float] = (), elites: Sequence[int] = ()
    ) -> None:
        scores = [(score, slot in elites, round_.id, slot) for slot, score in enumerate(points)]
        self._write(
            ("UPDATE rounds SET summary = ? WHERE id = ?", [(json.dumps(summary), round_.id)]),
            ("UPDATE candidates SET points = ?, elite = ? WHERE round = ? AND slot = ?", scores),
            commit=round_.kind in (RoundKind.VERDICT, RoundKind.TRIAL),  # before any file gives the result
        )

    def names(self, round_: Round) -> list[str]:
        """By slot: a player's name, or how a candidate was made."""
        return [
            name for (name,) in self.query("SELECT origin FROM candidates WHERE round = ? ORDER BY slot", round_.id)
        ]

    def genes(self, round_: Round) -> list[list[float]]:
        rows = self.query("SELECT genes FROM candidates WHERE round = ? ORDER BY slot", round_.id)
        return [json.loads(genes) for (genes,) in rows]

    def repeatable_games(self, round_: Round) -> Iterable[tuple[Any, ...]]:
        """Each game's place in its round, and all that must be the same when it is played again."""
        # A UCI engine's node counts can depend on the games that it played earlier, and a migrated game has no start
        # key. An opening shows in the moves, and a game from the start position makes no use of its seed.
        columns = ", ".join(column for column in GAME_COLUMNS if column not in ("nodes", "start_key", "opening"))
        query = f"SELECT id - ?1, {columns}, moves FROM games WHERE id BETWEEN ?1 AND ?2 ORDER BY id"
        return self.query(query, round_.first_game, round_.last_game)

    def points(self, round_: Round) -> list[float]:
        """By slot: what its games were worth, once the round is finished."""
        return [own for (own,) in self.query("SELECT points FROM candidates WHERE round = ? ORDER BY slot", round_.id)]

    def elites(self, round_: Round) -> list[int]:
        return [slot for (slot,) in self.query("SELECT slot FROM candidates WHERE round = ? AND elite", round_.id)]

    def add_games(self, round_: Round, places: Integers, games: Games, logs: Sequence[GameLog], commit: bool) -> None:
        ids = (places + round_.first_game).tolist()
        columns = [games[name].tolist() for name in GAME_COLUMNS]
        moves = [log.moves for log in logs]
        notes = [self._notes_text(log) for log in logs]
        values = [(game, log.values) for game, log in zip(ids, logs, strict=True) if log.values]
        details = [
            (game, log.details.date, " ".join(log.details.time_controls), log.details.move_info)
            for game, log in zip(ids, logs, strict=True)
            if log.details.date
        ]
        insert = f"""
        REPLACE INTO games (id, round, {", ".join(GAME_COLUMNS)}, moves, notes)
        VALUES (?, {round_.id}{", ?" * len(columns)}, ?, ?)
        """
        self._write(
            (insert, list(zip(ids, *columns, moves, notes, strict=True))),
            ("REPLACE INTO search_values VALUES (?, ?)", values),
            ("REPLACE INTO details VALUES (?, ?, ?, ?)", details),
            commit=commit,
        )

    def games(self, first: int, last: int) -> tuple[Integers, Games]:
        """The ids of the stored games from `first` to `last`, and those games."""
        rows = self.query(f"SELECT id, {', '.join(GAME_COLUMNS)} FROM games WHERE id BETWEEN ? AND ?", first, last)
        try:
            stored = np.fromiter(rows, [("id", np.int64), *((name, GAME_ROW[name]) for name in GAME_COLUMNS)])
        except (TypeError, ValueError, OverflowError):
            raise damaged(self.path, f"a game from {first} to {last} cannot be read") from None
        games = np.zeros(len(stored), GAME_ROW)
        for name in GAME_COLUMNS:
            games[name] = stored[name]
        return stored["id"], games

    def logs(self, first: int, last: int) -> list[GameLog]:
        """The logs of the stored games from `first` to `last`."""
        query = """
        SELECT moves, min(opening_plies, plies), coalesce(search_values, x''), notes, date, time_controls, move_info
        FROM games LEFT JOIN search_values ON id = search_values.game LEFT JOIN details ON id = details.game
        WHERE id BETWEEN ? AND ? ORDER BY id
        """
        logs = []
        for moves, opening_plies, values, text, date, time_controls, move_info in self.query(query, first, last):
            notes = json.loads(text) if text else {}
            from_book = notes.pop("from_book", self._has_book)
            details = Details(date, tuple(time_controls.split()), move_info) if date else NO_DETAILS
            logs.append(GameLog(moves, from_book, opening_plies, values, _notes(notes) if notes else NO_NOTES, details))
        return logs

    @cached_property
    def _has_book(self) -> bool:
        return bool(self.metadata("config")["match"]["book"])

    def _notes_text(self, log: GameLog) -> str | None:
        """What a game's agents said or did wrong, and whether it is from the book. Most games need neither."""
        if log.notes == NO_NOTES and log.from_book == self._has_book:
            return None
        return json.dumps(log.notes._asdict() | {"from_book": log.from_book})

    def game_count(self, first: int = 1, last: int = 2**62) -> int:
        return int(self.query("SELECT count(*) FROM games WHERE id BETWEEN ? AND ?", first, last).fetchone()[0])

    def game_ids(self) -> list[int]:
        return [game_id for (game_id,) in self.query("SELECT id FROM games")]

    def last_game(self) -> int:
        """The highest game id, or 0. While a round is being played, some of its earlier games may be missing."""
        return int(self.query("SELECT coalesce(max(id), 0) FROM games").fetchone()[0])

    def cut(self, last_game: int, metadata: Mapping[str, object]) -> None:
        """Drop every later game with all that rests on it, and set this metadata in the same step."""
        last = [(last_game,)]
        generation = "SELECT coalesce(max(number), 0) FROM rounds WHERE kind = 'generation'"
        statements: list[Statement] = [
            ("DELETE FROM games WHERE id > ?", last),
            ("DELETE FROM search_values WHERE game > ?", last),
            ("DELETE FROM details WHERE game > ?", last),
            ("DELETE FROM rounds WHERE first_game > ?", last),
            ("DELETE FROM candidates WHERE round NOT IN (SELECT id FROM rounds)", [()]),
            (f"DELETE FROM snapshots WHERE generation > ({generation})", [()]),
        ]
        self._write(*statements, *metadata_changes(metadata), commit=True)

    def add_snapshot(self, snapshot: Snapshot, state: bytes, replacing: int | None) -> None:
        """Store a result with its tables, perhaps in place of an earlier one. Only the latest keeps its `state`."""
        entries = zlib.compress(snapshot.entries.astype("<i8").tobytes(), level=1)
        row = snapshot.generation, json.dumps(snapshot.genes), entries, state
        self._write(
            ("DELETE FROM snapshots WHERE generation = ?", [(replacing,)]),
            ("UPDATE snapshots SET state = NULL WHERE state IS NOT NULL", [()]),
            ("REPLACE INTO snapshots VALUES (?, ?, ?, ?)", [row]),
        )

    def latest_snapshot(self) -> Snapshot | None:
        row = self.query("SELECT generation, genes, entries FROM snapshots ORDER BY generation DESC LIMIT 1").fetchone()
        if row is None:
            return None
        generation, genes, packed = row
        try:
            entries = np.frombuffer(zlib.decompressobj().decompress(packed, 8 * MAX_TABLE_ENTRIES), "<i8")
        except (zlib.error, TypeError, ValueError):
            raise damaged(self.path, "its tables cannot be read") from None
        return Snapshot(generation, json.loads(genes), entries.astype(np.int64))

    def optimizer_state(self) -> bytes:
        row = self.query("SELECT state FROM snapshots ORDER BY generation DESC LIMIT 1").fetchone()
        return bytes(row[0] or b"") if row else b""


def _notes(stored: Json) -> Notes:
    fields: Json = {key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()}
    return Notes(**fields)
