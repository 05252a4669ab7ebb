"""The learner: it plays a batch against itself, gives each calm position a target, and steps the weights there."""

import io
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from plytune.engines.evaluation.terms import SCALE, SCORE_SO_FAR
from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.marks import F
from plytune.engines.support.errors import InputError
from plytune.tuner.optimizers import learner_steps
from plytune.tuner.optimizers.base import Generation, Optimizer, OptimizerSettings, Positions, Selection
from plytune.tuner.optimizers.space import Genes, Space
from plytune.tuner.support.games import Games, Integers, Reals

STEPS_PER_POSITION = 4
TABLE_RATE = 0.025  # Adagrad's, as a share of the scale. A term's is its step
FIRST_SQUARES = 1.0  # Adagrad's sums start here, so that one small error does not give a full step
DEFAULT_SCALE = 300  # where the start weights tell nothing, as when all are 0
VALUES_IN_A_SCALE = 1000  # at least, once a table is rounded for the players
# The replay buffer holds the later half of all positions, or as many as fit in these.
POSITION_BYTES, ENTRY_SLOTS = 48 << 20, 1 << 24


@dataclass(frozen=True)
class LearnSettings(OptimizerSettings):
    batch: Annotated[int, Field(ge=2, le=1000)] = 64
    """The games in a generation, after which the player's weights change. A run needs at least two."""
    rate: Annotated[float, Field(gt=0, le=1000)] = 1
    """A factor for the learning rates, which the learner finds by itself."""
    random_moves: Annotated[float, Field(ge=0, le=1)] = 0.1
    """The share of the moves that are random, in whole hundredths, so that the learner meets new positions. For one
    player it is 0 by default."""
    td_lambda: Annotated[float, Field(ge=0, le=1)] = 0.7
    """λ: the share of a position's target that comes from the later positions, and not from its own search. For
    one player it is 0.5 by default."""

    learns = True
    # The dice explore, and one careless move can end a long game.
    defaults_for_a_score: ClassVar = {
        "optimizer": {"random_moves": 0, "td_lambda": 0.5},
        "weights": {SCORE_SO_FAR.name: {"start": 1, "frozen": True}},
    }
    size_key = "batch"
    uses_points = False
    cycling_remedy = "Lower optimizer.rate, or raise search.depth."

    def __post_init__(self) -> None:
        if not math.isclose(100 * self.random_moves, self.random_percent):
            raise InputError(f"random_moves is {self.random_moves}, but must be in whole hundredths, such as 0.05")

    @property
    def random_percent(self) -> int:
        return round(100 * self.random_moves)

    @property
    def generation_games(self) -> int:
        return self.batch

    def check_fits(self, space: Space, max_plies: int) -> None:
        if space.seeks_score and (SCORE_SO_FAR.name in space.names or not space.named(space.start)[SCORE_SO_FAR.name]):
            raise InputError(
                f"the learner predicts the points to come, in the unit that weights.{SCORE_SO_FAR.name} gives them. "
                "So that weight must be frozen, and above 0."
            )
        positions, capacity = self.batch * max_plies, buffer_positions(space)
        if positions > capacity:
            raise InputError(
                f"with {len(space.names)} terms the learner holds {capacity:,} positions, but a batch can have "
                f"{positions:,}. Freeze some weights, or lower optimizer.batch or match.max_plies."
            )

    def build(self, space: Space, seed: int) -> Optimizer:
        return (ScoreLearner if space.seeks_score else Learner)(self, space, seed)


class Learner(Optimizer):
    def __init__(self, settings: LearnSettings, space: Space, seed: int) -> None:
        self.settings, self.space, self._seed = settings, space, seed
        first_squares = np.full(len(space.names), FIRST_SQUARES)
        terms = np.column_stack([space.start, first_squares, settings.rate * space.step, space.low, space.high])
        # Infinite sums of squares make every step 0, which is how a frozen entry stays as it is.
        table_squares = np.where(space.tables.is_tuned, FIRST_SQUARES, np.inf)
        table = np.column_stack([space.tables.start_values, table_squares, table_squares]).astype(np.float32)
        columns = learner_steps.FIRST_AMOUNT + len(space.names)
        capacity = buffer_positions(space)
        rings = np.zeros((capacity, columns), np.float32), np.zeros(capacity, np.int64), np.zeros(ENTRY_SLOTS, np.int32)
        self.model = learner_steps.Model(terms, table, space.tables.has_one_phase, *rings)
        self._scale = 0.0  # the value that stands for a score of about 88%, once it is known
        self._ends = np.zeros((1, 2), np.int64)  # the positions and the entries so far, before and after each batch
        self._batches = 0  # how many have been given to `train`
        self._tables = space.tables.start
        self._statistics: dict[str, Any] = {}

    def ask(self, spent: int, budget: int) -> Generation:
        pairings = np.zeros((self.settings.batch, 2), np.int64)
        return Generation(self.result()[None], ["learner"], pairings, paired=False, tables=self._tables)

    def tell(self, games: Games) -> Selection:
        return Selection(statistics=self._statistics)

    def result(self) -> Genes:
        return self.space.legal(self.model.terms[:, learner_steps.VALUE])

    def result_tables(self) -> Integers:
        return self._tables

    def train(self, read: Callable[[], Positions]) -> None:
        self._batches += 1
        if self._batches < len(self._ends):  # the restored weights have learned from it, but the buffer was not saved
            if self._batches > self._oldest_batch():
                self._remember(read())
            return
        positions = read()
        self._scale = self._scale or typical_value(positions, self.space)
        self._ends = np.vstack([self._ends, self._ends[-1] + (len(positions.plies), len(positions.entries))])
        self._remember(positions)
        first, new, end = self._ends[[self._oldest_batch(), -2, -1], 0].tolist()  # numbers of positions
        new_loss, old_loss = self._take_steps(positions, first, new, end)
        seen = self.space.tables.count_by_table(self.model.table[:, learner_steps.EARLY_SQUARES :] > FIRST_SQUARES)
        losses = {"new_loss": new_loss, "old_loss": old_loss}
        self._statistics = {"positions": end, **losses, "scale": self._scale, "entries_seen": seen}
        self._publish()

    def _take_steps(self, batch: Positions, first: int, new: int, end: int) -> tuple[float, float]:
        """Learn from the buffer, and return the losses on the new positions and on those that were learned from."""
        new_loss = _compiled(learner_steps.mean_loss)(self.model, new, end, self._scale)
        count = STEPS_PER_POSITION * (end - new)
        rate = TABLE_RATE * self.settings.rate * self._scale
        seed = combine(self._seed, self._batches)
        return new_loss, _compiled(learner_steps.take_steps)(self.model, first, end, count, self._scale, rate, seed)

    def state(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, terms=self.model.terms, table=self.model.table, ends=self._ends, scale=self._scale)
        return file.getvalue()

    def restore(self, state: bytes) -> None:
        saved = np.load(io.BytesIO(state), allow_pickle=False)
        self.model.terms[:], self.model.table[:] = saved["terms"], saved["table"]
        self._ends, self._scale = saved["ends"], float(saved["scale"])
        if self._scale:
            self._publish()

    def _publish(self) -> None:
        """Round the tables for the players: too finely to cost strength, but to a power of ten, for short files."""
        unit = 10 ** (len(str(math.ceil(self._scale * SCALE / VALUES_IN_A_SCALE))) - 1)
        self._tables = self.space.tables.packed(self.model.table[:, : learner_steps.EARLY_SQUARES], unit)

    def _oldest_batch(self) -> int:
        """How many of the first batches have left the buffer."""
        later = self._ends[-1] - self._ends[:-1]
        fits = (later <= (len(self.model.positions), ENTRY_SLOTS)).all(axis=1)
        if not fits[-1]:
            raise InputError("one batch has more positions than the learner can hold. Lower optimizer.batch.")
        return max(int(fits.argmax()), (len(later) - 1) // 2)

    def _targets(self, new: Positions) -> Reals:
        by_ply, fill_targets = np.zeros_like(new.values), _compiled(learner_steps.fill_targets)
        for values, results, own in zip(new.values, new.results, by_ply, strict=True):
            fill_targets(values, new.is_random, new.game_ends, results, self._scale, self.settings.td_lambda, own)
        return np.asarray(by_ply[new.views, new.plies] * new.signs)

    def _remember(self, new: Positions) -> None:
        """Add a batch's positions to the buffer, with their targets."""
        model = self.model
        first, first_entry = self._ends[self._batches - 1]
        columns = [self._targets(new), new.early_shares, new.entry_counts, new.frozen_values, new.amounts]
        slots = np.arange(first, first + len(new.plies)) % len(model.positions)
        model.positions[slots] = np.column_stack(columns)
        model.first_entries[slots] = first_entry + np.cumsum(new.entry_counts) - new.entry_counts
        places = np.arange(first_entry, first_entry + len(new.entries)) & (ENTRY_SLOTS - 1)
        model.entries[places] = self.space.tables.shared(new.entries)


class ScoreLearner(Learner):
    """Learns a lone player's points to come.

    Those may lie thousands of moves ahead, and a stored target brings them only a few moves nearer in each generation.
    So this learner walks once back through each new game, and takes its targets from what it has just learned.
    """

    def _targets(self, new: Positions) -> Reals:
        """Only a game's last position has a target of its own, and one whose next move was random."""
        (values,), (results,) = new.values, new.results
        games = np.searchsorted(new.game_ends, new.plies, side="right") - 1
        next_moves = np.roll(new.plies, -1) - 1
        targets = np.where(new.is_random[next_moves], values[next_moves], np.nan)
        return np.where(np.diff(games, append=-1) != 0, results[games], targets)

    def _take_steps(self, batch: Positions, first: int, new: int, end: int) -> tuple[float, float]:
        self._scale = math.fsum(abs(batch.results[0]).tolist()) / len(batch.results[0]) or 1.0  # it grows as it learns
        walk_back = partial(_compiled(learner_steps.walk_back), self.model, new, end, self._scale)
        new_loss = walk_back(self.settings.td_lambda, 0.0)
        walk_back(self.settings.td_lambda, float(self.settings.rate))
        return new_loss, walk_back(self.settings.td_lambda, 0.0)


def buffer_positions(space: Space) -> int:
    """How many positions the replay buffer can hold."""
    return POSITION_BYTES // (4 * (learner_steps.FIRST_AMOUNT + len(space.names)) + 8)


def typical_value(positions: Positions, space: Space) -> float:
    """The mean size of the search values in these games. As the scale, it does better than one fitted to results."""
    sizes = abs(positions.values[np.isfinite(positions.values)])
    evaluates = positions.frozen_values.any() or (positions.amounts * space.start).any() or space.tables.start.any()
    return math.fsum(sizes.tolist()) / len(sizes) if evaluates and sizes.any() else DEFAULT_SCALE


def _compiled(function: F) -> F:
    from plytune.engines.kernels.compiler import compiled  # only here, since it loads Numba

    return compiled(function, learner_steps.Model)
