"""Fitting weights, and making the folder in which their verdict is played."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from plytune.tuner.config.loading import ConfigSource
from plytune.tuner.config.model import Config
from plytune.tuner.jobs.match import begin_match, check_players, match_plan
from plytune.tuner.learning.fit import FitOptions, fit_weights
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.store.folder import Folder
from plytune.tuner.support.outputs import write_output
from plytune.tuner.support.progress import Progress


def new_fit(
    data: Path,
    source: ConfigSource | None,
    changes: Mapping[str, Any],
    options: FitOptions,
    out: Path | None,
    workers: int | str | None,
    progress: Progress,
) -> tuple[Folder, Config]:
    Folder.unused(out, "fit")  # before any long work
    config, file, figures, openings = fit_weights(data, source, changes, options, workers, progress)
    players = [NamedPlayer.of("fitted", file, config.verdict_search), config.named_opponent]
    if openings:
        check_players(config, players)
        config.warn_if_few_openings(0, len(openings))
    plan = match_plan(config, players, len(openings), None)
    plan |= {"kind": "fit", "openings": openings, "figures": figures, "source": file.source}
    folder = begin_match(config, players, plan, out)
    write_output(folder.weights_file, replace(file, source=file.source | {"verdict": "none"}).json())
    return folder, config
