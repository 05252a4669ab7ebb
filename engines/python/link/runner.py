"""Running kernels on a user's rules: as machine code where there is any, and otherwise as Python."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.player import Way
from plytune.engines.kernels.compiler import compiled, native_copy
from plytune.engines.kernels.weights import Weights
from plytune.engines.python.link.link import Link, MachineLink, PythonLink
from plytune.engines.python.link.rules import LinkedRules
from plytune.engines.python.link.slots import Slot
from plytune.engines.python.machine import MachineRules, NotCompiled, Unanswered
from plytune.engines.python.nodes import Node
from plytune.engines.search.alphabeta import static_value
from plytune.engines.search.compiled_engine import CompiledEngine
from plytune.engines.search.root import find_best_move
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import log

T = TypeVar("T")

GAVE_UP = (
    "The compiled rules met a position that they cannot hold, such as one with a number beyond 64 bits, or with an "
    "array of another shape than at the start. So the rules now run as Python, which is slower."
)


class Runner:
    def __init__(self, rules: LinkedRules, evaluation: Evaluation) -> None:
        self.rules, self._evaluation = rules, evaluation
        self._links = threading.local()
        self._machine: MachineRules | None = None
        try:
            self._machine = rules.machine_rules()
            self.way = Way(True, self._machine.way)
        except NotCompiled as reason:
            self.way = Way(False, f"Your rules run as plain Python. {reason}".rstrip())

    @property
    def link(self) -> Link:
        """This thread's link."""
        if not hasattr(self._links, "link"):
            parts = self.rules.functions, self._evaluation, self.rules.identity
            self._links.link = MachineLink(*parts, self._machine) if self._machine else PythonLink(*parts)
        link: Link = self._links.link
        return link

    def run(self, node: Node, work: Callable[[Slot], T]) -> T:
        """Call `work` with the node in the first slot. If machine code fails, Python does the work again."""
        try:
            return self.link.run(node, work)
        except Unanswered:
            self._machine, self._links, self.way = None, threading.local(), Way(False, GAVE_UP)
        done = self.link.run(node, work)  # which raises the error, if it was the user's mistake
        log.warning(GAVE_UP)
        return done

    def kernel_for(self, kernel: Callable[..., Any]) -> tuple[Any, Callable[[Any], Any]]:
        """A kernel that takes a position first, as a function that takes a node there."""

        def from_node(node: Node, *arguments: Any) -> Any:
            return self.run(node, lambda root: compiled(kernel, Slot)(root, *arguments))

        return from_node, native_copy

    def new_engine(self, weights: Weights, search: SearchSettings, seed: int) -> "LinkedEngine":
        return LinkedEngine(self, weights, search, seed)


class LinkedEngine(CompiledEngine[Node]):
    def __init__(self, runner: Runner, weights: Weights, settings: SearchSettings, seed: int) -> None:
        self._runner = runner
        super().__init__(runner.rules.start(), weights, settings, seed)
        self.searcher.clock_interval = runner.link.clock_interval

    def static_value(self, position: Node) -> float:
        return self._runner.run(position, lambda root: self._run(static_value)(self.searcher, root)) / SCALE

    def _search(self, position: Node) -> int:
        return self._runner.run(position, lambda root: self._run(find_best_move)(self.searcher, self.table, root))

    def _type_for(self, start: Node) -> type:
        return Slot


runner_of = cache(Runner)
