"""What a deeper search is worth: one evaluation at several depths, against itself and the sample opponent."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

import pandas as pd

from plytune.analysis.contests.folder import new_folder
from plytune.analysis.contests.plots import draw_crosstable, draw_elo_by_depth
from plytune.analysis.contests.results import Results, cautions
from plytune.analysis.contests.study import Chapter, Size, StudyReport, StudyRequest, first_mover_finding
from plytune.analysis.contests.tournament import Summary
from plytune.engines.compiled_engine import new_engine
from plytune.engines.errors import InputError
from plytune.tuner.contests.entrants import Entrant
from plytune.tuner.progress import Progress, silent
from plytune.tuner.weights.players import Player

COSTED_POSITIONS = 50
COST = "What one move takes, as a mean over positions from all stages of these games. Time grows in proportion."
SIZES = {"kalah": Size(range(1, 9), 50), "checkers": Size(range(1, 7), 50)}
SMALL = Size(range(1, 5), 20)  # for a slower game


def study_depth(request: StudyRequest, progress: Progress = silent) -> Summary:
    config = request.config
    text, *others = request.players or ["tuned"]
    if others:
        raise InputError(f"the depth study takes one player, not {len(request.players)}")
    depths, pairs = request.size(SIZES.get(config.game.name, SMALL) if config.game.compiled else SMALL, least_depths=2)
    name, player = request.evaluation(text)
    contest = request.round_robin([Entrant(f"{name}@{depth}", replace(player, depth=depth)) for depth in depths], pairs)
    folder = new_folder(request.out, "depth-study", config)
    (results,) = request.play([contest], folder, progress)
    cost = _cost(request, player, depths, results)
    return StudyReport(
        title=f"Depth study: {config.game.label}",
        conditions=request.conditions(Size(depths, pairs)),
        findings=[*_findings(results, depths), first_mover_finding(results)],
        cautions=cautions(results),
        chapters=[
            Chapter("Ratings", f"Elo over {results.names[0]}, from all pairings.", results.standings_sheet()),
            Chapter("Crosstable", "The row's points against the column.", results.crosstable_sheet()),
            Chapter("Cost", COST, cost.rename(columns={"nodes": "positions searched"})),
        ],
        tables={"standings": results.standings, "pairings": results.pairings, "cost": cost},
        plots={"elo": draw_elo_by_depth(results, depths, name), "crosstable": draw_crosstable(results, depths)},
    ).write(folder)


def _cost(request: StudyRequest, player: Player, depths: Sequence[int], results: Results) -> pd.DataFrame:
    """In nodes, which unlike seconds are the same on every machine."""
    config = request.config
    games = results.played[:: -(-len(results.played) // COSTED_POSITIONS)]
    with config.game.running():
        lines = [record.positions(config.game) for record in games]
        positions = [line[number * len(line) // len(lines)] for number, line in enumerate(lines)]

        def mean_nodes(depth: int) -> int:
            engine = new_engine(config.game, player.weights, replace(config.search, depth=depth), config.plan.seed)
            return round(fmean(engine.think(position).nodes for position in positions))

        return pd.DataFrame({"depth": depths, "nodes": list(map(mean_nodes, depths))})


def _findings(results: Results, depths: Sequence[int]) -> list[str]:
    deepest = results.standings.loc[len(depths) - 1]
    least_leads = results.pairings.set_index(["opponent", "player"])["elo_low"]
    steps = list(pairwise(results.names[:-1]))
    clear = sum(least_leads[step] > 0 for step in steps)
    against_sample = results.shares[:-1, -1]
    return [
        f"Depth {depths[-1]} is {deepest['elo']:+.0f} Elo over depth {depths[0]} "
        f"(95% interval {deepest['elo_low']:+.0f} to {deepest['elo_high']:+.0f}), "
        f"or {deepest['elo'] / (depths[-1] - depths[0]):+.0f} a ply.",
        f"Matches between neighbouring depths that the deeper one clearly won: {clear} of {len(steps)}.",
        f"Against the sample opponent, depth {depths[0]} takes {against_sample[0]:.0%} of the points "
        f"and depth {depths[-1]} takes {against_sample[-1]:.0%}.",
    ]
