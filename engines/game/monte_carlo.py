"""The player `mcts`, a yardstick that needs only a game's rules."""

import mmap
from dataclasses import dataclass
from typing import Any, cast

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.agent import Agent, Reply
from plytune.engines.game.history import GameHistory
from plytune.engines.game.move_info import MoveInfo
from plytune.engines.game.our_search import CompiledSearch, OurSearch
from plytune.engines.game.player import Chooser, Seat
from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.interface import list_moves
from plytune.engines.kernels.marks import clock_ns
from plytune.engines.kernels.weights import ENTRY_BYTES, Weights
from plytune.engines.search.monte_carlo import ONE, PLAYED_SIZE, TreeSearch, monte_carlo_move
from plytune.engines.search.searcher import NEVER, SearchSettings, search_ns
from plytune.engines.support.errors import InputError, log
from plytune.engines.support.wording import counted

MCTS = "mcts"
USUAL_NODES = 4000
TREE_SIZE = (256 << 20) // ENTRY_BYTES  # a full tree stops growing, and the playouts go on
COMPILED_CLOCK_INTERVAL, PYTHON_CLOCK_INTERVAL = 64, 4  # nodes


@dataclass(frozen=True)
class MonteCarlo(Chooser):
    runner: OurSearch  # which runs kernels on the game's rules
    rave: bool = False

    limits = ("nodes", "time_ms")
    plays = repeatable = True
    signature_parts = (MCTS,)

    def new_agent(self, weights: Weights, search: SearchSettings, seat: Seat) -> "MonteCarloAgent":
        state = TreeSearch(
            node_limit=search.nodes or NEVER,
            move_ns=search_ns(search.time_ms),
            clock_interval=COMPILED_CLOCK_INTERVAL if self.runner.way().is_compiled else PYTHON_CLOCK_INTERVAL,
            use_rave=self.rave,
            seed=combine(seat.seed, seat.role),
        )
        return MonteCarloAgent(self.runner.kernel_for(monte_carlo_move)[0], self.runner.record_of(state))

    def check(self, weights: Weights, search: SearchSettings) -> None:
        if not isinstance(self.runner, CompiledSearch):
            log.warning(
                "Warning: %s plays %s in plain Python, so a few hundred games can take hours. Prefer an engine.",
                MCTS,
                self.label,
            )

    def prepare(self, search: SearchSettings) -> None:
        self.new_agent(Weights(), SearchSettings(nodes=1), Seat()).think(self.runner.rules.start())

    def stored_keys(self) -> dict[str, Any]:
        return {MCTS: {"rave": self.rave}}

    def _no_search(self) -> InputError:
        return InputError(f"{MCTS} has no evaluation and no weights. It plays games, as in `plytune match`.")


class MonteCarloAgent(Agent):
    def __init__(self, kernel: Any, state: TreeSearch) -> None:
        self._kernel, self.state = kernel, state
        self._tree, self._played = _unused_memory(TREE_SIZE), _unused_memory(PLAYED_SIZE)

    def think(self, position: Any) -> int:
        return int(self._kernel(position, self.state, self._tree, self._played))

    def choose(self, history: GameHistory) -> Reply:
        moves = list_moves(history.present)
        if len(moves) == 1:
            return Reply(moves[0], stats="the only move")
        started, state = clock_ns(), self.state
        move = self.think(history.present)
        share = f"{(1 + state.value / ONE) / 2:.0%} of the points"
        comment = f"expects a score of {state.value / SCALE:.6g}" if state.seeks_score else f"expects {share}"
        info = MoveInfo(time_ms=round((clock_ns() - started) / 1e6), nodes=int(state.nodes))
        return Reply(move, comment, f"{counted(state.playouts, 'playout')}, {info.time_ms} ms", info=info)


def _unused_memory(size: int) -> list[int]:
    """Zeros for a kernel, compiled or not. The system gives a page its memory only when it is first used."""
    return cast(list[int], memoryview(mmap.mmap(-1, size * ENTRY_BYTES, mmap.MAP_PRIVATE)).cast("q"))
