"""What one player's games against itself say about a game's balance, and the plot of several players'."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from plytune.analysis.output.figures import BLUE, GREY, WIDTH, name_ending, style_axes
from plytune.analysis.output.fonts import legible
from plytune.engines.search.endings import FORFEIT
from plytune.tuner.play.record import ContestRecord
from plytune.tuner.stats.shares import SeatShare, Share
from plytune.tuner.store.schema import Json
from plytune.tuner.support.games import BY_RULES, COMPLETED, GAME_ROW, Integers, starter_results

OPENING_PLIES = 6
LONGEST_NAME = 40  # in the plot


@dataclass(frozen=True, eq=False)
class Level:
    player: str
    seats: list[Share]
    games: int
    draw_share: float
    different_games: int
    favourite_opening: int  # how many games begin with the commonest OPENING_PLIES
    plies: Integers  # of each game
    refereed: int
    forfeited: int

    @classmethod
    def of(cls, contest: ContestRecord) -> Self:
        games = np.concatenate([record.row for record in contest.games if record.row is not None], dtype=GAME_ROW)
        openings = Counter(tuple(contest.game.rules.logged_moves(one.log)[1][:OPENING_PLIES]) for one in contest.games)
        players = contest.game.rules.players
        if players == 2:
            starter = Share.of(starter_results(games), games["fingerprint"])
            seats, draw_share = [starter, starter.for_the_other_side()], starter.draws / starter.games
        else:
            by_seat = games.reshape(-1, players).T
            seats = [SeatShare.of_points(own["points"], own["fingerprint"], players) for own in by_seat]
            draw_share = float(np.mean(games["result"] == 0))  # only a game that all share gives an even share
        return cls(
            player=contest.title,
            seats=seats,
            games=len(games),
            draw_share=draw_share,
            different_games=len(np.unique(games["fingerprint"])),
            favourite_opening=max(openings.values()),
            plies=games["plies"].astype(np.int64),
            refereed=int(np.sum(np.isin(games["judge"], (BY_RULES, COMPLETED), invert=True))),
            forfeited=int(np.sum(games["ending"] >= FORFEIT)),
        )

    @property
    def starter(self) -> Share:
        return self.seats[0]

    def table(self, sides: Sequence[str]) -> Json:
        lengths = {"mean": round(float(self.plies.mean()), 2), "median": float(np.median(self.plies))}
        return {
            "player": self.player,
            "games": self.games,
            "different_games": self.different_games,
            "seats": [{"name": side} | share.table() for side, share in zip(sides, self.seats, strict=True)],
            "draw_share": round(self.draw_share, 4),
            "plies": lengths | {"min": int(self.plies.min()), "max": int(self.plies.max())},
            "refereed": self.refereed,
        }


def draw_balance(levels: Sequence[Level], starter: str) -> Figure:
    """Three plots side by side, with a row for each player."""
    figure = Figure(figsize=(WIDTH, 1.5 + 0.25 * len(levels[0].seats) * len(levels)), layout="constrained")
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
    endings = [name_ending(name, LONGEST_NAME) for name in names]
    points.set_yticks(range(len(levels)), endings, parse_math=False)
    points.set_ylim(len(levels) - 0.5, -0.5)
    return figure


def _draw_shares(axes: Axes, levels: Sequence[Level], starter: str) -> None:
    seats = len(levels[0].seats)
    shown = 1 if seats == 2 else seats  # of two shares, one tells the other
    axes.axvline(1 / seats, color=GREY, linestyle="--", linewidth=1)
    for seat in range(shown):
        shares = np.array([level.seats[seat].share for level in levels])
        errors = abs(np.array([level.seats[seat].interval for level in levels]).T - shares)
        rows = np.arange(len(levels)) + 0.7 * (seat - (shown - 1) / 2) / shown
        colour = f"C{seat}" if seat else BLUE
        axes.errorbar(shares, rows, xerr=errors, fmt="o", color=colour, capsize=3, label=f"Seat {seat + 1}")
    if shown > 1:
        axes.figure.legend(fontsize=8, frameon=False, loc="outside right center")
    axes.set(xlim=(-0.03, 1.03), xticks=[0, 0.25, 0.5, 0.75, 1], xlabel="of the points, with 95% interval")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_title(f"{starter}'s share" if shown == 1 else "Each seat's share", fontsize=11)


def _draw_lengths(axes: Axes, levels: Sequence[Level]) -> None:
    least, lower, median, upper, most = np.array([np.quantile(one.plies, np.linspace(0, 1, 5)) for one in levels]).T
    rows = range(len(levels))
    axes.hlines(rows, least, most, color=BLUE, linewidth=1)
    axes.hlines(rows, lower, upper, color=BLUE, linewidth=8, alpha=0.4)
    axes.plot(median, rows, "o", color=BLUE)
    axes.set(xlim=(0, 1.05 * max(1, most.max())), xlabel="plies: median,\nquartiles and range")
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.set_title("Length", fontsize=11)
