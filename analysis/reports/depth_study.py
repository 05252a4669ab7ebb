"""The report of a depth study: one evaluation at several depths, against itself and the sample opponent."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import pandas as pd
from matplotlib.figure import Figure

from plytune.analysis.contests.plots import draw_crosstable, draw_elo_by_depth
from plytune.analysis.contests.results import Results
from plytune.analysis.output.document import Chapter
from plytune.analysis.reports.study import Conclusions, Study
from plytune.tuner.store.schema import Json

COST = "What one move takes, as a mean over positions from all stages of these games. Time grows in proportion."


class DepthStudy(Study):
    _plot_names = ("elo", "crosstable")

    def _conclude(self, measured: Mapping[str, list[Json]]) -> Conclusions:
        (results,), cost = self._results, pd.DataFrame(measured["cost"])
        chapters = [
            Chapter("Ratings", f"Elo over {results.names[0]}, from all pairings.", results.standings_sheet()),
            Chapter("Crosstable", "The row's points against the column.", results.crosstable_sheet()),
            Chapter("Cost", COST, cost.rename(columns={"nodes": "positions searched"})),
        ]
        tables = {"standings": results.standings, "pairings": results.pairings, "cost": cost}
        return Conclusions(_findings(results, self._job["depths"]), chapters, tables)

    def _plots(self) -> list[Figure]:
        (results,), (name,), depths = self._results, self._job["evaluations"], self._job["depths"]
        return [draw_elo_by_depth(results, depths, name), draw_crosstable(results, depths)]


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
