"""The report of a game's balance."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from plytune.analysis.contests.balance import OPENING_PLIES, Level, draw_balance
from plytune.analysis.output.document import Chapter, Document
from plytune.analysis.output.figures import write_plot
from plytune.analysis.output.sheets import csv_text
from plytune.analysis.reports.base import ContestReport
from plytune.engines.support.wording import counted
from plytune.tuner.store.records import read_contests
from plytune.tuner.store.schema import Json
from plytune.tuner.store.store import Store
from plytune.tuner.support.files import json_text
from plytune.tuner.support.outputs import write_output

POINTS = "A win is a point, and a draw half of one. Games that repeat move for move do not narrow an interval."
SHARED_POINTS = "The winners share a game's point. Each game measures one seat, and each seed is played for every seat."
UNIDENTIFIED = "Your match returns no record of its moves, so lengths are unknown, and repeats count as new games."
MORE_VARIETY = "If the rules allow more, try mcts, or give a player with weights a larger @noise=N."


class Balance(ContestReport):
    """How a game treats its seats. The figures are those of the last player, and None until it has played."""

    player: str
    """The player who took every seat."""
    games: int
    """The games that it played."""
    different_games: int
    """How many of them differ in their moves."""
    seats: list[dict[str, Any]]
    """Each seat's `name`, its `share` of the points from `low` to `high`, and its `wins`, `draws` and `losses`."""
    draw_share: float
    """The share of the games that were drawn."""
    plies: dict[str, float]
    """The `mean`, `median`, `min` and `max` of the games' lengths."""
    refereed: int
    """The games that went to the referee."""
    levels: list[dict[str, Any]]
    """All of the above for each player, in their order."""
    findings: list[str]
    """What it shows, as sentences. It has none until it is finished."""
    cautions: list[str]
    """Reasons to doubt the figures, as sentences."""

    def __init__(self, folder: Path, store: Store) -> None:
        super().__init__(folder, store)
        self._contests = read_contests(store, self._config)
        self._levels = [Level.of(contest) for contest in self._contests if contest.pairs]
        self._sides = self._config.game.rules.seat_names
        self._take_fields(self.table())

    def table(self) -> Json:
        levels = [level.table(self._sides) for level in self._levels]
        last = levels[-1] if self._contests[-1].pairs else {}
        findings = list(self._findings()) if self._result is not None else []
        remarks = {"findings": findings, "cautions": [*self._if_unfinished, *self._doubts()]}
        return last | {"levels": levels} | remarks | {"folder": str(self.folder)}

    def text(self) -> str:
        return self.document().text(f"Report, plot and games: {self.folder}")

    def document(self) -> Document:
        conditions = f"Each player plays against itself from the start position. The seed is {self._config.plan.seed}."
        chapters = (
            [Chapter("Each player against itself", POINTS if len(self._sides) == 2 else SHARED_POINTS, self._sheet())]
            if self._levels
            else []
        )
        plots = ["balance"] if self._result is not None else []
        return Document(self._title, conditions, self.findings, self.cautions, chapters, plots)

    def _write_tables(self, plots: str) -> None:
        write_output(self.folder / "balance.json", json_text(self.table()))
        if self._result is not None:
            write_output(self.folder / "balance.csv", csv_text(pd.DataFrame(map(_flat_row, self.levels))))
            write_plot(draw_balance(self._levels, self._sides[0]), self.folder / "balance", plots)

    def _sheet(self) -> pd.DataFrame:
        first, *others = self._sides
        rows = [
            {
                "player": level.player,
                "games": f"{level.games:,}",
                "different": f"{level.different_games:,}",
                first: f"{level.starter.share:.1%}",
                "95% interval": " to ".join(f"{end:.1%}" for end in level.starter.interval),
                **{side: f"{seat.share:.1%}" for side, seat in zip(others, level.seats[1:], strict=True)},
                "draws": f"{level.draw_share:.1%}",
                "mean plies": f"{level.plies.mean():.1f}",
            }
            for level in self._levels
        ]
        return pd.DataFrame(rows)

    def _findings(self) -> Iterator[str]:
        first, earliest, last = self._sides[0], self._levels[0], self._levels[-1]
        seats = dict(zip(self._sides, last.seats, strict=True))
        leaders = [side for side, seat in seats.items() if seat.is_ahead]
        lead = f"{' and '.join(leaders)} {'has' if len(leaders) == 1 else 'have'} the advantage"
        if not leaders:
            lead = f"{'Neither' if len(seats) == 2 else 'No'} seat has a clear advantage"
        takings = [f"{side} takes {seat}." for side, seat in seats.items() if len(seats) > 2 or side == first]
        yield " ".join([f"{lead} when {last.player} plays.", *takings])
        if last.plies.any():  # a user's own match need not tell its moves
            lengths = f"{last.plies.mean():.1f} plies on average, from {last.plies.min():,} to {last.plies.max():,}"
            yield f"Draws are {last.draw_share:.1%} of its games. A game takes {lengths}."
        if earliest is not last:
            before, after = earliest.starter, last.starter
            change = (
                "rises" if after.exceeds(before) else "falls" if before.exceeds(after) else "does not clearly change"
            )
            shares = f"{before.share:.1%} to {after.share:.1%}"
            yield (
                f"From {earliest.player} to {last.player}, {first}'s share {change} ({shares}), "
                f"draws go from {earliest.draw_share:.1%} to {last.draw_share:.1%}, "
                f"and games from {earliest.plies.mean():.1f} to {last.plies.mean():.1f} plies."
            )

    def _doubts(self) -> Iterator[str]:
        if self._levels:
            yield from _lack_of_variety(self._levels[-1])
        refereed = sum(level.refereed for level in self._levels)
        if refereed:
            judge = "referee" if self._config.seating.has_referee else "cap"
            cap = counted(self._config.match.max_plies, "ply", "plies")
            yield (
                f"The {judge} decided {counted(refereed, 'game')}, and not the rules. "
                f"Games stop at {cap}, which match.max_plies can raise."
            )
        forfeited = sum(level.forfeited for level in self._levels)
        if forfeited:
            yield f"Forfeits decided {counted(forfeited, 'game')}, and say nothing about the rules."


def _lack_of_variety(level: Level) -> Iterator[str]:
    games = level.games
    if not level.plies.any():
        yield UNIDENTIFIED
    elif 2 * level.different_games < level.starter.games:
        different = counted(level.different_games, "different game")
        yield f"{level.player} played only {different} in {games:,}, which widens its interval. {MORE_VARIETY}"
    elif 2 * level.favourite_opening > games:
        yield (
            f"{level.player} began {level.favourite_opening:,} of {games:,} games with the same {OPENING_PLIES} plies, "
            f"so its figures may tell more of that opening than of the game. {MORE_VARIETY}"
        )


def _flat_row(level: Json) -> Json:
    """A player's figures as one row of a spreadsheet. The share and the counts are those of the seat that starts."""
    starter = {key: value for key, value in level["seats"][0].items() if key != "name"}
    seats = level["seats"] if len(level["seats"]) > 2 else []
    others = {f"share_{number}": seat["share"] for number, seat in enumerate(seats[1:], start=2)}
    plies = {f"{key}_plies": value for key, value in level["plies"].items()}
    return {key: level[key] for key in ("player", "games", "different_games", "refereed")} | starter | others | plies
