"""The commands that tune: one run, or many that are compared."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plytune.api import finishing
from plytune.api.arguments import Changes, Source, listed, optional_path
from plytune.engines.support.errors import InputError
from plytune.progress import never_silent
from plytune.tuner.config.loading import with_options
from plytune.tuner.config.uses import config_for
from plytune.tuner.jobs.forecast import Forecast, forecast
from plytune.tuner.jobs.new_comparison import new_comparison, plan_cells, shared_changes
from plytune.tuner.jobs.new_run import create_run, plan_run
from plytune.tuner.play.pool import GamePool
from plytune.tuner.support.files import AnyPath, plot_format
from plytune.tuner.support.sections import whole_number
from plytune.tuner.workers.pool import chosen_workers

if TYPE_CHECKING:
    from plytune.analysis.reports.comparison import Comparison
    from plytune.analysis.reports.run import Run


def tune(
    config: Source,
    *,
    out: str | Path | None = None,
    seed: int | None = None,
    games: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    settings: Changes = None,
    start_from: AnyPath | None = None,
    progress: bool = True,
    depth: int | None = None,
    plots: str = "png",
) -> "Run":
    """Play a whole run, and write its folder and report. `start_from` is a player whose weights are the start."""
    with never_silent(progress):
        plots, chosen = plot_format(plots), chosen_workers(workers, cluster)
        changes = with_options(settings or {}, {"seed": seed, "games": games, "search.depth": depth})
        planned, folder = plan_run(config, changes, out, start_from)
        with GamePool(chosen) as pool:
            pool.start(planned.game)
            finishing.play(create_run(planned, folder), chosen, progress, config=planned, started=pool)
        run: Run = finishing.write_report(folder, plots, progress)
    return run


def dry_run(
    config: Source,
    *,
    out: str | Path | None,
    seed: int | None,
    games: int | None,
    workers: int | None,
    cluster: str | None,
    settings: Changes,
    start_from: AnyPath | None,
    depth: int | None,
) -> Forecast:
    """Estimate what `tune` would cost with these arguments, and the smallest gain that it could detect."""
    if cluster is not None:
        raise InputError("--dry-run times this machine, so it cannot go with --cluster")
    changes = with_options(settings or {}, {"seed": seed, "games": games, "search.depth": depth})
    planned, _ = plan_run(config, changes, out, start_from)
    return forecast(planned, workers)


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
    settings: Changes = None,
    plots: str = "png",
    progress: bool = True,
) -> "Comparison":
    """Tune with each optimizer, each combination of the values in `vary` and each budget, over `trials` seeds."""
    with never_silent(progress):
        plots, chosen = plot_format(plots), chosen_workers(workers, cluster)
        labels, sweeps, budgets = list(map(_label, listed(optimizers))), vary or {}, listed(games)
        trials, pairs = whole_number("trials", trials), whole_number("pairs", pairs)
        changes = shared_changes(settings or {}, sweeps, bool(labels), bool(budgets))
        shared = config_for("compare", config, changes, {"search.depth": depth, "seed": seed})
        cells = plan_cells(shared, labels, sweeps, budgets, trials, pairs)
        folder = new_comparison(shared, cells, trials, pairs, optional_path("out", out))
        finishing.play(folder, chosen, progress, config=shared)
        comparison: Comparison = finishing.write_report(folder, plots, progress)
    return comparison


def _label(optimizer: object) -> str:
    if not isinstance(optimizer, str | Path):
        raise InputError(f"an optimizer is given by its name or its file, which a run can keep, not as {optimizer!r}")
    return str(optimizer)
