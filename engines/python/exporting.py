"""What the exported agent of a Python game is made from, which of our code it needs, and how it is tried."""

import random
from collections.abc import Sequence
from typing import Any

from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import SCORE_SO_FAR
from plytune.engines.game.game import AgentSource, Trial
from plytune.engines.python.arrays import ArrayValueFunction
from plytune.engines.python.keys import move_text
from plytune.engines.python.nodes import first_node
from plytune.engines.python.rule_functions import RuleFunctions
from plytune.engines.ugi.dialect import position_words
from plytune.engines.user.sources import SearchedSource, imported_libraries

TRIAL_PLIES, TRIAL_POSITIONS = 200, 6


def python_agent(
    source: SearchedSource, values: dict[str, str], functions: RuleFunctions, has_chance: bool
) -> AgentSource:
    """`values` are the constants that hold the game. This runs the user's code."""
    has_arrays = isinstance(functions.evaluation, ArrayValueFunction)
    added_terms = (SCORE_SO_FAR._replace(meaning=""),) if functions.players == 1 else ()
    facts = _facts(functions, source.own_tables) | _seat_facts(functions) | _chance_facts(functions, has_chance)
    return AgentSource(
        "plytune.engines.python.agent",
        values
        | {"READS_ARRAYS": str(has_arrays), "PLAYERS": str(functions.players), "ADDED_TERMS": ascii(added_terms)},
        _ugi_trial(functions),
        libraries=imported_libraries(source) | ({"numpy"} if has_arrays else set()),
        facts=facts | {"READS_ARRAYS": has_arrays},
    )


def _facts(functions: RuleFunctions, tables: Sequence[Table]) -> dict[str, Any]:
    """Which parts of the protocol the game uses, as the conditions in our code that ask for them."""
    lookups, grids = functions.lookups, [table.grid for table in tables if table.grid]
    facts = {
        "first_node: rules.undo": bool(functions.undo),
        "users_rules: undo": bool(functions.undo),
        "Cells: self.grid.is_shapeless": any(grid.is_shapeless for grid in grids),
        "game_for: ADDED_RULES": False,
        "Node: rules.key": bool(functions.key),
        "Lookups: self.cells": bool(lookups.cells),
        "Lookups: self.function": bool(lookups.function),
        "Lookups: self.phase_function": bool(lookups.phase_function),
        "ValueFunction: is_linear": functions.evaluation.is_linear,
        "ValueFunction: self.is_linear": functions.evaluation.is_linear,
        "ValueFunction: evaluate" if functions.evaluation.is_linear else "ValueFunction: features": None,
        "ValueFunction: first": 0,
        "Lookups: own_phase": bool(lookups.phase_function),
        "HIDDEN_CHANCE": "the same moves led to another position a second time",
        "grid.is_shapeless": any(grid.is_shapeless for grid in grids),
        "grid.shapes": any(grid.shapes for grid in grids),
    }
    if not (lookups.cells and lookups.function):
        facts["Lookups: table.grid"] = bool(lookups.cells)
    return facts


def _seat_facts(functions: RuleFunctions) -> dict[str, Any]:
    """How many play, and which of the user's functions ask for a seat."""
    players, lookups = functions.players, functions.lookups
    readers = ("Node: rules.players", "Node: self.rules.players", "Node: players", "RuleFunctions: self.players")
    facts: dict[str, Any] = dict.fromkeys(
        (*readers, "response_to: players", "with_evaluation: players", "player_count()"), players
    )
    seat_takers: dict[str, Any] = {"ValueFunction": functions.evaluation, "Lookups": lookups, "Cells": lookups.cells}
    for name, taker in seat_takers.items():
        takes_seat = bool(taker and taker.takes_seat)
        facts |= {f"{name}: takes_seat()": takes_seat, f"{name}: self.takes_seat": takes_seat}
    for reader in ("Node: evaluation.takes_seat", "ValueFunction: is_for_seat"):
        facts[reader] = functions.evaluation.takes_seat
    if players <= 2:
        facts |= {"self.viewer": 0, "parent.viewer": 0}
    return facts


def _chance_facts(functions: RuleFunctions, has_chance: bool) -> dict[str, Any]:
    facts: dict[str, Any] = {"Node: self.rules.probability": bool(functions.probability)}
    if not has_chance:
        facts |= {"is_chance()": False, "node.is_chance()": False, "find_best_move: searcher.win_value": 0}
    if not functions.has_set_up:
        readers = ("rules.has_set_up", "self.rules.has_set_up", "self.has_set_up", "takes_random()")
        facts |= dict.fromkeys(readers, False)
    return facts


def _ugi_trial(functions: RuleFunctions) -> Trial:
    """Positions from all through a random game, in each of which the agent must give a legal move."""
    chance, node = random.Random(1), first_node(functions)
    positions = []
    while node.legal() and node.ply < TRIAL_PLIES:
        if not node.is_chance():
            positions.append(node)
        node = node.play(chance.choice(list(node.legal())))
    tried = positions[:: 1 + len(positions) // TRIAL_POSITIONS]
    described = (position_words(node.line().split(), functions.has_set_up) for node in tried)
    commands = "".join(f"position {words}\ngo depth 2 nodes 100\n" for words in described)
    answers = [{f"bestmove {move_text(move)}" for move in node.legal().values()} for node in tried]
    return Trial(("exported_agent.py",), commands, answers)
