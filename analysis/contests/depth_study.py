"""What a deeper search is worth: one evaluation at several depths, against itself and the sample opponent."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from plytune.analysis.contests.folder import new_folder
from plytune.analysis.contests.plots import draw_crosstable, draw_elo_by_depth
from plytune.analysis.contests.results import Results, cautions
from plytune.analysis.contests.study import Chapter, Size, StudyReport, StudyRequest, first_mover_finding
from plytune.analysis.contests.tournament import Summary
from plytune.engines.errors import InputError
from plytune.tuner.contests.entrants import Entrant, printable
from plytune.tuner.progress import Progress, silent

SIZES = {"kalah": Size(range(1, 9), 50), "checkers": Size(range(1, 7), 50)}
SMALL = Size(range(1, 5), 20)  # for a slower game


def study_depth(request: StudyRequest, progress: Progress = silent) -> Summary:
    config = request.config
    text, *others = request.players or ["tuned"]
    if others:
        raise InputError(f"the depth study takes one player, not {len(request.players)}")
    depths, pairs = request.size(SIZES.get(config.game.name, SMALL) if config.game.compiled else SMALL, least_depths=2)
    player, name = request.evaluation(text), printable(text)
    contest = request.round_robin([Entrant(f"{name}@{depth}", replace(player, depth=depth)) for depth in depths], pairs)
    folder = new_folder(request.out, "depth-study", config)
    (results,) = request.play([contest], folder, progress)
    return StudyReport(
        title=f"Depth study: {config.game.name}",
        findings=[*_findings(results, depths), first_mover_finding(results)],
        cautions=cautions(results),
        chapters=[
            Chapter("Ratings", f"Elo over {results.names[0]}, from all pairings.", results.standings_sheet()),
            Chapter("Crosstable", "The row's points against the column.", results.crosstable_sheet()),
        ],
        tables={"ratings": results.standings, "pairings": results.pairings},
        plots={"elo": draw_elo_by_depth(results, depths, name), "crosstable": draw_crosstable(results)},
    ).write(folder)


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
        f"Of {len(steps)} matches between neighbouring depths, {clear} favour the deeper one with an interval above 0.",
        f"Against the sample opponent, depth {depths[0]} takes {against_sample[0]:.0%} of the points "
        f"and depth {depths[-1]} takes {against_sample[-1]:.0%}.",
    ]
