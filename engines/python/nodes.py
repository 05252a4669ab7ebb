"""A Python game's positions, for all that follows its rules outside the compiled search, as an exported agent does."""

from collections.abc import Callable, Sequence
from typing import Any

from plytune.engines.kernels.interface import NO_MOVE
from plytune.engines.kernels.marks import methods_are_rules
from plytune.engines.python.keys import folded, line_key, move_text
from plytune.engines.python.rule_functions import DRAWN, LOST, RuleFunctions, located
from plytune.engines.support.errors import InputError


def first_node(rules: RuleFunctions) -> "Node":
    return MutableNode(rules) if rules.undo else Node(rules)


@methods_are_rules
class Node:
    """A user's position, with the moves that led to it."""

    __slots__ = ("_found", "key", "move", "moves", "parent", "ply", "position", "rules", "standing", "turn")

    position: Any

    def __init__(self, rules: RuleFunctions, parent: "Node | None" = None, move: int = NO_MOVE) -> None:
        self.rules, self.parent, self.move = rules, parent, move
        self.moves: dict[int, Any] | None = None
        self._found: tuple[Sequence[int], int] | None = None
        self.ply: int = parent.ply + 1 if parent else 0
        before, made = (parent.position, parent.users_move(move)) if parent else (None, None)
        try:
            position = rules.after(before, made) if parent else rules.first_position()
            self.standing = rules.standing(position)
            if rules.key:
                self.key: int = folded(rules.key_of(position))
            else:
                self.key = line_key(parent.key if parent else 0, move)
        except InputError as error:
            raise self.located(error) from error.__cause__
        self.position = position
        self.turn = self.standing if self.standing < LOST else self.ply & 1

    @property
    def result(self) -> int | None:
        """The result for the first player, or None while play goes on."""
        return None if self.standing < LOST else self.standing - DRAWN

    def legal(self) -> dict[int, Any]:
        """The legal moves, by their numbers."""
        if self.moves is None:
            self.moves = self.asking(self.rules.numbered_moves) if self.standing < LOST else {}
        return self.moves

    def users_move(self, move: int) -> Any:
        """The move with this number, as the user's `legal_moves` gave it."""
        try:
            return (self.moves or self.legal())[move]
        except KeyError:
            raise self.located(self.rules.chance_fault()) from None

    def asking(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function of the user's position. An InputError gets the moves that led here."""
        position = self.position
        try:
            return function(position, *arguments)
        except InputError as error:
            raise self.located(error) from error.__cause__

    def line(self) -> str:
        node, words = self, []
        while node.parent:
            words.append(move_text(node.parent.legal()[node.move]))
            node = node.parent
        return " ".join(reversed(words))

    def fault(self, function: Callable[..., Any], problem: str) -> InputError:
        return self.located(self.rules.fault(function, problem))

    def located(self, error: InputError) -> InputError:
        return located(error, self.line())

    def legal_moves(self, moves: list[int], end: int) -> int:
        legal = self.legal()
        moves[end : end + len(legal)] = legal
        return end + len(legal)

    def play(self, move: int) -> "Node":
        return type(self)(self.rules, self, move)

    def final_margin(self) -> int:
        return DRAWN - self.standing if self.turn else self.standing - DRAWN

    def board_key(self) -> int:
        return self.key

    def evaluate(self, weights: list[int]) -> int:
        value: int = self.asking(self.rules.evaluation, weights)
        return value

    def table_entries(self, entries: list[int]) -> int:
        found, _ = self._looked_up()
        entries[: len(found)] = found
        return len(found)

    def phase(self) -> int:
        return self._looked_up()[1]

    def _looked_up(self) -> tuple[Sequence[int], int]:
        self._found = self._found or self.asking(self.rules.lookups.found, self.turn)
        return self._found

    def is_calm(self) -> bool:
        return self.standing < LOST

    def reversible_plies(self) -> int:
        return self.ply if self.rules.key else 0


@methods_are_rules
class MutableNode(Node):
    """A node of a game that plays and undoes moves in place. All the nodes of one game share its one position."""

    __slots__ = ("_shared",)

    _shared: list[Any]  # the position, and the node at which it now stands

    @property
    def position(self) -> Any:
        """The shared position, after the moves that take it here. A search mostly needs none, or one."""
        position, at = self._shared
        target: Any = self
        rules, ahead = self.rules, []
        assert rules.undo
        try:
            while at is not target:
                if at.ply >= target.ply:
                    rules.call(rules.undo, position, at.parent.moves[at.move])
                    at = at.parent
                else:
                    ahead.append(target.parent.moves[target.move])
                    target = target.parent
            for move in reversed(ahead):
                rules.after(position, move)
        except InputError as error:
            raise self.located(error) from error.__cause__
        self._shared[1] = self
        return position

    @position.setter
    def position(self, position: Any) -> None:
        self._shared = self.parent._shared if isinstance(self.parent, MutableNode) else []
        self._shared[:] = position, self
