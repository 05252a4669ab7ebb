"""The commands that make, continue and read runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from plytune import api
from plytune.cli.agents import GameOptions, config_with_options
from plytune.cli.options import AsJson, Changes, OutFolder, PlayerArgument, RunArgument, Seed, WorkerCount
from plytune.cli.output import EXIT_FAILURE, answer
from plytune.engines.errors import InputError


def tune(
    config: Annotated[str, Argument(metavar="CONFIG", help="A TOML file, or a bundled config such as checkers.")],
    out: OutFolder = None,
    seed: Seed = None,
    games: Annotated[
        int | None, Option(metavar="N", help="The tuning budget. The verdict's games come on top.")
    ] = None,
    workers: WorkerCount = None,
    changes: Changes = None,
    start_from: Annotated[str | None, Option(metavar="PLAYER", help="Start from this player's weights.")] = None,
    as_json: AsJson = False,
) -> None:
    """Evolve weights, and test them against the start weights on fresh games."""
    from plytune.tuner.config_file import parse_changes

    settings = parse_changes(changes or [])
    result = api.tune(
        config, out=out, seed=seed, games=games, workers=workers, settings=settings, start_from=start_from
    )
    _announce(result, as_json)


def resume(
    run: RunArgument,
    games: Annotated[int | None, Option(metavar="N", help="Extend the run to this budget in all.")] = None,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Finish a stopped run, or extend one to a larger budget."""
    _announce(api.resume(run, games=games, workers=workers), as_json)


def rerun(run: RunArgument, out: OutFolder = None, workers: WorkerCount = None, as_json: AsJson = False) -> None:
    """Play a run again, and check that every game and weight is the same."""
    from plytune.tuner.new_run import new_rerun
    from plytune.tuner.rerun import first_difference
    from plytune.tuner.run_folder import RunFolder
    from plytune.tuner.workers import worker_count

    original, workers = RunFolder.existing(run), worker_count(workers)
    again = new_rerun(original, out)
    api.resume(again.path, workers=workers)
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
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run folders.")], as_json: AsJson = False
) -> None:
    """Rebuild tables, plots and report.html, also for a run in progress."""
    from plytune.analysis.report import write_report
    from plytune.tuner.run_folder import RunFolder

    folders = [RunFolder.existing(run) for run in runs]
    reports = [str(write_report(folder)) for folder in folders]
    answer(as_json, {"reports": reports}, *reports)


def export(
    player: PlayerArgument,
    format_name: Annotated[str, Option("--format", metavar="FORMAT", help="json, python, c or agent.")] = "json",
    game: Annotated[str | None, Option("--game", metavar="GAME", help="Needed for start and tuned.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="A new file. Default: stdout.")] = None,
    force: Annotated[bool, Option("--force", help="Replace the file if it exists.")] = False,
    changes: GameOptions = None,
    name: Annotated[str | None, Option(metavar="TEXT", help="An agent's full name.")] = None,
    author: Annotated[str | None, Option(metavar="TEXT", help="An agent's author.")] = None,
    depth: Annotated[
        int | None, Option(metavar="N", help="An agent's depth. Default: 8 in Kalah; in checkers, as time allows.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The seed of an agent's chance. Default: 1.")] = None,
    resign: Annotated[bool, Option("--resign", help="Let a checkers agent resign hopeless games.")] = False,
) -> None:
    """Write a player's weights for another program, or a playing agent in one file."""
    from plytune.tuner import export as exporter
    from plytune.tuner.files import write_new
    from plytune.tuner.players import load_player

    if changes and not game:
        raise InputError("--set changes the options of --game, so give that too")
    options = exporter.AgentOptions(name, author, depth, seed, resign)
    config = config_with_options(game, changes) if game else None
    text = exporter.export(load_player(player, config), format_name, options)
    if out:
        write_new(out, text, force)
    print(f"{out}\n" if out else text, end="")


def ship(
    run: RunArgument,
    force: Annotated[bool, Option("--force", help="Even if they do not beat the present ones.")] = False,
    workers: WorkerCount = None,
) -> None:
    """Make a run's weights the player `tuned`. For maintainers, through `make export`."""
    from plytune.progress import showing_progress
    from plytune.tuner import ship as shipper
    from plytune.tuner.run_folder import RunFolder
    from plytune.tuner.workers import worker_count

    with showing_progress() as show:
        score = shipper.ship(RunFolder.existing(run), force, worker_count(workers), show)
    print(f"Shipped the weights of {run} as `tuned`. Against the weights before them: {score.estimate}")


def _announce(result: api.Result, as_json: bool) -> None:
    from plytune.tuner.run_folder import RunFolder

    folder = RunFolder(result.folder)
    score = folder.final_score()
    answer(
        as_json,
        score.table() | {"weights": result.weights, "folder": str(folder.path), "report": str(folder.report_file)},
        f"Verdict: {score.verdict}. {score.advice}",
        f"  {score.estimate} on openings that tuning never saw",
        f"  {score.evidence}",
        *(f"  {caution}" for caution in score.cautions),
        f"Weights: {folder.weights_file}",
        f"Report:  {folder.report_file}",
    )


COMMANDS = (tune, resume, rerun, report, export)
