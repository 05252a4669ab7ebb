"""Our own search, as the chooser of a player's moves."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.game.agent import Agent, SearchAgent
from plytune.engines.game.player import Chooser, Seat, Way
from plytune.engines.game.rules import Rules
from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.engine import Engine, SearchResult
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, Problem, Ranges, check_range

T = TypeVar("T")


@dataclass(frozen=True)
class OurSearch(Chooser):
    """Our search, as plain Python."""

    rules: Rules[Any]
    evaluation: Evaluation

    limits = ("depth", "nodes")
    plays = repeatable = True
    signature_games: ClassVar[tuple[int, int, int] | None] = (1, 20, 100)

    def new_engine(self, weights: Weights, search: SearchSettings, seed: int = 1) -> Engine[Any]:
        return AttachingEngine(self.evaluation, weights, search, seed, self.endgames(search))

    def new_agent(self, weights: Weights, search: SearchSettings, seat: Seat) -> Agent:
        engine = self.new_engine(weights, search)
        engine.seed = combine(seat.seed, seat.role)  # as in the compiled loop
        engine.new_game()
        return SearchAgent(engine)

    def foreign_settings(self, keys: Iterable[str]) -> list[str]:
        return []

    def check_search(self, search: SearchSettings) -> None:
        self._check_clock(search)
        if search.selective and not self.evaluation.search_terms:
            raise InputError(f"selective needs search weights, and {self.label} has none")
        if search.endgames:
            endgames = self.rules.endgame_tables()
            if endgames is None:
                raise InputError(f"endgames is {search.endgames}, but {self.label} has no endgame tables")
            check_range(f"endgames, the most {endgames.unit} in the tables,", search.endgames, 0, endgames.largest_size)

    def check(self, weights: Weights, search: SearchSettings) -> None:
        self.check_search(search)

    def problems(self, search: SearchSettings, ranges: Ranges) -> Iterator[Problem]:
        self.evaluation.attached(self.rules.start())  # which loads a user's functions
        return iter(())

    def kernel_for(self, kernel: Callable[..., Any]) -> tuple[Any, Callable[[Any], Any]]:
        return kernel, list

    def record_of(self, state: T) -> T:
        """A dataclass of integers, as a kernel from `kernel_for` takes it."""
        return state

    def prepare(self, search: SearchSettings) -> None:
        self.endgames(search)

    def endgames(self, search: SearchSettings) -> bytes:
        """The endgame tables that these settings name. They are built if the cache does not have them."""
        self.check_search(search)
        endgames = self.rules.endgame_tables() if search.endgames else None
        return endgames.load(search.endgames) if endgames else b""


class CompiledSearch(OurSearch):
    """Our search as machine code, for rules and an evaluation that are kernels."""

    signature_games = (2, 120, 1000)

    def kernel_for(self, kernel: Callable[..., Any]) -> tuple[Any, Callable[[Any], Any]]:
        from plytune.engines.kernels.compiler import compiled, native_copy  # only here, since it loads Numba

        return compiled(kernel, type(self.rules.start())), native_copy

    def record_of(self, state: T) -> T:
        from plytune.engines.kernels.compiler import native

        return native(state)

    def way(self) -> Way:
        return Way(is_compiled=True)

    def logged_moves(self, game: int, written: bytes) -> bytes:
        """The log of a game of the last batch, given its number there and what the kernel wrote."""
        return written

    def rows_of(self, sets: Sequence[Weights]) -> Sequence[list[int]]:
        from plytune.engines.kernels.compiler import native_rows

        return native_rows(sets)

    def new_engine(self, weights: Weights, search: SearchSettings, seed: int = 1) -> Engine[Any]:
        from plytune.engines.search.compiled_engine import CompiledEngine  # only here, since it loads Numba

        return CompiledEngine(self.rules.start(), weights, search, seed, self.endgames(search))


class AttachingEngine(Engine[Any]):
    """An engine for positions of the rules alone, which get their evaluation on the way in."""

    def __init__(
        self, evaluation: Evaluation, weights: Weights, settings: SearchSettings, seed: int, endgames: bytes
    ) -> None:
        super().__init__(weights, settings, seed, endgames)
        self._attached = evaluation.attached

    def static_value(self, position: Any) -> float:
        return super().static_value(self._attached(position))

    def think(self, position: Any, earlier: Iterable[Any] = (), **limits: Any) -> SearchResult:
        return super().think(self._attached(position), map(self._attached, earlier), **limits)
