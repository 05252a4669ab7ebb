"""A run on two workers beside the same run on one, in wall time.

The run is the bundled config with a smaller budget, and its checkpoints and verdict shrunk to match. The time includes
starting the worker processes, which weighs more here than in a full run, but not the command's start-up or the report.
Both must end with the same weights and verdict. Seven repeats, since wall time drifts more than CPU time.
"""

import time
from collections.abc import Iterator

from benchmarks.measuring import Row, budget, scratch_run, side_by_side, timed
from plytune.engines.support.errors import Failure
from plytune.tuner.jobs.playing import play_job

TARGETS = {"checkers": 1.8, "kalah": 1.6}
GAMES = {"checkers": 7200, "kalah": 72_000}


def compare(quick: bool) -> Iterator[Row]:
    for name, games in GAMES.items():
        yield compare_game(name, 480, repeats=1) if quick else compare_game(name, games, repeats=7)


def compare_game(name: str, games: int, repeats: int) -> Row:
    results = []

    def wall_seconds(workers: int) -> float:
        with scratch_run(name, budget(games)) as run:
            seconds = timed(lambda: play_job(run, workers), time.perf_counter)
            results.append((run.state().weights.weights, run.final_score()))
            return seconds

    one, two = side_by_side(repeats, lambda: wall_seconds(1), lambda: wall_seconds(2))
    if any(result != results[0] for result in results):
        raise Failure("runs of the same config ended differently")
    speed = one / two
    heading = f"{name}: {games:,} games on two workers, wall time", "one worker", f"{TARGETS[name]}×"
    return Row(*heading, f"{speed:×}", speed.median >= TARGETS[name], f"{two: s} against {one: s}")
