"""A run's history as pandas tables."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from plytune.tuner.referee import OUTCOMES
from plytune.tuner.run_folder import Standing, standing_of
from plytune.tuner.schedule import Stream
from plytune.tuner.score import Score
from plytune.tuner.store import Store

CANDIDATES_QUERY = """
SELECT number, slot, origin, points, elite, genes FROM rounds JOIN candidates ON round = id
WHERE kind = 'generation' AND summary IS NOT NULL ORDER BY id, slot
"""


@dataclass(frozen=True)
class History:
    standing: Standing
    candidates: pd.DataFrame  # generation, candidate, origin, points and elite, for each candidate of each generation
    genes: pd.DataFrame  # the same rows, with a column for each tuned weight
    generations: pd.DataFrame  # by generation: games spent, whether it had converged, and how its games ended
    results: pd.DataFrame  # by generation: the result so far
    strength: pd.DataFrame  # a row for each checkpoint and verdict

    @property
    def converged_at(self) -> int | None:
        converged = self.generations.index[self.generations["converged"].astype(bool)]
        return int(converged[0]) if len(converged) else None

    def generations_csv(self) -> str:
        table = pd.concat([self.candidates, self.genes], axis=1)
        return table.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def read_history(store: Store) -> History:
    standing = standing_of(store)
    candidates, genes = _candidates(store, standing.config.space.names)
    generations, results = _generations(store, standing.config.space.names)
    return History(standing, candidates, genes, generations, results, _strength(store))


def _candidates(store: Store, names: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    columns = [("generation", int), ("candidate", int), ("origin", object), ("points", float), ("elite", int)]
    rows = ((*row[:-1], json.loads(row[-1])) for row in store.database.execute(CANDIDATES_QUERY))
    table = np.fromiter(rows, [*columns, ("genes", float, (len(names),))])  # far smaller than a list of the rows
    return pd.DataFrame({name: table[name] for name, _ in columns}), pd.DataFrame(table["genes"], columns=names)


def _generations(store: Store, names: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    facts, results = [], []
    for round_ in store.rounds(Stream.GENERATION):
        summary = round_.summary
        facts.append((round_.games_spent, summary["converged"], *(summary["outcomes"][name] for name in OUTCOMES)))
        results.append(np.array(summary["result"]))
    index = pd.RangeIndex(1, len(facts) + 1, name="generation")
    return pd.DataFrame(facts, index, ["games_spent", "converged", *OUTCOMES]), pd.DataFrame(results, index, names)


def _strength(store: Store) -> pd.DataFrame:
    rows = []
    for round_ in sorted([*store.rounds(Stream.CHECKPOINT), *store.rounds(Stream.VERDICT)]):
        score = Score(**round_.summary)
        found = score.estimate
        rows.append(
            (round_.kind.name.lower(), round_.games_spent, score.pairs, found.elo, found.elo_low, found.elo_high)
        )
    return pd.DataFrame(rows, columns=["kind", "games_spent", "pairs", "elo", "elo_low", "elo_high"])
