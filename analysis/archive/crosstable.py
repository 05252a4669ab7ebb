"""Who played whom, and how it went: in a round of a run, or in a tournament."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from plytune.analysis.archive.folders import NotFound
from plytune.analysis.transcripts import ENDING_TEXTS
from plytune.tuner.referee import OUTCOMES, outcomes_of
from plytune.tuner.runs.folder import RunFolder
from plytune.tuner.runs.standing import standing_of
from plytune.tuner.runs.store import Round
from plytune.tuner.space import tidy

ROWS_PER_PAGE = 40
GAMES_PER_PAGE = 100


@dataclass(frozen=True)
class Crosstable:
    entrants: pd.DataFrame  # by slot: name, note and details
    games: pd.DataFrame  # game, first and second (slots), winner (1, 0 or -1) and points for the first, plies, ending

    def rows(self, page: int) -> dict[str, Any]:
        """The best entrants first. Each has a cell for every opponent that it met."""
        games = self.games
        seen_from_both_sides = pd.DataFrame(
            {
                "slot": np.concatenate([games["first"], games["second"]]),
                "opponent": np.concatenate([games["second"], games["first"]]),
                "points": np.concatenate([games["points"], -games["points"]]),
            }
        )
        cells = seen_from_both_sides.groupby(["slot", "opponent"])["points"].agg(points="sum", games="size")
        ranked = self.entrants.assign(points=cells["points"].groupby("slot").sum()).dropna(subset="points")
        ranked = ranked.sort_values("points", ascending=False, kind="stable").reset_index(names="slot")
        shown = ranked[page * ROWS_PER_PAGE :][:ROWS_PER_PAGE].to_dict("records")
        return {
            "names": self.entrants["name"].tolist(),
            "rows": [row | {"cells": cells.loc[row["slot"]].reset_index().to_dict("records")} for row in shown],
            "pages": -(-len(ranked) // ROWS_PER_PAGE),
        }

    def between(self, one: int, other: int, page: int) -> dict[str, Any]:
        first, second = self.games["first"], self.games["second"]
        games = self.games[(first == one) & (second == other) | (first == other) & (second == one)]
        return {
            "games": games[page * GAMES_PER_PAGE :][:GAMES_PER_PAGE].to_dict("records"),
            "pages": -(-len(games) // GAMES_PER_PAGE),
        }


def round_crosstable(folder: RunFolder, kind: str, number: int) -> Crosstable:
    with folder.reading() as store:
        query = (
            "SELECT id, kind, number, games_spent, first_game, games, NULL FROM rounds WHERE kind = ? AND number = ?"
        )
        if (row := store.database.execute(query, (kind, number)).fetchone()) is None:
            raise NotFound(f"the run has no {kind} {number:,}")
        round_, names = Round(*row), standing_of(store).config.space.names
        query = "SELECT slot, origin, elite, genes FROM candidates WHERE round = ? ORDER BY slot"
        entrants = [
            {
                "name": f"candidate {slot}" if kind == "generation" else origin,
                "note": f"{origin}{', chosen' * bool(elite)}" if kind == "generation" else "",
                "details": ", ".join(
                    f"{name} {tidy(gene)}" for name, gene in zip(names, json.loads(genes), strict=True)
                ),
            }
            for slot, origin, elite, genes in store.database.execute(query, (round_.id,))
        ]
        places, games = store.games(round_)
    swapped = games["swapped"] == 1
    table = {
        "game": places + round_.first_game,
        "first": np.where(swapped, games["opponent"], games["player"]),
        "second": np.where(swapped, games["player"], games["opponent"]),
        "winner": np.where(swapped, -games["winner"], games["winner"]),
        "points": np.where(swapped, -games["points"], games["points"]),
        "plies": games["plies"],
        "ending": np.array([ENDING_TEXTS[outcome] for outcome in OUTCOMES], object)[outcomes_of(games)],
    }
    return Crosstable(pd.DataFrame(entrants), pd.DataFrame(table))
