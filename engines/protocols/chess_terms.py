"""Chess with an evaluation that a user has written in Python. It can be fitted, and our own search plays it."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from plytune.engines.base.game import MatchDefaults
from plytune.engines.protocols.chess_game import ChessRules
from plytune.engines.protocols.uci_player import chess_module
from plytune.engines.user.evaluation import Evaluation
from plytune.engines.user.game import UserRules
from plytune.engines.user.lookups import Lookups


@dataclass(frozen=True, kw_only=True)
class ChessWithTerms(ChessRules, UserRules):
    terms_file: str

    name = "chess"
    code_option = "terms_file"

    @property
    def defaults(self) -> MatchDefaults:
        return super().defaults._replace(depth=1, max_plies=120)  # python-chess is slow to search

    def own_position(self, position: Any) -> Any:
        return chess_module("search").SearchedPosition(position.board, *_functions(self))

    def scene(self) -> None:
        return None


@cache
def _functions(game: ChessWithTerms) -> tuple[Evaluation, Lookups]:
    return Evaluation(game.code, [term.name for term in game.own_terms]), Lookups(game.code, game.own_tables)
