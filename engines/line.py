"""A game that goes one move at a time: with an outside agent, in the browser, or as it is read back."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from plytune.engines.endings import UNFINISHED, ending_of, result_by_rules
from plytune.engines.errors import InputError
from plytune.engines.game import Game
from plytune.engines.interface import play, reversible_plies
from plytune.engines.searcher import NEVER, Searcher, remember


class Line:
    def __init__(self, game: Game[Any], start: Any = None, max_plies: int = NEVER) -> None:
        """A `start` of None is the game's own."""
        self.game = game
        self.positions: list[Any] = [game.start() if start is None else start]
        self.moves: list[int] = []
        self._max_plies, self._memory = max_plies, Searcher()
        self.ending = ending_of(self._memory, self.present, max_plies)

    def add(self, move: int) -> None:
        """A legal move."""
        remember(self._memory, self.present)
        self.positions.append(play(self.present, move))
        self.moves.append(move)
        self.ending = ending_of(self._memory, self.present, self._max_plies - len(self.moves))

    @property
    def present(self) -> Any:
        return self.positions[-1]

    @property
    def earlier(self) -> list[Any]:
        """The positions that could still arise again."""
        return self.positions[-1 - reversible_plies(self.present) : -1]

    @property
    def over(self) -> bool:
        return self.ending != UNFINISHED

    @property
    def result(self) -> int:
        """By the rules alone: 1, 0 or -1 for the side that starts the game."""
        return result_by_rules(self.present, self.ending)

    @property
    def winner(self) -> int | None:
        return {1: 0, 0: None, -1: 1}[self.result]


def read_line(game: Game[Any], start: str | None, texts: Iterable[str]) -> Line:
    """From a position's text, if there is one. Raises InputError at a move that is illegal, or comes after the end."""
    line = Line(game, game.parse_position(start) if start else None)
    for ply, text in enumerate(texts, start=1):
        try:
            if line.over:
                raise InputError("the game is already over")
            line.add(_parse_move(game, line.present, text))
        except InputError as error:
            raise InputError(f"ply {ply}: {error}") from None
    return line


@lru_cache(maxsize=20_000)  # a page sends every move of its game again with each later one
def _parse_move(game: Game[Any], position: Any, text: str) -> int:
    return game.parse_move(position, text)
