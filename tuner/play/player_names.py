"""Players as users name them: start, tuned, learned, random, uci:PATH or stored weights, and what follows @."""

import os
import re
from collections.abc import Callable
from dataclasses import fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from plytune.engines.base.game import Game
from plytune.engines.core.errors import InputError, check_range, error_prefix, shorten, unknown_name
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings
from plytune.engines.user.inputs import Inputs
from plytune.tuner.formats.weights_file import EDITED, WeightsFile, check_weights, warn_of_rounding
from plytune.tuner.play.player import Player
from plytune.tuner.support.sections import parse_section, spelled_as, typed_value

NAMED_PLAYERS = ("start", "tuned", "learned", "random")
ENGINE = "uci:"
SEARCH_KEYS = [field.name for field in fields(SearchSettings)]


def read_player(
    text: str, start: WeightsFile | None, weights_of: Callable[[str], WeightsFile], inputs: Inputs
) -> Player:
    """The player that a text names. `weights_of` finds the weights of any name but an engine's."""
    name, own = split_settings(text)
    with error_prefix(f"{shorten(text)}: "):
        settings = _parse_settings(own)
    if type(depth := settings.get("depth")) is int:
        check_range(f"the depth of {text!r}", depth, 1, MAX_DEPTH)
    depth = 0 if name.lower() == "random" else depth
    file = WeightsFile(_game_of(name, start), {}) if is_engine(name) else weights_of(name)
    changes, engine = {key: settings.pop(key) for key in settings.copy() if key not in SEARCH_KEYS}, None
    with error_prefix(f"{shorten(text)}: "):
        if is_engine(name):
            engine = file.game.with_engine(name[len(ENGINE) :].strip(), changes, inputs)
        elif changes:
            file = _with_changes(file, changes)
        if type(settings.get("clock")) in (int, float):
            settings["clock"] = str(settings["clock"])
        game, search = engine or file.game, parse_section(SearchSettings, "search", settings)
        settings.pop("depth", None)
        game.check_search(search)
        if not game.searched and (foreign := sorted(settings.keys() - game.limits)):
            raise InputError(f"{foreign[0]} is a setting of plytune's own search, which does not play this game")
        if depth is not None and not game.limits:
            raise InputError("your own match takes only weights, so a player cannot be random or have a depth")
    return Player(text, file, depth, settings=settings, engine=engine)


def is_engine(name: str) -> bool:
    return name.lower().startswith(ENGINE)


def split_settings(text: str) -> tuple[str, str]:
    """A player's name, and the depth or the settings that follow its @."""
    # Path.exists would raise an error for a long command.
    found = None if os.path.exists(text) else re.fullmatch(r"(.+?)@(-?[0-9]{1,9}|[^@/=]*=.*)", text)  # noqa: PTH110
    return (found[1], found[2]) if found else (text, "")


def split_name(text: str) -> tuple[str, str]:
    """Split NAME=PLAYER into its two parts. Any other text serves as both."""
    named = None if os.path.exists(text) else re.fullmatch(r"(\w[\w.-]*)=(.+)", text, re.DOTALL)  # noqa: PTH110
    return (named[1], named[2]) if named else (text, text)


def named_weights(name: str, start: WeightsFile | None) -> WeightsFile:
    """The weights of one of the NAMED_PLAYERS."""
    game = _game_of(name, start)
    assert start
    if name.lower() == "tuned":
        weights, file = game.tuned_weights(), game.tuned_file()
        assert file
        return WeightsFile(game, weights, WeightsFile.read(file).source)
    return learned_weights(game) if name.lower() == "learned" else start


def shipped_players(game: Game) -> list[str]:
    """The players that come with a game, strongest first."""
    files = {"learned": game.learned_file(), "tuned": game.tuned_file()}
    return [*(name for name, file in files.items() if file), "start"]


def learned_weights(game: Game) -> WeightsFile:
    """The terms and tables of the player `learned`. Like `tuned`, it plays under any of the game's options."""
    if (path := game.learned_file()) is None:
        raise InputError(f"{game.label} ships no player 'learned'. Name the folder of a run that learned tables.")
    return for_any_options(_read_once(path, path.stat().st_mtime_ns), game)


def for_any_options(shipped: WeightsFile, game: Game) -> WeightsFile:
    return replace(shipped, game=game, weights=game.start_weights() | shipped.weights)


def unknown_player(name: str) -> InputError:
    agents = ". The sample opponent plays in `plytune tournament`" * (name.lower() == "sample")
    others = "uci:PATH, a weights file or a run folder, each perhaps with @DEPTH or @KEY=VALUE"
    return InputError(f"{unknown_name('player', name, NAMED_PLAYERS)}, {others}{agents}")


def _game_of(name: str, start: WeightsFile | None) -> Game:
    if start is None:
        raise InputError(f"the player {name!r} exists for every game: say which, with --game")
    return start.game


@lru_cache(maxsize=8)
def _read_once(path: Path, modified: int) -> WeightsFile:
    """A weights file, read again only when it has changed. The browser asks for it at every move."""
    return WeightsFile.read(path)


def _with_changes(file: WeightsFile, changes: dict[str, Any]) -> WeightsFile:
    """These weights with the values that follow a player's @."""
    game, names = file.game, file.game.weight_names()
    for name in (changes := spelled_as(changes, names)):
        if name not in names:
            raise unknown_name("setting or weight", name, [*SEARCH_KEYS, *names])
        changes[name] = game.numbered(name, {"start": changes[name]})["start"]
    check_weights(game, changes)
    warn_of_rounding(game, changes)
    rounded = {name: game.precision.rounded(value) for name, value in changes.items()}
    return replace(file, weights=file.weights | rounded, source=dict(EDITED))


def _parse_settings(text: str) -> dict[str, Any]:
    """The settings in a text such as 6,selective=true, with keys in lower case. A number alone is the depth."""
    settings: dict[str, Any] = {}
    for part in filter(None, map(str.strip, text.split(","))):
        key, _, written = (word.strip() for word in part.partition("="))
        if re.fullmatch("-?[0-9]{1,9}", part):
            key, value = "depth", int(part)
        elif key and written:
            key, value = key.lower().removeprefix("search."), typed_value(written)
        else:
            raise InputError(f"{shorten(part)!r} must be KEY=VALUE, such as nodes=20000")
        if key in settings:
            raise InputError(f"{key} is given twice")
        if part.isdecimal() and settings:
            raise InputError(
                f"a comma begins the next setting, so {part} is no part of a number. Write 20000 or depth=6."
            )
        settings[key] = value
    return settings
