"""A Python game's positions, for all that follows its rules outside the compiled search, as an exported agent does."""

from collections.abc import Callable, Sequence
from typing import Any

from plytune.engines.kernels.interface import MAX_ENTRIES, NO_MOVE
from plytune.engines.kernels.marks import methods_are_rules, signed_sum
from plytune.engines.kernels.weights import ENTRY_COUNT, entries_in
from plytune.engines.python.keys import folded, line_key, move_text
from plytune.engines.python.rule_functions import RuleFunctions, located
from plytune.engines.python.standings import CHANCE, OVER, margin_for, score_value, share_for
from plytune.engines.search.searcher import MAX_GAME_PLIES
from plytune.engines.support.errors import InputError

SET_UP = "#"  # begins the word for the seed of a random set-up, which comes before a game's moves


def first_node(rules: RuleFunctions, seed: int = 0) -> "Node":
    """The start of a game. The seed is for a random set-up."""
    set_up = seed if rules.has_set_up else NO_MOVE
    return MutableNode(rules, None, set_up) if rules.undo else Node(rules, None, set_up)


@methods_are_rules
class Node:
    """A user's position, with the moves that led to it. `link/slots.py` gives the same answers as machine code."""

    __slots__ = (
        "_found",
        "key",
        "move",
        "moves",
        "parent",
        "ply",
        "position",
        "reversible",
        "rules",
        "seat",
        "standing",
        "turn",
        "viewer",
    )

    position: Any

    def __init__(self, rules: RuleFunctions, parent: "Node | None" = None, move: int = NO_MOVE) -> None:
        """The first node's `move` is the seed of its set-up, if it has one."""
        self.rules, self.parent, self.move = rules, parent, move
        self.moves: dict[int, Any] | None = None
        self._found: tuple[Sequence[int], int] | None = None
        self.ply: int = parent.ply + 1 if parent else 0
        before, made = (parent.position, parent.users_move(move)) if parent else (None, None)
        try:
            position = rules.after(before, made) if parent else rules.first_position(move)
            self.standing = rules.standing(position)
            if rules.key:
                self.key: int = folded(rules.key_of(position))
            else:
                self.key = line_key(parent.key if parent else 0, move)
        except InputError as error:
            raise self.located(error) from error.__cause__
        self.position = position
        self.seat: int = self.standing
        if self.standing >= OVER and rules.players == 2:
            self.seat = self.ply & 1
        elif self.standing >= CHANCE:
            self.seat = parent.seat if parent else 0
        self.viewer: int = parent.viewer if parent else 0
        self.turn = int(self.seat != self.viewer)
        self.reversible: int = 0
        if rules.key and parent and rules.players == 2 and parent.standing != CHANCE:
            self.reversible = (parent.reversible + 1) % MAX_GAME_PLIES

    @property
    def result(self) -> int | None:
        """The result for the first player, or None while play goes on."""
        return None if self.standing < OVER else margin_for(self.standing, 0)

    def legal(self) -> dict[int, Any]:
        """The legal moves, by their numbers."""
        if self.moves is None:
            self.moves = self.asking(self.rules.numbered_moves) if self.standing < OVER else {}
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
        if self.rules.has_set_up:
            words.append(f"{SET_UP}{node.move}")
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
        margin = margin_for(self.standing, self.viewer)
        return -margin if self.turn else margin

    def board_key(self) -> int:
        return self.key ^ self.turn ^ self.seat ^ (CHANCE if self.standing == CHANCE else 0)

    def evaluate(self, weights: list[int]) -> int:
        evaluation, players, value = self.rules.evaluation, self.rules.players, 0
        if players == 1 and weights[evaluation.term_count]:
            value = score_value(weights[evaluation.term_count], self.final_score(0))
            if self.standing >= OVER:
                return value
        value += int(self.asking(evaluation, weights, self.viewer))
        if evaluation.takes_seat and players > 1:
            others: int = sum(self.asking(evaluation, weights, seat) for seat in range(players) if seat != self.viewer)
            value -= others // (players - 1)
        return value

    def table_entries(self, entries: list[int]) -> int:
        found, _ = self._looked_up()
        entries[: len(found)] = [~entry for entry in found] if self.rules.players > 2 and self.turn else found
        return len(found)

    def entries_total(self, row: list[int], entries: list[int]) -> int:
        if self.standing >= OVER and self.rules.players == 1 and row[self.rules.evaluation.term_count]:
            return 0
        return signed_sum(entries_in(row), row[ENTRY_COUNT], entries, self.table_entries(entries))

    def phase(self) -> int:
        return self._looked_up()[1]

    def _looked_up(self) -> tuple[Sequence[int], int]:
        seat = self.viewer if self.rules.players > 2 else self.seat
        self._found = self._found or self.asking(self.rules.lookups.found, self.turn, MAX_ENTRIES, seat)
        return self._found

    def is_calm(self) -> bool:
        return self.standing < OVER

    def reversible_plies(self) -> int:
        return self.reversible

    def is_chance(self) -> bool:
        return self.standing == CHANCE

    def outcome_weight(self, move: int) -> int:
        weight: int = self.asking(self.rules.weight_of, self.users_move(move)) if self.rules.probability else 1
        return weight

    def player_count(self) -> int:
        return self.rules.players

    def seat_of(self) -> int:
        return self.seat

    def seen_by(self, seat: int) -> "Node":
        if self.rules.players > 2:
            self.viewer, self.turn, self._found = seat, int(self.seat != seat), None
        return self

    def table_key(self, key: int) -> int:
        return key ^ self.viewer * OVER

    def final_score(self, seat: int) -> int:
        if self.rules.players > 1:
            return share_for(self.standing, seat, self.rules.players)
        score: int = self.asking(self.rules.score_of)
        return score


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
