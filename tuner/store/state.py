"""A run's progress and its result so far, read from its store."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from plytune.engines.search.searcher import MAX_DEPTH
from plytune.engines.support.wording import counted
from plytune.tuner.config.model import Settings
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.stats.elo import expected_score
from plytune.tuner.stats.mean_scores import BlockScore, stored_score
from plytune.tuner.stats.means import Interval
from plytune.tuner.stats.score import BaseScore, Score
from plytune.tuner.store.schema import RoundKind
from plytune.tuner.store.store import Snapshot, Store

STAGE_KEYS = ("effects", "credit")  # of the metadata that a run has for each of its verdicts


class Yardstick(NamedTuple):
    """How a run's result did against `mcts`, at equal nodes."""

    opponent: str  # as a player is named, with those nodes
    score: BaseScore

    @property
    def shares(self) -> Interval | None:
        """The result's share of the points with its 95% interval, unless it played alone."""
        score = self.score
        if isinstance(score, Score):
            return Interval(score.share, expected_score(score.lead.low), expected_score(score.lead.high))
        return score.figure if isinstance(score, BlockScore) else None

    @property
    def outcome(self) -> str:
        """What the result did, for a sentence."""
        if self.shares:
            return f"took {self.shares.mean:.0%} of the points"
        return f"scored {self.score.scale.amount(abs(self.score.lead.mean))} {'less' if self.is_lost else 'more'}"

    @property
    def is_lost(self) -> bool:
        return self.score.share < 0.5 if isinstance(self.score, Score) else self.score.lead.mean < 0

    def table(self) -> dict[str, Any]:
        figures = dict(zip(("share", "low", "high"), self.shares, strict=True)) if self.shares else self.score.figures()
        rounded = {key: round(figure, 4) for key, figure in figures.items()}
        return {"opponent": self.opponent, "pairs": self.score.pairs} | rounded

    def __str__(self) -> str:
        found = self.score.described()
        if isinstance(self.score, Score) and self.shares:
            found = "{:.0%} of the points (95% interval {:.0%} to {:.0%})".format(*self.shares)
        pairs = counted(self.score.pairs, self.score.scale.pair_noun)
        return f"Against {self.opponent}, at equal nodes: {found}, in {pairs}"


@dataclass(frozen=True)
class RunState:
    settings: Settings
    generations: int
    games_spent: int
    genes: list[float]  # the result so far
    score: BaseScore | None  # the verdict, once the run is finished
    snapshot: Snapshot | None = None  # the last result that was stored with its tables, if the run has any
    yardstick: Yardstick | None = None  # once the run is finished, if it played one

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
        yardstick = {"mcts": self.yardstick.table()} if self.yardstick else {}
        return (self.score.table() if self.score else {"verdict": self.verdict}) | conditions | yardstick

    @property
    def weights(self) -> WeightsFile:
        plan = self.settings.plan
        source = {"optimizer": self.settings.optimizer.name, "seed": plan.seed, "games_spent": self.games_spent}
        search = self.settings.search
        if self.settings.game.chooser.limit_text(search):
            limits: dict[str, Any] = {
                "depth": search.depth if search.depth < MAX_DEPTH else 0,
                "nodes": search.nodes,
                "time_ms": search.time_ms,
                "clock": search.clock,
            }
            source |= {name: limit for name, limit in limits.items() if limit}
        source["verdict"] = self.verdict
        if self.settings.verdict.opponent != "start" or self.settings.verdict_search != search:
            source |= {"opponent": self.settings.verdict.opponent, "verdict_depth": self.settings.verdict_search.depth}
        if self.score:
            source |= {
                key: self.score.table()[key] for key in (*self.score.figure.columns(self.score.scale.key), "pairs")
            }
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
    score = stored_score(verdict.summary) if verdict and verdict.number == len(settings.plan.budgets) else None
    genes = snapshot.genes if snapshot else generation.summary["result"]  # terms belong with the tables of their time
    yardstick = _yardstick(store, generation.games_spent) if score else None
    return RunState(settings, generation.number, generation.games_spent, genes, score, snapshot, yardstick)


def _yardstick(store: Store, games_spent: int) -> Yardstick | None:
    round_ = store.latest(RoundKind.MCTS)
    if round_ is None or round_.games_spent != games_spent:
        return None
    return Yardstick(store.names(round_)[1], stored_score(round_.summary))


def stored_credit(store: Store, stage: int) -> dict[str, BaseScore]:
    """For each weight measured so far, the result's score against itself with that weight reset. Largest first."""
    scores = {name: stored_score(score) for name, score in store.metadata(f"credit {stage}", {}).items()}
    return dict(sorted(scores.items(), key=lambda entry: -entry[1].lead.mean))
