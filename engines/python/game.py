"""A game that a user has written as ordinary Python functions. docs/reference/protocols.md gives the protocol."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.evaluation.tables import padded
from plytune.engines.game.game import AgentSource, Game
from plytune.engines.game.our_search import OurSearch
from plytune.engines.kernels.hashing import stable_hash
from plytune.engines.kernels.weights import Weights
from plytune.engines.python.arrays import ArrayCells, ArrayValueFunction, reads_arrays
from plytune.engines.python.check import check_random_games, check_result, refuse_chance
from plytune.engines.python.nodes import Node, RuleFunctions, move_text
from plytune.engines.python.notation import MoveLists
from plytune.engines.python.rule_functions import Functions, users_rules, with_evaluation
from plytune.engines.python.shallow_search import ShallowEngine, is_shallow
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, Problem
from plytune.engines.user.embedding import embedded_values
from plytune.engines.user.grid_check import grid_problems
from plytune.engines.user.lookups import Lookups
from plytune.engines.user.module import RESULT_RULE, USER_ERRORS
from plytune.engines.user.random_games import random_games
from plytune.engines.user.rules import START, UserRules
from plytune.engines.user.sources import USUAL_DEFAULTS, SearchedSource


@dataclass(frozen=True, kw_only=True)
class PythonSource(SearchedSource):
    file: str
    """The Python file with the rules and the features."""

    name = "python"

    def composed(self) -> Game:
        rules, evaluation = self._rules(), PythonEvaluation(*self._parameters(), source=self)
        return Game(self, rules, evaluation, PythonSearch(self.label, rules, evaluation), self._defaults())

    def _rules(self) -> "PythonRules":
        return PythonRules(self)

    def rule_functions(self) -> Functions:
        return users_rules(self.code)

    def has_arrays(self) -> bool:
        self.rule_functions()  # which finds out whether its functions are methods
        return reads_arrays(self.code, self.own_tables)

    def agent_source(self) -> AgentSource:
        return AgentSource("plytune.engines.python.agent", embedded_values(self))


@dataclass(frozen=True, kw_only=True)
class PythonEvaluation(Evaluation):
    """It comes from the same file as the rules, whose positions have it from the start."""

    source: PythonSource

    def has_arrays(self) -> bool:
        return self.source.has_arrays()


@dataclass(frozen=True)
class PythonRules(UserRules):
    source: PythonSource

    result_rule = f"result must return {RESULT_RULE}."
    is_drawn_from_cells = True  # if it has a grid, and no `diagram`

    def start(self) -> Node:
        return _functions(self.source).first_node()

    def position_text(self, position: Node) -> str:
        return position.line() or START

    def move_text(self, position: Node, move: int) -> str:
        return move_text(position.users_move(move))

    def diagram(self, position: Node) -> str:
        if not self.code.function("diagram") and self.grid_table and self.is_drawn_from_cells:
            board, before = self.fixed_board(), position.parent
            return board.diagram(board.cells_after(before, position) if before else board.cells(position))
        draw = self.code.function("diagram") or str
        try:
            return str(draw(position.position))
        except USER_ERRORS as error:
            raise self.code.blame(error, draw) from error

    def identify(self, position: Node) -> int:
        """With no `key` of the user's, a node's own key depends on its moves. Its diagram does not."""
        if _functions(self.source).key or " at 0x" in (diagram := self.diagram(position)):  # an address is no diagram
            return super().identify(position)
        return stable_hash(f"{position.turn} {diagram}")

    def cells_of(self, position: Node) -> bytes:
        cells = position.rules.lookups.cells
        assert cells
        try:
            return cells.read(position.position)
        except InputError as error:
            raise position.located(error) from error.__cause__

    def notation(self) -> MoveLists:
        return MoveLists(self)

    def opening_kind(self) -> str:
        return "openings" if _functions(self.source).key else "opening move orders"

    def check_ready(self) -> None:
        with self.running():
            refuse_chance(self.start(), USUAL_DEFAULTS.max_plies)

    def problems(self, evaluation: Evaluation, max_plies: int) -> Iterator[Problem]:
        with self.running():
            tables = evaluation.tables if evaluation.has_arrays() else ()
            arrays = {
                table.name: [(place % 7 - 3) / 10 for place in range(table.size * table.phases)] for table in tables
            }
            weights = evaluation.scaled(evaluation.trial_weights() | arrays).row()
            warnings = list(check_random_games(self.start(), weights, max_plies))
            leads: list[Callable[[Node], int]] = [lambda node: node.evaluate(weights)]
            if self.grid_table:
                leads.append(self.fixed_board().lead)
            warnings += check_result(random_games(self), leads)
            return iter([*(Problem(text, fatal=False) for text in warnings), *grid_problems(self)])


class PythonSearch(OurSearch):
    def new_engine(self, weights: Weights, search: SearchSettings, seed: int = 1) -> Engine[Any]:
        if weights.entries:  # which are looked up with no test of their number
            weights = weights._replace(entries=padded(weights.entries, self.evaluation.tables))
        return ShallowEngine(weights, search, seed) if is_shallow(search) else Engine(weights, search, seed)


@cache
def _functions(source: PythonSource) -> RuleFunctions:
    if source.has_arrays():
        evaluation = ArrayValueFunction(source.code, [term.name for term in source.own_terms], source.own_tables)
        rules = {name: function for name, function in source.rule_functions().items() if name != "cells"}
        lookups = Lookups(source.code, ())
        return RuleFunctions(
            source.code, **rules, key=source.code.function("key"), evaluation=evaluation, lookups=lookups
        )
    return with_evaluation(source.code, source.rule_functions(), source.own_terms, source.own_tables, ArrayCells)
