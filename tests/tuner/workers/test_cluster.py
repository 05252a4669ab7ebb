"""A real dask scheduler and real dask workers, all on loopback."""

import json
import os
import shutil
import socket
import sys
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest

from contest_support import round_robin
from faulty_jobs import BAD_GAME, GAMES, complain, die, freeze_host, hang_with_a_child, kill_host, play, ready
from mock_engine import mock_engine
from own_games import sticks
from plytune.engines.support.errors import Failure
from plytune.tuner.play.matches import match_schedule
from plytune.tuner.play.pool import GamePool
from plytune.tuner.support.schedule import Stream
from plytune.tuner.workers import cluster as cluster_module
from plytune.tuner.workers import pool
from plytune.tuner.workers.cluster import Cluster
from processes import Command, results, start_plytune, stored_games, wait_until
from support import ROOT

ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
RUN = ["tune", "checkers", "--games", 4800, "--set", "search.depth=3", "--set", "verdict.pairs=100"]
RUN += ["--set", "verdict.checkpoints=1", "--set", "verdict.checkpoint_pairs=30"]


class Dask:
    def __init__(self, folder, commands):
        self._folder, self._commands = folder, commands
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", folder / "scheduler.json")
        self.scheduler.wait_until(lambda: "Registering Worker plugin" in self.scheduler.output)
        self.address = json.loads((folder / "scheduler.json").read_text())["address"]

    def add_workers(self, count=1, threads=1, nanny="--no-nanny", path=ROOT / "tests"):
        options = ["--nthreads", threads, nanny, "--local-directory", self._folder]
        workers = [self._start("worker", self.address, *options, path=path) for _ in range(count)]
        for worker in workers:
            worker.wait_until(lambda: "Registered to" in worker.output)  # noqa: B023
        return workers

    def _start(self, *words, path=""):
        environment = os.environ | {"PYTHONPATH": str(path)}
        command = Command(sys.executable, "-m", "dask", *words, *ON_LOOPBACK, env=environment, cwd=self._folder)
        return self._commands.enter_context(command)


@contextmanager
def started_dask(folder):
    with ExitStack() as commands:
        yield Dask(folder, commands)


@pytest.fixture
def dask(tmp_path):
    """A scheduler without workers."""
    with started_dask(tmp_path) as started:
        yield started


@pytest.fixture(scope="module")
def staffed(tmp_path_factory):
    """A cluster as `dask worker` makes it by default: with a nanny, and more than one thread."""
    with started_dask(tmp_path_factory.mktemp("dask")) as started:
        [started.worker] = started.add_workers(threads=2, nanny="--nanny")
        yield started


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(pool, "CHECK_SECONDS", 0.05)
    monkeypatch.setattr(pool, "TRIES", 3)


@pytest.mark.slow
def test_a_run_is_the_same_though_it_moves_and_its_workers_come_and_go(dask, tmp_path, cli):
    local, moved = tmp_path / "local", tmp_path / "moved"
    assert cli(*RUN, "--workers", 1, "--out", local)[0] == 0

    with start_plytune(*RUN, "--cluster", dask.address, "--out", moved) as command:
        command.wait_until(lambda: "Waiting for workers" in command.output)
        workers = dask.add_workers(2)
        command.wait_until(lambda: stored_games(moved) > 500 and all(worker.workers() for worker in workers))
        workers[0].process.kill()
        command.wait_until(lambda: "left the cluster" in command.output)
        saved = stored_games(moved)
        command.wait_until(lambda: stored_games(moved) > saved + 300)
        dask.scheduler.process.kill()
        assert command.end() == 1
        assert command.output.endswith(f"plytune resume {moved} --cluster {dask.address}\n")
        assert f"Error: the dask scheduler at {dask.address} no longer answers" in command.output
    workers[0].end()

    assert cli("resume", moved, "--workers", 1)[0] == 0
    assert results(moved) == results(local)


def test_a_local_run_can_go_on_on_a_cluster_and_leaves_nothing_there(staffed, finished_run, tmp_path, cli):
    here, there = (shutil.copytree(finished_run, tmp_path / name) for name in ("here", "there"))
    assert cli("resume", here, "--games", 900, "--workers", 1)[0] == 0
    assert cli("resume", there, "--games", 900, "--cluster", staffed.address)[0] == 0
    assert results(there) == results(here)
    wait_until(lambda: not staffed.worker.workers())


def test_an_outside_agent_plays_the_same_games_as_here(staffed):
    contest = round_robin("kalah", "sample", "start")

    def logs(workers):
        arena = contest.config.measuring_arena.without_openings()
        games = match_schedule(1, Stream.MATCH, 0, np.ones(2, np.int64))
        with GamePool(workers) as playing:
            batches = sorted(playing.play(arena, contest.entrants, games), key=lambda batch: batch.offset)
        return [log for batch in batches for log in batch.logs]

    there = logs(staffed.address)
    assert there == logs(1)
    assert [(bool(log.moves), log.notes.ending) for log in there] == [(True, "")] * 4


def test_a_match_and_a_comparison_are_the_same_as_here(staffed, cli):
    match = ["match", "kalah", "tuned", "start", "--sprt", "0,20", "--json"]
    there, here = (json.loads(cli(*match, *where)[1]) for where in (["--cluster", staffed.address], ["--workers", 1]))
    assert there == here | {"folder": there["folder"]}

    compare = ["compare", "kalah", "--optimizer", "ga", "--games", 500, "--trials", 3, "--pairs", 50, "--json"]
    there, here = cli(*compare, "--cluster", staffed.address)[1], cli(*compare, "--workers", 1)[1]
    assert json.loads(there)["summary"] == json.loads(here)["summary"]


def test_a_users_own_game_travels_to_the_workers(staffed, tmp_path, cli):
    config = sticks(tmp_path / "game")
    assert cli("tune", config, "--cluster", staffed.address, "--out", "there")[0] == 0
    assert cli("tune", config, "--workers", 1, "--out", "here")[0] == 0
    assert results(tmp_path / "there") == results(tmp_path / "here")


@pytest.mark.parametrize("fault", [kill_host, hang_with_a_child])
def test_a_batch_that_kills_its_host_or_hangs_is_played_again(staffed, fault, tmp_path, impatient, monkeypatch):
    monkeypatch.setattr(pool, "MIN_TIMEOUT_SECONDS", 2)
    assert play(Cluster(staffed.address), fault, 1, tmp_path / "tries") == list(range(GAMES))
    wait_until(lambda: not staffed.worker.workers() and not staffed.worker.living_with("time.sleep"))


def test_a_game_that_always_crashes_is_named(staffed, tmp_path, impatient):
    with pytest.raises(Failure, match=f"game {BAD_GAME} was tried 3 times"):
        play(Cluster(staffed.address), die, 99, tmp_path / "tries")


def test_a_worker_that_cannot_load_the_game_is_refused(staffed, tmp_path, impatient):
    with pytest.raises(Failure, match=r"every worker .* is refused.*line 3 of the game is wrong"):
        play(Cluster(staffed.address), ready, 0, tmp_path / "tries", prepare=complain)


def test_a_worker_with_another_engine_binary_is_refused(staffed, tmp_path, cli, monkeypatch):
    match = ["match", "chess", mock_engine("one"), "random", "--pairs=1", "--set=match.max_plies=8"]
    assert cli(*match, "--cluster", staffed.address)[0] == 0

    def setup_and_rebuild(self, arena, methods, setup=GamePool._setup):
        """The worker shares our disk, so it finds another file only if that changes once we have hashed it."""
        made = setup(self, arena, methods)
        with (tmp_path / "one").open("a") as engine:
            engine.write("# another build\n")
        return made

    monkeypatch.setattr(GamePool, "_setup", setup_and_rebuild)
    code, _, error = cli(*match, "--cluster", staffed.address)
    assert code == 1
    assert f"is refused. One: its {tmp_path / 'one'} differs" in error


def test_a_worker_of_another_version_is_refused_and_a_frozen_one_is_passed_over(
    dask, tmp_path, impatient, monkeypatch, caplog
):
    record = tmp_path / "other/plytune-0.0.1.dist-info/METADATA"
    record.parent.mkdir(parents=True)
    record.write_text("Name: plytune\nVersion: 0.0.1\n")
    [other] = dask.add_workers(path=tmp_path / "other")
    with pytest.raises(Failure, match=r"every worker .* is refused.*it has plytune 0\.0\.1"):
        play(Cluster(dask.address), ready, 0, tmp_path / "tries")

    dask.add_workers(2)
    monkeypatch.setattr(pool, "MIN_TIMEOUT_SECONDS", 2)
    assert play(Cluster(dask.address), freeze_host, 1, tmp_path / "tries") == list(range(GAMES))
    assert "gave no answer" in caplog.text
    assert other.workers() == []


def test_an_unreachable_scheduler_is_named_before_anything_is_written(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 1)
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unserved.getsockname()[1]}"
        code, _, error = cli("tune", "kalah", "--cluster", address)
    assert code == 1
    assert f"cannot reach a dask scheduler at {address}" in error
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("address", ["", "scheduler", "tcp://:8786", "ftp://127.0.0.1:1", "127.0.0.1:99999"])
def test_a_bad_address_is_a_mistake(address, cli):
    code, _, error = cli("match", "kalah", "start", "tuned", "--cluster", address)
    assert code == 2
    assert "tcp://HOST:8786" in error


def test_a_missing_extra_is_named_with_its_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    code, _, error = cli("tune", "kalah", "--cluster", "anywhere")
    assert code == 2
    assert "pip install 'plytune[cluster]'" in error
