"""The folders in which outside agents play."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from plytune.engines.game.protocol import OutsideProgram
from plytune.engines.programs.commands import agent_folder
from plytune.engines.programs.workspace import MAX_COPIED_BYTES, MAX_COPIED_FILES, NO_HOME, Home, files_to_copy
from plytune.engines.support.errors import log
from plytune.tuner.play.player import NamedPlayer


def with_homes(entrants: Sequence[NamedPlayer]) -> list[NamedPlayer]:
    """The entrants, each outside agent with its folder. That is its own if nobody else's files lie in or below it."""
    outside = {place: one.chooser for place, one in enumerate(entrants) if isinstance(one.chooser, OutsideProgram)}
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
    at_home = {place: replace(chooser, home=homes.get(chooser.program, NO_HOME)) for place, chooser in outside.items()}
    return [replace(entrant, chooser=at_home.get(place, entrant.chooser)) for place, entrant in enumerate(entrants)]


def _warn_if_too_large(folder: Path) -> None:
    if left_out := files_to_copy(folder)[1]:
        log.warning(
            "Warning: an agent in %s plays in a copy of that folder, which has at most %s files and %s MB, and so "
            "lacks %s. If the agent needs that file, give the agent a folder of its own.",
            *(folder, f"{MAX_COPIED_FILES:,}", MAX_COPIED_BYTES >> 20, left_out),
        )
