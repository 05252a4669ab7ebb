"""Our compiled search as the player of a user's rules."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from plytune.engines.game.our_search import CompiledSearch
from plytune.engines.game.player import Way
from plytune.engines.kernels.weights import Weights
from plytune.engines.python.link.rules import LinkedRules
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings

if TYPE_CHECKING:
    from plytune.engines.python.link.runner import Runner


@dataclass(frozen=True)
class LinkedSearch(CompiledSearch):
    rules: LinkedRules

    signature_games = (1, 20, 100)

    def kernel_for(self, kernel: Callable[..., Any]) -> tuple[Any, Callable[[Any], Any]]:
        return self._runner().kernel_for(kernel)

    def new_engine(self, weights: Weights, search: SearchSettings, seed: int = 1) -> Engine[Any]:
        self.check_search(search)
        return self._runner().new_engine(weights, search, seed)

    def logged_moves(self, game: int, written: bytes) -> bytes:
        return self._runner().link.logs[game]

    def way(self) -> Way:
        return self._runner().way

    def _runner(self) -> "Runner":
        from plytune.engines.python.link.runner import runner_of  # only here, since it loads Numba

        return runner_of(self.rules, self.evaluation)
