"""Noticing a user's edits to the files of a run, and keeping them when those files are written again."""

from dataclasses import replace
from itertools import count
from pathlib import Path

from plytune.engines.core.errors import InputError, log
from plytune.tuner.config.loading import config_text, load_config
from plytune.tuner.config.model import Config
from plytune.tuner.formats.table_values import read_tables
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.support.files import MAX_TABLES_BYTES, read_json_object, read_text
from plytune.tuner.support.sections import as_table


def has_weights(file: Path, result: WeightsFile) -> bool:
    """Whether a weights file has these terms and tables. It may lack terms at 0, which may be newer than it."""
    try:
        content = read_json_object(file, MAX_TABLES_BYTES)
        tables = read_tables(result.game, as_table("tables", content.get("tables", {})))
    except InputError:
        return False
    found, weights = content.get("weights"), result.weights
    return isinstance(found, dict) and dict.fromkeys(weights, 0) | found == weights and tables == result.tables


def has_settings(file: Path, config: Config) -> bool:
    try:
        return read_text(file) == config_text(config) or load_config(file).table() == config.table()
    except InputError:
        return False


def is_stage_behind(file: Path, config: Config) -> bool:
    """Whether a config file has no comments, and the settings that the run had before it was last extended."""
    if not (budgets := config.plan.earlier_games):
        return False
    earlier = replace(config, plan=replace(config.plan, games=budgets[-1], earlier_games=budgets[:-1]))
    return has_settings(file, earlier) and read_text(file).count("#") <= config_text(earlier).count("#")


def set_aside(file: Path) -> None:
    """Give an edited file a name that is free, and say so."""
    names = (file.with_stem(f"{file.stem}-edited{f'-{number}' * (number > 1)}") for number in count(1))
    kept = file.rename(next(name for name in names if not name.exists()))
    log.warning("%s was edited, and the run writes its own. The edited file is now %s.", file, kept)
