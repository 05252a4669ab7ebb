"""Starting a run. Everything is checked before its folder is made."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plytune.tuner.config import Config
from plytune.tuner.config_file import ConfigSource, load_config
from plytune.tuner.players import load_player
from plytune.tuner.run_folder import RunFolder
from plytune.tuner.signature import signature
from plytune.tuner.space import tidy


def new_run(
    source: ConfigSource,
    changes: Mapping[str, Any],
    out: str | Path | None,
    start_from: str | Path | None = None,
) -> RunFolder:
    if "games" in changes:  # a new budget replaces all the stages of a saved config
        changes = {"earlier_games": [], **changes}
    config = load_config(source, changes, to_tune=True)
    if start_from is not None:
        config = load_config(source, {**changes, **_starts(config, str(start_from))}, to_tune=True)
    named_by_file = not isinstance(source, Mapping) and Path(source).stem != "config"
    folder = RunFolder.unused(out, Path(str(source)).stem if named_by_file else config.game.name)
    folder.create(config, signature(config.game))
    return folder


def new_rerun(original: RunFolder, out: str | Path | None) -> RunFolder:
    original.final_score()  # refuses an unfinished run
    return new_run(original.config_file, {}, out)


def _starts(config: Config, player: str) -> dict[str, float]:
    weights = load_player(player, config).weights
    return {f"weights.{name}.start": tidy(value / config.weights[name].unit) for name, value in weights.items()}
