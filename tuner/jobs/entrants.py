"""Loading a contest's entrants: our players, the sample opponent, and agents that speak the game's protocol."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from plytune.engines.game.player import Player
from plytune.engines.game.protocol import OutsideProgram, agent_folder
from plytune.engines.programs.faults import Limits
from plytune.engines.programs.workspace import (
    MAX_COPIED_BYTES,
    MAX_COPIED_FILES,
    NO_HOME,
    Home,
    files_to_copy,
)
from plytune.engines.support.errors import InputError, log
from plytune.tuner.config.model import Config
from plytune.tuner.jobs.players import load_player
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.player_names import split_name
from plytune.tuner.play.record import distinct_names
from plytune.tuner.support.files import printable


def load_entrants(texts: Sequence[str], config: Config, limits: Limits) -> list[NamedPlayer]:
    """The players that `texts` name, without running any outside agent. A repeated name gets a number."""
    named = [split_name(text) for text in texts]
    if not all(source.strip() for _, source in named):
        raise InputError("an entrant is empty")
    names = distinct_names([printable(name) for name, _ in named])
    players = [load_player(source, config, limits) for _, source in named]
    return _with_homes([replace(player, name=name) for player, name in zip(players, names, strict=True)])


def digests_of_programs(entrants: Iterable[Player]) -> dict[str, str]:
    """A hash of each file in an outside agent's command, by which a contest that goes on can tell a new version."""
    found = {}
    for entrant in entrants:
        for name in entrant.chooser.program_files() if entrant.chooser.is_outside else []:
            with Path(name).open("rb") as file:
                found[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return found


def _with_homes(entrants: list[NamedPlayer]) -> list[NamedPlayer]:
    """The entrants, each outside agent with its folder. That is its own if nobody else's files lie in or below it."""
    outside = {entrant.name: entrant.chooser for entrant in entrants if isinstance(entrant.chooser, OutsideProgram)}
    folders = {chooser.program: agent_folder(chooser.program) for chooser in outside.values()}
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
    at_home = {name: replace(chooser, home=homes.get(chooser.program, NO_HOME)) for name, chooser in outside.items()}
    return [replace(entrant, chooser=at_home.get(entrant.name, entrant.chooser)) for entrant in entrants]


def _warn_if_too_large(folder: Path) -> None:
    if left_out := files_to_copy(folder)[1]:
        log.warning(
            "Warning: an agent in %s plays in a copy of that folder, which has at most %s files and %s MB, and so "
            "lacks %s. If the agent needs that file, give the agent a folder of its own.",
            *(folder, f"{MAX_COPIED_FILES:,}", MAX_COPIED_BYTES >> 20, left_out),
        )
