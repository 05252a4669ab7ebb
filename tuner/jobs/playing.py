"""Playing whichever job a folder holds."""

from pkgutil import resolve_name

from plytune.engines.support.errors import InputError, shorten
from plytune.tuner.config.model import Config
from plytune.tuner.jobs.job import Job
from plytune.tuner.play.pool import GamePool
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.game_files import GrowingTranscripts, remove_dropped_logs
from plytune.tuner.support.progress import Progress, silent
from plytune.tuner.support.sections import whole_number

# Each is imported when it is first needed, so that a match does not wait for the libraries of a study.
JOBS = {
    "run": "run:Run",
    "match": "match:Match",
    "fit": "match:FitVerdict",
    "tournament": "tournament:Tournament",
    "game": "watch:WatchedGame",
    "depth study": "studies:DepthStudy",
    "evaluation study": "studies:EvaluationStudy",
    "balance": "balance:Balance",
    "comparison": "comparison:Comparison",
}


def play_job(
    folder: Folder,
    workers: int | str | GamePool | None,
    budget: int | None = None,
    progress: Progress = silent,
    config: Config | None = None,
    lists_games: bool = True,
) -> None:
    """Play what is left of a folder's job. A `budget` takes the place of its own.

    `config` is the folder's, if the caller has just made the folder from it. If it `lists_games`, a contest writes
    each game's moves as the game ends.
    """
    with folder.reading() as store:  # a writer would migrate an older folder, even one that it cannot play
        kind, obstacle, is_finished = store.job["kind"], store.metadata("obstacle"), store.is_finished
    if kind not in JOBS:
        raise InputError(f"{folder.path} holds a job of the unknown kind {shorten(kind)!r}. Upgrade plytune.")
    job_type: type[Job] = resolve_name(f"{__package__}.{JOBS[kind]}")
    if obstacle and is_finished and budget is None:
        return
    if obstacle:
        raise job_type.refusal(folder, kind, obstacle)

    pool = workers if isinstance(workers, GamePool) else GamePool(workers, job_type.stops_at_forfeits)
    if folder.is_older:  # if it is refused, its own release can then still finish it
        with folder.reading() as store:
            job_type(folder, store, config or folder.playable_config(store), pool, progress).check_unchanged()
    with folder.writing() as store, pool:
        job = job_type(folder, store, config or folder.playable_config(store), pool, progress)
        job.check_unchanged()
        if budget is not None:
            job.change_budget(whole_number("games", budget))
        if lists_games and "contests" in job.plan:
            job.transcripts = GrowingTranscripts(folder.path, store, job.config)
        remove_dropped_logs(folder.path, store)
        store.set_metadata({"result": job.play()})
        remove_dropped_logs(folder.path, store)
