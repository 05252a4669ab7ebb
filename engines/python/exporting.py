"""What the exported agent of a Python game is made from, which of our code it needs, and how it is tried."""

import random
from collections.abc import Sequence
from typing import Any

from plytune.engines.evaluation.tables import Table
from plytune.engines.game.game import AgentSource, Trial
from plytune.engines.python.arrays import ArrayValueFunction
from plytune.engines.python.keys import move_text
from plytune.engines.python.nodes import first_node
from plytune.engines.python.rule_functions import RuleFunctions
from plytune.engines.user.sources import SearchedSource, imported_libraries

TRIAL_PLIES, TRIAL_POSITIONS = 200, 6


def python_agent(source: SearchedSource, values: dict[str, str], functions: RuleFunctions) -> AgentSource:
    """`values` are the constants that hold the game. This runs the user's code."""
    has_arrays = isinstance(functions.evaluation, ArrayValueFunction)
    return AgentSource(
        "plytune.engines.python.agent",
        values | {"READS_ARRAYS": str(has_arrays)},
        _ugi_trial(functions),
        libraries=imported_libraries(source) | ({"numpy"} if has_arrays else set()),
        facts=_facts(functions, source.own_tables) | {"READS_ARRAYS": has_arrays},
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
        "Node: self.rules.key": bool(functions.key),
        "Lookups: self.cells": bool(lookups.cells),
        "Lookups: self.function": bool(lookups.function),
        "Lookups: self.phase_function": bool(lookups.phase_function),
        "ValueFunction: is_linear": functions.evaluation.is_linear,
        "ValueFunction: self.is_linear": functions.evaluation.is_linear,
        "grid.is_shapeless": any(grid.is_shapeless for grid in grids),
        "grid.shapes": any(grid.shapes for grid in grids),
    }
    if not (lookups.cells and lookups.function):
        facts["Lookups: table.grid"] = bool(lookups.cells)
    return facts


def _ugi_trial(functions: RuleFunctions) -> Trial:
    """Positions from all through a random game, in each of which the agent must give a legal move."""
    chance, node = random.Random(1), first_node(functions)
    positions = []
    while node.legal() and node.ply < TRIAL_PLIES:
        positions.append(node)
        node = node.play(chance.choice(list(node.legal())))
    tried = positions[:: 1 + len(positions) // TRIAL_POSITIONS]
    commands = "".join(f"position startpos moves {node.line()}\ngo depth 2 nodes 100\n" for node in tried)
    answers = [{f"bestmove {move_text(move)}" for move in node.legal().values()} for node in tried]
    return Trial(("exported_agent.py",), commands, answers)
