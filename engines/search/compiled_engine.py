"""The search engine as machine code."""

from plytune.engines.kernels.compiler import compiled, native, native_buffer, native_rows
from plytune.engines.kernels.interface import P
from plytune.engines.kernels.marks import F
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import Searcher, SearchSettings

COMPILED_CLOCK_INTERVAL = 1024  # nodes; well under a millisecond in every game


def native_searcher(searcher: Searcher) -> Searcher:
    searcher.clock_interval = COMPILED_CLOCK_INTERVAL
    return native(searcher)


class CompiledEngine(Engine[P]):
    def __init__(
        self, start: P, weights: Weights, settings: SearchSettings, seed: int = 1, endgames: bytes = b""
    ) -> None:
        """Compiles or loads the search for positions like `start` now, so that no move's time is spent on it."""
        self._position_type = self._type_for(start)
        super().__init__(weights, settings, seed, endgames)
        self.think(start, depth=0)

    def _type_for(self, start: P) -> type:
        """The type of position that the kernels are given."""
        return type(start)

    def _run(self, function: F) -> F:
        return compiled(function, self._position_type)

    def _convert(self, searcher: Searcher) -> Searcher:
        return native_searcher(searcher)

    def _row_of(self, weights: Weights) -> list[int]:
        return native_rows([weights])[0]

    def _buffer(self, size: int) -> list[int]:
        return native_buffer(size)
