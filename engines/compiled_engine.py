"""The engine as machine code."""

from plytune.engines.compiler import compiled, native, native_buffer
from plytune.engines.engine import Engine
from plytune.engines.game import Game, Weights
from plytune.engines.interface import P
from plytune.engines.kernels import F
from plytune.engines.searcher import Searcher, SearchSettings

COMPILED_CLOCK_INTERVAL = 1024  # nodes; well under a millisecond in every game


class CompiledEngine(Engine[P]):
    def __init__(self, game: Game[P], weights: Weights, settings: SearchSettings, seed: int = 1) -> None:
        """Compiles or loads the search now, so that no move's time is spent on it."""
        self._position_type = type(game.start())
        super().__init__(game.scaled(weights), settings, seed)
        self.think(game.start(), depth=0)

    def _run(self, function: F) -> F:
        return compiled(function, self._position_type)

    def _adopt(self, searcher: Searcher) -> Searcher:
        searcher.clock_interval = COMPILED_CLOCK_INTERVAL
        return native(searcher)

    def _buffer(self, size: int) -> list[int]:
        return native_buffer(size)


def new_engine(game: Game[P], weights: Weights, settings: SearchSettings, seed: int = 1) -> Engine[P]:
    """The fastest that the game allows."""
    if game.compiled:
        return CompiledEngine(game, weights, settings, seed)
    return Engine(game.scaled(weights), settings, seed)
