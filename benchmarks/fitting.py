"""`plytune fit` beside scikit-learn's logistic regression, on made-up positions with 780 weights.

A position has 30 features of +1 or -1, as pieces on squares give. Its result is a win or a loss, drawn from known
weights. Both sides are whole processes that read the same .npz file, fit nine tenths of it and score the other tenth.
Their losses are then compared on 200,000 further positions, which neither has seen.

Then `fit` reads positions, on two workers: a million for the chess starter, twice, and 163,000 for Kalah's tables.
Those times are on the wall clock, and cover the whole command with its verdict. The cache starts with no features.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy import sparse

import plytune
from benchmarks.command import Cost, command_cost
from benchmarks.made_up_positions import save_chess_lines, save_kalah_lines
from benchmarks.measuring import Row, Samples, side_by_side, timed
from plytune.engines.support.cache import cache_root

WEIGHTS, FEATURES, ROWS = 780, 30, 1_000_000
KALAH_ROWS = 163_000
KALAH_ROWS_IN_A_PAIR = 67  # at depth 3
LOGITS_PER_UNIT = math.log(10) / 400
PEER = """
import sys
import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

file = np.load(sys.argv[1])
features, results = sparse.csr_matrix((file["data"], file["indices"], file["indptr"])), file["result"]
cut = len(results) * 9 // 10
model = LogisticRegression(fit_intercept=False).fit(features[:cut], results[:cut])
log_loss(results[cut:], model.predict_proba(features[cut:]))
np.save(sys.argv[2], model.coef_[0])
"""


def made_up(rows: int, seed: int) -> tuple[sparse.csr_matrix, np.ndarray]:
    truth, rng = np.random.default_rng(0).normal(0, 50, WEIGHTS), np.random.default_rng(seed)
    width = WEIGHTS // FEATURES
    columns = rng.integers(0, width, (rows, FEATURES), dtype=np.int32) + np.arange(0, WEIGHTS, width, dtype=np.int32)
    signs = 2 * rng.integers(0, 2, rows * FEATURES, dtype=np.int8).astype(np.float32) - 1
    features = sparse.csr_matrix((signs, columns.ravel(), np.arange(rows + 1) * FEATURES), (rows, WEIGHTS))
    return features, (rng.random(rows) < 1 / (1 + np.exp(-LOGITS_PER_UNIT * (features @ truth)))).astype(np.float32)


def saved(path: Path, rows: int) -> Path:
    features, results = made_up(rows, 1)
    np.savez(path, data=features.data, indices=features.indices, indptr=features.indptr, result=results)
    return path


def fresh_loss(logit_weights: np.ndarray) -> float:
    features, results = made_up(200_000, 2)
    logits = features @ logit_weights
    return float(np.mean(np.logaddexp(0, logits) - results * logits))


def compare(quick: bool) -> Iterator[Row]:
    yield from beside_scikit_learn(quick)
    with tempfile.TemporaryDirectory() as name:
        yield from kalah_rows(Path(name), quick)
        yield from chess_rows(Path(name), quick)


def beside_scikit_learn(quick: bool) -> Iterator[Row]:
    rows, repeats = (20_000, 1) if quick else (ROWS, 3)
    with tempfile.TemporaryDirectory() as name:
        folder, numbers, peaks = Path(name), count(), []
        large, small = saved(folder / "large.npz", rows), saved(folder / "small.npz", rows // 10)

        def ours(data: Path) -> float:
            cost = command_cost("fit", data, "--scale=1", "--out", folder / f"fit-{next(numbers)}")
            peaks.append(cost.peak_mb)
            return cost.cpu_seconds

        def theirs() -> float:
            return timed(lambda: subprocess.run([sys.executable, "-c", PEER, large, folder / "peer.npy"], check=True))

        time, peer, tenth = side_by_side(repeats, lambda: ours(large), theirs, lambda: ours(small))
        weights = json.loads((folder / "fit-0/weights.json").read_text())["weights"]
        loss = fresh_loss(LOGITS_PER_UNIT * np.array(list(weights.values())))
        peer_loss = fresh_loss(np.load(folder / "peer.npy"))
    what, beside = f"`fit` of {rows:,} positions", "scikit-learn"
    excess, ratio, growth, peak = loss / peer_loss - 1, time / peer, time / tenth, Samples([max(peaks)])
    losses = f"{loss:.5f} against {peer_loss:.5f}"
    yield Row(f"{what}: loss", beside, "within 0.1%", f"{excess:+.3%}", excess <= 0.001, losses)
    yield Row(f"{what}: time", beside, "at most 1×", f"{ratio:×}", ratio.median <= 1, f"{time: s} against {peer: s}")
    yield Row(f"{what}: peak memory", "", "under 1,000 MB", f"{peak: MB}", peak.median < 1000)
    yield Row(f"{what}: time", "a tenth of them", "at most 11×", f"{growth:×}", growth.median <= 11, f"{tenth: s} then")


def chess_rows(folder: Path, quick: bool) -> Iterator[Row]:
    rows, options = (2000, ["--set=verdict.pairs=1"]) if quick else (ROWS, [])
    data = save_chess_lines(folder / "chess.txt", rows)
    command_cost("init", "chess", folder / "starter")
    options += ["--config", str(folder / "starter/config.toml")]
    first, positions = fit_cost(data, options, folder / "chess-1", folder / "cache")
    second, _ = fit_cost(data, options, folder / "chess-2", folder / "cache")
    what, memory = f"`fit` of the chess starter to {positions:,} positions", max(first.total_mb, second.total_mb)
    yield time_row(f"{what}: time", first, 180)
    yield time_row(f"{what}: a second time", second, 20)
    yield Row(f"{what}: memory of all processes", "", "at most 1,000 MB", f"{memory:,.0f} MB", memory <= 1000)


def kalah_rows(folder: Path, quick: bool) -> Iterator[Row]:
    rows, options = (2000, ["--set=verdict.pairs=1"]) if quick else (KALAH_ROWS, [])
    games, small = folder / "games", folder / "small.txt"
    plytune.match("kalah", "tuned", "start", depth=3, pairs=rows // KALAH_ROWS_IN_A_PAIR, out=games, progress=False)
    save_kalah_lines(small, games, 500)
    command_cost("fit", small, "--config=kalah-tables", "--set=verdict.pairs=1", "--out", folder / "compiling")
    for kind, data in (("games", games), ("lines", save_kalah_lines(folder / "kalah.txt", games, rows))):
        cost, positions = fit_cost(data, [*options, "--config=kalah-tables"], folder / f"of-{kind}", folder / "cache")
        yield time_row(f"`fit` of Kalah's tables to {positions:,} positions, as {kind}: time", cost, 20)


def fit_cost(data: Path, options: list[str], out: Path, cache: Path) -> tuple[Cost, int]:
    """A fit's cost and its positions. The `cache` has the machine code of the usual one, but not its features."""
    cache.mkdir(exist_ok=True)
    for entry in cache_root().glob("*"):
        if entry.name != "features" and not (cache / entry.name).exists():
            (cache / entry.name).symlink_to(entry)
    with patch.dict(os.environ, PLYTUNE_CACHE=str(cache)):
        cost = command_cost("fit", data, *options, "--workers=2", "--out", out)
    return cost, json.loads((out / "fit.json").read_text())["positions"]


def time_row(what: str, cost: Cost, seconds: int) -> Row:
    measured, detail = f"{cost.wall_seconds:.1f} s", f"{cost.cpu_seconds:.1f} s of CPU"
    return Row(what, "", f"at most {seconds} s", measured, cost.wall_seconds <= seconds, detail)
