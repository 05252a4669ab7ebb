"""An agent for your own game. Import this file, and call choose_move(position, seconds).

It takes a position of your game, and returns one of its legal moves. `rules` is the copy of your game in this file.
"""

import copy
import gc
import pickle
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from plytune.engines.evaluation.evaluation import Evaluation, renamed_if_taken
from plytune.engines.evaluation.search_weights import DEFAULT_SEARCH_TERMS
from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import NOISE, Term
from plytune.engines.kernels.marks import clock_ns
from plytune.engines.python.nodes import Node, first_node
from plytune.engines.python.rule_functions import RuleFunctions, users_rules, with_evaluation
from plytune.engines.search.engine import Engine
from plytune.engines.support.errors import InputError
from plytune.engines.user.embedded import load_embedded, move_time_ms, timed_settings
from plytune.engines.user.module import UserModule

NAME = "Darwin"
AUTHOR = "plytune"
DEPTH = 64  # plies at most; the time may stop the search sooner
SEARCH = dict[str, int]()  # further settings, such as {"selective": True}
SEED = 1  # of the evaluation's noise, and the choice between equal moves
WEIGHTS = dict[str, Any]()
OPTIONS = dict[str, Any]()  # the keyword arguments of your `start`
MAIN_FILE = "game.py"
SOURCES: dict[str, str] = {}
OWN_TERMS: tuple[Term, ...] = ()
OWN_TABLES: tuple[Table, ...] = ()

MAX_FOLLOWED = 200  # positions that are tried as the continuation of a game


class OwnAgent:
    def __init__(self, code: UserModule) -> None:
        self.functions: RuleFunctions = with_evaluation(code, users_rules(code, OPTIONS), OWN_TERMS, OWN_TABLES)
        self.last = first_node(self.functions)

    def choose(self, position: Any, deadline: int) -> Any:
        root = self.node_of(position)
        if not root.legal():
            raise InputError("the game is over, so there is no move to make")
        earlier: list[Node] = []
        node = root
        while node.parent:
            node = node.parent
            earlier.append(node)
        move = ENGINE.think(root, reversed(earlier), time_ms=max((deadline - clock_ns()) / 1e6, 1e-6)).move
        assert move is not None
        self.last = root.play(move)
        return root.users_move(move)

    def node_of(self, position: Any) -> Node:
        """A position carries no history, so we keep our own: to see repetitions, and to break ties as plytune does."""
        wanted = self.identity(position)
        for node in (self.last, first_node(self.functions)):
            for near in islice(self.until_the_turn_passes(node), MAX_FOLLOWED):
                if self.identity(near.position) == wanted:
                    if node is not self.last:
                        ENGINE.new_game()
                    return near
        ENGINE.new_game()
        return first_node(replace(self.functions, start=lambda: copy.deepcopy(position)))

    def until_the_turn_passes(self, first: Node) -> Iterator[Node]:
        """This position, and those that its mover can bring about."""
        yield first
        waiting = [first]
        for node in waiting:
            for child in map(node.play, node.legal()):
                yield child
                if child.turn == first.turn:
                    waiting.append(child)

    def identity(self, position: Any) -> object:
        """A value that is the same for equal positions, also if their classes come from two copies of the rules."""
        if self.functions.key:
            return repr(self.functions.key(position))
        if isinstance(position, tuple | int | str):
            return position, kinds_in(position)
        try:
            return pickle.dumps(getattr(position, "__dict__", position))
        except (pickle.PicklingError, TypeError, AttributeError):
            return object()


def kinds_in(value: Any) -> object:
    """The names of the classes in a value. They tell apart what compares equal, such as Take(2) and Burn(2)."""
    parts = list(value.items()) if isinstance(value, dict) else value
    if not isinstance(parts, tuple | list | set | frozenset):
        return type(value).__name__
    kinds = [kinds_in(part) for part in parts]
    return type(value).__name__, kinds if isinstance(value, tuple | list) else sorted(map(repr, kinds))


@cache
def agent_for(module_name: str) -> OwnAgent:
    """An agent on the module of a position, if that is your own copy of the rules. Two copies have unequal enums."""
    home = sys.modules.get(module_name)
    is_copy = home and home is not rules and all(hasattr(home, name) for name in vars(rules) if name[0] != "_")
    return OwnAgent(UserModule(home, Path(home.__file__ or MAIN_FILE))) if home and is_copy else AGENT


def choose_move(position: Any, seconds: float | None = None) -> Any:
    """A move within this time. One ply is always searched, however long it takes. None sets no limit but DEPTH."""
    deadline = clock_ns() + round(move_time_ms(seconds, DEPTH, SEARCH) * 1e6)
    was_collecting = gc.isenabled()
    gc.disable()  # a collection could pause us past the deadline
    try:
        return agent_for(type(position).__module__).choose(position, deadline)
    finally:
        if was_collecting:
            gc.enable()


CODE = load_embedded(MAIN_FILE, SOURCES)
rules = CODE.module
SEARCH_WEIGHTS = renamed_if_taken(DEFAULT_SEARCH_TERMS, OWN_TERMS, OWN_TABLES)
EVALUATION = Evaluation(MAIN_FILE, (*OWN_TERMS, NOISE), OWN_TABLES, SEARCH_WEIGHTS)
ENGINE = Engine[Node](EVALUATION.scaled(WEIGHTS), timed_settings(DEPTH, SEARCH), SEED)
AGENT = OwnAgent(CODE)
