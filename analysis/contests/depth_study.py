"""The report of a depth study: one evaluation at several depths, against itself and the sample opponent."""

from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from plytune.analysis.contests.plots import draw_crosstable, draw_elo_by_depth
from plytune.analysis.contests.results import Results, cautions
from plytune.analysis.contests.study import StudyReport, first_mover_finding, write_study_games
from plytune.analysis.output.document import Chapter
from plytune.tuner.play.record import StudyRecord

COST = "What one move takes, as a mean over positions from all stages of these games. Time grows in proportion."


def write_depth_study(study: StudyRecord, plot_format: str = "png") -> StudyReport:
    (results,), (name,), depths = write_study_games(study), study.evaluations, study.depths
    cost = pd.DataFrame({"depth": depths, "nodes": study.nodes})
    return StudyReport(
        study,
        title="Depth study",
        findings=[*_findings(results, depths), first_mover_finding(results)],
        cautions=cautions(results),
        chapters=[
            Chapter("Ratings", f"Elo over {results.names[0]}, from all pairings.", results.standings_sheet()),
            Chapter("Crosstable", "The row's points against the column.", results.crosstable_sheet()),
            Chapter("Cost", COST, cost.rename(columns={"nodes": "positions searched"})),
        ],
        tables={"standings": results.standings, "pairings": results.pairings, "cost": cost},
        plots={"elo": draw_elo_by_depth(results, depths, name), "crosstable": draw_crosstable(results, depths)},
    ).write(plot_format)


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
