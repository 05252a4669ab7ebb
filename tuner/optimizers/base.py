"""What optimizers share. An optimizer proposes games and learns from their results, but never plays or stores one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import combinations
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plytune.engines.support.errors import InputError
from plytune.engines.user.inputs import Inputs
from plytune.tuner.optimizers.space import Genes, Space
from plytune.tuner.support.games import Games, Integers, Reals
from plytune.tuner.support.schedule import head_to_head
from plytune.tuner.support.seating import TWO, Seating, seating_for

MAX_POPULATION = 1000
USUAL_R_END = 0.002  # SPSA's last learning rate, in Fishtest and OpenBench
HALL_OF_FAME = "hall of fame"  # the origin of a past winner that plays in a generation only as an opponent


class Generation(NamedTuple):
    candidates: Genes
    origins: list[str]  # how each candidate was made, such as "elite" or "child"
    pairings: Integers  # each row holds two candidates that play each other from one opening
    paired: bool = True  # whether a pairing is a pair of games, or a single game
    tables: Integers | None = None  # the entries of each candidate or of all, if not those of the start
    ranked: bool = False  # whether all candidates are compared, and not only the two of each pairing


class Selection(NamedTuple):
    """What an optimizer concluded from a generation's games."""

    elites: Sequence[int] = ()  # the candidates that it builds on, if it selects any
    converged: bool = False  # whether those have long been alike
    stop: bool = False
    statistics: Mapping[str, Any] = {}  # for the report


class Positions(NamedTuple):
    """The positions of a generation's games. Values are in the units of the weights."""

    game_ends: Integers  # the plies before each game, and lastly of all
    # A view is whose results are meant: the side that starts, or among three or more players each seat.
    results: Reals  # for each view and game
    values: Reals  # that the search found, for each view and ply; NaN if there was no search
    is_random: NDArray[np.bool_]  # whether each ply's move was random
    # For each calm position, as the player to move sees it:
    plies: Integers
    views: Integers
    signs: Integers  # 1 if that is the view's side, and else -1
    early_shares: Reals
    frozen_values: Reals  # what the frozen terms give it
    amounts: Reals  # of each tuned term
    entry_counts: Integers
    entries: Integers  # of the tables, end to end


class Optimizer(ABC):
    """An ask-and-tell optimizer. The same seed and results must give the same games: resuming relies on that."""

    @abstractmethod
    def ask(self, spent: int, budget: int) -> Generation:
        """The next generation, after `spent` games. The budget grows when a run is extended."""

    @abstractmethod
    def tell(self, games: Games) -> Selection:
        """Learn from the scored games of the last `ask`, which come in the order of its pairings."""

    def tell_of_pool(self, games: Games, seating: Seating = TWO) -> Selection:
        """Learn from games in which each pairing's two candidates have each met one fixed opponent."""
        return self.tell(head_to_head(games, seating))

    @abstractmethod
    def result(self) -> Genes:
        """The estimate of the best weights so far."""

    def result_tables(self) -> Integers | None:
        """The entries of the tables that go with `result`, if it changes any."""
        return None

    def train(self, read: Callable[[], Positions]) -> None:  # noqa: B027
        """Learn from the positions of the generation before the last `ask`, if its settings say that it `learns`.

        This runs between `ask` and `tell`, while the games are being played.
        """

    def state(self) -> bytes:
        """The state for `restore`. It is empty if replaying the stored games is quick enough to find it again."""
        return b""

    def restore(self, state: bytes) -> None:  # noqa: B027
        """Take up a saved state. All the calls that led to it follow again, and must leave it as it is."""


@dataclass(frozen=True)
class OptimizerSettings(ABC):
    """The keys of a config's [optimizer], and what a report needs to know of the method."""

    name: str
    """Which optimizer it is."""
    players: int = field(default=2, kw_only=True, metadata={"internal": True})  # of the game
    has_pool: bool = field(default=False, kw_only=True, metadata={"internal": True})

    learns: ClassVar[bool] = False  # whether it trains on positions, and not only results
    size_key: ClassVar[str] = "population"  # the setting that decides the games of a generation
    breeds: ClassVar[bool] = False  # whether each population comes from the best of the one before
    spread_key: ClassVar[str] = ""  # the setting that keeps such a population diverse
    uses_points: ClassVar[bool] = True  # whether it learns from the referee's points, or only from who won
    defaults_for_a_score: ClassVar[dict[str, Any]] = {}  # a config's, where our search plays a game for one
    replay_hint: ClassVar[str] = ""  # why the same seed and results may have given other candidates

    @property
    def seating(self) -> Seating:
        return seating_for(self.players, self.has_pool)

    def table(self) -> dict[str, Any]:
        """The keys and values of [optimizer], as a config file has them."""
        return {key.name: getattr(self, key.name) for key in fields(self) if "internal" not in key.metadata}

    def with_inputs(self, inputs: Inputs) -> "OptimizerSettings":
        """The settings with the content of any file that they name."""
        return self

    @property
    def random_percent(self) -> int:
        """How many moves in a hundred are random in its games."""
        return 0

    @property
    def is_users(self) -> bool:
        """Whether a user's code or choice of operators takes part, which is then tried before a run."""
        return False

    @classmethod
    def with_rates(cls, table: dict[str, Any], rates: dict[str, float]) -> dict[str, Any]:
        """The settings `table`, with each weight's `r_end` from a parameter list added if the method uses those."""
        return table

    def rate_of(self, name: str) -> float:
        """A weight's `r_end`, for a parameter list."""
        return USUAL_R_END

    def check_fits(self, space: Space, max_plies: int) -> None:  # noqa: B027
        """Raise InputError if it cannot tune this many weights in games of this length."""

    @property
    def takes_pool(self) -> bool:
        """Whether [opponents] can be used, which needs each pairing to be a pair of games between two candidates."""
        return not self.learns

    @property
    def cycling_remedy(self) -> str:
        """The advice for a run whose strength fell back after rising."""
        return "Lower the weights' steps, or give each generation more games."

    @property
    @abstractmethod
    def generation_games(self) -> int: ...

    @property
    def least_games(self) -> int:
        """The smallest budget that can change the weights. A learner is one generation behind its games."""
        return self.generation_games * (2 if self.learns else 1)

    @abstractmethod
    def build(self, space: Space, seed: int) -> Optimizer: ...


def pairings_among(population: int, opponents: int, rng: np.random.Generator) -> Integers:
    """Pairings that give each candidate its `opponents` nearest neighbours in a shuffled ring, or with 0 all others."""
    if opponents == 0 or opponents % 2:  # the only odd number that passes the check is that of all the others
        return np.array(list(combinations(range(population), 2)))
    ring = rng.permutation(population)
    return np.concatenate([np.c_[ring, np.roll(ring, distance)] for distance in range(1, opponents // 2 + 1)])


def pairing_count(population: int, opponents: int) -> int:
    return population * (opponents or population - 1) // 2


def check_opponents(opponents: int, population: int) -> None:
    if opponents != population - 1 and (opponents % 2 or opponents >= population):
        raise InputError(
            f"opponents is {opponents}, but must be an even number below the population of {population}, "
            "or 0 for a round robin"
        )


class LateMean:
    """The mean of the last part of a series of weights, in which their noise largely cancels."""

    def __init__(self, start: Genes) -> None:
        self._start = start
        self._totals = [0 * start]

    def add(self, genes: Genes) -> None:
        self._totals.append(self._totals[-1] + genes)

    def mean(self, share: float) -> Genes:
        if len(self._totals) == 1:
            return self._start
        late = max(1, round(share * (len(self._totals) - 1)))
        return (self._totals[-1] - self._totals[-1 - late]) / late
