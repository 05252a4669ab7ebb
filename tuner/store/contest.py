"""The folder and the store of a match, a tournament, a study or a fit. See docs/reference/folders.md."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from plytune.engines.support.errors import InputError, log
from plytune.tuner.config.model import Config, Settings
from plytune.tuner.config.older import from_older_release
from plytune.tuner.config.parsing import parse_settings
from plytune.tuner.play.signature import parts_used
from plytune.tuner.store.base_folder import Folder
from plytune.tuner.store.base_store import GAME_COLUMNS, BaseStore
from plytune.tuner.store.signatures import change_since, signature_of
from plytune.tuner.support.games import Games, Integers
from plytune.tuner.support.stopping import PermanentFailure

COLUMNS = [*GAME_COLUMNS, "start_key"]
Notes = dict[str, Any]  # what an outside agent's game adds to its record, such as the reason for a forfeit


class StoredGames(NamedTuple):
    """The games of one pairing that have been played."""

    places: Integers
    games: Games
    logs: list[bytes]
    notes: list[Notes]


class ContestStore(BaseStore):
    schema = f"""
    CREATE TABLE games (
        pairing INTEGER, place INTEGER, {", ".join(COLUMNS)}, moves BLOB NOT NULL, notes TEXT,
        PRIMARY KEY (pairing, place)
    );
    """
    repair = "give the same command another --out"

    @cached_property
    def plan(self) -> dict[str, Any]:
        """What is to be played. It has the `kind` of contest, and its number of `games`."""
        if not isinstance(plan := self.metadata("plan"), dict):
            raise self._damaged("it holds no contest")
        return plan

    @cached_property
    def config(self) -> Settings:
        """Its config, without any of the files that it names."""
        return parse_settings(from_older_release(self.metadata("config"), stored=True))

    def add_games(
        self, pairing: int, places: Integers, games: Games, logs: Sequence[bytes], notes: Notes | None, commit: bool
    ) -> None:
        columns = [places.tolist(), *(games[name].tolist() for name in COLUMNS), logs]
        rows = [(pairing, *row, notes and json.dumps(notes)) for row in zip(*columns, strict=True)]
        self._write((f"REPLACE INTO games VALUES (?, ?{', ?' * len(columns)})", rows), commit=commit)

    def finish(self, result: Mapping[str, Any], document: Mapping[str, Any]) -> None:
        """Keep the command's own JSON and report, so that a page shows those and works nothing out again."""
        rows = [("result", json.dumps(result)), ("document", json.dumps(document))]
        self._write(("REPLACE INTO run VALUES (?, ?)", rows), commit=True)

    def reopen(self, plan: dict[str, Any]) -> None:
        """Take a larger plan, which makes the contest unfinished again."""
        self._write(
            ("REPLACE INTO run VALUES ('plan', ?)", [(json.dumps(plan),)]),
            ("DELETE FROM run WHERE key IN ('result', 'document')", [()]),
            commit=True,
        )
        self.plan = plan

    def check_in_place(self) -> None:
        """Raise FolderGone if the store has been moved or deleted."""
        self._write()

    def games(self, pairing: int) -> StoredGames:
        where = "FROM games WHERE pairing = ? ORDER BY place"
        rows = self._database.execute(f"SELECT place, {', '.join(COLUMNS)} {where}", (pairing,))
        places, games = self._game_rows(rows, COLUMNS, f"pairing {pairing}")
        texts = self._database.execute(f"SELECT moves, notes {where}", (pairing,)).fetchall()
        return StoredGames(places, games, [log for log, _ in texts], [json.loads(notes or "{}") for _, notes in texts])

    def pairs(self, pairing: int) -> Iterator[StoredGames]:
        """Those pairs of a pairing of which both games are stored."""
        stored = self.games(pairing)
        places = stored.places.tolist()
        for at, place in enumerate(places[:-1]):
            if place % 2 == 0 and places[at + 1] == place + 1:
                yield StoredGames(*(part[at : at + 2] for part in stored))  # type: ignore[arg-type]

    def pairings(self) -> list[int]:
        return [pairing for (pairing,) in self._database.execute("SELECT DISTINCT pairing FROM games ORDER BY 1")]

    def game_count(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM games").fetchone()[0])


class ContestFolder(Folder[ContestStore]):
    kind = "contest"
    store_type = ContestStore

    @classmethod
    def begun(cls, out: Path | None, config: Config, plan: Mapping[str, Any], players: object) -> Self:
        """A new folder for this contest, or the one at `out` if that has the same contest and is unfinished."""
        wanted = json.loads(json.dumps({"config": config.table(), "plan": plan, "players": players}))
        if out and (folder := cls(out)).store_file.is_file():
            with folder.reading() as store:
                if not store.metadata("result") and all(store.metadata(key) == wanted[key] for key in wanted):
                    log.info("Going on from the %s games that %s has.", f"{store.game_count():,}", out)
                    return folder
        folder = cls.unused(out, f"{plan['kind'].replace(' ', '-')}-{config.game.label}")
        entrants = [player for contest in wanted["players"] for player in contest]
        parts = [
            part
            for player in entrants
            for part in parts_used(config.search.changed(player["settings"]), player["tables"])
        ]
        folder.create(config, signature_of(config, parts), wanted)
        return folder

    def check_unchanged(self, store: ContestStore, config: Config) -> None:
        """Refuse to add games that would be unlike the stored ones."""
        change = store.changed_inputs(config.inputs.digests())
        if not change and change_since(store.metadata("signature"), config.game):
            change = "plytune's engine has changed since it began"
        if change:
            raise PermanentFailure(f"the {store.plan['kind']} in {self.path} cannot go on: {change}. It is unchanged.")

    @classmethod
    def existing(cls, path: Path) -> Self:
        if not (folder := cls(path)).store_file.is_file():
            raise InputError(f"{path} was written by an earlier plytune, which kept too little of it to go on")
        return folder
