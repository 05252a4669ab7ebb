"""Fitting weights to labelled positions."""

import math
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from plytune.engines.support.errors import InputError, check_range, error_prefix
from plytune.tuner.config.loading import ConfigSource
from plytune.tuner.config.model import Config
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.learning.fit_data import read_fit_data
from plytune.tuner.learning.fit_labels import LABELS, check_related
from plytune.tuner.learning.logistic import Regression
from plytune.tuner.learning.scores import blend_scores
from plytune.tuner.learning.splitting import HELD_OUT, Grouping
from plytune.tuner.support.games import Integers
from plytune.tuner.support.progress import Progress, Status
from plytune.tuner.support.schedule import Stream, opening_seeds
from plytune.tuner.workers.pool import worker_count

NO_GAMES = "The data does not say which positions share a game"
GROUPING_NOTES = {
    Grouping.STRETCHES: f"{NO_GAMES}, so stretches of neighbouring rows are held out.",
    Grouping.FAMILIES: (
        f"{NO_GAMES}, and its order does not show it, so families of alike rows are held out. A game may still have "
        "rows on both sides, which makes the held-out loss look better than it is."
    ),
}
NO_GAIN = "The fit predicts the held-out results no better than the start weights or a coin"
LOST_IN_ROUNDING = f"{NO_GAIN}, though it did before its weights were rounded. Use a smaller unit, or real weights."
HELD_BACK = f"{NO_GAIN}. It is limited by {{}}, which may be the cause."
TOO_FEW_GAMES = f"{NO_GAIN}. Either the start weights already fit these games, or it takes more games to beat them."
FEWER_PAIRS = "The verdict has only {:,} of its {:,} pairs, since the other openings are in the data."
NO_OPENINGS = "There is no verdict, since every opening that it could use is in the data."
MORE_OPENINGS = "Raise verdict.opening_plies, or use another book."
DRAWS = 8  # seeds tried for each opening wanted, in each half of the openings


@dataclass(frozen=True)
class FitOptions:
    scale: float | None = None  # by default it is fitted
    l2: float | None = None  # by default it is chosen on games set aside for that
    held_out: float = 0.1
    labels: str | None = None  # one of LABELS. By default the data shows whose results they are
    blend: float = 0  # the score's share in what is predicted. The result has the rest

    def __post_init__(self) -> None:
        check_range("--held-out, the share of the games,", self.held_out, 0.001, 0.9)
        check_range("--blend, the share of the score,", self.blend, 0, 1)
        check_range("--l2", self.l2 or 0, 0, 10**9)
        if self.scale is not None and not 1e-9 <= self.scale <= 1e9:
            raise InputError(f"--scale is {self.scale:g}, but must be a number above 0, such as 1.13")
        if self.labels not in (None, *LABELS):
            raise InputError(f"--labels is {self.labels!r}, but must be first or mover")


class Fitted(NamedTuple):
    config: Config
    file: WeightsFile
    figures: dict[str, Any]
    openings: list[int]  # a seed for each pair of the verdict


def fit_weights(
    data: Path,
    source: ConfigSource | None,
    changes: Mapping[str, Any],
    options: FitOptions,
    workers: int | str | None,
    progress: Progress,
) -> Fitted:
    """`workers` is a number or a cluster's address. They read the positions, and this machine's threads fit them."""
    threads = workers if isinstance(workers, int) else worker_count(None)
    config, examples, columns, rounded, _ = read_fit_data(
        data, source, changes, options.labels, workers or threads, progress
    )
    passes = count(1)

    def report() -> None:
        done = next(passes)
        progress(Status("fitting", done, 0, done, "pass" if done == 1 else "passes"))

    with ThreadPoolExecutor(threads) as pool, error_prefix(f"{data}: "):
        if options.blend:
            blend_scores(examples, options.blend)
        regression = Regression(examples.blocks, columns, options.held_out, config.plan.seed, pool, report)
        start_scale = options.scale or regression.start_scale()
        solution = regression.solve(options.scale, options.l2, start_scale)
        weights, file = rounded(solution.weights)
        # The start weights get their own best scale, or the fit would be credited with merely finding that.
        before = regression.held_out_loss(columns.start, start_scale or 0)
        after = regression.held_out_loss(weights, solution.scale)
        unrounded = regression.held_out_loss(solution.weights, solution.scale)
        if not options.labels:
            check_related(examples, columns.start, unrounded)
    notes = list(examples.notes)
    openings: list[int] = []
    if regression.split.grouping in GROUPING_NOTES:
        notes.append(GROUPING_NOTES[regression.split.grouping])
    to_beat = min(before, math.log(2)) - 1e-9  # at a given scale, the start weights may do worse than a coin
    if after >= to_beat:
        is_at_limit = regression.is_fitted & ((solution.weights <= columns.low) | (solution.weights >= columns.high))
        notes.append(LOST_IN_ROUNDING if unrounded < to_beat else _no_gain_note(options, bool(is_at_limit.any())))
    if config.game.chooser.plays:
        config.game.check_ready()
        openings = unseen_openings(config, np.concatenate([np.zeros(0, np.int64), *examples.keys]))
        if len(openings) < config.verdict.pairs:
            problem = FEWER_PAIRS.format(len(openings), config.verdict.pairs) if openings else NO_OPENINGS
            notes.append(f"{problem} {MORE_OPENINGS}")
    figures = {
        "scale": float(f"{solution.scale:.6g}"),
        "l2": solution.l2,
        "blend": options.blend,
        "loss_before": round(before, 6),
        "loss_after": round(after, 6),
        "positions": examples.rows,
        "held_out_positions": regression.rows(HELD_OUT),
        "skipped": examples.skipped,
        "fitted": int(regression.is_fitted.sum()),
        "notes": notes,
    }
    source_of_weights = {
        "optimizer": "fit",
        "seed": config.plan.seed,
        "positions": examples.rows,
        "scale": figures["scale"],
    }
    return Fitted(config, replace(file, source=source_of_weights), figures, openings)


def _no_gain_note(options: FitOptions, is_at_limit: bool) -> str:
    limits = {"--scale": options.scale is not None, "--l2": options.l2 is not None, "a weight's range": is_at_limit}
    named = " and ".join(name for name, applies in limits.items() if applies)
    return HELD_BACK.format(named) if named else TOO_FEW_GAMES


def unseen_openings(config: Config, seen: Integers) -> list[int]:
    """A seed for each of the verdict's pairs, with no opening among the `seen` keys. There may be fewer, or none.

    They come from the half that is kept for measuring, and from the other only if the data has used that up.
    """
    arena, pairs, seen = config.measuring_arena, config.verdict.pairs, np.sort(seen)
    measuring = opening_seeds(config.plan.seed, Stream.VERDICT, 0, DRAWS * pairs)
    fresh: dict[int, int] = {}
    repeats: list[int] = []
    for half in (measuring, measuring & ~1):
        has_seen = False
        for seeds in np.split(half, DRAWS):
            games = arena.opened(seeds)
            is_seen = _are_among(games["opening_key"], seen) | _are_among(games["start_key"], seen)
            has_seen |= bool(is_seen.any())
            for seed, key in zip(seeds[~is_seen].tolist(), games["opening_key"][~is_seen].tolist(), strict=True):
                if fresh.setdefault(key, seed) != seed:
                    repeats.append(seed)
            if len(fresh) >= pairs:
                return list(fresh.values())[:pairs]
        if not has_seen:
            break
    return [*fresh.values(), *repeats][:pairs]  # as in any match, a game with few openings gets some twice


def _are_among(keys: Integers, in_order: Integers) -> Any:
    """As `np.isin`, which would sort all of the data's keys each time."""
    return np.searchsorted(in_order, keys, "right") > np.searchsorted(in_order, keys, "left")
