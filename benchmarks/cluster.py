"""The most that a cluster's coordinator and scheduler can pass on, and how many cores that feeds.

A real scheduler and a worker of two threads run on loopback. The run is Kalah at depth 1 under `auto`, which stores a
candidate for every game. Played in long batches, the coordinator's CPU time gives its cost for a game: optimizer,
referee and store. Played a game to a batch, it gives the cost of a batch, to the coordinator and to the scheduler.
Three repeats.

The cores are worked out from these costs, not measured: see `busy_share`.
"""

import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import psutil

from benchmarks.measuring import Row, Samples, scratch_run
from plytune.engines.support.errors import Failure
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.play.pool import batch_size
from plytune.tuner.support.progress import Status
from plytune.tuner.workers.cluster import Cluster

ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
THREADS = 2
BUSY = 0.7
GAME_SECONDS = {"1 ms": 0.001, "10 ms": 0.01, "0.1 s": 0.1, "1 s": 1, "1 min": 60}
GENERATION_GAMES = (32, 256, 1000, 4000)


class Costs(NamedTuple):
    """In seconds, for each game played."""

    coordinator: float
    scheduler: float
    wall: float


def compare(quick: bool) -> Iterator[Row]:
    repeats, generations, single_games = (1, 2, 64) if quick else (3, 100, 960)
    with local_cluster() as (address, scheduler):
        long = [costs(address, scheduler, twins=500, games=1000 * generations) for _ in range(repeats)]
        with patch.object(Cluster, "longest_batch_seconds", 0):
            single = [costs(address, scheduler, twins=16, games=single_games) for _ in range(repeats)]
    games = Samples([1 / cost.coordinator for cost in long])
    batches, scheduled, _ = (Samples([1 / seconds for seconds in column]) for column in zip(*single, strict=True))
    trip = Samples([1000 * THREADS * cost.wall for cost in single])
    yield Row("cluster: games a second of the coordinator's CPU", "", "", f"{games}", None)
    yield Row("cluster: batches a second of the coordinator's CPU", "", "", f"{batches}", None)
    yield Row("cluster: batches a second of the scheduler's CPU", "", "", f"{scheduled}", None)
    yield Row("cluster: a batch's round trip, wall time", "", "", f"{trip: ms}", None)

    overheads = 1 / games.median, 1 / min(batches.median, scheduled.median), trip.median / 1000
    sizes = ", ".join(f"{size:,}" for size in GENERATION_GAMES)
    for name, seconds in GAME_SECONDS.items():
        cores = ", ".join(f"{cores_fed(size, seconds, overheads):,}" for size in GENERATION_GAMES)
        yield Row(
            f"cluster: cores kept {BUSY:.0%} busy by games of {name}", "", "", cores, None, f"{sizes} a generation"
        )


def cores_fed(games: int, seconds: float, overheads: tuple[float, float, float]) -> int:
    return max(
        cores for cores in range(games + 1) if not cores or busy_share(cores, games, seconds, *overheads) >= BUSY
    )


def busy_share(cores: int, games: int, seconds: float, per_game: float, per_batch: float, round_trip: float) -> float:
    """The share of a generation in which the cores play.

    Batches flow as fast as the cores or the coordinator allow, whichever is slower. Then all wait for the last batch,
    and the coordinator's work on the games is counted as if none of it overlapped with play.
    """
    batches, unsent = 0, games
    while unsent > 0:
        size = batch_size(unsent, cores, seconds, Cluster)
        batches, unsent = batches + min(cores, math.ceil(unsent / size)), unsent - cores * size
    flowing = max((games * seconds + batches * round_trip) / cores, batches * per_batch)
    last_batch = max(seconds, Cluster.shortest_batch_seconds) if cores > 1 else 0
    return games * seconds / cores / (flowing + last_batch + games * per_game)


def costs(address: str, scheduler: psutil.Process, twins: int, games: int) -> Costs:
    """From the first game to the last of tuning, so that neither the workers' start nor the verdict counts."""
    readings = []

    def read(status: Status) -> None:
        if not readings or status.played == games:
            readings.append((status.played, time.process_time(), sum(scheduler.cpu_times()[:2]), time.perf_counter()))

    changes = {"games": games, "search.depth": 1, "optimizer.name": "auto", "optimizer.twins": twins}
    with scratch_run({"game": {"name": "kalah"}}, changes | {"verdict.pairs": 30, "verdict.checkpoints": 0}) as run:
        play_job(run, address, progress=read)
    played, *spent = (last - first for first, last in zip(*readings, strict=True))
    return Costs(*(seconds / played for seconds in spent))


@contextmanager
def local_cluster() -> Iterator[tuple[str, psutil.Process]]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        contact = Path(folder, "scheduler.json")

        def start(*words: str) -> subprocess.Popen[bytes]:
            command = [sys.executable, "-m", "dask", *words, "--scheduler-file", str(contact), *ON_LOOPBACK]
            process = running.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            running.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        start("worker", "--nthreads", str(THREADS), "--no-nanny", "--local-directory", folder)
        while not (contact.exists() and contact.read_text().endswith("}")):
            if scheduler.poll() is not None:
                raise Failure("the dask scheduler did not start")
            time.sleep(0.1)
        yield json.loads(contact.read_text())["address"], psutil.Process(scheduler.pid)
