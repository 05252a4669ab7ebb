"""A run of 1,000,000 Kalah games beside one of 100,000: CPU time and peak memory.

Each is a whole `plytune tune kalah` on one worker, in a process of its own, with start-up and report. The depth is 2:
that keeps the run short, and makes any cost that grows with the store stand out more than deeper games would. Memory
is the process's peak resident size. Two repeats.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.command import Cost, command_cost
from benchmarks.measuring import Row, Samples
from plytune.engines.registry import make_game
from plytune.tuner.play.signature import signature

TIME_TARGET, MEMORY_TARGET = 11, 1.5


def compare(quick: bool) -> Iterator[Row]:
    games, repeats = (1000, 1) if quick else (100_000, 2)
    signature(make_game("kalah"))  # compiles, so that neither run does
    small, large = zip(*[(run_cost(games), run_cost(10 * games)) for _ in range(repeats)], strict=True)
    for what, field, unit, target in (
        ("time", "cpu_seconds", " s", TIME_TARGET),
        ("peak memory", "peak_mb", " MB", MEMORY_TARGET),
    ):
        less, more = (Samples([getattr(cost, field) for cost in costs]) for costs in (small, large))
        growth = more / less
        heading = f"kalah: {what} of {10 * games:,} games", f"{games:,} games", f"at most {target}×"
        yield Row(*heading, f"{growth:×}", growth.median <= target, f"{more:{unit}} against {less:{unit}}")


def run_cost(games: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        options = "--games", games, "--workers", 1, "--set", "search.depth=2", "--out", Path(folder, "run")
        return command_cost("tune", "kalah", *options)
