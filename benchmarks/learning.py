"""The optimizer `learn` with tables, beside the genetic algorithm, beside one worker, and beside a tenth of the games.

The first two are `checkers-tables` with a small budget and no checkpoints, without start-up and report; learning and
storing are included. The last is a whole `plytune tune kalah-tables` on one worker, in a process of its own.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.command import Cost, command_cost
from benchmarks.measuring import Row, cpu_clock, scratch_run, side_by_side, timed
from plytune.tuner.jobs.playing import play_job

SPEED_TARGET, WORKERS_TARGET, TIME_TARGET, MEMORY_TARGET, STORE_TARGET_MB = 0.5, 1.7, 11, 1.5, 50


def compare(quick: bool) -> Iterator[Row]:
    games, repeats = (960, 1) if quick else (3840, 3)  # whole generations of both optimizers
    seconds("checkers-tables", 128, 1, cpu_clock)  # compiles the learner
    evolving, learning, on_two = side_by_side(
        repeats,
        lambda: seconds("checkers", games, 1, cpu_clock),
        lambda: seconds("checkers-tables", games, 1, cpu_clock),
        lambda: seconds("checkers-tables", games, 2, time.perf_counter),
    )
    speed, heading = evolving / learning, "checkers-tables: games a CPU second, with learning"
    detail = f"{learning: s} against {evolving: s}"
    yield Row(heading, "`checkers`", f"at least {SPEED_TARGET}", f"{speed:}", speed.median >= SPEED_TARGET, detail)
    # One worker is one thread, so its CPU time is the least that its wall time can be.
    speed, heading = learning / on_two, f"checkers-tables: {games:,} games on two workers, wall time"
    detail = f"{on_two: s} against {learning: s}"
    yield Row(heading, "one worker", f"{WORKERS_TARGET}×", f"{speed:×}", speed.median >= WORKERS_TARGET, detail)
    yield from growth(128 if quick else 2560)


def seconds(config: str, games: int, workers: int, clock: Callable[[], float]) -> float:
    with scratch_run(config, {"games": games, "verdict.pairs": 1, "verdict.checkpoints": 0}) as run:
        return timed(lambda: play_job(run, workers), clock)


def growth(games: int) -> Iterator[Row]:
    run_cost(128)  # compiles
    (less, _), (more, stored_mb) = run_cost(games), run_cost(10 * games)
    for what, field, unit, target in (
        ("time", "cpu_seconds", "s", TIME_TARGET),
        ("peak memory", "peak_mb", "MB", MEMORY_TARGET),
    ):
        small, large = getattr(less, field), getattr(more, field)
        heading = f"kalah-tables: {what} of {10 * games:,} games", f"{games:,} games", f"at most {target}×"
        yield Row(*heading, f"{large / small:.2f}×", large <= target * small, f"{large:.3g} against {small:.3g} {unit}")
    heading = f"kalah-tables: the folder of {10 * games:,} games", "", f"at most {STORE_TARGET_MB} MB"
    yield Row(*heading, f"{stored_mb:.0f} MB", stored_mb <= STORE_TARGET_MB)


def run_cost(games: int) -> tuple[Cost, float]:
    """What a run with a tiny verdict takes, and the megabytes of its folder."""
    with tempfile.TemporaryDirectory() as folder:
        verdict = "--set", "verdict.pairs=10", "--set", "verdict.checkpoint_pairs=10"
        cost = command_cost(
            "tune", "kalah-tables", "--games", games, "--workers", 1, *verdict, "--out", Path(folder, "run")
        )
        return cost, sum(file.stat().st_size for file in Path(folder).rglob("*")) / 1e6
