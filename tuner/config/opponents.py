"""The players that a config names: the verdict's opponent, and a fixed pool to tune against.

Their weights are copied into the run, and their names are rewritten to lead to the copies. A program gets its
full path instead.
"""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from plytune.engines.chess.uci import FOLDER_KEY
from plytune.engines.driver.player import EngineProgram
from plytune.engines.game.player import Chooser
from plytune.engines.programs.commands import anchored_command
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, check_range, error_prefix, shorten
from plytune.engines.ugi.entrant import UGI, is_ugi
from plytune.engines.user.inputs import FOLDER, Inputs, with_home
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.play.homes import with_homes
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.player_names import (
    ENGINE,
    NAMED_PLAYERS,
    PlayerNames,
    for_any_options,
    is_engine,
    names_module,
    shipped_weights,
    split_settings,
    unknown_player,
)
from plytune.tuner.support.files import decoded, printable

MAX_OPPONENTS = 64
ENGINE_FOLDER = re.compile(rf"((?:^|,)\s*{FOLDER_KEY}\s*=\s*)([^,]*)", re.IGNORECASE)  # among its settings
SHIPPED_COPY = FOLDER + "/shipped-{}.json"


def parse_opponents(given: object) -> dict[str, str]:
    """The pool's players by their names. It may be a table of names, a list, or a table with lists."""
    pool = {}
    named = given if isinstance(given, Mapping) else {"": given}
    for name, value in named.items():
        for text in value if isinstance(value, list) else [value]:
            if not (isinstance(text, str) and text.strip()):
                raise InputError(f'opponents has {shorten(repr(text))}, but must name players, as in old = "tuned@2"')
            is_named = name and not isinstance(value, list)
            pool[printable(name if is_named else text)] = text
    check_range("the number of opponents", len(pool), 0, MAX_OPPONENTS)
    return pool


def anchored(text: str) -> str:
    """The text that names a player, with the path of its file, if it has one, made absolute."""
    name, settings = split_settings(text)
    if is_ugi(name):
        return _joined(_anchored_program(name, Path()), settings)
    prefix = ENGINE if is_engine(name) else ""
    path = with_home(name[len(prefix) :])
    if prefix:
        settings = ENGINE_FOLDER.sub(lambda found: found[1] + str(with_home(found[2]).absolute()), settings)
    if prefix and " " in name and not os.path.exists(path):  # noqa: PTH110
        name = prefix + anchored_command(name[len(prefix) :].strip(), Path())
    elif name.lower() not in NAMED_PLAYERS and (os.path.exists(path) or path.suffix or "/" in name):  # noqa: PTH110
        name = f"{prefix}{path.absolute()}"
    return _joined(name, settings)


def load_opponent(key: str, text: str, start: WeightsFile, search: SearchSettings, inputs: Inputs) -> NamedPlayer:
    """A player, under the name that the run's own config gives it."""
    name, settings = split_settings(text.strip())
    saved = name.lower()
    program = _joined(_anchored_program(name, inputs.path_of(".")), settings)
    if is_ugi(name) or (not name.startswith(f"{FOLDER}/") and names_module(program, start.game)):
        return _load_program(key, program, start, search, inputs)

    def stored(path: str) -> WeightsFile:
        nonlocal saved
        saved = _copied(key, path, inputs)
        with error_prefix(f"{path}: "):
            return WeightsFile.parse(decoded(inputs.files[saved], saved), start.game).for_game(start.game, Path(path))

    names = PlayerNames(start, search, inputs, stored, lambda name, _: _shipped(key, name, start, inputs))
    with error_prefix(f"{key}: "):
        player = names.player(text.strip())
    if is_engine(name):
        saved, settings = _stored_engine(player.chooser, settings)
    return replace(player, name=_joined(saved, settings))


def _stored_engine(engine: Chooser, settings: str) -> tuple[str, str]:
    """A `uci:` player's name and settings, with full paths."""
    assert isinstance(engine, EngineProgram)
    command = shlex.join(engine.command) if engine.command[1:] else engine.command[0]
    return ENGINE + command, ENGINE_FOLDER.sub(lambda found: found[1] + engine.folder, settings)


def _anchored_program(name: str, base: Path) -> str:
    """A UGI program's name or a module's, with full paths."""
    if is_ugi(name):
        return UGI + anchored_command(name[len(UGI) :].strip(), base)
    return os.path.normpath(base / with_home(name))


def _load_program(key: str, text: str, start: WeightsFile, search: SearchSettings, inputs: Inputs) -> NamedPlayer:
    """An outside agent. Like an engine, it stays where it is, and the run keeps a hash of its files."""
    names = PlayerNames(start, search, inputs, lambda path: WeightsFile.read(Path(path)), runs_programs=True)
    with error_prefix(f"{key}: "):
        (player,) = with_homes([names.player(text)])
    inputs.add_stored(player.chooser.program_files())
    return player


def shipped_copy(name: str, start: WeightsFile) -> str:
    """The text of the copy that a folder keeps of a shipped player, since a later plytune may ship another."""
    return replace(shipped_weights(name, start), game=start.game).json()


def _shipped(key: str, name: str, start: WeightsFile, inputs: Inputs) -> WeightsFile:
    saved = SHIPPED_COPY.format(name)
    if saved not in inputs.files:
        if inputs.path_of(saved).is_file():
            inputs.file(key, saved)
        else:
            inputs.files[saved] = shipped_copy(name, start).encode()
    return for_any_options(WeightsFile.parse(decoded(inputs.files[saved], saved), start.game), start.game)


def _copied(key: str, name: str, inputs: Inputs) -> str:
    """Add a weights file, or that of a folder, to the inputs."""
    folder = inputs.path_of(name)
    if folder.is_dir():
        if not (folder / "weights.json").is_file():
            raise InputError(f"{name} has no weights.json. If it is an unfinished run, finish it with plytune resume")
        return inputs.file(key, f"{name}/weights.json", f"{folder.resolve().name}.json")
    if not (name in inputs.files or folder.exists() or folder.suffix or "/" in name):
        raise unknown_player(name)
    return inputs.file(key, name)


def _joined(name: str, settings: str) -> str:
    return f"{name}@{settings}" if settings else name
