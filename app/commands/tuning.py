"""The commands that play a run to its end, and `resume`, which finishes any folder. Their imports wait for a call."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plytune.engines.support.errors import InputError
from plytune.results import Result
from plytune.tuner.support.files import AnyPath
from plytune.tuner.support.stopping import resumable

if TYPE_CHECKING:
    from plytune.tuner.config.loading import ConfigSource
    from plytune.tuner.play.pool import GamePool


def tune(
    config: "ConfigSource",
    changes: Mapping[str, Any],
    out: str | Path | None,
    start_from: AnyPath | None,
    workers: int | None,
    cluster: str | None,
    plots: str,
    progress: bool,
) -> Result:
    from plytune.progress import never_silent
    from plytune.tuner.play.pool import GamePool
    from plytune.tuner.runs.new_run import create_run, plan_run
    from plytune.tuner.workers.pool import chosen_workers

    with never_silent(progress):
        chosen = chosen_workers(workers, cluster)
        planned, folder = plan_run(config, changes, out, start_from)
        with GamePool(chosen) as pool:
            pool.start(planned.game)
            return finish(create_run(planned, folder).path, None, chosen, progress, plots, pool)


def resume(path: str, games: int | None, workers: int | None, cluster: str | None, plots: str, progress: bool) -> Any:
    """Finish the work in a folder, and return what its own command would."""
    with resumable(path, games, cluster):
        from plytune.tuner.store.base_folder import kind_of
        from plytune.tuner.store.folder import RunFolder
        from plytune.tuner.workers.pool import chosen_workers

        kind, chosen = kind_of(Path(path)), chosen_workers(workers, cluster)
        if kind in ("run", None):
            RunFolder.existing(path).warn_about_inputs()
        elif games is not None and not (kind == "contest" and _is_sequential_test(Path(path))):
            raise InputError(f"--games extends only a tuning run or a sequential test, and {path} holds neither")
    if kind == "run":
        return finish(path, games, chosen, progress, plots)
    if kind == "comparison":
        from plytune.commands.runs import resume_comparison

        return resume_comparison(Path(path), chosen, plots, progress)
    return _resume_contest(Path(path), games, workers, chosen, plots, progress)


def _is_sequential_test(path: Path) -> bool:
    from plytune.tuner.store.contest import ContestFolder

    with ContestFolder.existing(path).reading() as store:
        return bool(store.plan.get("sprt"))


def _resume_contest(
    path: Path, games: int | None, workers: int | None, chosen: int | str, plots: str, progress: bool
) -> Any:
    from plytune.commands.stored import finishing
    from plytune.tuner.store.contest import ContestFolder

    (folder := ContestFolder.existing(path)).warn_about_inputs()
    with finishing(folder, chosen if isinstance(chosen, str) else None) as store:
        if store.plan["kind"] == "match":
            from plytune.commands.match import resume_match

            return resume_match(folder, store, games, chosen, progress)
        if store.plan["kind"] == "fit":
            from plytune.commands.fit import resume_fit

            return resume_fit(folder, store, chosen, progress)
        if isinstance(chosen, str):
            raise InputError(f"a {store.plan['kind']} is played on this machine, so it cannot go with --cluster")
        from plytune.commands.contests import resume_round_robins

        return resume_round_robins(folder, store, workers, plots, progress)


def finish(
    run: str | Path, games: int | None, chosen: int | str, progress: bool, plots: str, started: "GamePool | None" = None
) -> Result:
    """Play what is left of a run, on the chosen workers, which may be `started` already. Then write its report."""
    with resumable(run, games, chosen if isinstance(chosen, str) else None):
        from plytune.progress import never_silent, showing_progress
        from plytune.tuner.runs.run import play_run
        from plytune.tuner.store.folder import RunFolder

        folder = RunFolder.existing(run)
        with showing_progress(progress) as show:
            weights, score = play_run(folder, started or chosen, games, show)
        with never_silent(progress):
            from plytune.analysis.runs.diagnosis import diagnose
            from plytune.analysis.runs.report import write_report

            diagnosis = [finding._asdict() for finding in diagnose(write_report(folder, plots))]
    elo = score.estimate
    return Result(folder.path, weights, score.verdict, elo.elo, elo.elo_low, elo.elo_high, score.pairs, diagnosis)
