"""Older SQLite stores. That of a run lacks two columns, and that of a contest has pairings in place of rounds."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from plytune.engines.registry import GAMES
from plytune.tuner.config.older import from_older_release
from plytune.tuner.config.parsing import parse_settings
from plytune.tuner.play.loop import read_line
from plytune.tuner.play.record import MAX_ENTRANTS, distinct_names, pairings_of
from plytune.tuner.play.scoring import CHECKED_FIGURES
from plytune.tuner.store.database import DRAFT_MODE, connect_to_read
from plytune.tuner.store.migration.metadata import Metadata
from plytune.tuner.store.migration.sheets import final_margins, study_tables
from plytune.tuner.store.schema import GAME_COLUMNS, SCHEMA, Json, Round, RoundKind
from plytune.tuner.support.schedule import Stream

SEQUENTIAL_PAIRS = 500  # in each pairing of a sequential test


class Pairing(NamedTuple):
    number: int  # in the old table of games
    names: Sequence[str]
    games: int


def migrate_run(source: Path, database: sqlite3.Connection) -> Metadata:
    metadata = _copy(source, database)
    database.executescript(
        f"ALTER TABLE games ADD COLUMN start_key DEFAULT 0; ALTER TABLE games ADD COLUMN notes TEXT; {SCHEMA}"
    )
    config = metadata["config"]
    _pack_logs(config, database)
    name = config["verdict"].get("opponent", "start")
    opponent = {"name": Path(name).name, "weights": config["verdict"].get("opponent_weights", {})}
    pool = [{"name": name, "weights": {}} for name in config.get("opponents", {})]
    rest: Metadata = {"depth": None, "program": [], "settings": {}, "tables": {}, "engine": None}
    players = [player | rest for player in ([] if name == "start" else [opponent]) + pool]
    (verdicts,) = database.execute("SELECT count(summary) FROM rounds WHERE kind = 'verdict'").fetchone()
    is_finished = verdicts > len(config.get("earlier_games", []))
    return metadata | {"job": {"kind": "run"}, "players": [players], "result": {} if is_finished else None}


def migrate_contest(source: Path, database: sqlite3.Connection) -> Metadata:
    metadata = _copy(source, database)
    database.executescript(f"ALTER TABLE games RENAME TO old_games; {SCHEMA}")
    convert = _round_robins if "round_robins" in metadata["plan"] else _match
    metadata |= convert(source.parent, metadata, database)
    database.execute("DROP TABLE old_games")
    _pack_logs(metadata["config"], database)
    return metadata


def _copy(source: Path, database: sqlite3.Connection) -> Metadata:
    with closing(connect_to_read(source)) as original:
        original.backup(database)
    database.executescript(f"PRAGMA user_version; {DRAFT_MODE}")  # in case it copied the mode of a write-ahead log
    return {key: json.loads(value) for key, value in database.execute("SELECT key, value FROM run")}


def _pack_logs(config: Json, database: sqlite3.Connection) -> None:
    """A built-in game with a terms file logged its moves as text. Log them as the game does without one."""
    game = config["game"]
    if game["name"] not in GAMES or not game.get("terms_file"):
        return
    rules = parse_settings(from_older_release(config, stored=True)).game.rules
    for game_id, log in database.execute("SELECT id, moves FROM games").fetchall():
        book, _, moves = log.decode().rpartition("\n")
        line = read_line(rules, book, moves.split())
        packed = rules.write_log(line, book, "")
        database.execute("UPDATE games SET moves = ?, fingerprint = ? WHERE id = ?", (*packed, game_id))


def _match(folder: Path, old: Metadata, database: sqlite3.Connection) -> Metadata:
    """A match, or a fit with its verdict."""
    plan, result = old["plan"], old.get("result")
    names, games = distinct_names(plan["names"]), plan["games"]
    size = 2 * SEQUENTIAL_PAIRS if plan["sprt"] else max(games, 1)
    pairings = [Pairing(number, names, min(size, games - first)) for number, first in enumerate(range(0, games, size))]
    _add_rounds(database, RoundKind.VERDICT if plan["kind"] == "fit" else RoundKind.PAIRING, pairings, {})
    if result and plan["sprt"]:  # whose last games ended after its decision
        database.execute("DELETE FROM games WHERE id > ?", (2 * (result["pairs"] + result["repeated_pairs"]),))
        database.execute("DELETE FROM rounds WHERE first_game > (SELECT max(id) FROM games)")
    contest = {"depths": dict(zip(names, plan["depths"], strict=True)), "rounds": None}
    job = {"stream": Stream.MATCH, "clock": "", "limit": "", "pairs": 0} | plan | {"contests": [contest]}
    if plan["sprt"] and len(plan["sprt"]) == 2:
        job["sprt"] = [*plan["sprt"], "logistic"]
    players = [player | {"name": name} for player, name in zip(old["players"][0], names, strict=True)]
    checked = result and {key: result[key] for key in CHECKED_FIGURES if key in result}
    return {"job": job, "players": [players], "result": checked}


def _round_robins(folder: Path, old: Metadata, database: sqlite3.Connection) -> Metadata:
    """A tournament, a study or a watched game."""
    plan, contests, schedules, pairings = old["plan"], [], [], list[Pairing]()
    for table in plan["round_robins"]:
        own = list(_pairings(table))
        pairings += own
        record = {key: value for key, value in table["record"].items() if key != "seed"}
        contests.append(record | {"rounds": len(own)})
        schedules.append(table["sizes"] | {"stream": table.get("stream", Stream.MATCH)})
    if plan["kind"] == "game":  # which is no pair, and has no games.csv
        _add_rounds(database, RoundKind.PAIRING, [pairings[0]._replace(games=1)], {1: None})
    else:
        _add_rounds(database, RoundKind.PAIRING, pairings, final_margins(folder))
    job = {key: value for key, value in plan.items() if key not in ("round_robins", "submissions")}
    result = {"tables": study_tables(folder, old["result"])} if "result" in old else None
    return {"job": job | {"contests": contests, "schedules": schedules}, "result": result}


def _pairings(table: dict[str, Any]) -> Iterator[Pairing]:
    sizes, depths = table["sizes"], table["record"]["depths"]
    for number, names in enumerate(pairings_of(list(depths), table["record"]["gauntlet"])):
        has_outside_agent = any(depths[name] is None for name in names)
        pairs = sizes["outside_pairs" if has_outside_agent else "pairs"]
        yield Pairing(sizes["number"] * MAX_ENTRANTS**2 + number, names, 2 * pairs)


def _add_rounds(
    database: sqlite3.Connection, kind: RoundKind, pairings: Sequence[Pairing], margins: Mapping[int, float | None]
) -> None:
    """Make a round of each pairing that has begun. It is finished if it has all its games and their `margins`."""
    columns = f"{', '.join(GAME_COLUMNS)}, moves, notes"
    copy = f"INSERT INTO games (id, round, {columns}) SELECT ? + place, ?, {columns} FROM old_games WHERE pairing = ?"
    first_game = 1
    for number, pairing in enumerate(pairings, start=1):
        round_ = Round(number, kind, number, 0, first_game, pairing.games)
        first_game += pairing.games
        stored = database.execute(copy, (round_.first_game, number, pairing.number)).rowcount
        own = [margins[game] for game in range(round_.first_game, first_game) if game in margins]
        if stored:
            is_finished = stored == len(own) == pairing.games
            add_round(database, round_._replace(summary={"margins": own} if is_finished else None), pairing.names)


def add_round(database: sqlite3.Connection, round_: Round, names: Sequence[str]) -> None:
    summary = None if round_.summary is None else json.dumps(round_.summary)
    database.execute("INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?, ?)", (*round_.row, summary))
    candidates = [(round_.id, slot, name) for slot, name in enumerate(names)]
    database.executemany("INSERT INTO candidates VALUES (?, ?, ?, '[]', NULL, NULL)", candidates)
