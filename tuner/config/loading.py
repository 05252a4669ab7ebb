"""Configs as users give them: a TOML file, a bundled config's name or a table, with single settings changed."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import tomli_w

from plytune.engines.registry import GAMES, make_game, named_games
from plytune.engines.search.searcher import MAX_DEPTH, NO_LIMITS
from plytune.engines.support.errors import InputError, error_prefix, log, shorten, unknown_name
from plytune.engines.user.code import refuse_while_loading
from plytune.engines.user.inputs import Inputs, with_home
from plytune.tuner.config.model import Config, Settings, Toml
from plytune.tuner.config.older import from_older_release, is_from_folder
from plytune.tuner.config.opponents import anchored, parse_opponents
from plytune.tuner.config.parsing import default_optimizer, implied_optimizer, merged, parse_config
from plytune.tuner.formats.parameters import read_parameters
from plytune.tuner.formats.weights_file import WeightsFile, warn_of_rounding
from plytune.tuner.optimizers import OPTIMIZERS
from plytune.tuner.optimizers.ga import ROLES
from plytune.tuner.support.files import MAX_CONFIG_BYTES, MAX_FILE_BYTES, decoded, read_text
from plytune.tuner.support.sections import as_table, spelled_as, typed_value

ConfigSource = str | Path | Mapping[str, Any]
MAX_NESTING = 8
# Keys are put in lower case, except in these tables of a user's own names. Values keep their case, except for WORDS.
TABLES_OF_NAMES = (
    ("weights",),
    ("tables",),
    ("opponents",),
    ("game", "uci_options"),
    ("game", "ugi_options"),
    ("game", "choices"),
    ("game", "options"),
    ("optimizer", "r_ends"),
    ("optimizer", "options"),
)
PATHS: tuple[tuple[str, ...], ...] = (
    ("parameters",),
    ("match", "book"),
    ("game", "file"),
    ("game", "terms_file"),
    ("game", "folder"),
    ("game", "engine_dir"),
    ("optimizer", "file"),
)
WORDS = (
    ("game",),
    ("game", "name"),
    ("game", "variant"),
    ("optimizer",),
    ("optimizer", "name"),
    ("optimizer", "result"),
    ("referee", "judges"),
)


def bundled_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(str(files("plytune.configs"))).glob("*.toml"))}


def load_config(
    source: ConfigSource,
    changes: Mapping[str, Any] | None = None,
    *,
    to_tune: bool = False,
    to_measure: bool = False,
    inputs: Inputs | None = None,
    default_game: str | None = None,
) -> Config:
    """Load and check a config. `changes` has dotted keys, such as "search.depth".

    If `source` is the table of another config, `inputs` are that config's. `to_measure` is for a command that plays
    games but no tuning games.
    """
    refuse_while_loading()
    table = source if isinstance(source, Mapping) else _read_table(source)
    is_derived = inputs is not None
    inputs = inputs or Inputs(Path() if isinstance(source, Mapping) else Path(source).parent)
    with error_prefix(f"{'config' if isinstance(source, Mapping) else source}: "):
        table = ({"game": {"name": default_game}} if default_game else {}) | _normalized(table)
        table = from_older_release(table, stored=is_from_folder(table))
        change = change_table(changes or {})
        table = _changed(table, change)
        if to_measure:
            table = _with_match_openings(table, change)
        config = parse_config(_with_shipped_evaluation(_with_arrays(_with_parameters(table, inputs))), inputs)
        if to_tune:
            config.check_tunable()
    if not is_derived:
        warn_of_rounding(config.game, dict(_played_numbers(config)))
        if config.search.timed and config.search.depth < MAX_DEPTH:
            log.warning(
                "Warning: every search stops at depth %d, even with time to spare. To play by time alone, remove "
                "search.depth.",
                config.search.depth,
            )
    return config


def change_table(changes: Mapping[str, Any]) -> Toml:
    """Changes with dotted keys, as a config's table."""
    change: Toml = {}
    for key, value in changes.items():
        for part in reversed(_key_parts(key)):
            value = {part.strip(): value}
        change = merged(change, _normalized(value))
    _anchor_paths(change)
    return change


def _with_match_openings(table: Toml, change: Toml) -> Toml:
    """The table with match.opening_plies for the games that measure, unless the same source gives the verdict's too."""
    for source in (change, table):
        match, verdict = (as_table(name, source.get(name, {})).get("opening_plies") for name in ("match", "verdict"))
        if source is change and None not in (match, verdict) and match != verdict:
            raise InputError("match.opening_plies and verdict.opening_plies differ, and here they mean the same")
        if verdict is not None:
            return table
        if match is not None:
            return merged(table, {"verdict": {"opening_plies": match}})
    return table


def _changed(table: Toml, change: Toml) -> Toml:
    """The table with the change. One that picks another method or limit drops the settings that it outdates."""
    old, new = (as_table("optimizer", one.get("optimizer", {})) for one in (table, change))
    old_name = old.get("name", default_optimizer(table))
    name = new.get("name", implied_optimizer(old | new, old_name) if "file" in new else old_name)
    replaced = [role for role in ROLES if isinstance(new.get(role), Mapping) and "name" in new[role]]
    if name != old_name:
        table = table | {"optimizer": {"name": name}}
    elif replaced:
        table = table | {"optimizer": {key: value for key, value in old.items() if key not in replaced}}
    if any(map(as_table("search", change.get("search", {})).get, NO_LIMITS)):
        search = as_table("search", table.get("search", {}))
        table = table | {"search": {key: value for key, value in search.items() if key not in ("depth", *NO_LIMITS)}}
    return merged(table, change)


def _with_arrays(table: Toml) -> Toml:
    """The table with each weight that has a shape moved to [tables]."""
    weights = as_table("weights", table.get("weights", {}))
    arrays = {name: given for name, given in weights.items() if isinstance(given, Mapping) and "shape" in given}
    if not arrays:
        return table
    terms = {name: given for name, given in weights.items() if name not in arrays}
    # Arrays are read by a user's `evaluate`, as a network's are, so they are evolved and not learned by default.
    table = merged({"optimizer": {"name": default_optimizer(table)}}, table)
    return table | {"weights": terms, "tables": merged(arrays, as_table("tables", table.get("tables", {})))}


def _played_numbers(config: Config) -> Iterator[tuple[str, float]]:
    """Each setting that a game gets as a weight, with its key."""
    for name, weight in config.weights.items():
        values = weight.engine_values()
        yield from ((f"weights.{name}.{key}", values[key]) for key in (["start"] if weight.frozen else values))
    for key in ("weights", "tiebreak_weights"):
        for name, value in getattr(config.referee, key).items():
            if value != config.weights[name].start:  # a user's game has its start weights for a referee
                yield f"referee.{key}.{name}", value


def parse_changes(assignments: Iterable[str]) -> Toml:
    """The changes in texts such as "search.depth=6". A value is read as TOML, or else as a word without quotes."""
    changes = {}
    for assignment in assignments:
        key, _, text = (part.strip() for part in assignment.partition("="))
        if not key or not text:
            raise InputError(f"--set {shorten(assignment)!r} must be KEY=VALUE, such as search.depth=6")
        changes[key] = typed_value(text)
    return changes


def with_options(changes: Mapping[str, Any], options: Mapping[str, object]) -> Toml:
    """The changes, with the options that were given, such as --seed. An option overrides a change to its key."""
    return {**changes, **{key: value for key, value in options.items() if value is not None}}


def config_text(config: Settings) -> str:
    """The config as TOML, with a line for each weight."""

    def inline(table: Toml) -> str:
        return "{ " + ", ".join(tomli_w.dumps(table).splitlines()) + " }"

    table = config.table()
    weights = "".join(f"{key_text(name)} = {inline(weight)}\n" for name, weight in table.pop("weights").items())
    return f"{tomli_w.dumps(table)}\n[weights]\n{weights}"


def key_text(name: str) -> str:
    """A name as a TOML key, in quotes if it needs them."""
    return tomli_w.dumps({name: 0}).removesuffix(" = 0\n")


def _with_parameters(table: Toml, inputs: Inputs) -> Toml:
    """The table with the weights from its `parameters` file filled in. Its own [weights] override them."""
    table = dict(table)
    if (path := table.pop("parameters", None)) is None:
        return table
    if not isinstance(path, str):
        raise InputError(f"parameters is {shorten(repr(path))}, but must name a file")
    content = inputs.read("parameters", path)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"parameters: {path} is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    text = decoded(content, path)
    with error_prefix(f"{path}, "):
        weights = read_parameters(text)
    rates = {name: weight.pop("r_end") for name, weight in weights.items() if "r_end" in weight}
    for name, own in spelled_as(as_table("weights", table.get("weights", {})), weights).items():
        weights[name] = weights.get(name, {}) | as_table(f"weights.{name}", own)
    if settings := OPTIMIZERS.get(str(_optimizer_name(table))):
        table["optimizer"] = settings.with_rates(table["optimizer"], rates)
    if rates and "r_ends" not in as_table("optimizer", table.get("optimizer", {})):
        log.warning("Note: r_end in %s is not used. It needs the optimizer spsa, without optimizer.r_end.", path)
    return table | {"weights": weights}


def _anchor_paths(change: Toml) -> None:
    """Make the paths in a change absolute: they start from the working folder, not from the config file's."""
    places = [(change.get(sections[0]) if sections else change, key) for *sections, key in PATHS]
    places += [(table, "start") for table in as_table("tables", change.get("tables", {})).values()]
    if isinstance(verdict := change.get("verdict"), dict) and isinstance(verdict.get("opponent"), str):
        verdict["opponent"] = anchored(verdict["opponent"])
    if "opponents" in change:
        change["opponents"] = {name: anchored(text) for name, text in parse_opponents(change["opponents"]).items()}
    for table, key in places:
        if isinstance(table, dict) and isinstance(path := table.get(key), str) and path:
            table[key] = str(with_home(path).absolute())
    if isinstance(change.get("game"), dict):
        _anchor_game_files(change["game"])


def _anchor_game_files(game: Toml) -> None:
    """Make the paths absolute in those keys that may hold several."""
    if isinstance(game.get("syzygy"), str):
        folders = filter(None, game["syzygy"].split(os.pathsep))
        game["syzygy"] = os.pathsep.join(str(with_home(folder).absolute()) for folder in folders)
    for key in game.keys() & {"engine", "data"}:
        game[key] = _anchored_files(game[key])


def _anchored_files(words: object) -> object:
    """A word or a list of them, with a full path for each that names a file. Others may be on the PATH, or options."""
    if isinstance(words, list):
        return list(map(_anchored_files, words))
    if isinstance(words, str) and os.path.isfile(with_home(words)):  # noqa: PTH113  (a word may be too long for Path)
        return str(with_home(words).absolute())
    return words


def _key_parts(key: str) -> list[str]:
    """The parts of a dotted key. A part that has a dot in it goes in quotes."""
    return [quoted or bare for quoted, bare in re.findall(r'\s*"([^"]+)"\s*|([^.]+)', key)] or [key]


def _optimizer_name(table: Toml) -> object:
    return as_table("optimizer", table.get("optimizer", {})).get("name")


def _read_table(source: str | Path) -> Toml:
    path, name, bundled = Path(source), str(source).lower(), bundled_configs()
    if not path.is_file():
        if name in bundled:
            path = bundled[name]
        elif name in named_games():
            return {"game": {"name": name}}
        elif path.is_dir():
            raise InputError(f"{source} is a folder. Name a config file, such as {path / 'config.toml'}")
        elif path.suffix or len(path.parts) > 1:
            raise InputError(f"there is no config file {source}")
        else:
            raise InputError(f"{unknown_name('game or config', str(source), bundled)}, or the path of a config file")
    text = read_text(path, MAX_CONFIG_BYTES)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{source} nests deeper than the limit of {MAX_NESTING} levels") from None
    except ValueError as error:
        hint = "" if path.suffix.lower() == ".toml" else f". Expected a config, or a game such as {named_games()[0]}"
        raise InputError(f"{source} is not valid TOML: {error}{hint}") from None


def _normalized(value: Any, path: tuple[str, ...] = ()) -> Any:
    """Keys and words in lower case, and the short forms `game = NAME` and `king = 130` written out."""
    if len(path) > MAX_NESTING:
        raise InputError(f"{shorten('.'.join(path))} nests deeper than the limit of {MAX_NESTING} levels")
    if isinstance(value, Mapping):
        table, seen = {}, set()
        for key, item in value.items():
            name = str(key) if path in TABLES_OF_NAMES else str(key).lower()
            if name.lower() in seen:
                raise InputError(f"{'.'.join((*path, name.lower()))} is given twice, in different letter case")
            seen.add(name.lower())
            table[name] = _normalized(item, (*path, name))
        return table
    if isinstance(value, list | tuple):
        return [_normalized(item, (*path, "[]")) for item in value]
    if callable(value):
        raise InputError(f"{'.'.join(path)} must name a function of the file in optimizer.file, which a run can keep")
    if isinstance(value, np.generic):  # as from a loop over np.arange
        value = value.item()
    if isinstance(value, PurePath):
        value = str(value)
    if isinstance(value, str) and path[:2] in WORDS:
        value = value.strip().lower()
    if path == ("search", "clock") and type(value) in (int, float):
        value = str(value)
    if path in (("game",), ("optimizer",)):
        return {"name": value}
    return {"start": value} if len(path) == 2 and path[0] == "weights" else value


def _with_shipped_evaluation(table: Toml) -> Toml:
    """The table with the shipped player that `evaluation` names as frozen [weights] and [tables]. Its own win."""
    table = dict(table)
    if (player := table.pop("evaluation", None)) is None:
        return table
    name = str(as_table("game", table.get("game", {})).get("name"))
    game = make_game(name) if name in GAMES else None
    shipped = {one: game.evaluation.shipped_file(one) for one in ("tuned", "learned")} if game else {}
    path = shipped.get(str(player).strip().lower())
    if not (game and path):
        raise InputError(
            f'evaluation is {shorten(repr(player))}, but must be "tuned" or "learned", for a built-in game. '
            "For other weights, use --start-from."
        )
    file = WeightsFile.read(path)
    weights = {term.name: {"start": file.weights[term.name], "frozen": True} for term in game.evaluation.terms}
    tables = {one: {"start": str(path), "frozen": True} for one in file.tables}
    return merged({"weights": weights, "tables": tables}, table)
