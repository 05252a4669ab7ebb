"""The page of any folder but a run's: a match, a tournament, a study, a fit or a comparison.

All that a page says comes from one snapshot of the store, so it holds together even if the job ends meanwhile.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from plytune.analysis.archive.crosstable import Crosstable, contest_crosstable, round_crosstable
from plytune.analysis.archive.folders import Archive, NotFound, job_state
from plytune.analysis.archive.stored_games import games_on_page
from plytune.analysis.contests.games import games_table
from plytune.analysis.contests.results import Results
from plytune.analysis.reports import report_type_of
from plytune.tuner.play.record import SELF_PLAY, ContestRecord
from plytune.tuner.stats.sprt import Sprt
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.locks import is_locked
from plytune.tuner.store.schema import Json
from plytune.tuner.store.store import Store
from plytune.tuner.store.trials import labelled_trials


class ListedCrosstable(NamedTuple):
    title: str
    make: Callable[[], Crosstable]


class Snapshot(NamedTuple):
    page: Json
    crosstables: dict[int, ListedCrosstable]  # by numbers that stay the same as the job goes on


def contest_summary(store: Store) -> Json:
    """What the list of folders shows, which needs none of its games."""
    job = store.job
    if "cells" in job:
        trials, missing = labelled_trials(store)
        extent = {"games": len(trials), "planned": len(trials) + missing, "unit": "trial"}
    elif not job["games"] and "figures" in job:  # a fit that has no game to play
        extent = {"games": job["figures"]["positions"], "planned": None, "unit": "position"}
    else:
        planned = None if job.get("sprt") else job["games"]  # a sequential test seldom comes near its cap
        extent = {"games": store.game_count(), "planned": planned, "unit": "game"}
    game = store.settings().game.description()
    return extent | {"kind": job["kind"], "game": game, "state": job_state(store, store.is_finished)}


def contest_page(archive: Archive, folder: Folder) -> Json:
    """The summary with the command's own report, and the titles of the crosstables that there are."""
    return _current_snapshot(archive, folder).page


def crosstable_of(archive: Archive, folder: Folder, number: int) -> Crosstable:
    """One of a folder's crosstables, numbered from 1."""
    crosstables = _current_snapshot(archive, folder).crosstables
    if number not in crosstables:
        raise NotFound(f"{folder.path.name} has no crosstable {number:,}")
    return crosstables[number].make()


def _current_snapshot(archive: Archive, folder: Folder) -> Snapshot:
    """A folder is read again only when its job has begun or ended, or one of its files has changed."""
    return _snapshot(archive, folder, is_locked(folder.path), tuple(_versions(folder.path)))


def _versions(folder: Path) -> Iterator[tuple[str, str]]:
    """Each file's name, with a text that changes when the file does."""
    for file in folder.glob("[!.]*"):
        with suppress(FileNotFoundError):  # as the store's journal, when the job ends
            found = file.stat()
            yield file.name, f"{found.st_mtime_ns}-{found.st_size}"


@lru_cache(maxsize=32)
def _snapshot(archive: Archive, folder: Folder, was_locked: bool, versions: tuple[tuple[str, str], ...]) -> Snapshot:
    report_type = report_type_of(folder)
    with folder.reading() as store:
        report, settings, bounds = report_type(folder.path, store), store.settings(), store.job.get("sprt")
        crosstables = _crosstables(folder, store, report.contests(store))
        page = contest_summary(store) | games_on_page(archive, store, settings)
    table, document, files = report.table(), report.document().table(), dict(versions)
    page |= {
        "players": settings.seating.players,
        "document": document,
        "standings": table.get("standings", []),
        "test": bounds and _test(Sprt(*bounds), table.get("llr", 0)),
        # A plot is drawn only after the last game, and drawn again when the job is extended.
        "plots": {name: files[f"{name}.png"] for name in document["plots"] if f"{name}.png" in files},
        "crosstables": [(number, crosstable.title) for number, crosstable in crosstables.items()],
    }
    return Snapshot(page, crosstables)


def _test(test: Sprt, llr: float) -> Json:
    lower, upper = test.limits
    return {"llr": llr, "lower": lower, "upper": upper, "elo0": test.elo0, "elo1": test.elo1, "model": test.model}


def _crosstables(folder: Folder, store: Store, contests: Sequence[ContestRecord]) -> dict[int, ListedCrosstable]:
    """One for each contest of a game for two. Other games, and the trials of a comparison, are listed by round."""
    if contests and contests[0].game.rules.players == 2:
        return {
            number: ListedCrosstable(_title(contest), partial(_contest_crosstable, contest))
            for number, contest in enumerate(contests, start=1)
            if contest.pairs
        }
    return {
        round_.id: ListedCrosstable(
            f"{round_.kind.capitalize()} {round_.number:,}: {store.names(round_)[0]}",
            partial(round_crosstable, folder, round_.kind, round_.number),
        )
        for round_ in store.rounds()
        if store.game_count(round_.first_game, round_.last_game)
    }


def _title(contest: ContestRecord) -> str:
    return f"{contest.title}: {next(iter(contest.depths))}" if contest.title == SELF_PLAY else contest.title


def _contest_crosstable(contest: ContestRecord) -> Crosstable:
    is_rated = len(contest.depths) > 2 and contest.title != SELF_PLAY
    return contest_crosstable(games_table(contest), list(Results.of(contest).standings["name"]) if is_rated else [])
