"""The commands that make, continue, read and compare runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from plytune.cli import options
from plytune.cli.output import EXIT_FAILURE, answer
from plytune.commands import tuning
from plytune.engines.support.errors import InputError
from plytune.results import Result
from plytune.tuner.support.files import json_text, plot_format, write_new


def tune(
    config: options.ConfigArgument,
    out: options.OutFolder = None,
    seed: options.Seed = None,
    games: Annotated[
        int | None, Option(metavar="N", help="The tuning budget. The verdict's games come on top.")
    ] = None,
    depth: options.Depth = None,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    changes: options.Changes = None,
    start_from: Annotated[str | None, Option(metavar="PLAYER", help="Start from this player's weights.")] = None,
    dry_run: Annotated[
        bool,
        Option(
            "--dry-run",
            help="Do not tune. Estimate the games, the time and the smallest gain that the verdict can detect.",
        ),
    ] = False,
    plots: options.Plots = "png",
    as_json: options.AsJson = False,
) -> None:
    """Evolve weights, and test them on fresh games."""
    from plytune.tuner.runs.forecast import forecast
    from plytune.tuner.runs.new_run import plan_run

    given = options.settings(changes, {"seed": seed, "games": games, "search.depth": depth})
    if dry_run and cluster is not None:
        raise InputError("--dry-run times this machine, so it cannot go with --cluster")
    if dry_run:
        answer(as_json, forecast(plan_run(config, given, out, start_from)[0], workers))
    else:
        _print_summary(tuning.tune(config, given, out, start_from, workers, cluster, plot_format(plots), True), as_json)


def resume(
    run: Annotated[
        Path, Argument(metavar="RUN", help="The folder of a run, match, tournament, study, comparison or fit.")
    ],
    games: Annotated[
        int | None,
        Option(metavar="N", help="Extend a run, or the cap of a sequential test, to this many games in all."),
    ] = None,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    plots: options.Plots = "png",
    as_json: options.AsJson = False,
) -> None:
    """Finish whatever was stopped, or extend a run to a larger budget."""
    found = tuning.resume(str(run), games, workers, cluster, plot_format(plots), progress=True)
    if isinstance(found, Result):
        _print_summary(found, as_json)
    else:
        answer(as_json, found)


def fit(
    data: Annotated[
        Path,
        Argument(
            metavar="DATA",
            help="A table with a column for each weight and one called result; a sparse matrix (.npz or svmlight); "
            "labelled positions or games (EPD, FEN, PGN or PDN); or the folder of a run or a match.",
        ),
    ],
    config: Annotated[
        str | None,
        Option("--config", metavar="CONFIG", help="The game that gives the features, or the weights' ranges."),
    ] = None,
    scale: Annotated[float | None, Option(metavar="K", help="Texel's scale. Default: it is fitted.")] = None,
    l2: Annotated[
        float | None,
        Option(
            "--l2",
            metavar="X",
            help="How strongly weights are pulled towards their start. Default: the strength that fits best.",
        ),
    ] = None,
    held_out: Annotated[
        float, Option(metavar="SHARE", help="The share of the games that is kept out of the fit, to test it.")
    ] = 0.1,
    labels: Annotated[
        str | None,
        Option(
            metavar="first|mover",
            help="Whose results a list of positions gives: the first player's, or the mover's. Default: as they fit.",
        ),
    ] = None,
    out: options.OutFolder = None,
    seed: options.Seed = None,
    workers: options.WorkerCount = None,
    changes: options.Changes = None,
    as_json: options.AsJson = False,
) -> None:
    """Fit weights to labelled positions by Texel's method, and test them on fresh games."""
    from plytune.commands import fit as command
    from plytune.tuner.learning.fit import FitOptions

    given = options.settings(changes, {"seed": seed})
    answer(as_json, command.fit(data, config, given, FitOptions(scale, l2, held_out, labels), out, workers))


def rerun(
    run: options.RunArgument,
    out: options.OutFolder = None,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    plots: options.Plots = "png",
    as_json: options.AsJson = False,
) -> None:
    """Play a run again, and check that every game and weight is the same."""
    from plytune.commands import runs

    answer(as_json, result := runs.rerun(run, out, workers, cluster, plot_format(plots)))
    if not result.identical:
        raise Exit(EXIT_FAILURE)


def report(
    runs: Annotated[list[Path], Argument(metavar="RUN", help="Run folders.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A new page with the runs side by side. Default: one under runs/.")
    ] = None,
    plots: options.Plots = "png",
    as_json: options.AsJson = False,
) -> None:
    """Rebuild a run's report, even while it plays. Several runs are also shown side by side."""
    from plytune.commands.runs import report as write_reports

    answer(as_json, write_reports(runs, out, plot_format(plots)))


def credit(
    run: options.RunArgument,
    pairs: Annotated[int, Option(metavar="N", help="Pairs of games for each weight.")] = 500,
    game: Annotated[
        str | None, Option("--game", metavar="CONFIG", help="For a run of your own game: the config with its code.")
    ] = None,
    workers: options.WorkerCount = None,
    plots: options.Plots = "png",
    as_json: options.AsJson = False,
) -> None:
    """Measure which weights earned a run's gain, by putting each back to its start."""
    from plytune.commands import runs

    answer(as_json, runs.credit(run, pairs, game, workers, plot_format(plots)))


def compare(
    config: options.ConfigArgument,
    optimizers: Annotated[
        list[str] | None,
        Option(
            "--optimizer",
            metavar="NAME",
            help="An optimizer, a Python file with one, or a config whose optimizer to take, perhaps with settings: "
            "spsa,r_end=0.01. May repeat. Default: auto, ga, spsa, cmaes and random; in a sweep, the config's own.",
        ),
    ] = None,
    vary: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B,C", help="Sweep a setting over these values. May repeat, to try every combination."),
    ] = None,
    games: Annotated[
        list[int] | None,
        Option(metavar="N", help="A budget. May repeat. Default: 1000, 2500 and 5000; in a sweep, the config's own."),
    ] = None,
    count: Annotated[
        int,
        Option(
            "--trials", metavar="N", help="How many runs each optimizer makes at each budget, each with its own seed."
        ),
    ] = 5,
    seed: Annotated[int | None, Option(metavar="N", help="The first seed. Default: the config's.")] = None,
    depth: options.Depth = None,
    pairs: Annotated[int, Option(metavar="N", help="Pairs of games that score each result.")] = 1000,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder, or a comparison to continue. Default: under runs/.")
    ] = None,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    changes: options.Changes = None,
    plots: options.Plots = "png",
    as_json: options.AsJson = False,
) -> None:
    """Compare optimizers, or sweep any setting, over many seeds. To compare finished runs, see report."""
    from plytune.commands import runs
    from plytune.tuner.config.sweeps import parse_sweeps
    from plytune.tuner.config.uses import config_for
    from plytune.tuner.workers.pool import chosen_workers

    sweeps = parse_sweeps(vary or [])
    given = runs.shared_changes(options.settings(changes), sweeps, bool(optimizers), bool(games))
    shared = config_for("compare", config, given, {"seed": seed, "search.depth": depth})
    chosen = chosen_workers(workers, cluster)
    answer(
        as_json,
        runs.compare(shared, optimizers or [], sweeps, games or [], count, pairs, out, chosen, plot_format(plots)),
    )


def replay(
    run: options.RunArgument,
    games: Annotated[
        list[str], Argument(metavar="NUMBER", help="A game's number, a range such as 1-20, verdict or all.")
    ],
    boards: Annotated[bool, Option("--boards", help="Show the board after each move.")] = False,
    out: options.OutFile = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Write games of a run move by move, as PDN or PGN."""
    from plytune.analysis.runs.replay import replay_games
    from plytune.tuner.store.folder import RunFolder

    found = replay_games(RunFolder.existing(run), games, boards)
    text = json_text(found.table()) if as_json else found.text()
    if out:
        write_new(out, text, force)
    print(f"{out}\n" if out and not as_json else text, end="")


def _print_summary(result: Result, as_json: bool) -> None:
    from plytune.commands.runs import RunSummary

    answer(as_json, RunSummary(result))
