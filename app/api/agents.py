"""The commands that export weights and agents, or play as an agent."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from plytune.api.arguments import Changes, Source, optional_path
from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.registry import agent_protocols
from plytune.engines.search.searcher import MAX_DEPTH
from plytune.engines.support.errors import InputError, check_range, log, shorten
from plytune.engines.user.sources import with_code
from plytune.tuner.config.loading import ConfigSource, load_config
from plytune.tuner.config.model import Config
from plytune.tuner.export.agents import AgentOptions
from plytune.tuner.export.formats import Ranges, check_exportable, format_for
from plytune.tuner.export.formats import export as export_text
from plytune.tuner.export.source_edits import write_into
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.jobs.players import load_player
from plytune.tuner.play.guest_player import GuestPlayer
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.play.player_names import split_settings
from plytune.tuner.store.folder import Folder, holds_job
from plytune.tuner.store.run_folder import RunFolder, holds_run
from plytune.tuner.support.files import AnyPath, path_text, write_new

AGENT_DEPTH = 8
RUNS_CODE = "An agent needs the game's code, so this runs the copy in %s."


def export(
    player: AnyPath,
    *,
    format: str | None = None,
    game: Source | None = None,
    out: AnyPath | None = None,
    into: AnyPath | None = None,
    force: bool = False,
    name: str | None = None,
    author: str | None = None,
    depth: int | None = None,
    seed: int | None = None,
    resign: bool = False,
    max_size: int | None = None,
    settings: Changes = None,
) -> str:
    """Return a player's weights or agent as text, which is also written to `out`; or write them `into` a source."""
    source, file, changes = optional_path("into", into), optional_path("out", out), settings or {}
    exported, options = path_text("player", player), AgentOptions(name, author, depth, seed, resign, max_size)
    if source and (file or format or options.given()):
        raise InputError(
            "--into changes the numbers in a source, so it cannot go with --out, --format or an agent's options"
        )
    config = _game_config(game, changes) if game else None
    if source:
        return _export_into(exported, source, config, changes)
    text = _export_text(exported, format_for(file) if format is None else format, config, changes, options)
    if file:
        write_new(file, text, force)
    return text


def _export_text(
    name: str, format_name: str, config: Config | None, changes: Mapping[str, Any], options: AgentOptions
) -> str:
    """Return the text of an export. Without a `config`, `changes` apply to the options of the player's own game."""
    player, folder = _exported(name, config, changes), Path(split_settings(name)[0])
    file = _with_folders_code(player.file, folder) if format_name.lower() == "agent" and not config else player.file
    return export_text(file, format_name, options, player.depth, player.settings, lambda: _ranges(config, folder))


def _with_folders_code(file: WeightsFile, folder: Path) -> WeightsFile:
    """Weights with the copy of a user's game that their folder keeps. An agent runs it, and so we say that."""
    game = with_code(file.game, folder) if folder.is_dir() else file.game
    if game is not file.game:
        log.warning(RUNS_CODE, folder)
    return replace(file, game=game)


def _export_into(name: str, source: Path, config: Config | None, changes: Mapping[str, Any]) -> str:
    """Write a player's weights into a source file, and return a list of the changes."""
    player = _exported(name, config, changes)
    check_exportable(player.file, player.depth)
    return write_into(source, player.file, _known_starts(player.file, Path(split_settings(name)[0]), config))


def _exported(name: str, config: Config | None, changes: Mapping[str, Any]) -> NamedPlayer:
    if changes and not config:
        own = load_player(name, None).file.game
        config = _game_config({"game": {"name": own.name} | own.options()}, changes)
    player = load_player(name, config)
    if player.has_own_chooser:
        raise InputError(f"{name} has no weights of ours to export")
    return player


def _known_starts(file: WeightsFile, folder: Path, config: Config | None) -> NamedWeights:
    """The start values of the run or fit that is exported, or else of the config that is named."""
    if holds_job(folder):
        with Folder(folder).reading() as store:
            return store.settings().start_weights
    if config:
        return config.start.with_tables
    # A weights file does not record the starts of a user's own terms, which its game then gives as 0.
    return {name: start for name, start in file.game.evaluation.start_weights().items() if start}


def _ranges(named: Config | None, folder: Path) -> Ranges:
    """The ranges of the config that is named, or else of the run."""
    if not named and not holds_run(folder):
        return {}
    config = named or RunFolder(folder).state().settings
    return {
        name: weight.engine_values()
        | {"step": weight.step * weight.unit, "integer": weight.is_whole, "r_end": config.optimizer.rate_of(name)}
        for name, weight in config.weights.items()
        if not weight.frozen
    }


def agent(player: AnyPath, game: Source | None = None, *, seed: int = 1) -> GuestPlayer:
    """Return a player for your own program, whose `choose_move(position, seconds)` runs the compiled search.

    A game in Python or OpenSpiel has its own positions and moves, and any other has text, as for `analyse`. Without
    `game`, a run's folder gives the game, and its copy of your code is run.
    """
    name = path_text("player", player)
    folder = Path(split_settings(name)[0])
    if game is None and holds_run(folder):
        game = RunFolder(folder).config_file
        if not load_player(name, None).file.game.is_built_in:
            log.warning(RUNS_CODE, folder)
    return GuestPlayer(load_player(name, None if game is None else load_config(game)), seed)


def serve_agent(
    game: str, changes: Mapping[str, Any], name: str, side: int, depth: int | None, seed: int, all_on_stdout: bool
) -> None:
    """Play one game on stdin and stdout."""
    config = _game_config(game, changes)
    protocol = config.game.rules.protocol()
    if not protocol.is_command:
        games = " and ".join(name for name, other in agent_protocols().items() if other.is_command)
        advice = f"Its agent is a module: {protocol.module}" if protocol.module else "Use `export --format agent`."
        raise InputError(f"this command plays {games}, not {config.game.label}. {advice}")
    if side not in (1, 2):
        raise InputError(f"the player is {side}, but must be 1 or 2")
    if depth is not None:
        check_range("--depth", depth, 1, MAX_DEPTH)
    player = load_player(name, config)
    depth = depth or (MAX_DEPTH if player.has_own_limit else AGENT_DEPTH)
    depth = depth if player.depth is None else player.depth
    new_engine = partial(player.chooser.new_engine, player.weights, seed=seed)
    with config.game.running():
        protocol.serve(new_engine, {"depth": depth, **player.settings}, side, f"plytune ({name})", all_on_stdout)


def _game_config(game: ConfigSource, changes: Mapping[str, Any]) -> Config:
    """Load a game's config. Only game options may change: an agent would silently ignore other settings."""
    for key in changes:
        if not key.lower().startswith("game."):
            raise InputError(f"--set takes only game options here, such as game.seeds=6, not {shorten(key)!r}")
    return load_config(game, changes)
