"""Weights written out for other programs."""

import json
import re
from collections.abc import Callable

from plytune.engines.errors import InputError, unknown_name
from plytune.tuner.players import Player
from plytune.tuner.weights_file import WeightsFile


def export(player: Player, format_name: str) -> str:
    if format_name.lower() not in FORMATS:
        raise unknown_name("format", format_name, FORMATS)
    if player.depth == 0:
        raise InputError("the player 'random' has no weights to export")
    return FORMATS[format_name.lower()](player)


def headline(file: WeightsFile) -> str:
    """One line for a comment. The source comes from a user's file, so only plain characters are kept."""
    source = ", ".join(f"{key} {value}" for key, value in file.source.items())
    source = re.sub(r"[^A-Za-z0-9 .,:+_-]", " ", source)
    return f"Weights for {file.game.name} from plytune ({source or 'no source'})."


def as_python(player: Player) -> str:
    terms = player.file.game.terms
    lines = [f"    {json.dumps(term.name)}: {player.weights[term.name]!r},  # {term.meaning}\n" for term in terms]
    return f"# {headline(player.file)}\nWEIGHTS = {{\n{''.join(lines)}}}\n"


def as_c_header(player: Player) -> str:
    game = player.file.game
    prefix = game.name.upper()
    lines = [f"#define {prefix}_{t.name.upper()} ({player.weights[t.name]!r}) /* {t.meaning} */\n" for t in game.terms]
    guard = f"PLYTUNE_{prefix}_WEIGHTS_H"
    return f"/* {headline(player.file)} */\n#ifndef {guard}\n#define {guard}\n\n{''.join(lines)}\n#endif\n"


FORMATS: dict[str, Callable[[Player], str]] = {
    "json": lambda player: player.file.json(),
    "python": as_python,
    "c": as_c_header,
}
