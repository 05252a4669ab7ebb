"""The crosstable of a tournament or of one round of a run, page by page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from plytune.analysis.archive.folders import NotFound
from plytune.tuner.play.record import ENDING_TEXTS, GameRecord
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.records import read_round
from plytune.tuner.store.schema import RoundKind
from plytune.tuner.support.numbers import tidy_weight

ROWS_PER_PAGE = 40
GAMES_PER_PAGE = 100
GAME_COLUMNS = ["game", "first", "second", "winner", "points", "plies", "ending", "counted", "result"]


@dataclass(frozen=True)
class Crosstable:
    entrants: pd.DataFrame  # by slot: name, note and details; and the rank, if points alone do not decide it
    games: pd.DataFrame  # game, first and second (slots), winner (1, 0 or -1) and points for the first, plies, ending
    # A game whose column `counted` is false is listed with its pairing, but adds nothing to a cell.
    players: int = 2  # with more, `first` is the player and `second` its opponent, and each game has a `result` as text

    def rows(self, page: int) -> dict[str, Any]:
        """Return one page of entrants, the best first, each with a cell for every opponent that it met."""
        games = self.games[self.games["counted"]]
        mirrored = games[games["first"] != games["second"]]  # a game against oneself counts once, for the first side
        seen_from_both_sides = pd.DataFrame(
            {
                "slot": np.concatenate([games["first"], mirrored["second"]]),
                "opponent": np.concatenate([games["second"], mirrored["first"]]),
                "points": np.concatenate([games["points"], -mirrored["points"]]),
            }
        )
        cells = seen_from_both_sides.groupby(["slot", "opponent"])["points"].agg(
            points="mean" if self.players == 1 else "sum", games="size"
        )
        ranked = self.entrants.assign(points=cells["points"].groupby("slot").sum()).dropna(subset="points")
        ranked = (
            ranked.sort_values("rank")
            if "rank" in ranked
            else ranked.sort_values("points", ascending=False, kind="stable")
        )
        ranked = ranked.reset_index(names="slot")
        shown = ranked[page * ROWS_PER_PAGE :][:ROWS_PER_PAGE].to_dict("records")
        return {
            "players": self.players,
            "names": self.entrants["name"].tolist(),
            "rows": [row | {"cells": cells.loc[row["slot"]].reset_index().to_dict("records")} for row in shown],
            "pages": -(-len(ranked) // ROWS_PER_PAGE),
        }

    def between(self, one: int, other: int, page: int) -> dict[str, Any]:
        first, second = self.games["first"], self.games["second"]
        games = self.games[(first == one) & (second == other) | (first == other) & (second == one)]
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
        records = read_round(store, config, round_)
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
    return Crosstable(pd.DataFrame(entrants), games, config.seating.players)


def _listed(game: GameRecord) -> tuple[object, ...]:
    players, result = len(game.names), game.seating.result_text(game.result)
    if players == 2:
        (first, second), points = game.slots, game.value("points")
    else:
        first, second = game.slots[game.seat], game.slots[game.seat - 1]
        points = game.result if players == 1 else game.result - 1 / players
        result += "" if players == 1 else f" in seat {game.seat + 1}"
    return game.id, first, second, game.result, points, game.plies, game.ending_text, True, result
