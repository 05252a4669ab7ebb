"""A checkers agent. A host program imports it and calls makeMove, introduce, nickname and staticValue.

A state is [board, 'black' or 'red']. A board is 8 lists of 8 of ' ', 'b', 'r', 'B' and 'R'; capitals are kings.
Black starts on rows 0-2, moves down and moves first.
"""

import gc
from typing import Any

from plytune.engines.checkers.game import Checkers
from plytune.engines.checkers.grid import Grid, State, pieces_from_grid
from plytune.engines.checkers.protocol import CheckersAgent, timed_search
from plytune.engines.checkers.rules import BLACK, START, Board
from plytune.engines.search.compiled_engine import CompiledEngine
from plytune.engines.search.engine import Engine

NAME = "Darwin Doublejump"
AUTHOR = "plytune"
DEPTH = 64  # plies at most; maxPly and maxTime may stop the search sooner
SEARCH = dict[str, int]()  # further settings, such as {"selective": False}
SEED = 1  # of the evaluation's noise, the choice between equal moves, and the comments
RESIGN = False  # whether to give up a hopeless game
TABLE_MB = 16
WEIGHTS = Checkers.evaluation.tuned_weights()

ENGINE: Engine[Board] = CompiledEngine(
    START, Checkers.evaluation.scaled(WEIGHTS), timed_search(DEPTH, TABLE_MB, SEARCH), SEED
)
AGENT = CheckersAgent(ENGINE, SEED, SEARCH.get("selective"))

# What is slow the first time happens now, and not on the host's clock.
ENGINE.static_value(START)
gc.collect()


def makeMove(state: State, maxPly: int, maxTime: float) -> list[Any]:
    """[newState, comment, stats], within `maxTime` milliseconds and `maxPly` plies (-1 is no limit)."""
    return AGENT.answer(state, maxPly, maxTime, may_resign=RESIGN)


def introduce() -> str:
    return f"I am {NAME}, a checkers player by {AUTHOR}."


def nickname() -> str:
    return NAME.split()[0]


def staticValue(board: Grid) -> float:
    """The value that the search gives this board at a leaf. Above 0 is good for black."""
    return ENGINE.static_value(Board(*pieces_from_grid(board), turn=BLACK, quiet_plies=0))
