"""One report for each kind of job. It is what the job's command returns, and what `plytune.load` opens."""

from pkgutil import resolve_name

from plytune.analysis.reports.base import Report
from plytune.engines.support.errors import InputError, shorten
from plytune.tuner.store.folder import Folder

# Each is imported when it is first needed, since plots take a second to load.
REPORTS = {
    "run": "run:Run",
    "match": "match:Match",
    "fit": "fit:Fit",
    "tournament": "tournament:Tournament",
    "game": "watched_game:WatchedGame",
    "depth study": "depth_study:DepthStudy",
    "evaluation study": "evaluation_study:EvaluationStudy",
    "balance": "balance:Balance",
    "comparison": "comparison:Comparison",
}


def read_report(folder: Folder) -> Report:
    """The report of a folder as it is now, finished or not. This runs no user code."""
    report_type = report_type_of(folder)  # before the store is held open
    with folder.reading() as store:
        return report_type(folder.path, store)


def report_type_of(folder: Folder) -> type[Report]:
    kind = folder.kind()
    if kind not in REPORTS:
        raise InputError(f"{folder.path} holds a job of the unknown kind {shorten(kind)!r}. Upgrade plytune.")
    report_type: type[Report] = resolve_name(f"{__name__}.{REPORTS[kind]}")
    return report_type
