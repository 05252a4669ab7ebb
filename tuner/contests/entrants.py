"""Loading a contest's entrants: our players, the sample opponent, and agents that speak the game's protocol."""

import hashlib
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from plytune.engines.base.protocol import SAMPLE, unknown_entrant
from plytune.engines.core.errors import InputError
from plytune.engines.user.inputs import Inputs
from plytune.tuner.formats.weights_file import WeightsFile, holds_weights
from plytune.tuner.play.player import Player
from plytune.tuner.play.player_names import NAMED_PLAYERS, is_engine, split_name, split_settings
from plytune.tuner.runs.players import load_player, refuse_config
from plytune.tuner.support.files import printable

SAMPLE_WITHOUT_PROTOCOL = "start@1"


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
    return list(entrants.values())


def digests_of_programs(entrants: Iterable[Player]) -> dict[str, str]:
    """A hash of each file in an outside agent's command, by which a contest that goes on can tell a new version."""
    found, ours = {}, Path(str(files("plytune.engines")))
    for word in {word for entrant in entrants for word in entrant.program} - {sys.executable}:
        if os.path.isfile(word) and os.access(word, os.R_OK) and ours not in Path(word).parents:  # noqa: PTH113
            with Path(word).open("rb") as file:
                found[word] = hashlib.file_digest(file, "sha256").hexdigest()
    return found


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
