"""Following a game that someone else runs, of which we are only ever shown the present position."""

import copy
import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import Enum
from itertools import islice
from typing import Any

from plytune.engines.python.nodes import Node, first_node
from plytune.engines.python.rule_functions import RuleFunctions
from plytune.engines.support.errors import InputError

MAX_FOLLOWED = 200  # positions that are tried as the continuation of a game


class FollowedGame:
    """A position carries no history, so we keep our own: to see repetitions, and to break ties as plytune does."""

    def __init__(self, functions: RuleFunctions, copied: Callable[[Any], Any] = copy.deepcopy) -> None:
        """`copied` makes a position ours, if no known one leads to it."""
        self.functions, self.copied = functions, copied
        self.last = first_node(functions)
        self.is_new = True  # whether the last position that we were shown began another game

    def node_of(self, position: Any) -> Node:
        """The position with the moves that led to it, as far as we know them."""
        wanted = self.identity(position)
        for known in (self.last, first_node(self.functions)):
            self.is_new = known is not self.last
            for node in islice(until_the_turn_passes(known), MAX_FOLLOWED):
                if self.identity(node.position) == wanted:
                    return node
        return first_node(replace(self.functions, start=lambda *_seed: self.copied(position)))

    def answer(self, position: Any, choose: Callable[[Node], int]) -> Any:
        """The move that `choose` picks in this position, as the user's `legal_moves` gave it."""
        node = self.node_of(position)
        if not node.legal():
            raise InputError("the game is over, so there is no move to make")
        move = choose(node)
        self.last = node.play(move)
        return node.users_move(move)

    def identity(self, position: Any) -> object:
        try:
            return content_of(self.functions.key(position) if self.functions.key else position)
        except (pickle.PicklingError, TypeError, AttributeError, RecursionError):
            return object()


def until_the_turn_passes(first: Node) -> Iterator[Node]:
    """This position, and those that its mover can bring about."""
    yield first
    waiting = [first]
    for node in waiting:
        for child in map(node.play, node.legal()):
            yield child
            if child.turn == first.turn:
                waiting.append(child)


def content_of(value: Any) -> object:
    """A copy that is equal for equal values, also if they hold arrays, or come from two copies of the rules.

    It has the names of classes, which tell apart what compares equal, such as Take(2) and Burn(2).
    """
    if isinstance(value, Enum):
        return repr(value)
    if value is None or isinstance(value, int | float | str):
        return value
    if hasattr(value, "tolist"):
        return value.tolist()
    parts: object
    if isinstance(value, tuple | list):
        parts = list(map(content_of, value))
    elif isinstance(value, dict | set | frozenset):
        parts = sorted(repr(content_of(part)) for part in (value.items() if isinstance(value, dict) else value))
    else:
        parts = content_of(vars(value)) if getattr(value, "__dict__", None) else pickle.dumps(value)
    return type(value).__name__, parts


def line_to(node: Node) -> list[Node]:
    """The nodes from the first known one up to this one."""
    line = [node]
    while node.parent:
        node = node.parent
        line.append(node)
    return line[::-1]


def is_copy(module: object, rules: object) -> bool:
    """Whether this module is another copy of the rules, as when the user has imported the game's own file."""
    names = [name for name in vars(rules) if name[0] != "_"]
    return module is not rules and bool(names) and all(hasattr(module, name) for name in names)
