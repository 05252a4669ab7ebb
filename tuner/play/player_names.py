"""Players as users name them: start, tuned, learned, random, mcts, uci:PATH, stored weights or an outside agent."""

import os
import re
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

from plytune.engines.driver.options import check_printable
from plytune.engines.driver.player import EngineChooser
from plytune.engines.game.game import Game
from plytune.engines.game.monte_carlo import MCTS, USUAL_NODES
from plytune.engines.game.player import Chooser
from plytune.engines.programs.commands import SAMPLE, unknown_entrant
from plytune.engines.programs.faults import Limits
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings
from plytune.engines.support.errors import InputError, check_range, error_prefix, shorten, unknown_name
from plytune.engines.ugi.entrant import MODULE_LIMITS, is_module, is_ugi
from plytune.engines.user.inputs import Inputs
from plytune.tuner.formats.python_file import MAX_SOURCE_BYTES, has_weights
from plytune.tuner.formats.weights_file import EDITED, WeightsFile, check_weights, holds_weights, warn_of_rounding
from plytune.tuner.play.player import NamedPlayer, monte_carlo, outside_program
from plytune.tuner.support.sections import parse_section, spelled_as, typed_value

SHIPPED_PLAYERS = ("tuned", "learned")
NAMED_PLAYERS = ("start", *SHIPPED_PLAYERS, "random", MCTS)
OTHER_KEYS = {"tc": "clock"}  # as cutechess and fastchess call it
SAMPLE_WITHOUT_PROTOCOL = "start@1"
ENGINE = "uci:"
SEARCH_KEYS = [field.name for field in fields(SearchSettings)]


def shipped_weights(name: str, start: WeightsFile) -> WeightsFile:
    """The weights of `tuned` or `learned`, for the game of `start`."""
    game = start.game
    if name == "learned":
        return learned_weights(game)
    weights = game.evaluation.tuned_weights()
    file = game.evaluation.shipped_file("tuned")
    assert file
    return WeightsFile(game, weights, WeightsFile.read(file).source)


@dataclass(frozen=True)
class PlayerNames:
    """Turns the text that names a player into that player. Every command and config comes here."""

    start: WeightsFile | None  # the player `start`. None if every player must name its own game
    search: SearchSettings  # for those who have none of their own
    inputs: Inputs  # which get the hash of an engine
    stored: Callable[[str], WeightsFile]  # finds the weights in a file or a folder
    shipped: Callable[[str, WeightsFile], WeightsFile] = shipped_weights
    limits: Limits | None = None  # for the entrants of a tournament
    runs_programs: bool = False  # whether modules and UGI programs may play, though this is no tournament

    def player(self, text: str) -> NamedPlayer:
        name, own = split_settings(text)
        is_ours = name.lower() in NAMED_PLAYERS or is_engine(name)
        if self.limits and not (is_ours or is_ugi(name)) and (name.lower() == SAMPLE or not holds_weights(name)):
            return self._outside_agent(text, self.limits)
        if is_ugi(name) or (self.runs_programs and self.start and names_module(text, self.start.game)):
            return self._ugi_agent(text)
        with error_prefix(f"{shorten(text)}: "):
            settings = parse_own_settings(own)
            if name.lower() == MCTS:
                return self._monte_carlo(text, self._weights(name).game, settings)
        depth = settings.get("depth")
        if type(depth) is int:
            check_range(f"the depth of {text!r}", depth, 1, MAX_DEPTH)
        if name.lower() == "random":
            depth = 0
        file, chooser = self._weights(name), None
        changes = {key: settings.pop(key) for key in settings.copy() if key not in SEARCH_KEYS}
        with error_prefix(f"{shorten(text)}: "):
            if is_engine(name):
                chooser = file.game.rules.engine_at(name[len(ENGINE) :].strip(), changes, self.inputs)
            elif changes:
                file = _with_changes(file, changes)
            _check_settings(chooser or file.game.chooser, settings, depth)
        settings.pop("depth", None)
        player = NamedPlayer.of(text, file, self.search, depth, settings, chooser)
        return replace(player, may_be_tuned=name.lower() not in ("start", "random"))

    def _weights(self, name: str) -> WeightsFile:
        if not (name.lower() in NAMED_PLAYERS or is_engine(name)):
            return self.stored(name)
        if self.start is None:
            raise InputError(f"the player {name!r} exists for every game: say which, with --game")
        if is_engine(name):
            return WeightsFile(self.start.game, {})
        return self.shipped(name.lower(), self.start) if name.lower() in SHIPPED_PLAYERS else self.start

    def _monte_carlo(self, text: str, game: Game, settings: dict[str, Any]) -> NamedPlayer:
        """The player `mcts`. With no limit of its own it takes that of the others, unless that is a depth."""
        rave = settings.pop("rave", False)
        if not isinstance(rave, bool):
            raise InputError(f"rave is {shorten(repr(rave))}, but must be true or false")
        chooser = monte_carlo(game, rave)
        foreign = chooser.foreign_settings(settings)
        if foreign:
            raise InputError(f"{MCTS} takes nodes, time_ms and rave, and not {foreign[0]}")
        limited = parse_section(SearchSettings, "search", settings) if settings else self.search
        limits: dict[str, Any] = {key: getattr(limited, key) for key in chooser.limits if getattr(limited, key)}
        if settings and not limits:
            raise InputError("nothing limits its search. Give it nodes or time_ms.")
        return NamedPlayer.of(text, WeightsFile(game, {}), self.search, None, limits or {"nodes": USUAL_NODES}, chooser)

    def _outside_agent(self, text: str, limits: Limits) -> NamedPlayer:
        """The sample opponent, or a program that speaks the game's protocol. Nothing is run."""
        assert self.start
        game, (name, own) = self.start.game, split_settings(text)
        is_sample = name.lower() == SAMPLE
        if is_sample and own:
            raise InputError(f"{text!r}: the sample opponent has a fixed depth")
        if game.rules.speaks_ugi:
            return self.player(SAMPLE_WITHOUT_PROTOCOL) if is_sample else self._ugi_agent(text)
        if "=" in own and os.path.isfile(name):  # noqa: PTH113
            raise InputError(f"{text!r}: an outside agent chooses its own search, so it takes no settings")
        try:
            protocol = game.rules.protocol()
        except InputError:
            if is_sample:
                return self.player(SAMPLE_WITHOUT_PROTOCOL)
            others = (
                "uci:PATH, ugi:COMMAND, a weights file or a run folder: this game has no protocol for outside agents"
            )
            raise unknown_entrant(text, others) from None
        program, depth = protocol.program(SAMPLE if is_sample else text)
        chooser = outside_program(game, program, depth, limits, {})
        return NamedPlayer.of(text, WeightsFile(game, {}), self.search, depth, chooser=chooser)

    def _ugi_agent(self, text: str) -> NamedPlayer:
        """A module or a program for a user's game, with its own limits and options. Nothing is run."""
        if not (self.start and (self.limits or self.runs_programs)):
            raise InputError(f"{shorten(text)} is a program. It plays in match and tournament, or as a run's opponent.")
        game, (name, own) = self.start.game, split_settings(text)
        if not game.rules.speaks_ugi:
            raise InputError(f"{shorten(text)}: UGI is for a game whose rules you supply, and not for {game.label}")
        protocol = game.rules.protocol()
        program, _ = protocol.program(name)
        keys = protocol.limits_of(program)
        with error_prefix(f"{shorten(text)}: "):
            options = parse_own_settings(own)
            settings = {key: options.pop(key) for key in options.copy() if key in keys}
            foreign = [key for key in options if key in SEARCH_KEYS or is_module(program)]
            if foreign:
                raise InputError(f"it is limited by {' or '.join(keys)}, and takes no {foreign[0]}")
            check_printable(options)
            search = parse_section(SearchSettings, "search", settings)
            check_range("the depth", search.depth, 1, MAX_DEPTH)
            EngineChooser(game.label).check_search(search)
            if settings and not any(settings.values()):
                raise InputError(f"nothing limits its search. Give it {' or '.join(keys)}.")
            settings = settings or self._usual_limit(keys)
            chooser = outside_program(game, program, None, self.limits or Limits(), settings)
        return NamedPlayer.of(
            text, WeightsFile(game, {}), self.search, None, settings, replace(chooser, options=options)
        )

    def _usual_limit(self, keys: Iterable[str]) -> dict[str, Any]:
        """A tournament's time for a move. Elsewhere it is the others' limit, unless that is a depth."""
        shared = {key: getattr(self.search, key) for key in keys if key != "depth" and getattr(self.search, key)}
        return shared if shared and not self.limits else {"time_ms": (self.limits or Limits()).time_ms}


def _check_settings(chooser: Chooser, settings: dict[str, Any], depth: int | None) -> None:
    chooser.check_search(parse_section(SearchSettings, "search", settings))
    foreign = chooser.foreign_settings(settings.keys() - {"depth"})
    if foreign:
        raise InputError(f"{foreign[0]} is a setting of plytune's own search, which does not play this game")
    if depth is not None and not chooser.limits:
        raise InputError("your own match takes only weights, so a player cannot be random or have a depth")


def is_engine(name: str) -> bool:
    return name.lower().startswith(ENGINE)


def split_settings(text: str) -> tuple[str, str]:
    """A player's name, and the depth or the settings that follow its @."""
    # Path.exists would raise an error for a long command.
    found = None if os.path.exists(text) else re.fullmatch(r"(.+?)@(-?[0-9]{1,9}|[^@/=]*=.*)", text)  # noqa: PTH110
    return (found[1], found[2]) if found else (text, "")


def names_module(text: str, game: Game) -> bool:
    """Whether a player is a Python file that is run, and not one whose WEIGHTS our own search plays.

    An exported agent can be either. It is run unless it is given settings that only our search has.
    """
    name, own = split_settings(text)
    if not (game.rules.speaks_ugi and name.endswith(".py") and os.path.isfile(name) and os.access(name, os.R_OK)):  # noqa: PTH113
        return False
    with Path(name).open(errors="replace") as file:
        source = file.read(MAX_SOURCE_BYTES)
    return not has_weights(source) or ("choose_move" in source and parse_own_settings(own).keys() <= {*MODULE_LIMITS})


def without_folders(text: str) -> str:
    """A player's text, as short as its games show it."""
    if is_ugi(text):
        return re.sub(r"/[^\s']*/", "", text)
    if is_engine(text) and " " in text:  # which may have arguments
        return re.sub(r"/[^\s'@]*/", "", text[len(ENGINE) :])
    name, settings = split_settings(text)
    return PurePath(name).name + (f"@{settings}" if settings else "")


def split_name(text: str, takes_commands: bool = False) -> tuple[str, str]:
    """Split NAME=PLAYER into its two parts. Any other text serves as both.

    Where a player may be a bare command, as in `env LEVEL=3 ./agent`, spaces around the = make any words a name.
    """
    name, _, player = text.partition("=")
    if not (name.strip() and player) or os.path.exists(split_settings(text)[0]) or _begins_player(name):  # noqa: PTH110
        return text, text
    program, *arguments = name.split()
    is_command = arguments and (shutil.which(program) or program == "plytune" or program.endswith(".py"))
    if takes_commands and (is_command or name[0] in "'\"") and not name.endswith(" "):
        return text, text
    return name.strip(), player.strip()


def _begins_player(text: str) -> bool:
    """Whether the text before an = is part of a path or a setting, as in tuned@nodes=200, and so is no name."""
    folder, slash, _ = text.partition("/")
    is_path = bool(slash) and (folder in ("", "~") or os.path.isdir(folder))  # noqa: PTH112
    is_address = re.search(r"\w@(?!search\.)[\w-]+\.[\w.-]+\s*$", text)  # as in ada@example.org
    is_setting = re.search(r"\S@", text) and not is_address
    return is_path or bool(is_setting) or is_engine(text) or is_ugi(text)


def shipped_players(game: Game) -> list[str]:
    """The players that come with a game, strongest first."""
    return [*(name for name in ("learned", "tuned") if game.evaluation.shipped_file(name)), "start"]


def learned_weights(game: Game) -> WeightsFile:
    """The terms and tables of the player `learned`. Like `tuned`, it plays under any of the game's options."""
    path = game.evaluation.shipped_file("learned")
    if path is None:
        raise InputError(f"{game.label} ships no player 'learned'. Name the folder of a run that learned tables.")
    return for_any_options(_read_once(path, path.stat().st_mtime_ns), game)


def for_any_options(shipped: WeightsFile, game: Game) -> WeightsFile:
    """Shipped weights for `game`, whose options may differ from those that they were tuned with."""
    return replace(shipped, game=game, weights=game.evaluation.start_weights() | shipped.weights)


def unknown_player(name: str) -> InputError:
    agents = ". The sample opponent plays in `plytune tournament`" if name.lower() == SAMPLE else ""
    others = "uci:PATH, ugi:COMMAND, a weights file or a run folder, each perhaps with @DEPTH or @KEY=VALUE"
    return InputError(f"{unknown_name('player', name, NAMED_PLAYERS)}, {others}{agents}")


@lru_cache(maxsize=8)
def _read_once(path: Path, modified: int) -> WeightsFile:
    """A weights file, read again only when it has changed. The browser asks for it at every move."""
    return WeightsFile.read(path)


def _with_changes(file: WeightsFile, changes: dict[str, Any]) -> WeightsFile:
    """These weights with the values that follow a player's @."""
    game, names = file.game, file.game.evaluation.weight_names()
    changes = spelled_as(changes, names)
    for name in changes:
        if name not in names:
            raise unknown_name("setting or weight", name, [*SEARCH_KEYS, *names])
        changes[name] = game.evaluation.numbered(name, {"start": changes[name]})["start"]
    check_weights(game, changes)
    warn_of_rounding(game, changes)
    rounded = {name: game.evaluation.precision.rounded(value) for name, value in changes.items()}
    return replace(file, weights=file.weights | rounded, source=dict(EDITED))


def parse_own_settings(text: str) -> dict[str, Any]:
    """The settings in a text such as 6,selective=true, with keys in lower case. A number alone is the depth."""
    settings: dict[str, Any] = {}
    for part in filter(None, map(str.strip, text.split(","))):
        key, _, written = (word.strip() for word in part.partition("="))
        if re.fullmatch("-?[0-9]{1,9}", part):
            key, value = "depth", int(part)
        elif key and written:
            key, value = key.lower().removeprefix("search."), typed_value(written)
            key = OTHER_KEYS.get(key, key)
        else:
            raise InputError(f"{shorten(part)!r} must be KEY=VALUE, such as nodes=20000")
        if key in settings:
            raise InputError(f"{key} is given twice")
        if part.isdecimal() and settings:
            raise InputError(
                f"a comma begins the next setting, so {part} is no part of a number. Write 20000 or depth=6."
            )
        settings[key] = str(value) if key == "clock" and type(value) in (int, float) else value
    return settings
