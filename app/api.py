"""The commands as Python functions. The heavy imports wait for a call, so that `import plytune` is quick.

A `config` or `game` is a TOML file, a bundled config's name, or a config as nested dicts. `settings` changes single
keys, as in {"search.depth": 6}. A player is named as on the command line, or is a result that has a folder. A mistake
raises InputError before anything is written.

Internal as a module: import these names from `plytune`.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from plytune.commands import tuning
from plytune.engines.support.errors import InputError
from plytune.results import Analysis, Comparison, Fit, Match, Rerun, Result, Tournament
from plytune.tuner.support.files import AnyPath, path_text, plot_format

if TYPE_CHECKING:
    from plytune.stored_run import Run
    from plytune.tuner.config.model import Config

Source = str | Path | Mapping[str, Any]
Settings = Mapping[str, Any] | None


def tune(
    config: Source,
    *,
    out: str | Path | None = None,
    seed: int | None = None,
    games: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    settings: Settings = None,
    start_from: AnyPath | None = None,
    progress: bool = True,
    depth: int | None = None,
    plots: str = "png",
) -> Result:
    """Play a whole run, and write its folder and report. `start_from` is a player whose weights are the start."""
    changes = _changes(settings, {"seed": seed, "games": games, "search.depth": depth})
    return tuning.tune(config, changes, out, start_from, workers, cluster, plot_format(plots), progress)


def resume(
    run: AnyPath,
    *,
    games: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = True,
    plots: str = "png",
) -> "Result | Any":
    """Finish a stopped run, or extend one to `games` in all. Any other folder is finished and then loaded."""
    found = tuning.resume(path_text("run", run), games, workers, cluster, plot_format(plots), progress)
    is_study = hasattr(found, "study")  # whose results are plain files
    return found if isinstance(found, Result) else None if is_study else load(run)


def rerun(
    run: AnyPath,
    *,
    out: AnyPath | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    plots: str = "png",
    progress: bool = True,
) -> Rerun:
    """Play a run again, and tell whether every game and weight is the same."""
    from plytune.commands import runs

    found = runs.rerun(Path(path_text("run", run)), _path("out", out), workers, cluster, plot_format(plots), progress)
    return Rerun._of(found.table(), found.text())


def load(folder: AnyPath) -> "Run | Any":
    """Open a run, comparison, tournament, match or fit, of any format, without running its code."""
    from plytune.commands import answers

    return answers.load(Path(path_text("folder", folder)))


def match(
    game: Source,
    player: AnyPath,
    opponent: AnyPath,
    *,
    pairs: int | None = None,
    sprt: tuple[float, float] | None = None,
    sprt_model: str | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    depth: int | None = None,
    seed: int | None = None,
    out: AnyPath | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    settings: Settings = None,
    progress: bool = True,
) -> Match:
    """Play paired games, and give the player's Elo over the opponent. `sprt` has the bounds of a sequential test.

    They are in normalized Elo unless `sprt_model` is "logistic". The error rates `alpha` and `beta` default to 0.05.
    """
    from plytune.commands import match as command
    from plytune.progress import never_silent
    from plytune.tuner.stats.sprt import Sprt
    from plytune.tuner.workers.pool import chosen_workers

    with never_silent(progress):
        names = [path_text("player", player), path_text("opponent", opponent)]
        config = _config("match", game, settings, depth, seed, names)
        bounds = sprt if sprt is None or isinstance(sprt, str) else ",".join(map(str, _listed(sprt)))
        test = Sprt.parse(bounds, sprt_model, alpha, beta)
        chosen, pairs = chosen_workers(workers, cluster), None if pairs is None else _whole("pairs", pairs)
        found = command.match(config, names, pairs, test, _path("out", out), chosen, progress)
    return Match._of(found.table(), found.text())


def compare(
    config: Source,
    *,
    optimizers: Sequence[str] = (),
    vary: Mapping[str, Sequence[Any]] | None = None,
    games: int | Sequence[int] = (),
    trials: int = 5,
    pairs: int = 1000,
    depth: int | None = None,
    seed: int | None = None,
    out: AnyPath | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    settings: Settings = None,
    plots: str = "png",
    progress: bool = True,
) -> Comparison:
    """Tune with each optimizer, each combination of the values in `vary` and each budget, over `trials` seeds."""
    from plytune.commands import runs
    from plytune.progress import never_silent
    from plytune.tuner.workers.pool import chosen_workers

    with never_silent(progress):
        labels = [_label(one) for one in _listed(optimizers)]
        shared = runs.shared_changes(settings or {}, vary or {}, bool(labels), bool(_listed(games)))
        found = runs.compare(
            _config("compare", config, shared, depth, seed),
            labels,
            vary or {},
            _listed(games),
            _whole("trials", trials),
            _whole("pairs", pairs),
            _path("out", out),
            chosen_workers(workers, cluster),
            plot_format(plots),
            progress,
        )
    return cast(Comparison, load(found.folder))


def tournament(
    game: Source,
    entrants: Sequence[AnyPath],
    *,
    pairs: int = 10,
    gauntlet: bool = False,
    depth: int | None = None,
    max_ply: int | None = None,
    time: int = 1000,
    grace: int = 100,
    start_time: int = 30_000,
    seed: int | None = None,
    out: AnyPath | None = None,
    workers: int | None = None,
    settings: Settings = None,
    progress: bool = True,
) -> Tournament:
    """Play a round robin or a gauntlet, and rate the entrants. The times are an outside agent's, in milliseconds."""
    from plytune.commands import contests
    from plytune.progress import never_silent

    with never_silent(progress):
        names = [path_text("an entrant", one) for one in _listed(entrants)]
        config = _config("tournament", game, settings, depth, seed, names)
        limits = contests.outside_limits(config, max_ply, time, grace, start_time)
        contest = contests.plan_tournament(config, names, limits, _whole("pairs", pairs), workers, gauntlet)
        contests.refuse_unused_limits(config, contest)
        found = contests.tournament(config, contest, _path("out", out), progress)
    return cast(Tournament, load(found.folder))


def fit(
    data: AnyPath,
    *,
    config: Source | None = None,
    scale: float | None = None,
    l2: float | None = None,
    held_out: float = 0.1,
    labels: str | None = None,
    seed: int | None = None,
    out: AnyPath | None = None,
    workers: int | None = None,
    settings: Settings = None,
    progress: bool = True,
) -> Fit:
    """Fit weights to labelled positions by Texel's method, and take their verdict if the config can play."""
    from plytune.commands import fit as command
    from plytune.progress import never_silent
    from plytune.tuner.learning.fit import FitOptions

    with never_silent(progress):
        changes, options = _changes(settings, {"seed": seed}), FitOptions(scale, l2, held_out, labels)
        found = command.fit(
            Path(path_text("data", data)), config, changes, options, _path("out", out), workers, progress
        )
    return Fit._of(found.table(), found.document().table())


def analyse(
    game: Source,
    *,
    position: str | None = None,
    player: AnyPath | None = None,
    depth: int | None = None,
    time: int | None = None,
    solve: bool = False,
    best: bool = False,
    seed: int | None = None,
    settings: Settings = None,
) -> Analysis:
    """Give the value of every move in a position. `time` is in milliseconds."""
    from plytune.tuner.tools.position import analyse as analysed

    name = None if player is None else path_text("player", player)
    found = analysed(game, settings or {}, position, name, depth, seed, time, solve, best)
    return Analysis._of(found.table(), found.text())


def export(
    player: AnyPath,
    *,
    format: str | None = None,
    game: Source | None = None,
    out: AnyPath | None = None,
    into: AnyPath | None = None,
    force: bool = False,
    name: str | None = None,
    author: str | None = None,
    depth: int | None = None,
    seed: int | None = None,
    resign: bool = False,
    settings: Settings = None,
) -> str:
    """Return a player's weights or agent as text, which is also written to `out`; or write them `into` a source."""
    from plytune.commands.agents import export_command
    from plytune.tuner.export.formats import AgentOptions

    options, files = AgentOptions(name, author, depth, seed, resign), (_path("out", out), _path("into", into))
    return export_command(path_text("player", player), format, game, settings or {}, options, *files, force)


def _changes(settings: Settings, options: Mapping[str, object]) -> dict[str, Any]:
    from plytune.tuner.config.loading import with_options

    return with_options(settings or {}, options)


def _config(
    command: str, source: Source, settings: Settings, depth: int | None, seed: int | None, players: Sequence[str] = ()
) -> "Config":
    from plytune.tuner.config.uses import config_for

    return config_for(command, source, settings or {}, {"search.depth": depth, "seed": seed}, players)


def _path(name: str, path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path_text(name, path))


def _label(optimizer: object) -> str:
    if not isinstance(optimizer, str | Path):
        raise InputError(f"an optimizer is given by its name or its file, which a run can keep, not as {optimizer!r}")
    return str(optimizer)


def _whole(name: str, number: int) -> int:
    from plytune.tuner.support.sections import whole_number

    return whole_number(name, number)


def _listed(values: Any) -> list[Any]:
    """Several values as a list, and also a single one."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
