"""Loading a player for a command, which may name a weights file or any folder that holds weights."""

import re
import tomllib
from contextlib import suppress
from functools import partial
from pathlib import Path

from plytune.engines.game.game import Game
from plytune.engines.programs.faults import Limits
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import Failure, InputError, log
from plytune.engines.user.inputs import Inputs
from plytune.tuner.config.model import Config
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.player_names import PlayerNames, split_settings, unknown_player
from plytune.tuner.store.edits import has_weights
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.run_folder import RunFolder, holds_run
from plytune.tuner.support.files import MAX_FILE_BYTES, PROGRAM_MARKS


def load_player(
    text: str, config: Config | None, limits: Limits | None = None, runs_programs: bool = False
) -> NamedPlayer:
    """The player that a text names. One that names its own game needs no config.

    `limits` admit every kind of outside agent, and `runs_programs` those of a user's game.
    """
    if config is None:
        return PlayerNames(None, SearchSettings(), Inputs(Path()), partial(_stored_weights, None)).player(text)
    if limits:
        refuse_config(Path(split_settings(text)[0]))
    inputs = Inputs(Path())  # an engine's path starts from the working folder, and not from the config's
    stored = partial(_stored_weights, config.game)
    player = PlayerNames(
        config.start, config.search, inputs, stored, limits=limits, runs_programs=runs_programs
    ).player(text)
    config.inputs.programs |= inputs.programs
    return player


def refuse_config(path: Path) -> None:
    """Raise InputError if a file that is given as a player is a config."""
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        table = tomllib.loads(_beginning(path).decode("utf-8-sig", "replace"))
        if "game" in map(str.lower, table) and path.suffix.lower() != ".py":
            is_run = RunFolder(path.parent).store_file.exists()
            result = f"the run folder, {path.parent}" if is_run else "the folder of a run that tuned it"
            raise InputError(
                f"{path} is a config, not a player. Give it in place of the game; its weights are then the player "
                f"`start`. For tuned weights, name {result}."
            )


def _refuse_other_files(path: Path) -> None:
    """Raise InputError for the files that are most often taken for a player."""
    refuse_config(path)
    if path.is_file() and path == RunFolder(path.parent).store_file:
        raise InputError(f"{path} is a run's store, not a player. Name its folder, {path.parent}.")
    beginning = _beginning(path)
    if beginning.startswith(PROGRAM_MARKS) or (beginning.startswith(b"#!") and path.suffix.lower() != ".py"):
        raise InputError(
            f"{path} is a program. If it is a UCI engine, write uci:{path}. For your own game, write ugi:{path}. "
            "Other agents play in `plytune tournament`."
        )


def _beginning(path: Path) -> bytes:
    """The first bytes of a file. There are none for a pipe, which can be read only once, or for what is no file."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(MAX_FILE_BYTES)
    return b""


def _stored_weights(game: Game | None, name: str) -> WeightsFile:
    path = Path(name)
    if path.is_dir():
        file = _weights_of_folder(path, game)
    elif path.exists() or path.suffix or len(path.parts) > 1:
        _refuse_other_files(path)
        file = WeightsFile.read(path, game)
        if "elo" in file.source and _is_edited_result(path):
            file = file.as_edited(path)
    else:
        raise unknown_player(str(path))
    return file.for_game(game, path) if game else file


def _weights_of_folder(path: Path, game: Game | None) -> WeightsFile:
    """A run's weights so far, or else those in the folder's file, as of a fit or of a run's earlier budget."""
    if Folder(path).weights_file.is_file() and not holds_run(path):
        return WeightsFile.read(Folder(path).weights_file, game)
    folder = RunFolder.existing(path)
    state = folder.state()
    folder.warn_about_weights(state)
    if state.score is None:
        log.warning("The run in %s is unfinished. These are its weights so far, with no verdict.", path)
    return state.weights


def _is_edited_result(path: Path) -> bool:
    """Whether this is a run's weights file, with other weights than the run's. Older files have no checksum."""
    folder = RunFolder(path.parent)
    if not re.fullmatch(r"weights(-edited.*)?\.json", path.name):
        return False
    try:
        return holds_run(folder.path) and not has_weights(path, folder.state().weights)
    except (InputError, Failure):  # the file is still of use when the store is damaged
        return False
