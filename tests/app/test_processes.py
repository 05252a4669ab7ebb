"""Real processes: workers, kills, interrupts and a full disk."""

import json
import os
import resource
import signal

import psutil
import pytest

from plytune.cli.application import app
from processes import results, start_plytune, stored_games
from soak import INTERRUPTS, KILLS, Soak

RUN = ["tune", "checkers", "--games", "2400", "--set", "search.depth=3", "--set", "verdict.pairs=100"]
RUN += ["--set", "verdict.checkpoints=1", "--set", "verdict.checkpoint_pairs=30"]
ENDLESS_RUN = ["tune", "kalah", "--set", "search.depth=40"]  # no game of it ends while a test lasts


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "unbroken"
    app([*RUN, "--workers", "1", "--out", str(folder)], standalone_mode=False)
    return folder


@pytest.mark.slow
def test_a_short_soak(tmp_path):
    soak = Soak(tmp_path, seed=1)
    soak.play([*KILLS, *INTERRUPTS], ["ga", "cmaes"])
    assert soak.struck.total() == 5


def suspend_between_commits(command, folder):
    """Returns whether the run is suspended. One that is caught in a commit, which shuts readers out, goes on."""
    command.process.send_signal(signal.SIGSTOP)
    command.wait_until(lambda: psutil.Process(command.process.pid).status() == psutil.STATUS_STOPPED)
    if not (readable := stored_games(folder)):
        command.process.send_signal(signal.SIGCONT)
    return readable


@pytest.mark.slow
@pytest.mark.ci
def test_a_run_can_be_read_but_not_played_by_others_and_outlasts_its_workers(unbroken, tmp_path, cli):
    folder = tmp_path / "run"
    with start_plytune(*RUN, "--workers", 2, "--out", folder) as command:
        command.wait_until(lambda: stored_games(folder) > 300)
        command.wait_until(lambda: suspend_between_commits(command, folder))  # or it would finish before we have looked
        code, _, error = cli("resume", folder)
        assert (code, "another process is playing" in error) == (2, True)
        assert cli("report", folder)[0] == 0
        assert json.loads(cli("export", folder)[1])["source"]["verdict"] == "unfinished"

        first, second = command.workers()
        os.kill(first, signal.SIGKILL)
        os.kill(second, signal.SIGSTOP)
        command.process.send_signal(signal.SIGCONT)
        assert command.end() == 0
        assert command.output.count("Going on after a worker") == 2
    assert results(folder) == results(unbroken)


@pytest.mark.parametrize(("workers", "how"), [(1, signal.SIGINT), (2, signal.SIGTERM), (2, signal.SIGKILL)])
def test_stopping_does_not_wait_for_a_game(tmp_path, workers, how):
    folder = tmp_path / "run"
    with start_plytune(
        *ENDLESS_RUN, "--set", "verdict.checkpoints=0", "--workers", workers, "--out", folder
    ) as command:
        command.wait_until(folder.exists)
        command.wait_for_work(seconds=0.5 if workers == 1 else 4)
        command.process.send_signal(how)
        assert command.end() == (-how if how == signal.SIGKILL else 130)
        assert how == signal.SIGKILL or command.output.endswith(f"Continue with: plytune resume {folder}\n")


@pytest.mark.slow
@pytest.mark.ci
def test_a_full_disk_stops_the_run_with_its_games_saved(unbroken, tmp_path, cli):
    def no_file_above_300_kb():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    folder = tmp_path / "run"
    with start_plytune(*RUN, "--workers", 1, "--out", folder, limits=no_file_above_300_kb) as command:
        assert command.end() == 1
        assert "disk is full" in command.output
        assert command.output.endswith(f"plytune resume {folder}\n")
    assert 0 < stored_games(folder) < stored_games(unbroken)
    assert cli("resume", folder, "--workers", 1)[0] == 0
    assert results(folder) == results(unbroken)
