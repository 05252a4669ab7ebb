"""Playing as a guest in someone else's program, which shows us a position and wants a move."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.game.history import GameHistory
from plytune.engines.support.errors import InputError, shorten

Choice = Callable[[GameHistory], int]  # gives a legal move in the present position


class Guest(ABC):
    """Translates between another program's positions and moves, and ours."""

    @abstractmethod
    def answer(self, position: Any, choose: Choice) -> Any:
        """The move that `choose` picks in this position. Raises InputError if the game is over."""


class TextGuest(Guest):
    """Positions and moves are text, as for `plytune analyse`."""

    def __init__(self, rules: BasicRules[Any], running: Callable[[], AbstractContextManager[None]]) -> None:
        self._rules, self._running = rules, running

    def answer(self, position: Any, choose: Choice) -> str:
        if not isinstance(position, str):
            raise InputError(f"a position of {self._rules.label} must be text, not {shorten(repr(position))}")
        with self._running():
            board = self._rules.parse_position(position)
            if not self._rules.moves(board):
                raise InputError("the game is over, so there is no move to make")
            return self._rules.move_text(board, choose(GameHistory(board)))
