"""The page of any folder but a run's: a match, a tournament, a study, a fit or a comparison."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from plytune.analysis.archive.crosstable import Crosstable, contest_crosstable
from plytune.analysis.archive.folders import Archive, NotFound
from plytune.analysis.archive.old_contests import read_old_contest
from plytune.analysis.contests.games import games_table
from plytune.analysis.contests.results import Results
from plytune.analysis.contests.stored import StoredContest
from plytune.analysis.runs.comparison import Comparison
from plytune.tuner.play.record import SELF_PLAY
from plytune.tuner.store.base_folder import kind_of
from plytune.tuner.store.comparison import ComparisonFolder
from plytune.tuner.store.contest import ContestFolder

Json = dict[str, Any]


def read_contest(path: Path) -> StoredContest:
    """A contest, of which the games are read again only when its store has changed."""
    folder = ContestFolder(path)
    status = folder.store_file.stat()
    return _read_contest(folder, (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=32)
def _read_contest(folder: ContestFolder, version: object) -> StoredContest:
    return StoredContest.read(folder)


def contest_summary(archive: Archive, path: Path) -> Json:
    """What the list of folders shows, which needs none of its games."""
    if kind_of(path) == "comparison":
        folder = ComparisonFolder(path)
        rows, missing = folder.labelled_rows()
        found = {"kind": "comparison", "game": folder.config().game.description(), "playable": False, "entrants": 0}
        state = "unfinished" if missing else "finished"
        return found | {"state": state, "games": len(rows), "planned": len(rows) + missing, "unit": "trials"}
    if kind_of(path) == "old contest":
        old = read_old_contest(path)
        found = {"kind": old.kind, "game": str(old.rules.get("name")), "state": "finished" if old.tables else "stopped"}
        entrants, playable = (
            len({*old.games["first"], *old.games["second"]}),
            archive.rules_on_page(old.rules)["playable"],
        )
        return found | {
            "playable": playable,
            "entrants": entrants,
            "games": len(old.games),
            "planned": None,
            "unit": "games",
        }
    contest = read_contest(path)
    plan, result = contest.plan, contest.result or {}
    return {
        "kind": contest.kind,
        "game": contest.config.game.description(),
        "state": contest.state,
        "playable": archive.rules_on_page(contest.config.table()["game"])["playable"],
        "entrants": len(plan.get("names") or plan["round_robins"][0]["record"]["depths"]),
        "games": 2 * (result["pairs"] + result["repeated_pairs"]) if "repeated_pairs" in result else contest.played,
        "planned": plan["games"],
        "unit": "games",
    }


def contest_page(archive: Archive, path: Path) -> Json:
    """The summary with the command's own report, and the titles of the crosstables that there are."""
    if kind_of(path) == "comparison":
        document, titles, result = Comparison.read(path).document().table(), [], {}
    elif kind_of(path) == "old contest":
        old = read_old_contest(path)
        # The table of an evaluation study does not say to which of its round robins a game belongs.
        document, titles, result = old.document().table(), [""] * (old.kind != "evaluation study"), old.results
    else:
        contest = read_contest(path)
        document, result = contest.document, contest.result or {}
        titles = [
            f"{record.title}: {next(iter(record.depths))}" if record.title == SELF_PLAY else record.title
            for record in contest.records
            if record.pairs
        ]
    found = {"standings": result.get("standings", []), "cautions": document["cautions"]}
    return contest_summary(archive, path) | found | {"document": document, "crosstables": titles}


def crosstable_of(path: Path, number: int) -> Crosstable:
    """The crosstable of one of a contest's round robins, numbered from 1."""
    if kind_of(path) == "old contest":
        old = read_old_contest(path)
        return contest_crosstable(old.games, list(old.tables["standings"]["name"]) if old.tables else [])
    records = [record for record in read_contest(path).records if record.pairs] if kind_of(path) == "contest" else []
    if not 1 <= number <= len(records):
        raise NotFound(f"{path.name} has no crosstable {number:,}")
    record, earlier = records[number - 1], sum(len(record.games) for record in records[: number - 1])
    games, is_rated = games_table(record), len(record.depths) > 2 and record.title != SELF_PLAY
    return contest_crosstable(
        games.assign(game=games["game"] + earlier), list(Results.of(record).standings["name"]) if is_rated else []
    )
