"""The config that a command's GAME or CONFIG and its options give."""

from typing import TYPE_CHECKING

from plytune.engines.errors import InputError, shorten

if TYPE_CHECKING:
    from plytune.tuner.config.loading import ConfigSource
    from plytune.tuner.config.model import Config


def game_config(game: str, changes: list[str] | None, options: dict[str, int | None] | None = None) -> "Config":
    """The config that GAME names, changed by --set and then by those `options` that were given."""
    from plytune.tuner.config.loading import load_config, parse_changes, with_options

    return load_config(game, with_options(parse_changes(changes or []), options or {}))


def agent_config(game: "ConfigSource", changes: list[str] | None) -> "Config":
    """An agent has its own search settings, so a change to anything but the game would silently do nothing."""
    from plytune.tuner.config.loading import load_config, parse_changes

    options = parse_changes(changes or [])
    for key in options:
        if not key.lower().startswith("game."):
            raise InputError(f"--set takes only game options here, such as game.seeds=6, not {shorten(key)!r}")
    return load_config(game, options)
