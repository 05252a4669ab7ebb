"""A run's progress and its result so far, read from its store."""

from dataclasses import dataclass
from typing import Any

from plytune.engines.search.searcher import MAX_DEPTH
from plytune.tuner.config.model import Settings
from plytune.tuner.config.older import from_older_release
from plytune.tuner.config.parsing import merged, parse_settings
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.stats.score import Score
from plytune.tuner.store.store import Snapshot, Store
from plytune.tuner.support.schedule import Stream


@dataclass(frozen=True)
class RunState:
    config: Settings
    generations: int
    games_spent: int
    genes: list[float]  # the result so far
    score: Score | None  # the verdict, once the run is finished
    snapshot: Snapshot | None = None  # the last result that was stored with its tables, if the run has any

    @property
    def stage(self) -> int:
        """The number of the current stage, from 1. Each extension of the budget begins a new stage."""
        return len(self.config.plan.budgets)

    @property
    def advice(self) -> str:
        opponent = self.config.verdict.opponent_name
        return {
            "better": f"The new weights are stronger than {opponent}.",
            "worse": f"The new weights are weaker than {opponent}: keep your old weights.",
            "unclear": f"The new weights are not shown to be better than {opponent}: keep your old weights.",
            "unfinished": "There is no verdict yet.",
        }[self.verdict]

    @property
    def verdict(self) -> str:
        return self.score.verdict if self.score else "unfinished"

    def verdict_table(self) -> dict[str, Any]:
        conditions = {"opponent": self.config.verdict.opponent, "depth": self.config.verdict_search.depth}
        return (self.score.table() if self.score else {"verdict": self.verdict}) | conditions

    @property
    def weights(self) -> WeightsFile:
        plan = self.config.plan
        source = {"optimizer": self.config.optimizer.name, "seed": plan.seed, "games_spent": self.games_spent}
        search = self.config.search
        if self.config.game.chooser.limit_text(search):
            limits: dict[str, Any] = {
                "depth": search.depth % MAX_DEPTH,
                "nodes": search.nodes,
                "time_ms": search.time_ms,
            }
            limits |= {"clock": search.clock}
            source |= {name: limit for name, limit in limits.items() if limit}
        source["verdict"] = self.verdict
        if not self.config.verdict_is_like_checkpoints:
            source |= {"opponent": self.config.verdict.opponent, "verdict_depth": self.config.verdict_search.depth}
        if self.score:
            source |= {key: self.score.table()[key] for key in ("elo", "elo_low", "elo_high", "pairs")}
        game, space = self.config.game, self.config.space
        if self.snapshot is None:
            return WeightsFile(game, space.named(self.genes), source)
        source["games_spent"] = self.snapshot.generation * self.config.optimizer.generation_games
        return WeightsFile(
            game, space.named(self.genes), source, game.evaluation.named_tables(self.snapshot.entries.tobytes())
        )


def read_state(store: Store) -> RunState:
    config = parse_settings(table := from_older_release(store.metadata("config"), stored=True))
    if later_terms := config.weights.keys() - table["weights"].keys():  # added to the game since the run
        config = parse_settings(
            merged(table, {"weights": {name: {"start": 0, "frozen": True} for name in later_terms}})
        )
    generation, verdict = store.latest(Stream.GENERATION), store.latest(Stream.VERDICT)
    snapshot = store.latest_snapshot() if config.has_snapshots else None
    if generation is None:
        return RunState(config, 0, 0, config.space.start.tolist(), None, snapshot)
    score = Score(**verdict.summary) if verdict and verdict.number == len(config.plan.budgets) else None
    genes = snapshot.genes if snapshot else generation.summary["result"]  # terms belong with the tables of their time
    return RunState(config, generation.number, generation.games_spent, genes, score, snapshot)


def stored_credit(store: Store, stage: int) -> dict[str, Score]:
    """For each weight measured so far, the result's score against itself with that weight reset. Largest first."""
    scores = {name: Score(**score) for name, score in store.metadata(f"credit {stage}", {}).items()}
    return dict(sorted(scores.items(), key=lambda entry: -entry[1].estimate.elo))
