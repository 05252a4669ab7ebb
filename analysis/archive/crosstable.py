"""The crosstable of a tournament or of one round of a run, page by page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from plytune.analysis.archive.folders import NotFound
from plytune.engines.support.wording import counted
from plytune.tuner.config.model import Settings
from plytune.tuner.optimizers.base import HALL_OF_FAME
from plytune.tuner.play.record import ENDING_TEXTS, GameRecord
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.records import read_round
from plytune.tuner.store.schema import RoundKind
from plytune.tuner.support.numbers import tidy_weight
from plytune.tuner.support.schedule import head_to_head

ROWS_PER_PAGE = 40
GAMES_PER_PAGE = 100
GAME_COLUMNS = ["game", "first", "second", "winner", "points", "plies", "ending", "counted", "result"]
AGAINST_POOL = (
    "Candidates do not meet. Two at a time play the same opponent, from the same opening and seat. "
    "So here a cell is how much more the row took from those games than the other candidate did."
)
LEARNS_FROM_POSITIONS = "Nobody is chosen: it learns from the positions of these games."


@dataclass(frozen=True)
class Crosstable:
    # By slot: name, note and details. Perhaps also a rank and points, if the sum of its cells does not give them.
    entrants: pd.DataFrame
    # As they are listed: game, first and second (slots), winner (1, 0 or -1) for the first, plies and ending.
    # Each belongs to the cell of a `row` and a `column` (slots), and adds its `points` to the row if it is `counted`.
    games: pd.DataFrame
    players: int = 2  # with more, `first` is the player and `second` its opponent, and each game has a `result` as text
    caption: str = ""  # what a generation's points mean, and whom they chose

    def rows(self, page: int) -> dict[str, Any]:
        """Return one page of entrants, the best first, each with a cell for every opponent that it met."""
        games = self.games[self.games["counted"]]
        mirrored = games[games["row"] != games["column"]]  # a game alone or against oneself is in one cell only
        seen_from_both_sides = pd.DataFrame(
            {
                "slot": np.concatenate([games["row"], mirrored["column"]]),
                "opponent": np.concatenate([games["column"], mirrored["row"]]),
                "points": np.concatenate([games["points"], -mirrored["points"]]),
            }
        )
        cells = seen_from_both_sides.groupby(["slot", "opponent"])["points"].agg(
            points="mean" if self.players == 1 else "sum", games="size"
        )
        sums = cells["points"].groupby("slot").sum()
        has_totals = "points" in self.entrants
        ranked = self.entrants.loc[sums.index]
        if not has_totals:
            ranked = ranked.assign(points=sums)
        ranked = (
            ranked.sort_values("rank")
            if "rank" in ranked
            else ranked.sort_values("points", ascending=False, kind="stable")
        )
        ranked = ranked.reset_index(names="slot")
        shown = ranked[page * ROWS_PER_PAGE :][:ROWS_PER_PAGE].to_dict("records")
        return {
            "players": self.players,
            "caption": self.caption,
            "totals_are_shares": has_totals and self.players > 2,
            "names": self.entrants["name"].tolist(),
            "rows": [row | {"cells": cells.loc[row["slot"]].reset_index().to_dict("records")} for row in shown],
            "pages": -(-len(ranked) // ROWS_PER_PAGE),
        }

    def between(self, one: int, other: int, page: int) -> dict[str, Any]:
        row, column = self.games["row"], self.games["column"]
        games = self.games[(row == one) & (column == other) | (row == other) & (column == one)]
        return {
            "players": self.players,
            "games": games[page * GAMES_PER_PAGE :][:GAMES_PER_PAGE].to_dict("records"),
            "pages": -(-len(games) // GAMES_PER_PAGE),
        }


def contest_crosstable(games: pd.DataFrame, ranking: Sequence[str]) -> Crosstable:
    """The crosstable of a table like games.csv. `ranking` has the names in the order of the standings, if known."""
    slots, names = pd.factorize(pd.concat([games["first"], games["second"]]))
    winners = (2 * games["points"] - 1).round().astype(int)
    table = games[["game", "plies"]].assign(
        first=slots[: len(games)],
        second=slots[len(games) :],
        winner=winners,
        points=winners,
        ending=games["ending"].replace(ENDING_TEXTS),
        counted=games["counted"] != "no",
    )
    table = _in_own_cells(table)
    entrants = pd.DataFrame({"name": names, "note": "", "details": ""})
    ranks = {name: rank for rank, name in enumerate(ranking)}
    return Crosstable(
        entrants.assign(rank=[ranks.get(name, len(ranks)) for name in names]) if ranks else entrants, table
    )


def round_crosstable(folder: Folder, kind: RoundKind, number: int) -> Crosstable:
    """The crosstable of one of a run's rounds."""
    with folder.reading() as store:
        config, round_ = store.settings(), store.find_round(kind, number)
        if round_ is None:
            raise NotFound(f"the run has no {kind} {number:,}")
        origins, genes, elites = store.names(round_), store.genes(round_), store.elites(round_)
        records, points = read_round(store, config, round_), store.points(round_)
    is_generation, entrants = kind == RoundKind.GENERATION, []
    for slot, origin in enumerate(origins):
        weights = zip(config.space.names, genes[slot], strict=False)  # a contest's players have no genes
        entrant = {"name": origin, "note": "", "details": ", ".join(f"{name} {tidy_weight(x)}" for name, x in weights)}
        if is_generation and not config.optimizer.learns:
            entrant |= {"name": f"candidate {slot}", "note": f"{origin}, chosen" if slot in elites else origin}
        entrants.append(entrant)
    if is_generation:
        entrants += [{"name": name, "note": "", "details": ""} for name in config.opponents]
    games = pd.DataFrame(map(_listed, records), columns=GAME_COLUMNS).astype({"counted": bool})
    table = Crosstable(pd.DataFrame(entrants), _in_own_cells(games), config.seating.players)
    if is_generation and round_.summary is not None:
        return _as_the_optimizer_saw_it(table, config, records, points, elites)
    return table


def _in_own_cells(games: pd.DataFrame) -> pd.DataFrame:
    return games.assign(row=games["first"], column=games["second"])


def _as_the_optimizer_saw_it(
    table: Crosstable, config: Settings, records: Sequence[GameRecord], points: Sequence[float], elites: Sequence[int]
) -> Crosstable:
    """A finished generation's crosstable, with the points of generations.csv and cells that explain them."""
    games, players = table.games, table.players
    if config.opponents:
        rows = np.concatenate([record.row for record in records if record.row is not None])
        compared = head_to_head(rows, config.optimizer.seating)
        leads = compared["points"] - (1 / players if players > 2 else 0)
        games = games.assign(row=compared["player"], column=compared["opponent"], points=leads)
    elif config.optimizer.learns and players > 1:
        games = games.assign(points=0)  # what it wins in one seat, it loses in another
    order = sorted(range(len(points)), key=lambda slot: (-points[slot], slot not in elites))
    entrants = table.entrants.assign(points=pd.Series(points), rank=pd.Series(np.argsort(order)))
    return Crosstable(entrants, games, players, _caption(table, config, len(elites)))


def _caption(table: Crosstable, config: Settings, chosen: int) -> str:
    if config.optimizer.learns:
        return _self_play_caption(table)
    sentences = [AGAINST_POOL] if config.opponents else []
    if not chosen:
        return " ".join([*sentences, "No candidate is chosen: the optimizer learns from all of these results."])
    best = "The candidate" if chosen == 1 else f"The {chosen:,} candidates"
    most = {1: "highest mean score", 2: "most points"}.get(table.players, "largest share")
    sentences.append(f"{best} with the {most} {'was' if chosen == 1 else 'were'} chosen.")
    if (table.entrants["note"] == HALL_OF_FAME).any():
        sentences.append("Those from the hall of fame only serve as opponents, and cannot be chosen.")
    return " ".join(sentences)


def _self_play_caption(table: Crosstable) -> str:
    if table.players == 1:
        return LEARNS_FROM_POSITIONS
    caption = f"The learner plays itself, so its wins and losses cancel. {LEARNS_FROM_POSITIONS}"
    if table.players > 2:
        return caption
    winners = table.games["winner"]
    return (
        f"{caption} The side that starts won {counted((winners > 0).sum(), 'game')} and lost {(winners < 0).sum():,}."
    )


def _listed(game: GameRecord) -> tuple[object, ...]:
    players, result = len(game.names), game.seating.result_text(game.result)
    if players == 2:
        (first, second), points = game.slots, game.value("points")
    else:
        first, second = game.slots[game.seat], game.slots[game.seat - 1]
        points = game.result if players == 1 else game.result - 1 / players
        result += "" if players == 1 else f" in seat {game.seat + 1}"
    return game.id, first, second, game.result, points, game.plies, game.ending_text, True, result
