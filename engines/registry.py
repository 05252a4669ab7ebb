"""The built-in games, and the kinds of game that users can supply. Each is imported only when it is asked for."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from plytune.engines.core.errors import InputError, unknown_name

if TYPE_CHECKING:
    from plytune.engines.base.protocol import AgentProtocol
    from plytune.engines.base.rules import BuiltInGame

GAMES = {
    "checkers": "plytune.engines.checkers.game:Checkers",
    "kalah": "plytune.engines.kalah.game:Kalah",
    "tridchess": "plytune.engines.tridchess.game:TriDChess",
}
USER_GAMES = {
    "python": "plytune.engines.user.python_game:PythonGame",
    "compiled": "plytune.engines.user.compiled_game:CompiledGame",
    "openspiel": "plytune.engines.user.spiel_game:SpielGame",
    "function": "plytune.engines.protocols.match_runners:FunctionMatch",
    "command": "plytune.engines.protocols.match_runners:CommandMatch",
    "uci": "plytune.engines.protocols.uci_game:UciGame",
    "chess": "plytune.engines.protocols.chess_game:ChessGame",
    "data": "plytune.engines.user.data_game:DataGame",
}


def make_game(name: str, options: Mapping[str, object] | None = None) -> "BuiltInGame[Any]":
    if name.lower() not in GAMES:
        raise unknown_name("game", name, GAMES)
    game: type[BuiltInGame[Any]] = resolve_name(GAMES[name.lower()])
    options = options or {}
    known = [field.name for field in fields(game)]
    for option in options:
        if option not in known:
            raise unknown_name(f"{name.lower()} option", option, known)
    return game(**options)


def agent_protocols() -> dict[str, "AgentProtocol"]:
    """The protocols of the built-in games that have one."""
    found = {}
    for name in GAMES:
        with suppress(InputError):
            found[name] = make_game(name).protocol()
    return found


def named_games() -> list[str]:
    """The games that need no config."""
    return [*GAMES, "chess"]
