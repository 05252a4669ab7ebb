"""A run's history as pandas tables."""

import json
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from plytune.analysis.sheets import csv_line
from plytune.tuner.optimizers.random_search import RandomSettings
from plytune.tuner.probe import Effect
from plytune.tuner.referee import OUTCOMES
from plytune.tuner.runs.credit import stored_credit
from plytune.tuner.runs.folder import RunFolder
from plytune.tuner.runs.standing import Standing, standing_of
from plytune.tuner.runs.store import Round, Store
from plytune.tuner.schedule import Stream
from plytune.tuner.stats.score import Score

MAX_CANDIDATES = 50_000  # read for plots and diagnosis; SPSA stores one for each game
MAX_FINGERPRINTS = 100_000
CANDIDATES = """
FROM rounds JOIN candidates ON round = id
WHERE kind = 'generation' AND summary IS NOT NULL AND number % ? = 0 ORDER BY id, slot
"""
LAST_FINGERPRINTS = """
SELECT count(*), count(DISTINCT fingerprint) FROM (
    SELECT fingerprint FROM games CROSS JOIN rounds ON round = rounds.id
    WHERE kind = 'generation' ORDER BY games.id DESC LIMIT ?
)
"""


@dataclass(frozen=True)
class History:
    standing: Standing
    candidates: pd.DataFrame  # generation, origin, points and elite; of a long run, only every few generations'
    genes: pd.DataFrame  # the same rows, with a column for each tuned weight
    generations: pd.DataFrame  # by generation: games spent, whether it had converged, and how its games ended
    results: pd.DataFrame  # by generation: the result so far
    strength: pd.DataFrame  # a row for each checkpoint and verdict
    duplicate_share: float  # of the last tuning games, those that repeat another move for move
    effects: dict[str, Effect]  # empty until tuning is over
    credit: dict[str, Score]  # empty until it is asked for

    @property
    def converged_at(self) -> int | None:
        converged = self.generations.index[self.generations["converged"].astype(bool)]
        return int(converged[0]) if len(converged) else None

    @property
    def selects(self) -> bool:
        """Whether the optimizer ranks its sets and keeps the best. Mirrored twins only play each other."""
        return bool(self.candidates["elite"].any())

    @property
    def evolves(self) -> bool:
        """Whether each population comes from the best of the one before."""
        return self.selects and not isinstance(self.standing.config.optimizer, RandomSettings)

    @cached_property
    def progress(self) -> pd.DataFrame:
        """The rows of `strength` that are against the start weights, at the depth of tuning."""
        alike = self.standing.config.verdict_is_like_checkpoints
        return self.strength[(self.strength["kind"] == "checkpoint") | alike]

    def spread(self, members: "pd.Series[bool] | None" = None) -> pd.DataFrame:
        """By generation: each weight's standard deviation in steps, over these candidates or all."""
        genes = self.genes if members is None else self.genes[members]
        return genes.groupby(self.candidates["generation"]).std(ddof=0).div(self.standing.config.space.step)


def read_run(folder: RunFolder) -> History:
    with folder.reading() as store:
        return read_history(store)


def read_history(store: Store) -> History:
    standing = standing_of(store)
    candidates, genes = _candidates(store, standing)
    generations, results = _generations(store, standing.config.space.names)
    games, different = store.database.execute(LAST_FINGERPRINTS, (MAX_FINGERPRINTS,)).fetchone()
    effects = {name: Effect(**effect) for name, effect in store.fact(f"effects {standing.stage}", {}).items()}
    return History(
        standing,
        candidates,
        genes,
        generations,
        results,
        strength_table(store),
        duplicate_share=(games - different) / max(games, 1),
        effects=effects,
        credit=stored_credit(store, standing.stage),
    )


def generations_csv(store: Store, names: list[str]) -> str:
    """The genes go from their stored JSON to CSV as text: parsing and printing a million rows is many times slower."""
    rows = store.database.execute(
        f"SELECT printf('%d,%d,%s,%.10g,%d,%s', number, slot, origin, points, elite, genes) {CANDIDATES}", (1,)
    )
    parts = [csv_line(["generation", "candidate", "origin", "points", "elite", *names])]
    while chunk := rows.fetchmany(10_000):
        text = "".join([row for (row,) in chunk])
        parts.append(text.replace("[", "").replace(".0]", "]").replace("]", "\n").replace(".0,", ",").replace(" ", ""))
    return "".join(parts)


def _candidates(store: Store, standing: Standing) -> tuple[pd.DataFrame, pd.DataFrame]:
    names, last = standing.config.space.names, store.latest(Stream.GENERATION)
    count = standing.generations * len(store.candidates(last)) if last else 0
    stride = max(1, min(math.ceil(count / MAX_CANDIDATES), standing.generations))
    columns = [("generation", int), ("origin", object), ("points", float), ("elite", bool)]
    stored = store.database.execute(f"SELECT number, origin, points, elite, genes {CANDIDATES}", (stride,))
    rows = ((*row[:-1], json.loads(row[-1])) for row in stored)
    table = np.fromiter(rows, [*columns, ("genes", float, (len(names),))])  # far smaller than a list of the rows
    return pd.DataFrame({name: table[name] for name, _ in columns}), pd.DataFrame(table["genes"], columns=names)


def _generations(store: Store, names: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    facts, results = [], []
    for round_ in store.rounds(Stream.GENERATION):
        summary = round_.summary
        facts.append((round_.games_spent, summary["converged"], *(summary["outcomes"][name] for name in OUTCOMES)))
        results.append(summary["result"])
    index = pd.RangeIndex(1, len(facts) + 1, name="generation")
    return pd.DataFrame(facts, index, ["games_spent", "converged", *OUTCOMES]), pd.DataFrame(results, index, names)


def strength_table(store: Store) -> pd.DataFrame:
    def row(round_: Round) -> tuple[object, ...]:
        score = Score(**round_.summary)
        found = score.estimate
        elo = found.elo, found.elo_low, found.elo_high, found.elo_95
        return round_.kind.name.lower(), round_.games_spent, score.pairs, *elo

    rows = map(row, sorted([*store.rounds(Stream.CHECKPOINT), *store.rounds(Stream.VERDICT)]))
    return pd.DataFrame(rows, columns=["kind", "games_spent", "pairs", "elo", "elo_low", "elo_high", "elo_95"])
