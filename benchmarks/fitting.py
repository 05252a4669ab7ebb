"""`plytune fit` beside scikit-learn's logistic regression, on made-up positions with 780 weights.

A position has 30 features of +1 or -1, as pieces on squares give. Its result is a win or a loss, drawn from known
weights. Both sides are whole processes that read the same .npz file, fit nine tenths of it and score the other tenth.
Their losses are then compared on 200,000 further positions, which neither has seen.
"""

import json
import math
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.command import command_cost
from benchmarks.measuring import Row, Samples, side_by_side, timed

WEIGHTS, FEATURES, ROWS = 780, 30, 1_000_000
CHESS_PLIES = 44  # so that a position has about as many pieces as one from engines' games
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


def chess_lines(seed: int = 1) -> Iterator[str]:
    """Endless lines `FEN | score | result`, from games that take what they can and else play at random.

    The score is the lead in material, and a game's result is drawn from its last score.
    """
    import chess

    from plytune.engines.chess.board import material

    rng = random.Random(seed)
    while True:
        board, lines, score = chess.Board(), [], 0
        while board.ply() < CHESS_PLIES and abs(score) < 1000 and (moves := list(board.generate_legal_moves())):
            captures = [move for move in moves if board.is_capture(move) or move.promotion]
            if not (captures or board.is_check() or board.ply() < 8):
                score = material(board)
                lines.append(f"{board.fen()} | {score}")
            board.push(rng.choice(captures or moves))
        chance = 1 / (1 + math.exp(-LOGITS_PER_UNIT * score))
        result = sum(rng.random() < chance for _ in range(2)) / 2
        yield from (f"{line} | {result}\n" for line in lines)


def compare(quick: bool) -> Iterator[Row]:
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
