"""An agent for your own game. Import it and call choose_move(position, seconds), or run it as a UGI engine.

`rules` is the copy of your game in this file.
"""

import gc
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import NOISE, Term
from plytune.engines.kernels.marks import clock_ns
from plytune.engines.python.arrays import with_arrays
from plytune.engines.python.following import FollowedGame, is_copy, line_to
from plytune.engines.python.nodes import Node
from plytune.engines.python.rule_functions import users_rules, with_evaluation
from plytune.engines.python.ugi import claim_stdout, serve
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import NEVER
from plytune.engines.support.errors import InputError
from plytune.engines.user.embedded import load_embedded, move_time_ms, timed_settings
from plytune.engines.user.module import UserModule

NAME = "Darwin"
AUTHOR = "plytune"
DEPTH = 64  # plies at most; the time may stop the search sooner
SEARCH = dict[str, int]()  # further settings, such as {"nodes": 5000}
SEED = 1  # of the evaluation's noise, and the choice between equal moves
WEIGHTS = dict[str, Any]()
OPTIONS = dict[str, Any]()  # the keyword arguments of your `start`
PLAYERS = 2
MAIN_FILE = "game.py"
SOURCES: dict[str, str] = {}
OWN_TERMS: tuple[Term, ...] = ()
OWN_TABLES: tuple[Table, ...] = ()
ADDED_TERMS: tuple[Term, ...] = ()  # that plytune adds to your own
SEARCH_WEIGHTS: tuple[Term, ...] = ()
LEFT_OUT: tuple[str, ...] = ()  # the settings whose code is not in this file
ADDED_RULES: dict[str, Callable[..., Any]] = {}  # in place of those of the file
READS_ARRAYS = False


@cache
def game_for(module_name: str) -> FollowedGame:
    """The game on the module of a position, if that is your own copy of the rules. Two copies have unequal enums."""
    home = sys.modules.get(module_name)
    code = UserModule(home, Path(home.__file__ or MAIN_FILE)) if home and is_copy(home, rules) else CODE
    evaluated = with_arrays if READS_ARRAYS else with_evaluation
    return FollowedGame(evaluated(code, ADDED_RULES or users_rules(code, OPTIONS), OWN_TERMS, OWN_TABLES, PLAYERS))


def choose_move(position: Any, seconds: float | None = None, depth: int = 0, nodes: int = 0) -> Any:
    """A legal move within this time. One ply is always searched. `depth` and `nodes` are further limits."""
    depth = min(depth or DEPTH, DEPTH)
    settings = SEARCH | {"nodes": nodes} if nodes else SEARCH
    deadline = clock_ns() + move_time_ms(seconds, depth, settings) * 1e6

    def search(root: Node) -> Any:
        if game.is_new:
            ENGINE.new_game()
        ENGINE.searcher.node_limit = settings.get("nodes") or NEVER
        time_ms = max((deadline - clock_ns()) / 1e6, 1e-6)
        return ENGINE.think(root, line_to(root, root.reversible)[:-1], depth=depth, time_ms=time_ms).move

    was_collecting = gc.isenabled()
    gc.disable()  # a collection could pause us past the deadline
    try:
        game = game_for(type(position).__module__)
        return game.answer(position, search)
    finally:
        if was_collecting:
            gc.enable()


if any(map(SEARCH.get, LEFT_OUT)):
    raise InputError(f"to use {' or '.join(LEFT_OUT)}, export the player again with that setting")
if __name__ == "__main__":
    claim_stdout()
CODE = load_embedded(MAIN_FILE, SOURCES)
rules = CODE.module
vars(rules).update(ADDED_RULES | vars(rules))
EVALUATION = Evaluation(MAIN_FILE, (*OWN_TERMS, *ADDED_TERMS, NOISE), OWN_TABLES, SEARCH_WEIGHTS)
ENGINE: Engine[Node] = Engine(EVALUATION.scaled(WEIGHTS), timed_settings(DEPTH, SEARCH), SEED)
AGENT = game_for(rules.__name__)  # made now, and not on a move's time
if __name__ == "__main__":
    serve(AGENT.functions, choose_move, NAME, AUTHOR, PLAYERS)
