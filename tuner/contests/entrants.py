"""Loading a contest's entrants: our players, the sample opponent, and agents that speak the game's protocol."""

import hashlib
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from plytune.engines.base.protocol import SAMPLE, unknown_entrant
from plytune.engines.core.errors import InputError, log
from plytune.engines.programs.workspace import MAX_COPIED_BYTES, MAX_COPIED_FILES, Home, files_to_copy, home_folder
from plytune.engines.user.inputs import Inputs
from plytune.tuner.formats.weights_file import WeightsFile, holds_weights
from plytune.tuner.play.player import Player
from plytune.tuner.play.player_names import NAMED_PLAYERS, is_engine, split_name, split_settings
from plytune.tuner.runs.players import load_player, refuse_config
from plytune.tuner.support.files import printable

SAMPLE_WITHOUT_PROTOCOL = "start@1"
OUR_AGENTS = Path(str(files("plytune.engines")))


def load_entrants(texts: Sequence[str], start: WeightsFile, inputs: Inputs | None = None) -> list[Player]:
    """The players that `texts` name, without running any outside agent. A repeated name gets a number."""
    entrants: dict[str, Player] = {}
    for text in texts:
        given, source = split_name(text)
        name, number = printable(given), 1
        while name in entrants:
            number += 1
            name = f"{printable(given)} #{number}"
        entrants[name] = replace(_entrant(source, start, inputs), name=name)
    return _with_homes(list(entrants.values()))


def digests_of_programs(entrants: Iterable[Player]) -> dict[str, str]:
    """A hash of each file in an outside agent's command, by which a contest that goes on can tell a new version."""
    found = {}
    for word in {word for entrant in entrants for word in entrant.program} - {sys.executable}:
        if os.path.isfile(word) and os.access(word, os.R_OK) and OUR_AGENTS not in Path(word).parents:  # noqa: PTH113
            with Path(word).open("rb") as file:
                found[word] = hashlib.file_digest(file, "sha256").hexdigest()
    return found


def _with_homes(entrants: list[Player]) -> list[Player]:
    """The entrants, each outside agent with its folder. That is its own if nobody else's files lie in or below it."""
    folders = {entrant.program: _folder_of(entrant.program) for entrant in entrants if entrant.program}
    homes = {}
    for program, folder in folders.items():
        if folder is None:
            continue
        others = [one for other, one in folders.items() if one and other != program]
        taken = [Path.cwd(), Path("~").expanduser(), *others]
        is_own = not any(one.resolve().is_relative_to(folder.resolve()) for one in taken)
        homes[program] = Home(str(folder), is_own)
    for shared in sorted({home.folder for home in homes.values() if not home.is_own}):
        _warn_if_too_large(Path(shared))
    return [replace(entrant, home=homes.get(entrant.program, entrant.home)) for entrant in entrants]


def _folder_of(program: Sequence[str]) -> Path | None:
    """Where an outside agent's files lie. Our own agents need no folder."""
    if tuple(program[1:3]) == ("-m", "plytune"):
        return None
    folder = home_folder(program) or Path.cwd()  # a command such as `java Agent` looks there
    return None if folder.is_relative_to(OUR_AGENTS) else folder


def _warn_if_too_large(folder: Path) -> None:
    if left_out := files_to_copy(folder)[1]:
        log.warning(
            "Warning: an agent in %s plays in a copy of that folder, which has at most %s files and %s MB, and so "
            "lacks %s. If the agent needs that file, give the agent a folder of its own.",
            *(folder, f"{MAX_COPIED_FILES:,}", MAX_COPIED_BYTES >> 20, left_out),
        )


def _entrant(text: str, start: WeightsFile, inputs: Inputs | None) -> Player:
    if not text.strip():
        raise InputError("an entrant is empty")
    stem, own = split_settings(text)
    if is_sample := stem.lower() == SAMPLE:
        if own:
            raise InputError(f"{text!r}: the sample opponent has a fixed depth")
    elif stem.lower() in NAMED_PLAYERS or is_engine(stem) or holds_weights(stem):
        return load_player(text, start, inputs)
    else:
        refuse_config(Path(stem))
        if "=" in own and os.path.isfile(stem):  # noqa: PTH113
            raise InputError(f"{text!r}: an outside agent chooses its own search, so it takes no settings")
    try:
        protocol = start.game.protocol()
    except InputError:
        if is_sample:
            return load_player(SAMPLE_WITHOUT_PROTOCOL, start)
        raise unknown_entrant(
            text, "uci:PATH, a weights file or a run folder: this game has no protocol for outside agents"
        ) from None
    program, depth = protocol.program(SAMPLE if is_sample else text)
    return Player(text, WeightsFile(start.game, {}), depth, program)
