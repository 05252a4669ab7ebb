"""The page of any folder but a run's: a match, a tournament, a study, a fit or a comparison."""

from functools import lru_cache

from plytune.analysis.archive.crosstable import Crosstable, contest_crosstable
from plytune.analysis.archive.folders import Archive, NotFound
from plytune.analysis.contests.games import games_table
from plytune.analysis.contests.results import Results
from plytune.analysis.reports import read_report
from plytune.analysis.reports.base import Report
from plytune.tuner.play.record import SELF_PLAY, ContestRecord
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.schema import Json
from plytune.tuner.store.trials import labelled_trials


def contest_summary(archive: Archive, folder: Folder) -> Json:
    """What the list of folders shows, which needs none of its games."""
    with folder.reading() as store:
        job, config, is_finished = store.job, store.settings(), store.is_finished
        if "cells" in job:
            trials, missing = labelled_trials(store)
            extent = {"games": len(trials), "planned": len(trials) + missing, "unit": "trials", "entrants": 0}
        else:
            entrants = len(job["contests"][0]["depths"])
            extent = {"games": store.game_count(), "planned": job["games"], "unit": "games", "entrants": entrants}
    return extent | {
        "kind": job["kind"],
        "game": config.game.description(),
        "state": "finished" if is_finished else "running" if folder.is_being_played() else "stopped",
        "playable": archive.rules_on_page(config.table()["game"])["playable"],
    }


def contest_page(archive: Archive, folder: Folder) -> Json:
    """The summary with the command's own report, and the titles of the crosstables that there are."""
    summary = contest_summary(archive, folder)  # first, so that a page that says "finished" has the final report
    report = _current_report(folder)
    document = report.document().table()
    titles = [
        f"{contest.title}: {next(iter(contest.depths))}" if contest.title == SELF_PLAY else contest.title
        for contest in _begun(report)
    ]
    found = {"standings": report.table().get("standings", []), "cautions": document["cautions"]}
    return summary | found | {"document": document, "crosstables": titles}


def crosstable_of(folder: Folder, number: int) -> Crosstable:
    """The crosstable of one of a folder's contests, numbered from 1."""
    contests = _begun(_current_report(folder))
    if not 1 <= number <= len(contests):
        raise NotFound(f"{folder.path.name} has no crosstable {number:,}")
    contest = contests[number - 1]
    is_rated = len(contest.depths) > 2 and contest.title != SELF_PLAY
    return contest_crosstable(games_table(contest), list(Results.of(contest).standings["name"]) if is_rated else [])


def _begun(report: Report) -> list[ContestRecord]:
    """The contests that have a crosstable, which takes a game for two."""
    return [contest for contest in report.contests() if contest.pairs and contest.game.rules.players == 2]


def _current_report(folder: Folder) -> Report:
    """A folder's report, which is made again only when one of its files has changed."""
    changes = tuple((file.name, file.stat().st_mtime_ns, file.stat().st_size) for file in folder.path.glob("[!.]*"))
    return _report(folder, changes)


@lru_cache(maxsize=32)
def _report(folder: Folder, changes: object) -> Report:
    return read_report(folder)
