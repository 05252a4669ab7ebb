"""Your own terms, which are added to the game's evaluation, and choose_move for positions and moves as text."""

from functools import cache
from typing import TYPE_CHECKING, Any

from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import Term
from plytune.engines.kernels.interface import Position, evaluate, table_entries
from plytune.engines.kernels.marks import clock_ns, implements
from plytune.engines.search.engine import Engine
from plytune.engines.support.errors import InputError
from plytune.engines.terms.additions import Additions, with_additions
from plytune.engines.user.embedded import load_embedded, move_time_ms, timed_settings

if TYPE_CHECKING:  # this module runs only inside an exported agent, which has these constants at its top
    from plytune.engines.python.agent import DEPTH, SEARCH, SEED, WEIGHTS

MAIN_FILE = "terms.py"
SOURCES: dict[str, str] = {}
OWN_TERMS: tuple[Term, ...] = ()
OWN_TABLES: tuple[Table, ...] = ()
GAME_RULES: Any = None

ADDITIONS = Additions(GAME_RULES, load_embedded(MAIN_FILE, SOURCES), OWN_TERMS, OWN_TABLES)
type(GAME_RULES).evaluation = with_additions(GAME_RULES.evaluation, OWN_TERMS, OWN_TABLES)
built_in_value, built_in_entries = evaluate, table_entries


@implements(evaluate, Position)
def value_with_own_terms(position: Position, weights: list[int]) -> int:
    return built_in_value(position, weights) + ADDITIONS.value(position, weights)


@implements(table_entries, Position)
def entries_with_own_tables(position: Position, entries: list[int]) -> int:
    return ADDITIONS.entries(position, entries, built_in_entries(position, entries))


@cache
def text_engine() -> Engine[Position]:
    return Engine(GAME_RULES.evaluation.scaled(WEIGHTS), timed_settings(DEPTH, SEARCH), SEED)


def choose_move(position: str, seconds: float | None = None) -> str:
    """A move within this time. The position and the move are written as for `plytune analyse`."""
    deadline = clock_ns() + move_time_ms(seconds, DEPTH, SEARCH) * 1e6
    board = GAME_RULES.parse_position(position)
    move = text_engine().think(board, time_ms=max((deadline - clock_ns()) / 1e6, 1e-6)).move
    if move is None:
        raise InputError("the game is over, so there is no move to make")
    return str(GAME_RULES.move_text(board, move))
