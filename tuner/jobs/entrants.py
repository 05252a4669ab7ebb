"""Loading a contest's entrants: our players, the sample opponent, and agents that speak the game's protocol."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from plytune.engines.game.player import Player
from plytune.engines.programs.faults import Limits
from plytune.engines.support.errors import InputError
from plytune.tuner.config.model import Config
from plytune.tuner.jobs.players import load_player
from plytune.tuner.play.homes import with_homes
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.player_names import split_name
from plytune.tuner.play.record import distinct_names
from plytune.tuner.support.files import printable


def load_entrants(texts: Sequence[str], config: Config, limits: Limits) -> list[NamedPlayer]:
    """The players that `texts` name, without running any outside agent. A repeated name gets a number."""
    players = load_players(texts, config, limits)
    names = distinct_names([player.name for player in players])
    return [replace(player, name=name) for player, name in zip(players, names, strict=True)]


def load_players(texts: Sequence[str], config: Config, limits: Limits | None = None) -> list[NamedPlayer]:
    """The players of a match, or with `limits` of a tournament, under the names that they are given."""
    named = [split_name(text, limits is not None and _takes_commands(config)) for text in texts]
    if not all(source.strip() for _, source in named):
        raise InputError("an entrant is empty")
    players = (
        replace(load_player(source, config, limits, runs_programs=True), name=printable(name)) for name, source in named
    )
    return with_homes(list(players))


def _takes_commands(config: Config) -> bool:
    try:
        return config.game.rules.protocol().is_command
    except InputError:
        return False


def digests_of_programs(entrants: Iterable[Player]) -> dict[str, str]:
    """A hash of each file in an outside agent's command, by which a contest that goes on can tell a new version."""
    found = {}
    for entrant in entrants:
        for name in entrant.chooser.program_files() if entrant.chooser.is_outside else []:
            with Path(name).open("rb") as file:
                found[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return found
