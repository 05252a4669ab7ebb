"""The games that ship with plytune. Each is imported only when it is asked for."""

from collections.abc import Mapping
from dataclasses import fields
from pkgutil import resolve_name
from typing import Any

from plytune.engines.errors import unknown_name
from plytune.engines.game import Game

GAMES = {
    "checkers": "plytune.engines.checkers.game:Checkers",
    "kalah": "plytune.engines.kalah.game:Kalah",
    "tridchess": "plytune.engines.tridchess.game:TriDChess",
}


def game_class(name: str) -> type[Game[Any]]:
    if name.lower() not in GAMES:
        raise unknown_name("game", name, GAMES)
    found: type[Game[Any]] = resolve_name(GAMES[name.lower()])
    return found


def make_game(name: str, options: Mapping[str, object] | None = None) -> Game[Any]:
    game, options = game_class(name), options or {}
    known = [field.name for field in fields(game)]
    for option in options:
        if option not in known:
            raise unknown_name(f"{name.lower()} option", option, known)
    return game(**options)
