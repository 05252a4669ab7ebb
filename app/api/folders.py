"""The commands that take the folder of any job."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from plytune.analysis.replay import Replays, replay_games
from plytune.api import finishing
from plytune.api.arguments import optional_path
from plytune.tuner.jobs.rerun import Rerun, engine_change, first_difference, new_rerun, trials_left_out
from plytune.tuner.store.folder import Folder
from plytune.tuner.support.files import AnyPath, path_text, plot_format
from plytune.tuner.support.stopping import resumable
from plytune.tuner.workers.pool import chosen_workers


def resume(
    run: AnyPath,
    *,
    games: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = True,
    plots: str = "png",
) -> Any:
    """Finish the job in any folder, and return what its own command would. `games` is a new budget for it."""
    path = path_text("run", run)
    with resumable(path, games, cluster):
        plots, chosen, folder = plot_format(plots), chosen_workers(workers, cluster), Folder.existing(path)
        folder.warn_about_inputs()
    finishing.play(folder, chosen, progress, budget=games)
    return finishing.write_report(folder, plots, progress)


def rerun(
    run: AnyPath,
    *,
    out: AnyPath | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    plots: str = "png",
    progress: bool = True,
) -> Rerun:
    """Play the job in any folder again, and tell whether every game and weight is the same."""
    plots, chosen = plot_format(plots), chosen_workers(workers, cluster)
    original = Folder.existing(path_text("run", run))
    again = new_rerun(original, optional_path("out", out))
    if change := engine_change(original, again):
        print(f"{change}.", file=sys.stderr)
    finishing.play(again, chosen, progress)
    finishing.write_report(again, plots, progress)
    difference = first_difference(original, again)
    return Rerun(again.path, difference is None, difference, again.kind(), trials_left_out(original, again))


def replay(run: Path, games: Sequence[str], *, boards: bool = False) -> Replays:
    """Read the games of any folder that choices such as 7, 1-20, verdict and all name."""
    return replay_games(Folder.existing(run), games, boards)
