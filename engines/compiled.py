"""The compiled engine and perft, behind checks that compiled code does not make."""

from plytune.engines.compiler import compiled, native, native_buffer
from plytune.engines.engine import Engine
from plytune.engines.errors import check_range
from plytune.engines.game import Game, Weights
from plytune.engines.interface import MAX_MOVES, P
from plytune.engines.kernels import F
from plytune.engines.perft import count_sequences
from plytune.engines.searcher import MAX_DEPTH, Searcher, SearchSettings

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


def perft(position: P, depth: int, *, as_python: bool = False) -> int:
    check_range("depth", depth, 0, MAX_DEPTH)
    if as_python:
        return count_sequences(position, depth, [0] * (depth + 1) * MAX_MOVES)
    return compiled(count_sequences, type(position))(position, depth, native_buffer((depth + 1) * MAX_MOVES))
