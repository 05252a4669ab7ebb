"""How well an evaluation, without searching, predicts the result of a finished game and of a running one."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.game.game import Game
from plytune.engines.kernels.interface import is_calm
from plytune.tuner.play.explanation import noiseless_evaluation
from plytune.tuner.play.record import PHASES, Pair
from plytune.tuner.support.games import Reals

FINISHED = "finished"
SAMPLED_PAIRS = 1500
POSITIONS_PER_PHASE = 3  # of one game: its positions are alike, so more would add little
TRUE_ENDINGS = ("decisive", "draw", "repetition", "draw_rule")  # a referee's decision is just another evaluation
SLOPES = np.geomspace(1e-3, 1e2, 120)  # logits for a value of typical size
BINS = 10


def valued_positions(game: Game, evaluations: Mapping[str, NamedWeights], pairs: Sequence[Pair]) -> pd.DataFrame:
    """Sample positions, with a row for each evaluation of each. Values have no noise, and are for the first side."""
    positions, rows = [], []
    for number, pair in enumerate(pairs[:: -(-len(pairs) // SAMPLED_PAIRS) or 1]):
        for record in {record.log.moves: record for record in pair if record.ending in TRUE_ENDINGS}.values():
            line, last = game.rules.read_log(record.log).positions, record.plies
            chosen = [(last, FINISHED)] if record.ending in ("decisive", "draw") else []
            for phase, plies in zip(PHASES, np.array_split(np.arange(last), len(PHASES)), strict=True):
                calm = [ply for ply in plies if ply >= record.log.opening_plies and is_calm(line[ply])]
                places = np.random.default_rng(number).permutation(calm)[:POSITIONS_PER_PHASE]
                chosen += [(ply, phase) for ply in places]
            positions += [line[ply] for ply, _ in chosen]
            rows += [(phase, record.result, number % 2) for _, phase in chosen]
    sampled = pd.DataFrame(rows, columns=["phase", "result", "half"])
    return pd.concat(
        sampled.assign(evaluation=name, value=np.fromiter(map(noiseless_evaluation(game, weights), positions), float))
        for name, weights in evaluations.items()
    ).reset_index(drop=True)


def agreement(valued: pd.DataFrame) -> pd.DataFrame:
    """How often each evaluation of a game's last position has the sign of the result."""
    rows = []
    for name, final in valued[valued["phase"] == FINISHED].groupby("evaluation", sort=False):
        agrees, level = np.sign(final["value"]) == final["result"], final["result"] == 0
        rows.append((name, (~level).sum(), agrees[~level].mean(), level.sum(), agrees[level].mean()))
    return pd.DataFrame(rows, columns=["evaluation", "won_games", "agrees", "level_games", "valued_zero"])


def forecasts(valued: pd.DataFrame) -> pd.DataFrame:
    """The running positions with the `points` that the first side took, and those that the value led one to `expect`.

    One slope for each evaluation turns values into points. Each half of the pairs gets the slope that fits the other.
    """
    running = valued[valued["phase"] != FINISHED].assign(points=lambda table: (table["result"] + 1) / 2, expect=0.5)
    for _, rows in running.groupby("evaluation"):
        for half in (0, 1):
            fitted, tested = rows[rows["half"] != half], rows[rows["half"] == half]
            slope = best_slope(fitted["value"].to_numpy(), fitted["points"].to_numpy())
            running.loc[tested.index, "expect"] = logistic(slope * tested["value"].to_numpy())
    return running


def logistic(logits: Reals) -> Reals:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def best_slope(values: Reals, points: Reals) -> float:
    """Find the slope whose logistic forecasts have the least squared error."""
    if not values.any():
        return 0.0
    slopes = SLOPES / abs(values).mean()
    return float(min(slopes, key=lambda slope: float(np.mean((logistic(slope * values) - points) ** 2))))


def accuracy(running: pd.DataFrame) -> pd.DataFrame:
    """The Brier score by phase, and how often the value's sign names the winner, where 0 is half right."""
    rows = []
    for name, own in running.groupby("evaluation", sort=False):
        for phase in PHASES:
            part = own[own["phase"] == phase]
            if not part.empty:
                won = part[part["result"] != 0]
                right = ((np.sign(won["value"]) * won["result"] + 1) / 2).mean()
                rows.append((name, phase, len(part), right, ((part["expect"] - part["points"]) ** 2).mean()))
    return pd.DataFrame(rows, columns=["evaluation", "phase", "positions", "names_winner", "brier"])


def calibration(running: pd.DataFrame) -> pd.DataFrame:
    """The mean forecast and the mean of the points taken, for each bin of positions with similar forecasts."""
    binned = running.assign(bin=(running["expect"] * BINS).round())
    groups = binned.groupby(["evaluation", "phase", "bin"])
    table = groups.agg(expect=("expect", "mean"), points=("points", "mean"), positions=("points", "size"))
    return table.reset_index().drop(columns="bin")
