"""The commands that make, continue, read and compare runs."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import plytune
from plytune.cli import options
from plytune.cli.output import EXIT_FAILURE, answer, calling
from plytune.tuner.support.files import json_text, write_new
from plytune.tuner.support.stopping import resumable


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
    from plytune.api import tuning

    given: dict[str, Any] = {"out": out, "seed": seed, "games": games, "depth": depth, "start_from": start_from}
    given |= {"workers": workers, "cluster": cluster, "settings": options.settings(changes)}
    answer(as_json, tuning.dry_run(config, **given) if dry_run else tuning.tune(config, **given, plots=plots))


def resume(
    run: options.FolderArgument,
    games: Annotated[
        int | None,
        Option(metavar="N", help="A run's new budget, or a sequential test's new cap, in games."),
    ] = None,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    plots: options.Plots = "png",
    as_json: options.AsJson = False,
) -> None:
    """Finish whatever was stopped, or change a run's budget."""
    with resumable(run, games, cluster):  # the import takes long enough to be interrupted
        from plytune.api import folders
    answer(as_json, folders.resume(run, games=games, workers=workers, cluster=cluster, plots=plots))


@calling("fitting:fit")
def fit(
    data: Annotated[
        Path,
        Argument(
            metavar="DATA",
            help="A table with a column for each weight and one called result; a sparse matrix (.npz or svmlight); "
            "labelled positions or games (FEN, EPD, CSV, PGN or PDN); or the folder of a run or a match.",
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
    blend: Annotated[
        float, Option(metavar="SHARE", help="The share of a position's score in its label. The result has the rest.")
    ] = 0,
    out: options.OutFolder = None,
    seed: options.Seed = None,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    settings: options.Changes = None,
    as_json: options.AsJson = False,
) -> None:
    """Fit weights to labelled positions by Texel's method, and test them on fresh games."""


def rerun(
    run: options.FolderArgument,
    out: options.OutFolder = None,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    plots: options.Plots = "png",
    as_json: options.AsJson = False,
) -> None:
    """Play the games of a folder again, and check that every game and weight is the same."""
    result = plytune.rerun(run, out=out, workers=workers, cluster=cluster, plots=plots)
    answer(as_json, result)
    if not result.identical:
        raise Exit(EXIT_FAILURE)


@calling("reading:report")
def report(
    paths: Annotated[list[Path], Argument(metavar="FOLDER", help="Folders of runs, or of any other job.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A new page with the runs side by side. Default: one under runs/.")
    ] = None,
    plots: options.Plots = "png",
    as_json: options.AsJson = False,
) -> None:
    """Write a folder's report again, even while it plays. Several runs are also shown side by side."""


@calling("runs:credit")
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
    """Measure what each weight's change gained or lost, by putting it back to its start."""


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
    trials: Annotated[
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
    from plytune.tuner.config.sweeps import parse_sweeps

    result = plytune.compare(
        config,
        optimizers=optimizers or (),
        vary=parse_sweeps(vary or []),
        games=games or (),
        trials=trials,
        pairs=pairs,
        depth=depth,
        seed=seed,
        out=out,
        workers=workers,
        cluster=cluster,
        plots=plots,
        settings=options.settings(changes),
    )
    answer(as_json, result)


def replay(
    run: options.FolderArgument,
    games: Annotated[
        list[str], Argument(metavar="NUMBER", help="A game's number, a range such as 1-20, verdict or all.")
    ],
    boards: Annotated[bool, Option("--boards", help="Show the board after each move.")] = False,
    out: options.OutFile = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Write the games of a folder move by move, as PDN or PGN."""
    from plytune.api import folders

    found = folders.replay(run, games, boards=boards)
    text = json_text(found.table()) if as_json else found.text()
    if out:
        write_new(out, text, force)
    print(f"{out}\n" if out and not as_json else text, end="")


@calling("positions:positions")
def positions(
    run: options.FolderArgument,
    out: Annotated[Path, Option(metavar="FILE", help="A new file, for the lines FEN | score | result.")],
    player: Annotated[
        str | None,
        Option(
            "--player",
            metavar="PLAYER",
            help="Who searches every position again for its score. Default: the stored scores; where a game has none, "
            "a run's result or a contest's first player.",
        ),
    ] = None,
    config: Annotated[
        str | None, Option("--config", metavar="CONFIG", help="The config with your own code, or with --player's game.")
    ] = None,
    force: options.Force = False,
    workers: options.WorkerCount = None,
    cluster: options.ClusterAddress = None,
    as_json: options.AsJson = False,
) -> None:
    """Write the quiet positions of a folder's games, with their scores and results, as training data."""
