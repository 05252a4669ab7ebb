"""Players as users name them: start, tuned, random, a weights file or a run folder, perhaps with @DEPTH."""

import logging
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from plytune.engines.errors import InputError, check_range, unknown_name
from plytune.engines.game import Game
from plytune.engines.searcher import MAX_DEPTH, SearchSettings
from plytune.engines.shipped import shipped_weights
from plytune.tuner.config.model import Config
from plytune.tuner.runs.folder import RunFolder
from plytune.tuner.sections import spelled_as
from plytune.tuner.weights.file import WeightsFile

NAMED_PLAYERS = ("start", "tuned", "random")
log = logging.getLogger("plytune")


@dataclass(frozen=True)
class Player:
    name: str
    file: WeightsFile
    depth: int | None = None  # its own; 0 plays at random

    @property
    def weights(self) -> dict[str, float]:
        return self.file.weights

    def search(self, usual: SearchSettings) -> SearchSettings:
        return usual if self.depth is None else replace(usual, depth=self.depth)


def load_player(text: str, config: Config | None) -> Player:
    """`config` gives the game, and may be None for a player that names its own."""
    name, depth = text, None
    if not Path(text).exists() and (match := re.fullmatch(r"(.+)@(-?[0-9]{1,9})", text)):
        name, depth = match[1], int(match[2])
        check_range(f"the depth of {text!r}", depth, 1, MAX_DEPTH)
    if name.lower() not in NAMED_PLAYERS:
        return Player(text, _stored_weights(Path(name), config.game if config else None), depth)
    if config is None:
        raise InputError(f"the player {name!r} exists for every game: say which, with --game")
    if name.lower() == "tuned":
        if not config.game.shipped_weights_file().exists():
            raise InputError(f"{config.game.name} ships no tuned weights")
        shipped = WeightsFile.read(config.game.shipped_weights_file())
        return Player(text, WeightsFile(config.game, shipped_weights(config.game), shipped.source), depth)
    start = WeightsFile(config.game, config.start_weights, {"player": "start"})
    return Player(text, start, 0 if name.lower() == "random" else depth)


def split_name(text: str) -> tuple[str, str]:
    """NAME=PLAYER gives a name; any other text is its own. os.path, unlike Path, can bear a long command."""
    named = None if os.path.exists(text) else re.fullmatch(r"(\w[\w.-]*)=(.+)", text, re.DOTALL)  # noqa: PTH110
    return (named[1], named[2]) if named else (text, text)


def _stored_weights(path: Path, game: Game[Any] | None) -> WeightsFile:
    if path.is_dir():
        standing = RunFolder.existing(path).standing()
        if standing.score is None:
            log.warning("The run in %s is unfinished. These are its weights so far, with no verdict.", path)
        file = standing.weights
    elif path.exists() or path.suffix or len(path.parts) > 1:
        file = WeightsFile.read(path, game)
    else:
        agents = ". The sample opponent plays in `plytune tournament`" * (str(path).lower() == "sample")
        hint = unknown_name("player", str(path), NAMED_PLAYERS)
        raise InputError(f"{hint}, a weights file or a run folder, each with @DEPTH if it has its own depth{agents}")
    return _for_game(path, file, game) if game else file


def _for_game(path: Path, file: WeightsFile, game: Game[Any]) -> WeightsFile:
    """A user's game may be tuned in one form and played in another, as Python and compiled, so its names decide."""
    theirs, ours = file.game.plain(), game.plain()
    if (theirs and theirs.name) != (ours and ours.name):
        raise InputError(f"{path} holds weights for {file.game.name}, not for {game.name}")
    if theirs and ours and theirs != ours:
        changed = {key: value for key, value in theirs.options().items() if value != ours.options()[key]}
        settings = " and ".join(f"game.{key} = {value}" for key, value in changed.items())
        log.warning("%s was tuned with %s, unlike this game.", path, settings)
        file = replace(file, source=file.source | {"tuned_with": settings})  # its verdict holds only for those
    if theirs and theirs != file.game and ours == game:
        raise InputError(f"{path} has terms of your own, so name the config with their code in place of {game.name}")
    weights = spelled_as(file.weights, game.start_weights())
    try:
        game.scaled(weights)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return replace(file, game=game, weights=weights).filled_in(path)
