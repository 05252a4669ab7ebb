"""The built-in games, and the kinds of game that users can supply. Each is imported only when it is asked for."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from pkgutil import resolve_name
from typing import Any

from plytune.engines.game.game import BuiltIn, Game
from plytune.engines.game.protocol import AgentProtocol
from plytune.engines.game.rules import BuiltInRules
from plytune.engines.support.errors import InputError, unknown_name

GAMES = {
    "checkers": "plytune.engines.checkers.game:Checkers",
    "kalah": "plytune.engines.kalah.game:Kalah",
    "tridchess": "plytune.engines.tridchess.game:TriDChess",
}
USER_GAMES = {
    "python": "plytune.engines.python.game:PythonSource",
    "native": "plytune.engines.native.game:NativeSource",
    "compiled": "plytune.engines.user.compiled_game:CompiledSource",
    "openspiel": "plytune.engines.openspiel.game:SpielSource",
    "function": "plytune.engines.user.match_runners:FunctionSource",
    "command": "plytune.engines.user.match_runners:CommandSource",
    "uci": "plytune.engines.chess.uci_game:UciSource",
    "chess": "plytune.engines.chess.game:ChessSource",
    "data": "plytune.engines.user.sources:DataSource",
}
CHESS_WITH_TERMS = "plytune.engines.chess.terms:ChessTermsSource"


def make_game(name: str, options: Mapping[str, object] | None = None) -> Game:
    """A built-in game."""
    return BuiltIn(make_rules(name, options)).composed()


def make_rules(name: str, options: Mapping[str, object] | None = None) -> BuiltInRules[Any]:
    if name.lower() not in GAMES:
        raise unknown_name("game", name, GAMES)
    rules: type[BuiltInRules[Any]] = resolve_name(GAMES[name.lower()])
    options = options or {}
    known = [field.name for field in fields(rules)]
    for option in options:
        if option not in known:
            raise unknown_name(f"{name.lower()} option", option, known)
    return rules(**options)


def agent_protocols() -> dict[str, AgentProtocol]:
    """The protocols of the built-in games that have one."""
    found = {}
    for name in GAMES:
        with suppress(InputError):
            found[name] = make_rules(name).protocol()
    return found


def named_games() -> list[str]:
    """The games that need no config."""
    return [*GAMES, "chess"]
