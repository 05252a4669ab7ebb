"""Reading a run's store as pandas frames. All that `analysis` knows of a run's games comes from here."""

import json
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from plytune.tuner.optimizers.base import HALL_OF_FAME
from plytune.tuner.stats.mean_scores import stored_score
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.migration import readable_store
from plytune.tuner.store.schema import RoundKind
from plytune.tuner.store.state import RunState, read_state
from plytune.tuner.store.store import Store
from plytune.tuner.store.store_file import damaged
from plytune.tuner.support.games import GAME_ROW, OUTCOMES, Games, outcomes_of

MAX_CANDIDATES = 50_000  # read for plots and diagnosis; SPSA stores one for each game
MAX_FINGERPRINTS = 100_000
LEARNING_FIGURES = ["positions", "new_loss", "old_loss", "scale"]
LISTED = ["player", "opponent", "swapped", "ending", "result", "judge", "winner", "points", "plies", "nodes", "opening"]
CANDIDATES = """
FROM rounds JOIN candidates ON round = id
WHERE kind = 'generation' AND summary IS NOT NULL AND number % ? = 0 ORDER BY id, slot
"""
LAST_FINGERPRINTS = """
SELECT count(*), count(DISTINCT fingerprint) FROM (
    SELECT DISTINCT fingerprint, CASE WHEN ?2 THEN opening ELSE id END FROM (
        SELECT fingerprint, opening, games.id FROM games CROSS JOIN rounds ON round = rounds.id
        WHERE kind = 'generation' ORDER BY games.id DESC LIMIT ?1
    )
)
"""


class RunReader(Store):
    """Reads a consistent snapshot of a run, even while the run is being played."""

    def __init__(self, folder: Folder) -> None:
        super().__init__(readable_store(folder.path), shown_as=folder.store_file)
        self.folder = folder.path

    @cached_property
    def state(self) -> RunState:
        return read_state(self)

    def generations(self, every: int = 1) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Two frames by generation: the games spent, whether the elites were alike, and outcomes; and the result."""
        numbers, counts, results = [], [], []
        for number, games_spent, summary in self._summaries(every):
            numbers.append(number)
            counts.append((games_spent, summary["converged"], *(summary["outcomes"].get(name, 0) for name in OUTCOMES)))
            results.append(summary["result"])
        index, names = pd.Index(numbers, int, name="generation"), self.state.settings.space.names
        return pd.DataFrame(counts, index, ["games_spent", "converged", *OUTCOMES]), pd.DataFrame(results, index, names)

    def learning(self, every: int = 1) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Two frames by generation, empty without a learner: its positions and losses; and the entries seen."""
        config, numbers, figures, seen = self.state.settings, [], [], []
        for number, games_spent, summary in self._summaries(every) if config.optimizer.learns else ():
            if "positions" in summary:  # a learner is one generation behind the games
                numbers.append(number)
                figures.append((games_spent, *(summary[name] for name in LEARNING_FIGURES)))
                seen.append([summary["entries_seen"][name] for name in config.tuned_tables])
        index = pd.Index(numbers, int, name="generation")
        losses = pd.DataFrame(figures, index, ["games_spent", *LEARNING_FIGURES])
        return losses, pd.DataFrame(seen, index, config.tuned_tables)

    def _summaries(self, every: int) -> Iterator[tuple[int, int, dict[str, Any]]]:
        """The number, games spent and summary of every few generations, ending with the last."""
        query = """
        SELECT number, games_spent, summary FROM rounds
        WHERE kind = 'generation' AND summary IS NOT NULL AND (? - number) % ? = 0 ORDER BY id
        """
        for number, games_spent, text in self.query(query, self.state.generations, every):
            yield number, games_spent, json.loads(text)

    def sampled_candidates(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Two frames by candidate: its generation, origin, points and elite; and its genes. A long run is sampled."""
        generations, names = self.state.generations, self.state.settings.space.names
        last = self.latest(RoundKind.GENERATION)
        count = generations * len(self.genes(last)) if last else 0
        stride = max(1, min(math.ceil(count / MAX_CANDIDATES), generations))
        columns = [("generation", int), ("origin", object), ("points", float), ("elite", bool)]
        stored = self.query(f"SELECT number, origin, points, elite, genes {CANDIDATES}", stride)
        rows = ((*row[:-1], json.loads(row[-1])) for row in stored if row[1] != HALL_OF_FAME)
        table = np.fromiter(rows, [*columns, ("genes", float, (len(names),))])  # far smaller than a list of the rows
        return pd.DataFrame({name: table[name] for name, _ in columns}), pd.DataFrame(table["genes"], columns=names)

    def candidates_as_csv(self) -> Iterator[str]:
        """Every generation's candidates as lines of CSV. For a million rows, a frame would be many times slower."""
        line = "printf('%d,%d,%s,%.10g,%d,%s', number, slot, origin, points, elite, genes)"
        rows = self.query(f"SELECT {line} {CANDIDATES}", 1)
        while chunk := rows.fetchmany(10_000):
            text = "".join([row for (row,) in chunk]).replace(",[]", "]")  # a run may tune tables alone
            yield text.replace("[", "").replace(".0]", "]").replace("]", "\n").replace(".0,", ",").replace(" ", "")

    def strength(self) -> pd.DataFrame:
        """A row for each checkpoint and verdict, with its Elo or what stands for it."""
        rows = []
        for round_ in sorted([*self.finished_rounds(RoundKind.CHECKPOINT), *self.finished_rounds(RoundKind.VERDICT)]):
            score = stored_score(round_.summary)
            where = {"kind": round_.kind.name.lower(), "games_spent": round_.games_spent, "pairs": score.pairs}
            rows.append(where | score.figures())
        return pd.DataFrame(rows, columns=["kind", "games_spent", "pairs", *self.state.settings.scale.columns])

    def opponents(self) -> pd.DataFrame:
        """A row for each of a fixed pool: the candidates' score in the first and last quarter, and the result's Elo."""
        names, stage = list(self.state.settings.opponents), self.state.stage
        pools = [summary["pool"] for _, _, summary in self._summaries(1)] if names else []
        points, games = (
            np.array([pool[key] for pool in pools], float).reshape(len(pools), len(names))
            for key in ("points", "games")
        )
        quarter = -(-len(pools) // 4)
        table = pd.DataFrame({"opponent": names, "games": games.sum(axis=0).astype(int)})
        for column, part in (("early_score", slice(quarter)), ("late_score", slice(-quarter, None))):
            table[column] = pd.Series(points[part].sum(axis=0)) / pd.Series(games[part].sum(axis=0))
        rounds = list(self.finished_rounds(RoundKind.OPPONENT))  # each stage has one for each opponent
        scores = [stored_score(round_.summary) for round_ in rounds[(stage - 1) * len(names) :]]
        measured = [(score.pairs, *score.figure) for score in scores]
        measured += [(0, math.nan, math.nan, math.nan)] * (len(names) - len(scores))
        return table.join(pd.DataFrame(measured, columns=["pairs", *self.state.settings.scale.columns[:3]]))

    def all_games(self) -> pd.DataFrame:
        """A row for each game, without its moves. Columns have the smallest types, since there may be millions."""
        types = [("game", np.int64), ("round", np.int32), *((name, GAME_ROW[name]) for name in LISTED)]
        try:
            rows = np.fromiter(self.query(f"SELECT id, round, {', '.join(LISTED)} FROM games"), types)
            rounds = self.query("SELECT kind, number FROM rounds ORDER BY id").fetchall()
            kinds = pd.Categorical([kind for kind, _ in rounds])
            numbers = np.array([number for _, number in rounds], np.int32)
            at = rows["round"] - 1
            columns = {"game": rows["game"], "kind": kinds[at], "number": numbers[at]}
            columns |= _players_and_points(rows, self.state.settings.seating.players)
            columns |= {"ending": pd.Categorical.from_codes(outcomes_of(rows), pd.Index(OUTCOMES))}
        except (TypeError, ValueError, OverflowError, IndexError):
            raise damaged(self.path, "a game cannot be read") from None
        return pd.DataFrame(columns | {name: rows[name] for name in ("plies", "nodes", "opening")})

    def duplicate_share(self) -> float:
        """The share of the last tuning games that repeat another move for move.

        Unless the game is for two, many games share their dice on purpose, so only repeats under other dice count.
        """
        by_seed = self.state.settings.seating.players != 2
        games, different = self.query(LAST_FINGERPRINTS, MAX_FINGERPRINTS, by_seed).fetchone()
        return float((games - different) / max(games, 1))


def _players_and_points(rows: Games, players: int) -> dict[str, Any]:
    """The columns that tell who played a game and how it went. With two players, that is for the side that starts."""
    if players == 1:
        return {"player": rows["player"], "score": rows["points"]}
    if players > 2:
        return {
            "player": rows["player"],
            "opponent": rows["opponent"],
            "seat": rows["swapped"],
            "share": rows["points"],
        }
    swapped = rows["swapped"] == 1
    columns = {"first": np.where(swapped, rows["opponent"], rows["player"])}
    columns |= {"second": np.where(swapped, rows["player"], rows["opponent"])}
    return columns | {name: np.where(swapped, -rows[name], rows[name]) for name in ("winner", "points")}
