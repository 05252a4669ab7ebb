"""The settings of a run as a whole: its budget, the games that it plays, and its verdict."""

from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field

from plytune.engines.search.searcher import MAX_DEPTH, MAX_OPENING_PLIES
from plytune.engines.ugi.entrant import is_ugi
from plytune.tuner.play.matches import MAX_PAIRS
from plytune.tuner.play.player_names import is_engine, split_settings, without_folders
from plytune.tuner.play.referee import Amount

NAMED_OPPONENTS = {
    "start": "the start weights",
    "tuned": "the shipped weights",
    "learned": "the shipped tables",
    "random": "random moves",
    "mcts": "Monte Carlo tree search",
}
OpeningPlies = Annotated[int, Field(ge=0, le=MAX_OPENING_PLIES)]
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


@dataclass(frozen=True)
class MatchSettings:
    max_plies: Annotated[int, Field(ge=1)]
    """The move cap, with the opening and the moves of chance. At most 4,000, or 1,000,000 for rules in Python or C."""
    opening_plies: OpeningPlies
    """The random moves before each game of tuning, a match, a tournament or a study. With 0, games begin at the start
    position."""
    opening_margin: Amount
    """An opening is level if a two-ply search with the referee's weights is within this."""
    book: str = ""
    """A file of openings, which then replace the random ones."""
    book_plies: OpeningPlies = 20
    """How much of a longer line in the book is taken."""
    log: bool = False
    """Write all that is said to and by engines and other programs to `logs/`, for every game. A game that is forfeited
    always gets its log."""


@dataclass(frozen=True)
class VerdictSettings:
    opening_plies: OpeningPlies
    """The random moves before every game that measures. By default it is that of `[match]`, but a run or a
    comparison takes the game's own if that is 0. Outside a run or a comparison, `--set match.opening_plies`
    overrides it."""
    pairs: Annotated[int, Field(ge=1, le=MAX_PAIRS)] = 2000
    """The pairs of games between the result and the opponent. With three or more players a pair is a block, which has
    a game for each seat."""
    checkpoints: Annotated[int, Field(ge=0, le=1000)] = 8
    """The number of smaller matches during the run, which show its progress and whether it has converged."""
    checkpoint_spacing: Literal["early", "even"] = "early"
    """Whether they crowd at the start of a run, where strength changes fastest, or lie evenly over each budget."""
    checkpoint_pairs: Annotated[int, Field(ge=1, le=MAX_PAIRS)] = 200
    """The pairs in each checkpoint, and in the result's match with each of the `[opponents]`."""
    checkpoints_against: Literal["opponent", "start"] = "opponent"
    """Whom the checkpoints play: the verdict's opponent, or the start weights."""
    stop_when_converged: bool = False
    """Go to the verdict at the first checkpoint that shows the result to have converged against their
    opponent, which should be a strong one. An extension is judged by its own checkpoints."""
    depth: Annotated[int, Field(ge=0, le=MAX_DEPTH)] = 0
    """The depth of the verdict, and of the games that score a comparison. With 0 it searches as tuning does."""
    opponent: str = "start"
    """Any player, whom a comparison's trials meet too. A run keeps a copy of its weights."""
    mcts_pairs: Annotated[int, Field(ge=0, le=MAX_PAIRS)] | Literal["auto"] = 0
    """The pairs between the result and `mcts`, at equal nodes. `"auto"` takes about a tenth of the run's work, for 10
    to 200 pairs, and is the default where our search plays your own rules. With under 200 `pairs` it may take fewer."""
    mcts_nodes: Annotated[int, Field(ge=0, le=10**9)] = 0
    """The nodes a move in that match. With 0 they are 4,000, or in a small run 2,000 or 1,000."""

    @property
    def checkpoint_opponent(self) -> str:
        return self.opponent if self.checkpoints_against == "opponent" else "start"

    @property
    def opponent_name(self) -> str:
        return _described(self.opponent)

    @property
    def checkpoint_opponent_name(self) -> str:
        return _described(self.checkpoint_opponent)


def _described(player: str) -> str:
    """A player as a sentence names it."""
    name, settings = split_settings(player)
    whose = f"the engine {without_folders(name)}" if is_engine(name) else f"the weights in {PurePath(name).name}"
    if is_ugi(name) or (name.endswith(".py") and PurePath(name).is_absolute()):  # weights are copied into the run
        whose = f"the agent {without_folders(name)}"
    return NAMED_OPPONENTS.get(name, whose) + (f" (with {settings})" if settings else "")
