"""The `hex` starter as a new user meets it, and how soon a new game starts.

The first run is `plytune tune` of the starter on all cores, with an empty cache, so it compiles all that it needs. Its
memory is the most that all its processes hold together, with a page that they share counted once (PSS). The second
run has a tenth of the games, and the third all of them again, both with the cache full.

A new game is a starter with a comment added, which no cache has seen. Its start is the wall time from the command until
`tune` has stored its first game, and so includes the checks.
"""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.command import PLYTUNE
from benchmarks.measuring import Row
from benchmarks.release import ROOT
from plytune.engines.support.errors import Failure

GAMES, MOST_SECONDS, MOST_MB, MOST_GROWTH = 102_400, 300, 1000, 11
NEW_GAMES = {"grid": ("in plain Python", 5), "hex": ("that is compiled", 15)}  # with the most seconds


def compare(quick: bool) -> Iterator[Row]:
    games = 1280 if quick else GAMES  # a tenth is the two batches that a learner needs
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        environment = os.environ if quick else os.environ | {"PLYTUNE_CACHE": str(folder / "cache")}
        config = ROOT / "examples/hex/config.toml"
        (cold, memory), (short, _), (long, _) = (
            whole_run(config, count, folder, environment) for count in (games, games // 10, games)
        )
        heading = f"`init hex` and `tune`: {games:,} games"
        yield Row(
            f"{heading}, compiling included", "", f"at most {MOST_SECONDS} s", f"{cold:.0f} s", cold <= MOST_SECONDS
        )
        yield Row(f"{heading}, memory", "", f"under {MOST_MB:,} MB", f"{memory:.0f} MB", memory < MOST_MB)
        growth, detail = long / short, f"{long:.1f} s against {short:.1f} s"
        beside = f"{games // 10:,} games"
        yield Row(
            f"{heading}, wall time", beside, f"at most {MOST_GROWTH}×", f"{growth:.2f}×", growth <= MOST_GROWTH, detail
        )
        for kind, (way, most) in NEW_GAMES.items():
            seconds = seconds_to_start(kind, folder, environment)
            yield Row(
                f"the start of a new game {way}: `{kind}`", "", f"at most {most} s", f"{seconds:.1f} s", seconds <= most
            )


def whole_run(config: Path, games: int, folder: Path, environment: dict[str, str]) -> tuple[float, float]:
    """The wall seconds, and the peak of the memory in MB."""
    started, peak = time.perf_counter(), 0
    command = [PLYTUNE, "tune", config, "--games", str(games)]
    run = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while run.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_full_info().pss for one in [run, *run.children(recursive=True)]))
        time.sleep(0.5)
    if run.returncode:
        raise Failure(f"plytune tune {config} failed")
    return time.perf_counter() - started, peak / 1e6


def seconds_to_start(kind: str, folder: Path, environment: dict[str, str]) -> float:
    game = shutil.copytree(ROOT / "examples" / kind, folder / kind)
    (source,) = game.glob("*.py")
    source.write_text(f"{source.read_text()}# {time.time()}\n")
    started, command = time.perf_counter(), [PLYTUNE, "tune", game / "config.toml"]
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True) as run:
        try:
            if not any(line.startswith(("checkpoint", "generation")) for line in run.stderr):
                raise Failure(f"plytune tune {game} failed")
            return time.perf_counter() - started
        finally:
            run.terminate()
