"""A run's history as pandas tables."""

import math
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from plytune.analysis.runs.learning import Learning, TableUse
from plytune.tuner.config.model import Settings
from plytune.tuner.play.probe import Effect
from plytune.tuner.play.signature import SEARCH
from plytune.tuner.stats.convergence import Measurement, Trend, find_plateau, trend_of
from plytune.tuner.stats.elo import FEW_PAIRS, Z_95
from plytune.tuner.stats.means import Interval
from plytune.tuner.stats.scales import Scale
from plytune.tuner.stats.score import BaseScore
from plytune.tuner.store.reader import RunReader
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.store.state import RunState, stored_credit

CLEAR = 2.5  # standard errors
LATE_SHARE = 0.25  # of the games, after which a checkpoint is a late one
LATE_GAIN_SHARE = 0.2  # of the whole gain


@dataclass(frozen=True)
class History:
    state: RunState
    candidates: pd.DataFrame  # generation, origin, points and elite; of a long run, only every few generations'
    genes: pd.DataFrame  # the same rows, with a column for each tuned weight
    generations: pd.DataFrame  # by generation: games spent, whether the elites were alike, and how its games ended
    results: pd.DataFrame  # by generation: the result so far
    strength: pd.DataFrame  # a row for each checkpoint and verdict
    duplicate_share: float  # of the last tuning games, those that repeat another move for move
    effects: dict[str, Effect]  # empty until tuning is over
    credit: dict[str, BaseScore]  # empty until it is asked for
    signature: int  # of the engine's search, which all runs of a game share
    inputs: dict[str, str]  # the hash of each file and program that the config names
    learning: Learning
    opponents: pd.DataFrame  # a row for each of a fixed pool
    folder: Path

    @property
    def elites_alike_at(self) -> int | None:
        alike = self.generations.index[self.generations["converged"].astype(bool)]
        return int(alike[0]) if len(alike) else None

    @property
    def resume_command(self) -> str:
        path = self.folder.resolve()
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        return f"plytune resume {shlex.quote(str(shown))}"

    @property
    def learns(self) -> bool:
        """Whether one set of weights learns from its games against itself, rather than many sets competing."""
        return self.state.settings.optimizer.learns

    @property
    def tables(self) -> list[TableUse]:
        return self.learning.table_uses(self.state.settings)

    @property
    def selects(self) -> bool:
        """Whether the optimizer ranks its sets and keeps the best, rather than only playing mirrored pairs of sets."""
        return bool(self.candidates["elite"].any())

    @property
    def evolves(self) -> bool:
        """Whether each population comes from the best of the one before."""
        return self.selects and self.state.settings.optimizer.breeds

    @cached_property
    def progress(self) -> pd.DataFrame:
        return like_checkpoints(self.strength, self.state.settings)

    @cached_property
    def leads(self) -> pd.DataFrame:
        """The rows of `progress`, in which Elo too has the name `lead`."""
        rows, key = self.progress, self.scale.lead_key
        return rows.assign(**{f"lead{end}": rows[f"{key}{end}"] for end in ("", "_low", "_high", "_95")})

    @cached_property
    def curve(self) -> pd.DataFrame:
        """The rows of `leads`, from the start weights on."""
        return _with_origin(self.leads, self.state.settings)

    @property
    def start_lead(self) -> float:
        """The start weights' lead over the opponent of the checkpoints."""
        return float(self.curve["lead"].iloc[0]) if len(self.curve) else 0

    @property
    def measurements(self) -> list[Measurement]:
        """The rows of `leads` that come after some tuning."""
        rows = self.leads[["games_spent", "lead", "lead_low", "lead_high"]].itertuples(index=False)
        return [Measurement(games, Interval(*lead)) for games, *lead in rows if games]

    @cached_property
    def plateau(self) -> Trend | None:
        """The trend of the stretch over which strength has been level, if the result has converged."""
        return None if self.late_gain else find_plateau(self.measurements, self.start_lead, self.scale)

    @cached_property
    def late_trend(self) -> Trend | None:
        """The trend of the shortest last stretch that has one."""
        measured = self.measurements
        return next(filter(None, (trend_of(measured[first:]) for first in reversed(range(len(measured))))), None)

    @property
    def is_rising(self) -> bool:
        has_rising_trend = self.late_trend is not None and self.late_trend.per_doubling.low > 0
        return not self.plateau and (self.late_gain > 0 or has_rising_trend)

    @property
    def converged_at(self) -> int | None:
        return self.generation_at(self.plateau.games) if self.plateau else None

    def generation_at(self, games_spent: int) -> int:
        return games_spent // self.state.settings.optimizer.generation_games

    @property
    def shows_no_gain(self) -> bool:
        """Whether the last measurement fails to be clearly above that of the start weights."""
        if len(self.curve) < 2:
            return False
        first, last = self.curve.iloc[0], self.curve.iloc[-1]
        margin = math.hypot(last["lead"] - last["lead_low"], first["lead_high"] - first["lead"])
        return bool(last["lead"] - first["lead"] <= margin)

    @cached_property
    def late_gain(self) -> float:
        """The lead of the last measurement over the late ones before it, if that is clear and large. Else 0."""
        late = self.leads[self.leads["games_spent"] >= LATE_SHARE * self.state.games_spent]
        if len(late) < 2 or late["pairs"].min() < FEW_PAIRS:
            return 0
        earlier, last = late.iloc[:-1], late.iloc[-1]
        gain = float(last["lead"] - earlier["lead"].mean())
        error = math.hypot(last["lead_95"], math.hypot(*earlier["lead_95"]) / len(earlier)) / Z_95
        whole_gain = last["lead"] - self.start_lead
        return gain if gain > max(CLEAR * error, LATE_GAIN_SHARE * whole_gain) else 0

    @property
    def scale(self) -> Scale:
        return self.state.settings.scale

    def spread(self, members: "pd.Series[bool] | None" = None) -> pd.DataFrame:
        """Each weight's standard deviation in steps, by generation, over these candidates or over all."""
        genes = self.genes if members is None else self.genes[members]
        return genes.groupby(self.candidates["generation"]).std(ddof=0).div(self.state.settings.space.step)


def like_checkpoints(strength: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """The checkpoints, and also the verdicts if they were measured in the same way."""
    return strength[(strength["kind"] == "checkpoint") | settings.verdict_is_like_checkpoints]


def opponents_level(progress: pd.DataFrame, scale: Scale) -> float:
    """The figure of the checkpoints' opponent. A mean score is that on the checkpoints' own seeds."""
    if scale.level is not None or progress.empty:
        return scale.level or 0
    return float(progress["opponent_mean_score"].iloc[0])


def _with_origin(progress: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """The measurements of progress, led by the start weights' own figure if those are the opponent."""
    if settings.verdict.checkpoint_opponent != "start":
        return progress
    level = opponents_level(progress, settings.scale)
    origin = (
        dict.fromkeys(progress.columns, 0)
        | Interval(level, level, level).columns(settings.scale.key)
        | {"kind": "start"}
    )
    return pd.DataFrame([origin, *progress.to_dict("records")])


def read_run(folder: RunFolder) -> History:
    with RunReader(folder) as reader:
        return read_history(reader)


def read_history(reader: RunReader) -> History:
    state = reader.state
    effects = {name: Effect(**effect) for name, effect in reader.metadata(f"effects {state.stage}", {}).items()}
    candidates, genes = reader.sampled_candidates()
    generations, results = reader.generations()
    return History(
        state=state,
        candidates=candidates,
        genes=genes,
        generations=generations,
        results=results,
        strength=reader.strength(),
        duplicate_share=reader.duplicate_share(),
        effects=effects,
        credit=stored_credit(reader, state.stage),
        signature=reader.metadata("signature")[SEARCH],
        inputs=reader.metadata("inputs", {}),
        learning=Learning(*reader.learning()),
        opponents=reader.opponents(),
        folder=reader.folder,
    )
