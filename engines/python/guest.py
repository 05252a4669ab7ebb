"""Playing in a user's own program, whose positions come from its own copy of the rules."""

import copy
import io
import pickle
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from types import ModuleType
from typing import Any

from plytune.engines.game.guest import Choice, Guest
from plytune.engines.game.history import GameHistory
from plytune.engines.python.following import FollowedGame, is_copy, line_to
from plytune.engines.python.keys import move_text
from plytune.engines.python.nodes import Node
from plytune.engines.python.rule_functions import RuleFunctions, users_rules
from plytune.engines.user.module import UserModule


class PythonGuest(Guest):
    """We run a copy of the user's file, so the two sides' classes are not the same, and their enums are unequal."""

    def __init__(
        self, functions: RuleFunctions, options: Mapping[str, Any], running: Callable[[], AbstractContextManager[None]]
    ) -> None:
        self._code, self._options, self._running = functions.code, options, running
        self._game = FollowedGame(functions, self._with_our_classes)
        self._history = GameHistory(self._game.last)
        self._home: ModuleType | None = None

    def answer(self, position: Any, choose: Choice) -> Any:
        home = self._home = self._home_of(position)  # now, since the running game hides the user's modules
        with self._running():
            move = self._game.answer(position, lambda node: choose(self._history_to(node)))
        if home is None or isinstance(move, int | str):
            return move
        theirs = users_rules(UserModule(home, Path(self._code.name)), self._options)["legal_moves"](position)
        return next(one for one in theirs if move_text(one) == move_text(move))

    def _history_to(self, node: Node) -> GameHistory:
        if self._game.is_new:
            self._history = GameHistory(line_to(node, node.ply)[0])
        for later in line_to(node, node.ply - len(self._history.moves))[1:]:
            self._history.add(later.move)
        return self._history

    def _home_of(self, position: Any) -> ModuleType | None:
        """The user's own copy of the rules, if we can find it."""
        names = type(position).__module__, Path(self._code.name).stem
        modules = (sys.modules.get(name) for name in names)
        return next((module for module in modules if module and is_copy(module, self._code.module)), None)

    def _with_our_classes(self, position: Any) -> Any:
        """A copy of a position, in which each class of the user's is replaced by ours of the same name."""
        home, ours = self._home and self._home.__name__, self._code.module
        classes: list[type] = []

        class Writer(pickle.Pickler):
            def persistent_id(self, value: Any) -> int | None:
                if not isinstance(value, type):
                    return None
                # While the game runs, the names of its other modules lead to our copies.
                module = ours if value.__module__ == home else sys.modules.get(value.__module__)
                classes.append(getattr(module, value.__qualname__, value))
                return len(classes) - 1

        class Reader(pickle.Unpickler):
            def persistent_load(self, number: int) -> type:
                return classes[number]

        written = io.BytesIO()
        try:
            Writer(written).dump(position)
        except (pickle.PicklingError, TypeError, AttributeError):
            return copy.deepcopy(position)
        return Reader(io.BytesIO(written.getvalue())).load()
