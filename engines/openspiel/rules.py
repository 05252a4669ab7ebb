"""A game of OpenSpiel as the functions of a Python game."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from plytune.engines.openspiel.cells import Planes
from plytune.engines.openspiel.plain_cells import PlainCells
from plytune.engines.python.rule_functions import Functions

Reading = Planes | PlainCells  # of an observation, as cells


def spiel_functions(game: Any, reading: Reading | None, each_side: bool) -> Functions:
    """With a `reading`, there is also a function `cells`. OpenSpiel's chance is the player -1, as ours is."""
    players = game.num_players()

    def legal_moves(state: Any) -> Any:
        return state.legal_actions()

    def result(state: Any) -> Any:
        return _result(state.returns()) if state.is_terminal() else None

    def probability(state: Any, outcome: int) -> float:
        return _probabilities(state)[outcome]

    def score(state: Any) -> Any:
        return state.returns()[0]

    functions: dict[str, Callable[..., Any]] = {
        "start": game.new_initial_state,
        "legal_moves": legal_moves,
        "play": lambda state, action: state.child(action),
        "turn": lambda state: state.current_player(),
        "result": result,
        "probability": probability,
    }
    if players == 1:
        functions["score"] = score
    if reading:
        functions["cells"] = reading.cells_function(each_side)
    return functions


@lru_cache(maxsize=16)  # a state is asked about each of its outcomes in turn
def _probabilities(state: Any) -> dict[int, float]:
    return dict(state.chance_outcomes())


def _result(returns: Sequence[float]) -> float | Sequence[float]:
    if len(returns) == 2:
        return (returns[0] > returns[1]) - (returns[0] < returns[1])
    return returns if len(returns) > 2 else returns[0]
