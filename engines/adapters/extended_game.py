"""A shipped game with terms that a user has added. Its rules and search are the same, but run as plain Python."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from plytune.engines import interface
from plytune.engines.adapters.evaluation import Evaluation
from plytune.engines.adapters.searched_game import SearchedGame
from plytune.engines.adapters.views import VIEWS
from plytune.engines.errors import InputError
from plytune.engines.game import Game, MatchDefaults, Term
from plytune.engines.kernels import RULES, interprets


class Extended(NamedTuple):
    inner: Any
    turn: int
    own_value: Callable[[Any, list[int]], int]


@dataclass(frozen=True, kw_only=True)
class ExtendedGame(SearchedGame):
    terms_file: str
    base: Game[Any] = field(metadata={"internal": True})

    code_option = "terms_file"

    @property
    def name(self) -> str:
        return self.base.name

    @property
    def sides(self) -> tuple[str, str]:  # type: ignore[override]
        return self.base.sides

    @property
    def terms(self) -> tuple[Term, ...]:
        *shipped, noise = self.base.terms
        return (*shipped, *self.own_terms, noise)

    @property
    def defaults(self) -> MatchDefaults:
        return self.base.defaults._replace(depth=2)

    def options(self) -> dict[str, Any]:
        return self.base.options() | super().options()

    def plain(self) -> Game[Any]:
        return self.base

    def shipped_weights_file(self) -> Path:
        return self.base.shipped_weights_file()

    def start(self) -> Extended:
        return self._extended(self.base.start())

    def parse_position(self, text: str) -> Extended:
        return self._extended(self.base.parse_position(text))

    def position_text(self, position: Extended) -> str:
        return self.base.position_text(position.inner)

    def move_text(self, position: Extended, move: int) -> str:
        return self.base.move_text(position.inner, move)

    def diagram(self, position: Extended) -> str:
        return self.base.diagram(position.inner)

    def _extended(self, inner: Any) -> Extended:
        return Extended(inner, inner.turn, _own_value(self))


@cache
def _own_value(game: ExtendedGame) -> Callable[[Any, list[int]], int]:
    evaluation = Evaluation(game.code, [term.name for term in game.own_terms], first=len(game.base.terms) - 1)
    view = partial(VIEWS[game.name], game.base)

    def own_value(inner: Any, weights: list[int]) -> int:
        try:
            return evaluation(view(inner), weights)
        except InputError as error:
            raise InputError(f"{error}\n  In the position {game.base.position_text(inner)}") from error.__cause__

    return own_value


def _as_inner(rule: Callable[..., Any], position: Extended, *arguments: object) -> Any:
    return rule(position.inner, *arguments)


for _rule in RULES:
    interprets(_rule, Extended)(partial(_as_inner, _rule))


@interprets(interface.play, Extended)
def extended_play(position: Extended, move: int) -> Extended:
    inner = interface.play(position.inner, move)
    return Extended(inner, inner.turn, position.own_value)


@interprets(interface.evaluate, Extended)
def extended_value(position: Extended, weights: list[int]) -> int:
    return interface.evaluate(position.inner, weights) + position.own_value(position.inner, weights)
