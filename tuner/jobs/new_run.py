"""Starting a run. Everything is checked before its folder is made."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plytune.engines.evaluation.precision import significant
from plytune.engines.support.errors import InputError
from plytune.tuner.checks.check import check_playable, warn_of_unused_settings
from plytune.tuner.config.loading import ConfigSource, load_config
from plytune.tuner.config.model import Config
from plytune.tuner.config.parsing import merged
from plytune.tuner.config.uses import refuse_unused
from plytune.tuner.jobs.players import load_player
from plytune.tuner.optimizers.space import Weight
from plytune.tuner.store.folder import job_metadata
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.support.files import AnyPath, path_text

START_FILE = "inputs/start-weights.json"  # the copy of a player with tables that a run starts from


def create_run(config: Config, folder: RunFolder) -> RunFolder:
    """Try the config, which may first compile its game, and make the folder."""
    warn_of_unused_settings(config)
    check_playable(config, config.plan.games // 2, config.verdict.pairs)
    opponents = [*([] if config.verdict.opponent == "start" else [config.named_opponent]), *config.pool]
    folder.create(config, job_metadata(config, {"kind": "run"}, [opponents]))
    return folder


def plan_run(
    source: ConfigSource, changes: Mapping[str, Any], out: str | Path | None, start_from: AnyPath | None
) -> tuple[Config, RunFolder]:
    """The checked config, and the folder that the run would have. Nothing is written."""
    if "games" in changes or start_from is not None:  # a saved config's earlier budgets then belong to another run
        changes = {"earlier_games": [], **changes}
    config = load_config(source, changes, to_tune=True)
    refuse_unused("tune", changes, config)
    if start_from is not None:
        starts = _starts(config, path_text("start_from", start_from))
        by_name = {key: value for key, value in changes.items() if key.strip().lower().startswith("weights")}
        try:
            # Load the full table, or the default ranges and steps would be derived from the new starts.
            # A start given with --set takes priority over the player's.
            config = load_config(merged(config.table(), starts), by_name, to_tune=True, inputs=config.inputs)
        except InputError as error:
            advice = "Change that weight's settings with --set."
            raise InputError(f"the weights of {os.fspath(start_from)} do not fit the {error}. {advice}") from None
    return config, RunFolder.unused(out, _name(source, config))


def _name(source: ConfigSource, config: Config) -> str:
    """A name for the run: that of the config file, or, if that is config.toml, of the game or the user's folder."""
    if isinstance(source, Mapping):
        return config.game.label
    path = Path(source)
    if path.stem != "config":
        return path.stem
    is_run = RunFolder(path.parent).store_file.exists()
    if is_run or config.game.rules.built_in():
        return config.game.label
    return path.resolve().parent.name or config.game.label


def _starts(config: Config, text: str) -> dict[str, Any]:
    player = load_player(text, config)
    if player.depth is not None or player.settings:
        raise InputError(f"a run starts from weights alone, but {text!r} is a way to play. Set its search in [search].")
    weights = {  # a search weight that the config does not have stays as the player has it
        name: _started_at(config.weights[name], value) if name in config.weights else {"start": value, "frozen": True}
        for name, value in player.file.weights.items()
    }
    tables: dict[str, Any] = {name: {"frozen": table.frozen} for name, table in config.tables.items()}
    for name in player.file.tables:  # one that the config does not list stays as the player has it
        config.inputs.files[START_FILE] = player.file.json().encode()
        tables[name] = tables.get(name, {"frozen": True}) | {"start": START_FILE}
    return {"weights": weights, "tables": {name: {"start": ""} | table for name, table in tables.items()}}


def _started_at(weight: Weight, value: float) -> dict[str, Any]:
    start = significant(value / weight.unit)
    changes: dict[str, Any] = {"start": start, "integer": weight.integer and isinstance(start, int)}
    return changes | ({"min": min(weight.min, start), "max": max(weight.max, start)} if weight.frozen else {})
