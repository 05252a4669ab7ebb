"""Fitting weights to labelled positions."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from plytune.engines.core.errors import InputError, check_range, error_prefix
from plytune.tuner.config.loading import ConfigSource
from plytune.tuner.config.model import Config
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.optimizers.learning.logistic import HELD_OUT, Regression
from plytune.tuner.runs.fit_data import read_fit_data
from plytune.tuner.support.progress import Progress, Status

STRETCHES_NOTE = "The data does not say which positions share a game, so stretches of neighbouring rows are held out."
NO_GAIN_NOTE = "The held-out loss did not fall, so the fit has probably found only noise. Use more games."


@dataclass(frozen=True)
class FitOptions:
    scale: float | None = None  # by default it is fitted
    l2: float | None = None  # by default it is chosen on games set aside for that
    held_out: float = 0.1

    def __post_init__(self) -> None:
        check_range("--held-out, the share of the games,", self.held_out, 0.001, 0.9)
        check_range("--l2", self.l2 or 0, 0, 10**9)
        if self.scale is not None and not 1e-9 <= self.scale <= 1e9:
            raise InputError(f"--scale is {self.scale:g}, but must be a number above 0, such as 1.13")


def fit_weights(
    data: Path,
    source: ConfigSource | None,
    changes: Mapping[str, Any],
    options: FitOptions,
    threads: int,
    progress: Progress,
) -> tuple[Config, WeightsFile, dict[str, Any]]:
    """Returns the config, the fitted weights, and the figures of the fit."""
    config, examples, columns, rounded = read_fit_data(data, source, changes, progress)
    passes = count(1)

    def report() -> None:
        done = next(passes)
        progress(Status("fitting", done, 0, done, "pass" if done == 1 else "passes"))

    with ThreadPoolExecutor(threads) as pool, error_prefix(f"{data}: "):
        regression = Regression(examples.blocks, columns, options.held_out, config.plan.seed, pool, report)
        start_scale = options.scale or regression.start_scale()
        solution = regression.solve(options.scale, options.l2, start_scale)
        weights, file = rounded(solution.weights)
        # The start weights get their own best scale, or the fit would be credited with merely finding that.
        before = regression.held_out_loss(columns.start, start_scale or 0)
        after = regression.held_out_loss(weights, solution.scale)
    notes = examples.notes + [STRETCHES_NOTE] * (examples.blocks[0].games is None) + [NO_GAIN_NOTE] * (after >= before)
    figures = {
        "scale": float(f"{solution.scale:.6g}"),
        "l2": solution.l2,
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
    return config, replace(file, source=source_of_weights), figures
