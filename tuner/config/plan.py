"""A run's seed and its budget, with the budgets that it had before."""

from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple, Self

from pydantic import Field

MAX_GAMES = 10**9
MAX_SEED = 2**63 - 1


class Budget(NamedTuple):
    games: int
    lowered_at: int | None = None  # the games that had been spent, if it was lowered before it was reached

    @property
    def end(self) -> int:
        """The games that are spent by the time that the next budget takes over."""
        return self.games if self.lowered_at is None else self.lowered_at


@dataclass(frozen=True)
class Plan:
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] = 1
    """The source of all chance in the run."""
    games: Annotated[int, Field(ge=1, le=MAX_GAMES)] = 20_000
    """The tuning budget, which is spent in whole generations. Checkpoints and the verdict come on top."""
    earlier_games: tuple[int | tuple[int, int], ...] = ()
    """The budgets that a run had before `resume --games` changed it. One that was lowered before it was reached is a
    pair: the budget, and the games that had been spent."""

    @property
    def history(self) -> list[Budget]:
        """Every budget that the run has had, in order."""
        earlier = [Budget(*one) if isinstance(one, tuple) else Budget(one) for one in self.earlier_games]
        return [*earlier, Budget(self.games)]

    @property
    def budgets(self) -> tuple[int, ...]:
        """The budgets that end with a verdict."""
        return tuple(budget.games for budget in self.history if budget.lowered_at is None)

    def extended(self, games: int) -> Self:
        return replace(self, games=games, earlier_games=(*self.earlier_games, self.games))

    def lowered(self, games: int, spent: int) -> Self:
        """The plan that keeps the games that were `spent`, and goes on to a smaller budget."""
        return replace(self, games=games, earlier_games=(*self.earlier_games, (self.games, spent)))

    def taken_back(self, games: int) -> Self:
        """The plan that keeps the finished budgets up to `games`, and goes on from the last of them."""
        finished = [budget for budget in self.budgets if budget <= games]
        kept = self.earlier_games[: self.earlier_games.index(finished[-1]) + 1] if finished else ()
        return replace(self, games=games, earlier_games=kept[:-1] if games in finished else kept)
