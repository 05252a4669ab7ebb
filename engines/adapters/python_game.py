"""A game that a user has written as plain Python functions. docs/own-game.md gives the protocol."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from plytune.engines.adapters.evaluation import Evaluation
from plytune.engines.adapters.nodes import Node, RuleFunctions, move_text
from plytune.engines.adapters.outside_game import Conditions, Problem
from plytune.engines.adapters.protocol_check import protocol_problems
from plytune.engines.adapters.searched_game import START, SearchedGame
from plytune.engines.adapters.user_code import USER_ERRORS

PROTOCOL = ("start()", "legal_moves(position)", "play(position, move)", "turn(position)", "result(position)")


@dataclass(frozen=True, kw_only=True)
class PythonGame(SearchedGame):
    file: str

    name = "python"
    code_option = "file"

    def rules(self) -> RuleFunctions:
        start, legal_moves, play, turn, result = map(self.code.needed, PROTOCOL)
        return RuleFunctions(
            self.code, start, legal_moves, play, turn, result, self.code.function("key"), self.evaluation()
        )

    def evaluation(self) -> Evaluation:
        return Evaluation(self.code, [term.name for term in self.own_terms])

    def start(self) -> Node:
        return Node(_rules(self))

    def position_text(self, position: Node) -> str:
        return position.line() or START

    def move_text(self, position: Node, move: int) -> str:
        return move_text(position.legal()[move])

    def diagram(self, position: Node) -> str:
        draw = self.code.function("diagram") or str
        try:
            return str(draw(position.position))
        except USER_ERRORS as error:
            raise self.code.blame(error, draw) from error

    def problems(self, conditions: Conditions, ranges: Mapping[str, tuple[float, float]]) -> Iterator[Problem]:
        with self.running():
            return iter(list(protocol_problems(self.start(), self.scaled(self.busy_weights()), conditions.max_plies)))


@cache
def _rules(game: PythonGame) -> RuleFunctions:
    return game.rules()
