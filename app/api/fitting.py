"""The command that fits weights to labelled positions."""

from pathlib import Path

from plytune.analysis.reports.fit import Fit
from plytune.api import finishing
from plytune.api.arguments import Changes, Source, optional_path
from plytune.progress import never_silent, showing_progress
from plytune.tuner.config.loading import with_options
from plytune.tuner.jobs.new_fit import new_fit
from plytune.tuner.learning.fit import FitOptions
from plytune.tuner.support.files import AnyPath, path_text
from plytune.tuner.workers.pool import chosen_workers


def fit(
    data: AnyPath,
    *,
    config: Source | None = None,
    scale: float | None = None,
    l2: float | None = None,
    held_out: float = 0.1,
    labels: str | None = None,
    blend: float = 0,
    seed: int | None = None,
    out: AnyPath | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    settings: Changes = None,
    progress: bool = True,
) -> Fit:
    """Fit weights to labelled positions by Texel's method, and take their verdict if the config can play."""
    with never_silent(progress):
        path, chosen = Path(path_text("data", data)), chosen_workers(workers, cluster)
        changes, options = with_options(settings or {}, {"seed": seed}), FitOptions(scale, l2, held_out, labels, blend)
        with showing_progress(progress) as show:
            folder, fitted = new_fit(path, config, changes, options, optional_path("out", out), chosen, show)
        finishing.play(folder, chosen, progress, config=fitted)
        result: Fit = finishing.write_report(folder, "png", progress)
    return result
