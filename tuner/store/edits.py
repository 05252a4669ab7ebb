"""Whether a run's weights file and config file still say what its store says."""

from pathlib import Path

from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import config_text, load_config
from plytune.tuner.config.model import Settings
from plytune.tuner.formats.table_values import read_tables
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.support.files import MAX_CONFIG_BYTES, MAX_TABLES_BYTES, read_json_object, read_text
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


def has_settings(file: Path, config: Settings) -> bool:
    try:
        return read_text(file, MAX_CONFIG_BYTES) == config_text(config) or load_config(file).table() == config.table()
    except InputError:
        return False
