"""Following a game that someone else runs, of which we are only ever shown the present position."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from plytune.engines.python.contents import snapshot_of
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
            for node in islice(until_our_turn(known), MAX_FOLLOWED):
                if self.identity(node.position) == wanted:
                    return node
        return first_node(replace(self.functions, start=lambda *_seed: self.copied(position)))

    def answer(self, position: Any, choose: Callable[[Node], int]) -> Any:
        """The move that `choose` picks in this position, as the user's `legal_moves` gave it."""
        node = self.node_of(position)
        if not node.legal():
            raise InputError("the game is over, so there is no move to make")
        if node.is_chance():
            raise InputError("chance moves in this position, so no player has a move to make")
        move = choose(node)
        self.last = node.play(move)
        return node.users_move(move)

    def identity(self, position: Any) -> object:
        try:
            return snapshot_of(self.functions.key(position) if self.functions.key else position)
        except (TypeError, AttributeError):  # the position may have the classes of another copy of the rules
            return object()


def until_our_turn(first: Node) -> Iterator[Node]:
    """This position, and those that its mover, chance and the other seats can bring about after our move to it."""
    yield first
    ours, waiting = (first.parent or first).standing, [first]
    for node in waiting:
        for child in map(node.play, node.legal()):
            yield child
            if child.standing == first.standing or ours not in (first.standing, child.standing):
                waiting.append(child)


def line_to(node: Node, plies: int) -> list[Node]:
    """The nodes from so many plies ago, or from the first known one, up to this one."""
    line = [node]
    while node.parent and len(line) <= plies:
        node = node.parent
        line.append(node)
    return line[::-1]


def is_copy(module: object, rules: object) -> bool:
    """Whether this module is another copy of the rules, as when the user has imported the game's own file."""
    names = [name for name in vars(rules) if name[0] != "_"]
    return module is not rules and bool(names) and all(hasattr(module, name) for name in names)
