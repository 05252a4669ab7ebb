"""Chess with an evaluation that a user has written in Python. It can be fitted, and our own search plays it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any

from plytune.engines.chess.game import ChessRules
from plytune.engines.chess.uci import chess_module
from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.game.game import Game
from plytune.engines.game.our_search import OurSearch
from plytune.engines.user.lookups import Lookups, reads_arrays
from plytune.engines.user.sources import SearchedSource
from plytune.engines.user.value_function import ValueFunction


@dataclass(frozen=True, kw_only=True)
class ChessTermsSource(SearchedSource):
    terms_file: str

    name = "chess"
    code_option = "terms_file"

    def composed(self) -> Game:
        rules = ChessRules()
        evaluation = ChessTerms(*self._parameters(), source=self)
        # python-chess is slow to search.
        defaults = self._defaults()._replace(depth=1, max_plies=120, opening_plies=6, referee_margin=150)
        return Game(self, rules, evaluation, ChessSearch(self.label, rules, evaluation), defaults)


@dataclass(frozen=True, kw_only=True)
class ChessTerms(Evaluation):
    source: ChessTermsSource

    def attached(self, position: Any) -> Any:
        return chess_module("search").SearchedPosition(position.board, *_functions(self.source))

    def has_arrays(self) -> bool:
        return reads_arrays(self.source.code, self.source.own_tables)


class ChessSearch(OurSearch):
    signature_games = None  # which would need python-chess wherever a folder is opened


@cache
def _functions(source: ChessTermsSource) -> tuple[ValueFunction, Lookups]:
    names = [term.name for term in source.own_terms]
    return ValueFunction(source.code, names, wrap=_remembering), Lookups(source.code, source.own_tables)


def _remembering(features: Callable[..., Any]) -> Callable[..., Any]:
    """A user's `features` that keeps its last answer. A fit asks about one board once for each weight."""
    last: tuple[object, object] = None, None

    @wraps(features)
    def remembered(board: object, *seat: int) -> object:
        nonlocal last
        known = last
        if known[0] is not board:  # our boards are never changed
            known = last = board, features(board, *seat)
        return known[1]

    return remembered
