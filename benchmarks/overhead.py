"""A whole run on one worker, beside the same games in a bare compiled loop.

The run is the bundled config with a smaller budget, and its checkpoints and verdict shrunk to match. It is timed from
its first game to its last file, so the optimizer, the referee and the store count, and start-up and the report do not.
Its games are then read back and played again, with one call of the compiled loop for each round and nothing else.
They must come out move for move the same. Three repeats, in CPU time.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.measuring import Row, Samples, budget, scratch_run, timed
from plytune.engines.kernels.compiler import compiled, native_rows
from plytune.engines.kernels.move_log import MAX_MOVE_BYTES
from plytune.engines.search.batch import play_games
from plytune.engines.support.errors import Failure
from plytune.tuner.config.loading import load_config
from plytune.tuner.jobs.playing import play_job
from plytune.tuner.play.compiled_games import compiled_loop
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.store.schema import RoundKind

TARGET = 0.85
GAMES = {"checkers": 1920, "kalah": 24_000}


def compare(quick: bool) -> Iterator[Row]:
    for name, games in GAMES.items():
        repeats = [whole_and_bare(name, 480 if quick else games) for _ in range(1 if quick else 3)]
        whole, bare = (Samples(list(seconds)) for seconds in zip(*repeats, strict=True))
        speed = bare / whole
        heading = f"{name}: a whole `tune` on one worker", "its games in a bare compiled loop", f"at least {TARGET}"
        yield Row(*heading, f"{speed}", speed.median >= TARGET, f"{whole: s} against {bare: s}")


def whole_and_bare(name: str, games: int) -> tuple[float, float]:
    with scratch_run(name, budget(games)) as run:
        return timed(lambda: play_job(run, workers=1)), bare_seconds(run)


def bare_seconds(run: RunFolder) -> float:
    config, seconds = load_config(run.config_file), 0.0
    start = config.game.rules.start()
    loop: Any = compiled(play_games, type(start))
    with run.reading() as store:
        for kind in (RoundKind.GENERATION, RoundKind.CHECKPOINT, RoundKind.VERDICT):
            arena = config.tuning_arena if kind == RoundKind.GENERATION else config.measuring_arena
            states = compiled_loop(config.game.chooser, arena.conditions, config.search, config.search).states
            for round_ in store.finished_rounds(kind):
                games = store.games(round_.first_game, round_.last_game)[1]
                stored_moves, games["fingerprint"] = games["fingerprint"].copy(), 0
                weights = native_rows(config.space.scaled(np.array(store.genes(round_))))
                log = np.empty(len(games) * arena.max_plies * MAX_MOVE_BYTES, np.uint8)
                seconds += timed(partial(loop, start, *states, weights, games, log))
                if (games["fingerprint"] != stored_moves).any():
                    raise Failure(f"the bare loop played other games than the run's round {round_.id}")
    return seconds
