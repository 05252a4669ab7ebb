"""Turning what a command has found, or what a folder holds, into the objects of the Python API."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from plytune import results
from plytune.analysis.archive.old_contests import read_old_contest
from plytune.analysis.contests.stored import StoredContest
from plytune.analysis.runs.comparison import Comparison
from plytune.engines.support.errors import InputError
from plytune.stored_run import Run
from plytune.tuner.store.base_folder import kind_of, why_no_folder
from plytune.tuner.store.contest import ContestFolder

Json = Mapping[str, Any]


def load(path: Path) -> Any:
    if (kind := kind_of(path)) is None:
        raise InputError(f"{path} is no folder that plytune wrote: {why_no_folder(path)}")
    if kind == "run":
        return Run(path)
    if kind == "comparison":
        found = Comparison.read(path)
        frames = {"summary": found.summary, "trials": found.trials}
        return results.Comparison._of({"folder": path}, found.document().table(), **frames, _draw=found.draw)
    if kind == "old contest":
        old = read_old_contest(path)
        return _answer(path, old.kind, old.results or old.tables, old.document().table())
    contest = StoredContest.read(ContestFolder(path))
    so_far = None if contest.result or contest.kind == "fit" else contest.so_far
    unfinished = so_far.table() | {"verdict": "unfinished", "cautions": contest.document["cautions"]} if so_far else {}
    return _answer(path, contest.kind, contest.result or unfinished, contest.document)


def _answer(path: Path, kind: str, result: Json | None, document: Json) -> Any:
    if not result:
        raise InputError(f"the {kind} in {path} has no result yet. Finish it with: plytune resume {path}")
    table = {**result, "folder": path}
    if kind in ("match", "fit"):
        return (results.Match if kind == "match" else results.Fit)._of(table, document)
    if kind != "tournament":
        raise InputError(
            f"{path} holds a {kind}, whose tables and games are plain files. Read those with pandas.read_csv"
        )
    frames = {name: pd.DataFrame(table[name]) for name in ("standings", "incidents")}
    crosstable = pd.DataFrame.from_dict(table["crosstable"], orient="index", dtype=float)
    return results.Tournament._of(table, document, **frames, crosstable=crosstable)
