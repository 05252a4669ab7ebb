"""How many players a user's game has. It is read from the file's text, since reading a folder never runs code."""

import ast
from contextlib import suppress

from plytune.engines.kernels.interface import MAX_PLAYERS
from plytune.engines.support.errors import InputError, shorten

PLAYERS = "PLAYERS"


def checked_players(key: str, players: object) -> int:
    if type(players) is not int or not 1 <= players <= MAX_PLAYERS:
        raise InputError(f"{key} is {shorten(repr(players))}, but must be a whole number from 1 to {MAX_PLAYERS}")
    return players


def declared_players(source: bytes) -> int | None:
    """The number in a line such as `PLAYERS = 3`. The name may also be the user's own, as for a list of colours."""
    declared = None
    with suppress(SyntaxError, ValueError, RecursionError):  # running the file reports these better
        for statement in ast.parse(source).body:
            match statement:
                case ast.Assign([ast.Name(name)], ast.Constant(value)) | ast.AnnAssign(
                    ast.Name(name), _, ast.Constant(value)
                ) if name == PLAYERS and type(value) is int:
                    declared = checked_players(PLAYERS, value)
    return declared
