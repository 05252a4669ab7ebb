"""Folders that are moved or deleted while a command writes to them."""

import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest

import plytune
from plytune.engines.support.errors import Failure
from processes import results

GONE = "Error: out was moved or deleted while it was in use, so the work has stopped.\n"
ADVICE = "If it was moved, continue with: plytune resume NEW_PATH\n"


def at_first_progress(monkeypatch, act):
    """Returns the list of all progress that the command reports."""
    statuses = []

    def show(status):
        if not statuses:
            act()
        statuses.append(status)

    monkeypatch.setattr("plytune.api.finishing.showing_progress", lambda *_: nullcontext(show))
    return statuses


@pytest.mark.parametrize(
    "command",
    [
        "tune kalah --depth 1",
        "tournament kalah start tuned --depth 1",
        "study depth kalah --depths 1,2",
        "compare kalah --depth 1 --optimizer auto --games 32 --pairs 5",
    ],
)
def test_a_deleted_folder_stops_the_work_at_once(command, cli, monkeypatch):
    statuses = at_first_progress(monkeypatch, lambda: shutil.rmtree("out"))
    code, _, error = cli(*command.split(), "--workers", 1, "--out", "out")
    assert (code, error, len(statuses), Path("out").exists()) == (1, GONE + ADVICE, 1, False)


def test_a_moved_run_resumes_and_leaves_its_successor_alone(small_config, finished_run, tmp_path, monkeypatch):
    def replace_folder():
        out.rename(tmp_path / "moved")
        shutil.copytree(finished_run, out)

    out = tmp_path / "out"
    at_first_progress(monkeypatch, replace_folder)
    with pytest.raises(Failure, match=r"run\.sqlite was moved or deleted"):
        plytune.tune(small_config, out=out, workers=1)
    assert (out / "run.sqlite").read_bytes() == (finished_run / "run.sqlite").read_bytes()
    assert results(plytune.resume(tmp_path / "moved", workers=1).folder) == results(finished_run)
