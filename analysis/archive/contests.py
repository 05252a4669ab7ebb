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
from plytune.tuner.store.schema import Json, Round
from plytune.tuner.store.store import Store
from plytune.tuner.store.trials import labelled_trials


class ListedCrosstable(NamedTuple):
    title: str
    make: Callable[[], Crosstable]


class Snapshot(NamedTuple):
    version: object  # of the folder, when it was read
    page: Json
    crosstables: dict[int, ListedCrosstable]  # by numbers that stay the same as the job goes on


class Watch:
    """Keeps the latest snapshot of one folder. A snapshot holds every game, so earlier ones are let go."""

    def __init__(self, archive: Archive, folder: Folder) -> None:
        self._archive, self._folder = archive, folder
        self.latest = Snapshot(None, {}, {})

    def current(self) -> Snapshot:
        """The folder is read again only if its job has begun or ended, or one of its files has changed."""
        files = dict(_file_versions(self._folder.path))
        version, snapshot = (is_locked(self._folder.path), files), self.latest
        if snapshot.version != version:
            self.latest = snapshot = Snapshot(version, *_read(self._archive, self._folder, files))
        return snapshot


_watch = lru_cache(maxsize=8)(Watch)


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
    return _watch(archive, folder).current().page


def crosstable_of(archive: Archive, folder: Folder, number: int) -> Crosstable:
    """One of a folder's crosstables, numbered from 1. It is of the same games as the page that was last given."""
    watch = _watch(archive, folder)
    crosstables = watch.latest.crosstables
    if number not in crosstables:
        crosstables = watch.current().crosstables
    if number not in crosstables:
        raise NotFound(f"{folder.path.name} has no crosstable {number:,}")
    return crosstables[number].make()


def _file_versions(folder: Path) -> Iterator[tuple[str, str]]:
    """Each file's name, with a text that changes when the file does."""
    for file in folder.glob("[!.]*"):
        with suppress(FileNotFoundError):  # as the store's journal, when the job ends
            found = file.stat()
            yield file.name, f"{found.st_mtime_ns}-{found.st_size}"


def _read(archive: Archive, folder: Folder, files: dict[str, str]) -> tuple[Json, dict[int, ListedCrosstable]]:
    report_type = report_type_of(folder)
    with folder.reading() as store:
        report, settings, bounds = report_type(folder.path, store), store.settings(), store.job.get("sprt")
        crosstables = _crosstables(folder, store, report.contests(store))
        page = contest_summary(store) | games_on_page(archive, store, settings)
    document = report.document().table()
    page |= {
        "players": settings.seating.players,
        "document": document,
        "test": bounds and _test(Sprt(*bounds), report.table().get("llr", 0)),
        # A plot is drawn only after the last game, and drawn again when the job is extended.
        "plots": {name: files[f"{name}.png"] for name in document["plots"] if f"{name}.png" in files},
        "crosstables": [(number, crosstable.title) for number, crosstable in crosstables.items()],
    }
    return page, crosstables


def _test(test: Sprt, llr: float) -> Json:
    lower, upper = test.limits
    return {"llr": llr, "lower": lower, "upper": upper, "elo0": test.elo0, "elo1": test.elo1, "model": test.model}


def _crosstables(folder: Folder, store: Store, contests: Sequence[ContestRecord]) -> dict[int, ListedCrosstable]:
    """One for each contest of a game for two. Other games, and the trials of a comparison, are listed by round."""
    if contests and contests[0].game.rules.players == 2:
        return {
            number: ListedCrosstable(_contest_title(contest), partial(_contest_crosstable, contest))
            for number, contest in enumerate(contests, start=1)
            if contest.pairs
        }
    return {
        round_.id: ListedCrosstable(
            _round_title(store, round_), partial(round_crosstable, folder, round_.kind, round_.number)
        )
        for round_ in store.rounds()
        if store.game_count(round_.first_game, round_.last_game)
    }


def _round_title(store: Store, round_: Round) -> str:
    """With the settings that a comparison varies, since a trial's name does not have them."""
    varied = [f"{key} = {value}" for key, value in (round_.summary or {}).get("vary", {}).items()]
    return ", ".join([f"{round_.kind.capitalize()} {round_.number:,}: {store.names(round_)[0]}", *varied])


def _contest_title(contest: ContestRecord) -> str:
    return f"{contest.title}: {next(iter(contest.depths))}" if contest.title == SELF_PLAY else contest.title


def _contest_crosstable(contest: ContestRecord) -> Crosstable:
    is_rated = len(contest.depths) > 2 and contest.title != SELF_PLAY
    return contest_crosstable(games_table(contest), list(Results.of(contest).standings["name"]) if is_rated else [])
