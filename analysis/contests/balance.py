"""What one player's games against itself say about a game's balance, and the plot of several players'."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from plytune.analysis.output.figures import BLUE, GREY, WIDTH, style_axes
from plytune.analysis.output.fonts import legible
from plytune.engines.search.endings import FORFEIT
from plytune.engines.support.errors import shorten
from plytune.tuner.play.record import ContestRecord
from plytune.tuner.stats.shares import Share
from plytune.tuner.store.schema import Json
from plytune.tuner.support.games import BY_RULES, GAME_ROW, Integers, starter_results

OPENING_PLIES = 6
LONGEST_NAME = 40  # in the plot


@dataclass(frozen=True, eq=False)
class Level:
    player: str
    starter: Share
    different_games: int
    favourite_opening: int  # how many games begin with the commonest OPENING_PLIES
    plies: Integers  # of each game
    refereed: int
    forfeited: int

    @classmethod
    def of(cls, contest: ContestRecord) -> Self:
        games = np.concatenate([record.row for record in contest.games if record.row is not None], dtype=GAME_ROW)
        openings = Counter(tuple(contest.game.rules.logged_moves(one.log)[1][:OPENING_PLIES]) for one in contest.games)
        return cls(
            player=contest.title,
            starter=Share.of(starter_results(games), games["fingerprint"]),
            different_games=len(np.unique(games["fingerprint"])),
            favourite_opening=max(openings.values()),
            plies=games["plies"].astype(np.int64),
            refereed=int(np.sum(games["judge"] != BY_RULES)),
            forfeited=int(np.sum(games["ending"] >= FORFEIT)),
        )

    @property
    def draw_share(self) -> float:
        return self.starter.draws / self.starter.games

    def table(self, sides: Sequence[str]) -> Json:
        shares = self.starter, self.starter.for_the_other_side()
        lengths = {"mean": round(float(self.plies.mean()), 2), "median": float(np.median(self.plies))}
        return {
            "player": self.player,
            "games": self.starter.games,
            "different_games": self.different_games,
            "seats": [{"name": side} | share.table() for side, share in zip(sides, shares, strict=True)],
            "draw_share": round(self.draw_share, 4),
            "plies": lengths | {"min": int(self.plies.min()), "max": int(self.plies.max())},
            "refereed": self.refereed,
        }


def draw_balance(levels: Sequence[Level], starter: str) -> Figure:
    """Three plots side by side, with a row for each player."""
    figure = Figure(figsize=(WIDTH, 1.3 + 0.5 * len(levels)), layout="constrained")
    points, draws, lengths = figure.subplots(1, 3, sharey=True, width_ratios=(2, 1, 1.3))
    _draw_shares(points, levels, starter)
    draws.barh(range(len(levels)), [level.draw_share for level in levels], height=0.45, color=GREY)
    draws.bar_label(draws.containers[0], fmt="{:.0%}", padding=3, fontsize=9)
    draws.set(xlim=(0, 1.3), xticks=[0, 0.5, 1], xlabel="of the games")
    draws.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    draws.set_title("Draws", fontsize=11)
    _draw_lengths(lengths, levels)
    for axes in (points, draws, lengths):
        style_axes(axes).grid(axis="y", visible=False)
    names = (legible(level.player, f"player {number}") for number, level in enumerate(levels, start=1))
    endings = [shorten(name[::-1], LONGEST_NAME)[::-1] for name in names]  # which is where names differ
    points.set_yticks(range(len(levels)), endings, parse_math=False)
    points.set_ylim(len(levels) - 0.5, -0.5)
    return figure


def _draw_shares(axes: Axes, levels: Sequence[Level], starter: str) -> None:
    shares = np.array([level.starter.share for level in levels])
    errors = abs(np.array([level.starter.interval for level in levels]).T - shares)
    axes.axvline(0.5, color=GREY, linestyle="--", linewidth=1)
    axes.errorbar(shares, range(len(levels)), xerr=errors, fmt="o", color=BLUE, capsize=3)
    axes.set(xlim=(-0.03, 1.03), xticks=[0, 0.25, 0.5, 0.75, 1], xlabel="of the points, with 95% interval")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_title(f"{starter}'s share", fontsize=11)


def _draw_lengths(axes: Axes, levels: Sequence[Level]) -> None:
    least, lower, median, upper, most = np.array([np.quantile(one.plies, np.linspace(0, 1, 5)) for one in levels]).T
    rows = range(len(levels))
    axes.hlines(rows, least, most, color=BLUE, linewidth=1)
    axes.hlines(rows, lower, upper, color=BLUE, linewidth=8, alpha=0.4)
    axes.plot(median, rows, "o", color=BLUE)
    axes.set(xlim=(0, 1.05 * max(1, most.max())), xlabel="plies: median, quartiles, range")
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.set_title("Length", fontsize=11)
