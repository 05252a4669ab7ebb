"""Older tournaments and studies that have no store, but only games.csv and the transcripts of their games."""

import json
import re
import sqlite3
import tomllib
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from plytune.engines.game.notation import Entry
from plytune.engines.kernels.hashing import stable_hash
from plytune.engines.kernels.move_log import MAX_MOVE_BYTES, write_moves
from plytune.engines.search.endings import CAP, DRAW_RULE, FINISHED, FORFEIT, REPETITION, TIME_LOSS
from plytune.engines.support.errors import InputError
from plytune.engines.support.wording import counted
from plytune.tuner.config.model import Settings
from plytune.tuner.config.older import from_older_release
from plytune.tuner.config.parsing import parse_settings
from plytune.tuner.formats.books.pdn import pdn_entries
from plytune.tuner.formats.books.sampling import pdn_games
from plytune.tuner.play.loop import read_line
from plytune.tuner.play.record import SELF_PLAY
from plytune.tuner.store.migration.metadata import Metadata
from plytune.tuner.store.migration.sheets import read_sheet, study_tables
from plytune.tuner.store.migration.stores import add_round
from plytune.tuner.store.schema import GAME_COLUMNS, SCHEMA, Json, Round, RoundKind
from plytune.tuner.support.files import MAX_CONFIG_BYTES, MAX_TABLES_BYTES, read_json_object, read_text
from plytune.tuner.support.games import GAME_ROW, JUDGES

END_OF_OPENING = "{end of the set opening}"
RULE_ENDINGS = {"decisive": FINISHED, "draw": FINISHED, "repetition": REPETITION, "draw_rule": DRAW_RULE}
NO_PLAYERS = "an earlier plytune stored its games, but not its players"


def migrate_transcripts(source: Path, database: sqlite3.Connection) -> Metadata:
    folder = source.parent
    old_config = tomllib.loads(read_text(folder / "config.toml", MAX_CONFIG_BYTES))
    config = parse_settings(from_older_release(old_config, stored=True))
    rows = sorted(read_sheet(source), key=lambda row: row["game"])  # a spreadsheet may have sorted the file
    files = [file for file in (folder / "games.pdn", folder / "games.txt") if file.is_file()]
    lines = [line for file in files for line in read_text(file, MAX_TABLES_BYTES, "replace").split("\n")]
    texts = [text for _, text in pdn_games(lines)]
    if len(texts) != len(rows):
        raise InputError(f"{source} lists {counted(len(rows), 'game')}, but {folder} has the moves of {len(texts):,}")

    database.executescript(SCHEMA)
    pairings = [list(pairing) for _, pairing in groupby(rows, _players)]
    first_game = 1
    for number, pairing in enumerate(pairings, start=1):
        summary = {"margins": [row["final_margin"] for row in pairing]}
        round_ = Round(number, RoundKind.PAIRING, number, 0, first_game, len(pairing), summary)
        add_round(database, round_, [pairing[0]["first"], pairing[0]["second"]])
        for game_id, row in enumerate(pairing, start=first_game):
            _add_game(database, config, game_id, number, row, texts[game_id - 1])
        first_game += len(pairing)
    job, result = _job(folder, _contests([pairing[0] for pairing in pairings]))
    return {"config": old_config, "job": job | {"games": len(rows)}, "result": result, "obstacle": NO_PLAYERS}


def _players(row: Json) -> dict[str, int | None]:
    return {row[side]: row[f"{side}_depth"] for side in ("first", "second")}


def _contests(first_games: Sequence[Json]) -> list[Json]:
    """The round robins, from the first game of each pairing. In a study, each begins with players at a new depth."""
    contests: list[Json] = []
    for row in first_games:
        players = _players(row)
        known = contests[-1]["depths"] if contests else {}
        is_self_play = len(contests) > 0 and row["second"] == f"{row['first']} #2" and "sample" in contests[0]["depths"]
        if not contests or is_self_play or any(known.get(name, depth) != depth for name, depth in players.items()):
            contests.append({"depths": {}, "rounds": 0, "title": SELF_PLAY if is_self_play else ""})
        contests[-1]["depths"] |= players
        contests[-1]["rounds"] += 1
    return contests


def _job(folder: Path, contests: list[Json]) -> tuple[Json, Json | None]:
    """The job that played these round robins, and its result if it was finished."""
    tables = study_tables(folder, {})
    if len(contests) == 1 and not tables:
        results = folder / "tournament.json"
        if not results.is_file():
            return {"kind": "tournament", "contests": contests}, None
        return {"kind": "tournament", "contests": [contests[0] | {"limits": read_json_object(results)["limits"]}]}, {}
    *entrants, _ = contests[0]["depths"].items()  # the last is the sample opponent
    if "cost" in tables:
        study = {"kind": "depth study", "evaluations": [entrants[0][0].rpartition("@")[0]]}
        depths = [depth for _, depth in entrants]
    else:
        study = {"kind": "evaluation study", "evaluations": [name for name, _ in entrants]}
        rated = [contest for contest in contests if not contest["title"]]
        depths = [next(iter(contest["depths"].values())) for contest in rated]
        for contest, depth in zip(rated, depths, strict=True):
            contest["title"] = f"At depth {depth}"
    return study | {"depths": depths, "conditions": "", "contests": contests}, {"tables": tables} if tables else None


def _add_game(
    database: sqlite3.Connection, config: Settings, game_id: int, round_id: int, row: Json, text: str
) -> None:
    entry = next(pdn_entries(text), Entry(0))
    opening, mark, _ = text.partition(END_OF_OPENING)
    opening_moves = next(pdn_entries(opening), Entry(0)).words if mark else []
    swapped, ending = 1 - game_id % 2, row["ending"]
    sign = -1 if swapped else 1

    game = np.zeros(1, GAME_ROW)
    game["opponent"], game["swapped"] = 1, swapped
    game["opening_plies"], game["plies"] = len(opening_moves), row["plies"]
    game["start_key"] = stable_hash(ascii((entry.position, list(opening_moves))))
    game["fingerprint"] = stable_hash(ascii((entry.position, list(entry.words))))
    game["winner"] = game["points"] = sign * round(2 * row["points"] - 1)
    notes: dict[str, Any] = {"from_book": bool(entry.position), "false_claims": _false_claims(row)}
    if ending in JUDGES:
        game["ending"], game["judge"] = CAP, JUDGES.index(ending)
    else:
        game["ending"] = RULE_ENDINGS.get(ending, TIME_LOSS if ending == "overtime" else FORFEIT)
        game["result"] = game["winner"]
    if game["ending"][0] >= FORFEIT:
        notes |= {"ending": ending, "reason": re.split(r"\): it | resigns: ", row["note"], maxsplit=1)[-1]}

    log, values = _moves(config, entry, is_judged=ending in JUDGES)
    game["view"], game["tiebreak"] = (sign * value for value in values)
    columns = [game[name].item() for name in GAME_COLUMNS]
    insert = f"INSERT INTO games VALUES (?, ?{', ?' * len(columns)}, ?, ?)"
    database.execute(insert, (game_id, round_id, *columns, log, json.dumps(notes)))


def _false_claims(row: Json) -> list[str]:
    claims = (re.search(f"{re.escape(row[side])} falsely claimed ([^;]*)", row["note"]) for side in ("first", "second"))
    return [claim[1] if claim else "" for claim in claims]


def _moves(config: Settings, entry: Entry, is_judged: bool) -> tuple[bytes, tuple[int, int]]:
    """A game's log, and the referee's two values if they can be found again without a user's code."""
    game, head = config.game, f"{entry.position}\n".encode() if entry.position else b""
    rules, values = game.rules.built_in(), (0, 0)
    if not game.rules.compiled:
        return head + " ".join(entry.words).encode(), values
    if rules:
        line = read_line(rules, entry.position, entry.words)
        moves = line.moves
        if is_judged and game.is_built_in:
            values = rules.assess(config.random_arena.conditions, line)
    else:
        moves = list(map(int, entry.words))
    log = [0] * len(moves) * MAX_MOVE_BYTES
    return head + bytes(log[: write_moves(moves, len(moves), log, 0)]), values
