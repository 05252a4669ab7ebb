"""Positions that let our search play a game that a user has written as Python functions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from plytune.engines.kernels.hashing import stable_hash
from plytune.engines.kernels.interface import MAX_MOVES, NO_MOVE
from plytune.engines.kernels.marks import BITS_63, methods_are_rules
from plytune.engines.support.errors import InputError, shorten
from plytune.engines.user.lookups import Lookups
from plytune.engines.user.module import RESULT_RULE, USER_ERRORS, UserModule
from plytune.engines.user.value_function import ValueFunction

ODD_MIXER = 0x3F58476D1CE4E5B9
NO_CHANCE = (
    "the same moves led to another position a second time, as with dice or shuffled cards. plytune's search needs a "
    "game with no chance. For any other, play the game yourself and let plytune tune it: see `plytune init function`."
)
UNDO_HINT = ". If it changes the position in place, define undo(position, move) too"


@dataclass(frozen=True)
class RuleFunctions:
    code: UserModule
    start: Callable[[], Any]
    legal_moves: Callable[[Any], Any]
    play: Callable[[Any, Any], Any]
    turn: Callable[[Any], Any]
    result: Callable[[Any], Any]
    key: Callable[[Any], Any] | None
    evaluation: ValueFunction
    lookups: Lookups
    undo: Callable[[Any, Any], Any] | None = None  # only if `play` changes the position in place

    def first_node(self) -> "Node":
        return MutableNode(self) if self.undo else Node(self)


def move_text(move: object) -> str:
    return "".join(str(move).split())


@lru_cache(maxsize=1 << 16)
def move_number(printed: str) -> int:
    """A move's number. It is the same in any position, so that the killer and history heuristics work.

    It takes the move as it prints, since different moves can compare equal, as two kinds of NamedTuple do.
    """
    return stable_hash(move_text(printed))


@methods_are_rules
class Node:
    """A user's position, with the moves that led to it."""

    __slots__ = ("key", "move", "moves", "parent", "ply", "position", "result", "rules", "turn")

    position: Any
    result: Any

    def __init__(self, rules: RuleFunctions, parent: "Node | None" = None, move: int = NO_MOVE) -> None:
        self.rules, self.parent, self.move = rules, parent, move
        self.moves: dict[int, Any] | None = None
        self.ply: int = parent.ply + 1 if parent else 0
        called: Callable[..., Any] = rules.play if parent else rules.start
        before, made = (parent.position, parent.users_move(move)) if parent else (None, None)
        try:
            position = called(before, made) if parent else called()
            if position is not None:
                result = (called := rules.result)(position)
                turn = (called := rules.turn)(position) if result is None else self.ply & 1
                key = (called := rules.key)(position) if rules.key else None
        except USER_ERRORS as error:
            raise self.located(rules.code.blame(error, called)) from error
        if position is None:
            hint = UNDO_HINT if parent else ""
            raise self.fault(called, f"returned None, but must return a new position{hint}")
        if result is not None and (result not in (1, 0, -1) or isinstance(result, bool)):
            raise self.fault(
                rules.result, f"returned {result!r}, but must return {RESULT_RULE}, or None if play goes on"
            )
        if turn not in (0, 1):
            raise self.fault(rules.turn, f"returned {turn!r}, but must return 0 for the player who moved first, or 1")
        self.position, self.result, self.turn = position, result, int(turn)
        # With no key function, a position is identified by the moves that led to it.
        mixed = stable_hash(repr(key)) if rules.key else ((parent.key if parent else 0) ^ move) * ODD_MIXER & BITS_63
        self.key: int = mixed ^ mixed >> 32

    def legal(self) -> dict[int, Any]:
        """The legal moves, by their numbers."""
        if self.moves is None:
            function = self.rules.legal_moves
            try:
                listed = list(function(self.position)) if self.result is None else []
                self.moves = {move_number(str(move)): move for move in listed}
            except USER_ERRORS as error:
                raise self.located(self.rules.code.blame(error, function)) from error
            if not listed and self.result is None:
                raise self.fault(function, 'returned no move, but result says that play goes on. Offer a move "pass"')
            if len(listed) > min(MAX_MOVES, len(self.moves)):
                raise self.fault(function, f"must return at most {MAX_MOVES:,} moves that all print differently")
        return self.moves

    def users_move(self, move: int) -> Any:
        """The move with this number, as the user's `legal_moves` gave it."""
        try:
            return (self.moves or self.legal())[move]
        except KeyError:
            raise self.located(InputError(f"{self.rules.code.name}: {NO_CHANCE}")) from None

    def line(self) -> str:
        node, words = self, []
        while node.parent:
            words.append(move_text(node.parent.legal()[node.move]))
            node = node.parent
        return " ".join(reversed(words))

    def fault(self, function: Callable[..., Any], problem: str) -> InputError:
        return self.located(self.rules.code.fault(function, shorten(problem, 400)))

    def located(self, error: InputError) -> InputError:
        return InputError(f"{error}\n  {f'After the moves: {self.line()}' if self.parent else 'At the start.'}")

    def legal_moves(self, moves: list[int], end: int) -> int:
        legal = self.legal()
        moves[end : end + len(legal)] = legal
        return end + len(legal)

    def play(self, move: int) -> "Node":
        return type(self)(self.rules, self, move)

    def final_margin(self) -> int:
        return int(-self.result if self.turn else self.result)

    def board_key(self) -> int:
        return self.key

    def evaluate(self, weights: list[int]) -> int:
        try:
            return self.rules.evaluation(self.position, weights)
        except InputError as error:
            raise self.located(error) from error.__cause__

    def table_entries(self, entries: list[int]) -> int:
        found, _ = self._looked_up()
        entries[: len(found)] = found
        return len(found)

    def phase(self) -> int:
        return self._looked_up()[1]

    def tables_value(self, row: list[int], entries: list[int]) -> int:
        try:
            return self.rules.lookups.value(self.position, self.turn, row)
        except InputError as error:
            raise self.located(error) from error.__cause__

    def _looked_up(self) -> tuple[Sequence[int], int]:
        try:
            return self.rules.lookups.found(self.position, self.turn)
        except InputError as error:
            raise self.located(error) from error.__cause__

    def is_calm(self) -> bool:
        return self.result is None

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
        ahead, called = [], self.rules.undo
        assert called
        try:
            while at is not target:
                if at.ply >= target.ply:
                    called(position, at.parent.moves[at.move])
                    at = at.parent
                else:
                    ahead.append(target.parent.moves[target.move])
                    target = target.parent
            for move in reversed(ahead):
                (called := self.rules.play)(position, move)
        except USER_ERRORS as error:
            raise self.located(self.rules.code.blame(error, called)) from error
        self._shared[1] = self
        return position

    @position.setter
    def position(self, position: Any) -> None:
        self._shared = self.parent._shared if isinstance(self.parent, MutableNode) else []
        self._shared[:] = position, self
