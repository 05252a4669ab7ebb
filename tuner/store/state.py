"""A run's progress and its result so far, read from its store."""

from dataclasses import dataclass
from typing import Any

from plytune.engines.search.searcher import MAX_DEPTH
from plytune.tuner.config.model import Settings
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.stats.score import Score
from plytune.tuner.store.schema import RoundKind
from plytune.tuner.store.store import Snapshot, Store

STAGE_KEYS = ("effects", "credit")  # of the metadata that a run has for each of its verdicts


@dataclass(frozen=True)
class RunState:
    settings: Settings
    generations: int
    games_spent: int
    genes: list[float]  # the result so far
    score: Score | None  # the verdict, once the run is finished
    snapshot: Snapshot | None = None  # the last result that was stored with its tables, if the run has any

    @property
    def stage(self) -> int:
        """The number of the current stage, from 1. Each extension of the budget begins a new stage."""
        return len(self.settings.plan.budgets)

    @property
    def advice(self) -> str:
        opponent = self.settings.verdict.opponent_name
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
        conditions = {"opponent": self.settings.verdict.opponent, "depth": self.settings.verdict_search.depth}
        return (self.score.table() if self.score else {"verdict": self.verdict}) | conditions

    @property
    def weights(self) -> WeightsFile:
        plan = self.settings.plan
        source = {"optimizer": self.settings.optimizer.name, "seed": plan.seed, "games_spent": self.games_spent}
        search = self.settings.search
        if self.settings.game.chooser.limit_text(search):
            limits: dict[str, Any] = {
                "depth": search.depth % MAX_DEPTH,
                "nodes": search.nodes,
                "time_ms": search.time_ms,
            }
            limits |= {"clock": search.clock}
            source |= {name: limit for name, limit in limits.items() if limit}
        source["verdict"] = self.verdict
        if not self.settings.verdict_is_like_checkpoints:
            source |= {"opponent": self.settings.verdict.opponent, "verdict_depth": self.settings.verdict_search.depth}
        if self.score:
            source |= {key: self.score.table()[key] for key in ("elo", "elo_low", "elo_high", "pairs")}
        game, space = self.settings.game, self.settings.space
        if self.snapshot is None:
            return WeightsFile(game, space.named(self.genes), source)
        source["games_spent"] = self.snapshot.generation * self.settings.optimizer.generation_games
        return WeightsFile(
            game, space.named(self.genes), source, game.evaluation.named_tables(self.snapshot.entries.tobytes())
        )


def read_state(store: Store) -> RunState:
    settings = store.settings()
    generation, verdict = store.latest(RoundKind.GENERATION), store.latest(RoundKind.VERDICT)
    snapshot = store.latest_snapshot() if settings.has_snapshots else None
    if generation is None:
        return RunState(settings, 0, 0, settings.space.start.tolist(), None, snapshot)
    score = Score(**verdict.summary) if verdict and verdict.number == len(settings.plan.budgets) else None
    genes = snapshot.genes if snapshot else generation.summary["result"]  # terms belong with the tables of their time
    return RunState(settings, generation.number, generation.games_spent, genes, score, snapshot)


def stored_credit(store: Store, stage: int) -> dict[str, Score]:
    """For each weight measured so far, the result's score against itself with that weight reset. Largest first."""
    scores = {name: Score(**score) for name, score in store.metadata(f"credit {stage}", {}).items()}
    return dict(sorted(scores.items(), key=lambda entry: -entry[1].estimate.elo))
