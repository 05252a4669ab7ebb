"""What a learner's losses say: whether it diverged, and how much better it fits old positions than new ones."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from plytune.tuner.config.model import Settings

HIGH_LOSS = 0.25  # an error of half the way from a draw to a win
DIVERGED_RATIO = 2  # to the loss of the start weights


class TableUse(NamedTuple):
    name: str
    meaning: str
    entries: int
    seen: int | None  # None unless it is learned
    role: str  # learned, evolved or frozen


@dataclass(frozen=True)
class Learning:
    """Two frames by generation. They have no row for the first, nor any for an optimizer that does not learn."""

    losses: pd.DataFrame  # games_spent, positions, new_loss, old_loss and scale
    entries_seen: pd.DataFrame  # a column for each learned table

    def __len__(self) -> int:
        return len(self.losses)

    @property
    def start_loss(self) -> float:
        """The loss of the start weights, on the first batch."""
        return float(self.losses["new_loss"].iloc[0])

    @property
    def new_loss(self) -> float:
        """The loss on positions not yet learned from, in the later half of the run."""
        return self._late_mean("new_loss")

    @property
    def old_loss(self) -> float:
        """The loss on the positions being learned from, in the later half of the run."""
        return self._late_mean("old_loss")

    @property
    def peak_loss(self) -> float:
        return float(self.losses["old_loss"].max())

    @property
    def diverged(self) -> bool:
        """Whether the steps raised the very loss that they should lower, and the run has not recovered."""
        if not self:
            return False
        return self.peak_loss > max(HIGH_LOSS, DIVERGED_RATIO * self.start_loss) and self.new_loss > self.start_loss

    def table_uses(self, config: Settings) -> list[TableUse]:
        """Each table that takes part in the run, with how many of its entries have been learned from."""
        seen = dict.fromkeys(config.tuned_tables if config.optimizer.learns else (), 0)
        if self:
            seen |= self.entries_seen.iloc[-1].to_dict()  # type: ignore[arg-type]
        roles = dict.fromkeys(config.tuned_tables, "learned" if config.optimizer.learns else "evolved")
        tables = (table for table in config.game.evaluation.tables if table.name in config.tables)
        return [
            TableUse(one.name, one.meaning, one.size, seen.get(one.name), roles.get(one.name, "frozen"))
            for one in tables
        ]

    def sheet(self) -> pd.DataFrame:
        return self.losses.join(self.entries_seen.add_prefix("seen_")).reset_index()

    def _late_mean(self, column: str) -> float:
        return float(self.losses[column].iloc[len(self) // 2 :].mean())
