"""How many players a user's game has. It is read from the file's text, since reading a folder never runs code."""

import ast

from plytune.engines.kernels.interface import MAX_PLAYERS
from plytune.engines.support.errors import InputError, shorten
from plytune.engines.user.module import UserModule

PLAYERS = "PLAYERS"


def checked_players(key: str, players: object) -> int:
    if type(players) is not int or not 1 <= players <= MAX_PLAYERS:
        raise InputError(f"{key} is {shorten(repr(players))}, but must be a whole number from 1 to {MAX_PLAYERS}")
    return players


def declared_players(source: bytes) -> int | None:
    """The number in a line such as `PLAYERS = 3`. The name may also be the user's own, as for a list of colours."""
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError):  # running the file reports these better
        return None
    declared = None
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Constant(value)) | ast.AnnAssign(
                ast.Name(name), _, ast.Constant(value)
            ):
                if name == PLAYERS and type(value) is int:
                    declared = checked_players(PLAYERS, value)
    return declared


def check_players(code: UserModule, players: int) -> None:
    """Refuse a file that computes another number of players than we have read."""
    computed = getattr(code.module, PLAYERS, None)
    if type(computed) is int and computed != players:
        raise InputError(f"{code.name} computes {PLAYERS} = {computed}. Write that as a number, or set game.players.")
