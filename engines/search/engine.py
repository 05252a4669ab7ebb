"""The search engine, which is asked for one move at a time."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.hashing import scramble
from plytune.engines.kernels.interface import NO_MOVE, P
from plytune.engines.kernels.marks import BITS_63, F, clock_ns
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.alphabeta import static_value
from plytune.engines.search.endings import final_value
from plytune.engines.search.root import find_best_move
from plytune.engines.search.searcher import (
    MAX_PLY,
    Searcher,
    SearchSettings,
    new_game,
    new_searcher,
    remember,
    search_ns,
)


@dataclass(frozen=True)
class SearchResult:
    """What a search found. Values are in the units of the weights, for the player to move."""

    move: int | None
    value: float
    values: dict[int, float]  # of each legal move, best first, if every move was valued
    depth: int
    nodes: int
    evaluations: int
    alpha_cutoffs: int
    beta_cutoffs: int
    seconds: float

    @property
    def statistics(self) -> str:
        cutoffs = f"{self.alpha_cutoffs} alpha cut-offs, {self.beta_cutoffs} beta cut-offs"
        return f"{self.evaluations} positions evaluated, {cutoffs}, {self.seconds * 1000:.0f} ms"


class Engine(Generic[P]):
    """Runs the search in plain Python. CompiledEngine gives the same answers, much faster."""

    def __init__(self, weights: Weights, settings: SearchSettings, seed: int = 1, endgames: bytes = b"") -> None:
        self.weights = weights
        self._row = self._row_of(weights)
        self.settings = settings
        self.seed = scramble(seed & BITS_63)
        self.searcher = self._convert(new_searcher(settings, endgames))
        self.table = self._buffer(settings.table_size)
        self.new_game()

    def new_game(self) -> None:
        self._run(new_game)(self.searcher, self.table, self._row, self.seed)

    def static_value(self, position: P) -> float:
        """The value that the search gives a leaf, for the player who starts the game."""
        return int(self._run(static_value)(self.searcher, position)) / SCALE

    def think(
        self,
        position: P,
        earlier: Iterable[P] = (),
        *,
        every_move: bool = False,
        depth: int | None = None,
        max_ply: int = MAX_PLY,
        time_ms: float | None = None,
    ) -> SearchResult:
        """Search `position`, which the game reached through the positions `earlier`.

        No line goes beyond `max_ply`, extensions included. `depth` and `time_ms` replace the settings' own.
        """
        started = clock_ns()
        searcher = self.searcher
        searcher.path_length = 0
        for past in earlier:
            remember(searcher, past)
        searcher.value_every_move = every_move
        searcher.max_ply = max_ply
        searcher.depth = min(self.settings.depth if depth is None else depth, max_ply)
        time_ms = self.settings.time_ms if time_ms is None else time_ms
        searcher.move_ns = max(1, search_ns(time_ms) - (clock_ns() - started)) if time_ms else 0
        move = self._search(position)

        values = {}
        if every_move and searcher.finished_depth:
            found = zip(searcher.root_moves[: searcher.root_count], searcher.root_values, strict=False)
            values = {int(move): int(value) / SCALE for move, value in sorted(found, key=lambda pair: -pair[1])}
        return SearchResult(
            move=None if move == NO_MOVE else move,
            value=int(final_value(position, 0) if move == NO_MOVE else searcher.value) / SCALE,
            values=values,
            depth=int(searcher.finished_depth),
            nodes=int(searcher.nodes),
            evaluations=int(searcher.evaluations),
            alpha_cutoffs=int(searcher.alpha_cutoffs),
            beta_cutoffs=int(searcher.beta_cutoffs),
            seconds=(clock_ns() - started) / 1e9,
        )

    def _search(self, position: P) -> int:
        return int(self._run(find_best_move)(self.searcher, self.table, position))

    def _run(self, function: F) -> F:
        return function

    def _convert(self, searcher: Searcher) -> Searcher:
        return searcher

    def _row_of(self, weights: Weights) -> list[int]:
        return weights.row()

    def _buffer(self, size: int) -> list[int]:
        return [0] * size
