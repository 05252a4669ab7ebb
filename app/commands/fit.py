"""The command that fits weights, and then takes their verdict where the config can play."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from plytune.analysis.contests.fit import FitReport
from plytune.commands.match import stored_match
from plytune.commands.stored import finishing, stored_players
from plytune.progress import showing_progress
from plytune.tuner.config.loading import ConfigSource
from plytune.tuner.config.model import Config
from plytune.tuner.contests.match import match_plan
from plytune.tuner.learning.fit import FitOptions, fit_weights
from plytune.tuner.play.player import NamedPlayer
from plytune.tuner.store.contest import ContestFolder, ContestStore
from plytune.tuner.workers.pool import worker_count


def fit(
    data: Path,
    source: ConfigSource | None,
    changes: Mapping[str, Any],
    options: FitOptions,
    out: Path | None,
    workers: int | None,
    progress: bool = True,
) -> FitReport:
    ContestFolder.unused(out, "fit")
    with showing_progress(progress) as show:
        config, file, figures, openings = fit_weights(data, source, changes, options, worker_count(workers), show)
    players = [
        NamedPlayer.of("fitted", file, config.verdict_search),
        replace(config.opponent, name=Path(config.verdict.opponent).name),
    ]
    plan = {"games": 0, "names": ["fitted", "start"], "depths": [0, 0], "sprt": None}
    if openings:
        plan = match_plan(_for_verdict(config), players, len(openings), None) | {"openings": openings}
    plan |= {"kind": "fit", "figures": figures, "source": file.source}
    folder = ContestFolder.begun(out, config, plan, [[player.table() for player in players]])
    with finishing(folder) as store:
        return _finished(folder, store, config, players, worker_count(workers), progress)


def resume_fit(folder: ContestFolder, store: ContestStore, workers: int | str, progress: bool) -> FitReport:
    config, (players,) = stored_players(folder, store)
    players = [player.under(config.verdict_search) for player in players]
    return _finished(folder, store, config, players, workers, progress)


def _for_verdict(config: Config) -> Config:
    return replace(config, search=config.verdict_search)


def _finished(
    folder: ContestFolder,
    store: ContestStore,
    config: Config,
    players: list[NamedPlayer],
    workers: int | str,
    progress: bool,
) -> FitReport:
    report = FitReport(
        folder.path, config, replace(players[0].file, source=store.plan["source"]), store.plan["figures"]
    )
    if store.plan["games"]:
        report.write_weights()
        report = replace(
            report, score=stored_match(folder, store, _for_verdict(config), players, workers, progress).score
        )
    report.write()
    store.finish(report.table(), report.document().table())
    return report
