"""The commands that make, continue and read runs."""

import sys
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from plytune import api
from plytune.cli.options import (
    AsJson,
    Changes,
    ClusterAddress,
    ConfigArgument,
    Depth,
    OutFolder,
    RunArgument,
    Seed,
    WorkerCount,
)
from plytune.cli.output import EXIT_FAILURE, answer
from plytune.engines.errors import InputError
from plytune.tuner.words import counted

if TYPE_CHECKING:
    from plytune.tuner.config.model import Config


def tune(
    config: ConfigArgument,
    out: OutFolder = None,
    seed: Seed = None,
    games: Annotated[
        int | None, Option(metavar="N", help="The tuning budget. The verdict's games come on top.")
    ] = None,
    depth: Depth = None,
    workers: WorkerCount = None,
    cluster: ClusterAddress = None,
    changes: Changes = None,
    start_from: Annotated[str | None, Option(metavar="PLAYER", help="Start from this player's weights.")] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only tell the games, the time and the smallest gain that the verdict detects.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Evolve weights, and test them on fresh games."""
    from plytune.tuner.config.loading import parse_changes, with_options
    from plytune.tuner.runs.new_run import plan_run

    settings = with_options(parse_changes(changes or []), {"seed": seed, "games": games, "search.depth": depth})
    if dry_run and cluster is not None:
        raise InputError("--dry-run times this machine, so it cannot go with --cluster")
    if dry_run:
        return _foretell(plan_run(config, settings, out, start_from)[0], workers, as_json)
    _announce(
        api.tune(config, out=out, workers=workers, cluster=cluster, settings=settings, start_from=start_from), as_json
    )


def resume(
    run: RunArgument,
    games: Annotated[int | None, Option(metavar="N", help="Extend the run to this budget in all.")] = None,
    workers: WorkerCount = None,
    cluster: ClusterAddress = None,
    as_json: AsJson = False,
) -> None:
    """Finish a stopped run, or extend one to a larger budget."""
    _announce(api.resume(run, games=games, workers=workers, cluster=cluster), as_json)


def rerun(
    run: RunArgument,
    out: OutFolder = None,
    workers: WorkerCount = None,
    cluster: ClusterAddress = None,
    as_json: AsJson = False,
) -> None:
    """Play a run again, and check that every game and weight is the same."""
    from plytune.tuner.runs.folder import RunFolder
    from plytune.tuner.runs.new_run import new_rerun
    from plytune.tuner.runs.rerun import engine_change, first_difference
    from plytune.tuner.workers.pool import where_to_play

    original, where = RunFolder.existing(run), where_to_play(workers, cluster)
    again = new_rerun(original, out)
    if change := engine_change(original, again):
        print(f"{change}.", file=sys.stderr)
    api.finish(again.path, None, where, progress=True)
    difference = first_difference(original, again)
    answer(
        as_json,
        {"identical": difference is None, "difference": difference, "folder": str(again.path)},
        f"Different: {difference}." if difference else "Identical: every game and weight is the same.",
        f"The rerun is in {again.path}",
    )
    if difference:
        raise Exit(EXIT_FAILURE)


def report(
    runs: Annotated[list[Path], Argument(metavar="RUN", help="Run folders.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A new page with the runs side by side. Default: one under runs/.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Rebuild tables, plots and report.html, also for a run in progress; and set several runs side by side."""
    from plytune.analysis import side_by_side
    from plytune.analysis.history import read_run
    from plytune.analysis.report import write_report
    from plytune.tuner.runs.folder import RunFolder

    folders = list({run.resolve(): RunFolder.existing(run) for run in runs}.values())
    if out and len(folders) == 1:
        raise InputError("--out names the page that sets runs side by side, so give two or more different runs")
    page = side_by_side.unused_page(out) if len(folders) > 1 else None
    rebuilt = [folder for folder in folders if folder.is_writable or not page]
    histories = {folder: (write_report if folder in rebuilt else read_run)(folder) for folder in folders}
    reports = [str(folder.report_file) for folder in rebuilt]
    if page is None:
        return answer(as_json, {"reports": reports}, *reports)
    conclusions = side_by_side.write_side_by_side(histories, page)
    table = {"reports": reports, "side_by_side": str(page), "conclusions": conclusions}
    answer(as_json, table, *reports, *conclusions, f"Side by side: {page}")


def credit(
    run: RunArgument,
    pairs: Annotated[int, Option(metavar="N", help="Pairs of games for each weight.")] = 500,
    game: Annotated[
        str | None, Option("--game", metavar="CONFIG", help="For a run of your own game: the config with its code.")
    ] = None,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Measure which weights earned a run's gain, by putting each back to its start."""
    from plytune.analysis.report import write_report
    from plytune.progress import showing_progress
    from plytune.tuner.runs.credit import measure_credit
    from plytune.tuner.runs.folder import RunFolder
    from plytune.tuner.workers.pool import worker_count

    folder = RunFolder.existing(run)
    with showing_progress() as show:
        scores = measure_credit(folder, pairs, worker_count(workers), show, game)
    standing = write_report(folder).standing
    start, result = standing.config.start_weights, standing.weights.weights
    remarks = {"better": ", a gain", "worse": ", a loss", "unclear": ""}
    width = max(map(len, scores), default=0)
    lines = [
        f"  {name:<{width}} {start[name]:>6} to {result[name]:<6} {score.estimate}{remarks[score.verdict]}"
        for name, score in scores.items()
    ]
    cautions = dict.fromkeys(caution for score in scores.values() for caution in score.cautions)
    answer(
        as_json,
        {"credit": {name: score.table() for name, score in scores.items()}, "report": str(folder.report_file)},
        "The result against itself with one weight put back:" if scores else "No weight has moved from its start.",
        *lines,
        *cautions,
        f"Report: {folder.report_file}",
    )


def _foretell(config: "Config", workers: int | None, as_json: bool) -> None:
    from plytune.tuner.runs.forecast import forecast
    from plytune.tuner.stats.elo import FEW_PAIRS
    from plytune.tuner.workers.pool import worker_count

    count = worker_count(workers)
    found = forecast(config, count)
    reach = f"it would have fewer than {FEW_PAIRS} different pairs, so it could detect no gain"
    if found.detectable_elo is not None:
        reach = f"a gain of {found.detectable_elo:.0f} Elo or more is detected at least four times in five"
    answer(
        as_json,
        asdict(found),
        f"Games:   {found.games:,}: {found.tuning_games:,} for tuning in {counted(found.generations, 'generation')}, "
        f"{found.checkpoint_games:,} for checkpoints and {found.verdict_games:,} for the verdict",
        f"Time:    about {timedelta(seconds=round(found.seconds))} on {counted(found.workers, 'core')}, "
        f"judging by {found.sample_games:,} games played just now",
        f"Verdict: {config.verdict_conditions}; {reach}",
        "This was a dry run. Nothing was written.",
    )


def _announce(result: api.Result, as_json: bool) -> None:
    from plytune.tuner.runs.folder import RunFolder

    folder = RunFolder(result.folder)
    standing, score = folder.standing(), folder.final_score()
    files = {"folder": str(folder.path), "report": str(folder.report_file)}
    answer(
        as_json,
        standing.verdict_table() | {"weights": result.weights, "diagnosis": result.diagnosis} | files,
        f"Verdict: {score.verdict}. {standing.advice}",
        f"  {score.estimate}{standing.config.at(standing.config.verdict_search)}, on openings that tuning never saw",
        f"  {score.evidence}",
        *(f"  {caution}" for caution in score.cautions),
        "Diagnosis:" if result.diagnosis else "Diagnosis: no problem found.",
        *(f"  - {finding['problem']}\n    {finding['remedy']}" for finding in result.diagnosis),
        f"Weights: {folder.weights_file}",
        f"Report:  {folder.report_file}",
    )


COMMANDS = (tune, resume, rerun, report, credit)
