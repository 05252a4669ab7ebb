"""How every job ends: it is played, and then its report is written and returned."""

from contextlib import suppress
from typing import Any

from plytune.progress import never_silent, showing_progress
from plytune.tuner.config.model import Config
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.play.pool import GamePool
from plytune.tuner.store.folder import Folder
from plytune.tuner.support.stopping import resumable, saving


def play(
    folder: Folder,
    workers: int | str | None,
    progress: bool,
    *,
    config: Config | None = None,
    budget: int | None = None,
    started: GamePool | None = None,
    lists_games: bool = True,
) -> None:
    """Play what is left of a folder's job, perhaps on workers that are `started`. An interrupt says how to go on."""
    with resumable(folder.path, budget, workers if isinstance(workers, str) else None):
        try:
            with showing_progress(progress) as show:
                play_job(folder, started or workers, budget, show, config, lists_games)
        except KeyboardInterrupt:
            with saving, suppress(OSError):
                _list_games_so_far(folder)
            raise


def write_report(folder: Folder, plots: str, progress: bool) -> Any:
    """Write a folder's report, and return it. Its class is that of the folder's job."""
    with resumable(folder.path, None, None), never_silent(progress):
        report = read_report(folder)
        report.write(plots)
    return report


def read_report(folder: Folder) -> Any:
    from plytune.analysis import reports  # only now, so that the first game need not wait for pandas

    return reports.read_report(folder)


def _list_games_so_far(folder: Folder) -> None:
    """A contest that is stopped leaves its games in files. A run has too many for that."""
    with folder.reading() as store:
        if "contests" in store.job:
            from plytune.analysis.contests.games import write_games
            from plytune.tuner.store.records import read_contests

            write_games(folder.path, store.job, read_contests(store, store.settings()))
