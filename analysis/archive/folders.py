"""Finding runs and contests under one folder, and nothing outside it."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from threading import Lock
from typing import Any

from plytune.engines.game.game import Game
from plytune.engines.registry import GAMES, make_game
from plytune.engines.support.errors import InputError, shorten
from plytune.tuner.config.model import Config
from plytune.tuner.store.folder import Folder, holds_job
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.store.store import Store

MAX_NESTING = 3
_users_code = Lock()


class NotFound(InputError):
    """A request names a folder, a round or a game that does not exist."""


def built_in_game(table: Mapping[str, Any]) -> Game | None:
    """Make the game of a config's [game] table, or return None if to play or replay it would run a user's code."""
    name, options = table.get("name"), {key: value for key, value in table.items() if key != "name" and value}
    if not isinstance(name, str) or name not in GAMES:
        return None
    return None if "terms_file" in options else make_game(name, options)


def job_state(store: Store, is_finished: bool) -> str:
    if is_finished:
        return "finished"
    return "running" if store.is_being_played else "stopped"


def _start_time(folder: Path) -> float:
    """When the folder was made, by files that are written once, so that a list keeps its order during a run."""
    files = (folder / "manifest.json", folder / "config.toml", folder / "comparison.json")
    return next((file.lstat().st_mtime for file in files if os.path.lexists(file)), 0)


@dataclass(frozen=True, eq=False)
class Archive:
    root: Path
    own_games: Mapping[str, Config] = field(default_factory=dict)  # whose code may run, by their names on the page

    def is_own(self, game: Game) -> bool:
        return any(config.game is game for config in self.own_games.values())

    def _own_name(self, table: Mapping[str, Any]) -> str | None:
        """The name of the user's game that has this [game] table, if it is being served."""

        def given(keys: Mapping[str, Any]) -> Any:
            return json.loads(json.dumps({key: value for key, value in keys.items() if value}))

        own = self.own_games.items()
        return next((name for name, config in own if given(config.table()["game"]) == given(table)), None)

    def rules_on_page(self, table: Mapping[str, Any]) -> dict[str, Any]:
        """Whether the game of a [game] table can be played, and the rules that the page then asks for."""
        name = self._own_name(table)
        return {"rules": {"name": name} if name else table, "playable": bool(name or built_in_game(table))}

    def playable(self, table: Mapping[str, Any], whose: str) -> Game:
        if name := self._own_name(table):
            return self.own_games[name].game
        game = built_in_game(table)
        if game is None:
            raise InputError(
                f"{whose} has a game or terms from outside plytune, and the server never runs their code, unless you "
                "name the game's config: plytune serve CONFIG"
            )
        return game

    @contextmanager
    def running(self, game: Game) -> Iterator[None]:
        """A context in which to call a game's rules. A user's code runs on one thread at a time."""
        with _users_code if self.is_own(game) else nullcontext(), game.running_uncompiled():
            yield

    def names(self) -> list[str]:
        """List the folders that commands wrote, the newest first. A link is listed, but never searched."""

        def found_in(folder: Path, depth: int) -> Iterator[Path]:
            _, subfolders, _ = next(os.walk(folder), ("", [], []))
            for path in (folder / name for name in subfolders if name.isprintable()):
                if path.is_symlink() or holds_job(path):
                    yield path
                elif depth < MAX_NESTING:
                    yield from found_in(path, depth + 1)

        paths = sorted(found_in(self.root, 1), key=_start_time, reverse=True)
        return [path.relative_to(self.root).as_posix() for path in paths]

    def folder(self, name: str) -> Folder:
        """Return the folder of this name. Raise NotFound unless it and all that lies in it are under the root."""
        root, relative = self.root.resolve(), PurePosixPath(name)
        plain = name.isprintable() and not relative.is_absolute() and ".." not in relative.parts
        path = Path(os.path.realpath(root / name)) if plain else root
        if plain and os.path.islink(root / name) and not (root in path.parents and holds_job(path)):  # noqa: PTH114
            raise NotFound(
                f"{shorten(name, 80)} is a link, and only one to a run within the runs folder is followed. "
                "To see what it leads to, name that folder's parent with --runs"
            )
        if root not in path.parents or not holds_job(path):
            raise NotFound(f"there is no run or tournament {shorten(name, 80)!r} in the runs folder")
        for entry in path.iterdir():
            if not Path(os.path.realpath(entry)).is_relative_to(root):
                raise NotFound(f"{name}/{entry.name} is a link that leads out of the runs folder")
        return Folder(path)

    def run(self, name: str) -> RunFolder:
        folder = self.folder(name)
        if folder.kind() != "run":
            raise NotFound(f"there is no run {shorten(name, 80)!r} in the runs folder")
        return RunFolder(folder.path)
