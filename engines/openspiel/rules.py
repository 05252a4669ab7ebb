"""A game of OpenSpiel as the functions of a Python game."""

from collections.abc import Callable, Sequence
from typing import Any

from plytune.engines.openspiel.cells import Planes
from plytune.engines.python.rule_functions import Functions


def spiel_functions(game: Any, planes: Planes | None, each_side: bool) -> Functions:
    """With `planes`, there is also a function `cells`."""
    functions: dict[str, Callable[..., Any]] = {
        "start": game.new_initial_state,
        "legal_moves": lambda state: state.legal_actions(),
        "play": lambda state, action: state.child(action),
        "turn": lambda state: state.current_player(),
        "result": lambda state: _winner(state.returns()) if state.is_terminal() else None,
    }
    if planes:
        functions["cells"] = planes.cells_function(each_side)
    return functions


def _winner(returns: Sequence[float]) -> int:
    return (returns[0] > returns[1]) - (returns[0] < returns[1])
