"""A game that a user has written as ordinary Python functions. docs/reference/protocols.md gives the protocol."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from plytune.engines.base.game import AgentSource, Problem, Ranges
from plytune.engines.base.rules import OurSearch
from plytune.engines.core.errors import InputError
from plytune.engines.core.hashing import stable_hash
from plytune.engines.core.tables import padded
from plytune.engines.core.weights import Weights
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.user.array_cells import ArrayCells
from plytune.engines.user.arrays import ArrayEvaluation, reads_arrays
from plytune.engines.user.embedding import embedded_values
from plytune.engines.user.game import START, UserRules
from plytune.engines.user.grid_check import grid_problems
from plytune.engines.user.lookups import Lookups
from plytune.engines.user.module import USER_ERRORS
from plytune.engines.user.move_lists import MoveLists
from plytune.engines.user.nodes import RESULT_RULE, Node, RuleFunctions, move_text
from plytune.engines.user.python_check import check_random_games, check_result, refuse_chance
from plytune.engines.user.random_games import random_games
from plytune.engines.user.rule_functions import Functions, users_rules, with_evaluation
from plytune.engines.user.shallow_search import ShallowEngine, is_shallow


@dataclass(frozen=True, kw_only=True)
class PythonGame(UserRules):
    file: str
    """The Python file with the rules and the features."""

    name = "python"
    result_rule = f"result must return {RESULT_RULE}."
    is_drawn_from_cells = True  # if it has a grid, and no `diagram`

    def rule_functions(self) -> Functions:
        return users_rules(self.code)

    def has_arrays(self) -> bool:
        self.rule_functions()  # which finds out whether its functions are methods
        return reads_arrays(self.code, self.own_tables)

    def start(self) -> Node:
        return _functions(self).first_node()

    @property
    def chooser(self) -> "PythonSearch":
        return PythonSearch(self.label, self)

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
        if _functions(self).key or " at 0x" in (diagram := self.diagram(position)):  # an address is no diagram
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

    def agent_source(self) -> AgentSource:
        return AgentSource("plytune.engines.user.agent", embedded_values(self))

    def opening_kind(self) -> str:
        return "openings" if _functions(self).key else "opening move orders"

    def check_ready(self) -> None:
        with self.running():
            refuse_chance(self.start(), self.defaults.max_plies)

    def problems(self, search: SearchSettings, max_plies: int, ranges: Ranges) -> Iterator[Problem]:
        with self.running():
            tables = self.own_tables if self.has_arrays() else ()
            arrays = {
                table.name: [(place % 7 - 3) / 10 for place in range(table.size * table.phases)] for table in tables
            }
            weights = self.scaled(self.trial_weights() | arrays).row()
            warnings = list(check_random_games(self.start(), weights, max_plies))
            leads: list[Callable[[Node], int]] = [lambda node: node.evaluate(weights)]
            if self.grid_table:
                leads.append(self.fixed_board().lead)
            warnings += check_result(random_games(self), leads)
            return iter([*(Problem(text, fatal=False) for text in warnings), *grid_problems(self)])


class PythonSearch(OurSearch):
    def new_engine(self, weights: Weights, search: SearchSettings, seed: int = 1) -> Engine[Any]:
        if weights.entries:  # which are looked up with no test of their number
            weights = weights._replace(entries=padded(weights.entries, self.game.tables))
        return ShallowEngine(weights, search, seed) if is_shallow(search) else Engine(weights, search, seed)


@cache
def _functions(game: PythonGame) -> RuleFunctions:
    if game.has_arrays():
        evaluation = ArrayEvaluation(game.code, [term.name for term in game.own_terms], game.own_tables)
        rules = {name: function for name, function in game.rule_functions().items() if name != "cells"}
        lookups = Lookups(game.code, ())
        return RuleFunctions(game.code, **rules, key=game.code.function("key"), evaluation=evaluation, lookups=lookups)
    return with_evaluation(game.code, game.rule_functions(), game.own_terms, game.own_tables, ArrayCells)
