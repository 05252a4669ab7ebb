"""The commands that start and check a user's own game."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plytune.cli.options import AsJson, Changes, ConfigArgument
from plytune.cli.output import answer


def init(
    kind: Annotated[
        str, Argument(metavar="KIND", help="python, terms, function, command, openspiel, compiled or uci.")
    ],
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write it.")],
    engine: Annotated[str | None, Option(metavar="PATH", help="For uci: the engine, whose options are listed.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write a working starter for tuning your own game, terms, match or UCI engine."""
    from plytune.tuner.starters import write_starter

    paths = list(map(str, write_starter(kind, folder, engine)))
    answer(as_json, {"files": paths}, f"Wrote {' and '.join(paths)}.", f"Next: plytune tune {shlex.quote(paths[0])}")


def check(
    config: ConfigArgument,
    changes: Changes = None,
    as_json: AsJson = False,
) -> None:
    """Play a few games with a config, and report what is wrong."""
    from plytune.tuner.check import checked
    from plytune.tuner.config.loading import load_config, parse_changes

    loaded = load_config(config, parse_changes(changes or []), to_tune=True)
    loaded.warn_if_few_openings(loaded.plan.games // 2, loaded.verdict.pairs)
    games, warnings = checked(loaded)
    lines = [*(f"Warning: {warning}" for warning in warnings), f"No fault found in {games:,} games."]
    answer(as_json, {"games": games, "warnings": warnings}, *lines)


COMMANDS = (init, check)
