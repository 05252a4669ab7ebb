"""Real processes: workers, kills and interrupts."""

import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import pytest

from support import PLYTUNE, run_plytune

RUN = ["tune", "checkers", "--games", "2400", "--set", "search.depth=3", "--set", "verdict.pairs=100"]
RUN += ["--set", "verdict.checkpoints=1", "--set", "verdict.checkpoint_pairs=30"]


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def stored_games(folder):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{folder}/run.sqlite?mode=ro", uri=True)) as database:
        return database.execute("SELECT count(*) FROM games").fetchone()[0]
    return 0


def living(group):
    table = subprocess.run(["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True, check=True).stdout
    return [row for row in map(str.split, table.splitlines()) if int(row[0]) == group and row[1][0] != "Z"]


def results(folder):
    return [(folder / name).read_bytes() for name in ("generations.csv", "weights.json", "verdict.json")]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "unbroken"
    assert run_plytune(*RUN, "--workers", 1, "--out", folder).returncode == 0
    return folder


def test_two_workers_play_the_same_run_as_one(unbroken, tmp_path):
    assert run_plytune("rerun", unbroken, "--workers", 2, "--out", tmp_path / "run").returncode == 0
    assert results(tmp_path / "run") == results(unbroken)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT], ids=["kill -9", "Ctrl-C"])
def test_a_stopped_run_leaves_no_process_and_resumes_to_the_same_bytes(unbroken, tmp_path, how):
    folder = tmp_path / "run"
    with (tmp_path / "stderr").open("w") as stderr:
        process = subprocess.Popen(
            [*PLYTUNE, *RUN, "--workers", "2", "--out", folder],
            stderr=stderr,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
        )
    wait_until(lambda: stored_games(folder) > 300 or process.poll() is not None)
    assert len(living(process.pid)) >= 3
    (os.kill if how == signal.SIGKILL else os.killpg)(process.pid, how)
    assert process.wait(60) == (-9 if how == signal.SIGKILL else 130)
    wait_until(lambda: not living(process.pid))
    if how == signal.SIGINT:
        assert (tmp_path / "stderr").read_text().endswith(f"plytune resume {folder}\n")
        assert "Traceback" not in (tmp_path / "stderr").read_text()

    assert 300 < stored_games(folder) < stored_games(unbroken)
    assert run_plytune("resume", folder, "--workers", 1).returncode == 0
    assert results(folder) == results(unbroken)
