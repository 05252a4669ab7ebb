"""The rules of a Python game, as its file gives them. docs/reference/protocols.md gives the protocol."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import wraps
from typing import Any

from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import Term
from plytune.engines.kernels.interface import MAX_MOVES
from plytune.engines.python.keys import key_number, move_number
from plytune.engines.support.errors import InputError, shorten
from plytune.engines.user.lookups import Lookups
from plytune.engines.user.module import RESULT_RULE, USER_ERRORS, UserModule
from plytune.engines.user.value_function import ValueFunction

Functions = Mapping[str, Callable[..., Any]]
PROTOCOL = ("start()", "legal_moves(position)", "play(position, move)", "turn(position)", "result(position)")
LOST, DRAWN, WON = 2, 3, 4  # the standings of a finished game, for the first player. Any other has its turn, 0 or 1
NO_CHANCE = (
    "the same moves led to another position a second time, as with dice or shuffled cards. plytune's search needs a "
    "game with no chance. For any other, play the game yourself and let plytune tune it: see `plytune init function`."
)
UNDO_HINT = ". If it changes the position in place, define undo(position, move) too"


@dataclass(frozen=True, slots=True)
class RuleFunctions:
    """The user's functions. The methods call them, and raise InputError for whatever breaks the protocol."""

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

    def first_position(self) -> Any:
        position = self.call(self.start)
        if position is None:
            raise self.fault(self.start, "returned None, but must return a new position")
        return position

    def after(self, position: Any, move: Any) -> Any:
        try:
            played = self.play(position, move)
        except USER_ERRORS as error:
            raise self.code.blame(error, self.play) from error
        if played is None:
            raise self.fault(self.play, f"returned None, but must return a new position{UNDO_HINT}")
        return played

    def standing(self, position: Any) -> int:
        """Whose turn it is, or else LOST, DRAWN or WON."""
        called = self.result
        try:
            answer = called(position)
            if answer is None:
                called = self.turn
                answer = called(position)
                if answer in (0, 1):
                    return 1 if answer else 0
            elif answer in (1, 0, -1) and not isinstance(answer, bool):
                return DRAWN + int(answer)
        except USER_ERRORS as error:
            raise self.code.blame(error, called) from error
        if called is self.turn:
            raise self.fault(called, f"returned {answer!r}, but must return 0 for the player who moved first, or 1")
        raise self.fault(called, f"returned {answer!r}, but must return {RESULT_RULE}, or None if play goes on")

    def numbered_moves(self, position: Any) -> dict[int, Any]:
        """The legal moves of a position in which play goes on, by their numbers."""
        try:
            listed = list(self.legal_moves(position))
            moves = {move_number(str(move)): move for move in listed}
        except USER_ERRORS as error:
            raise self.code.blame(error, self.legal_moves) from error
        if not listed:
            problem = 'returned no move, but result says that play goes on. Offer a move "pass"'
            raise self.fault(self.legal_moves, problem)
        if len(listed) > len(moves) or len(listed) > MAX_MOVES:
            raise self.fault(self.legal_moves, f"must return at most {MAX_MOVES:,} moves that all print differently")
        return moves

    def key_of(self, position: Any) -> int:
        assert self.key
        return key_number(self.call(self.key, position))

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except USER_ERRORS as error:
            raise self.code.blame(error, function) from error

    def fault(self, function: Callable[..., Any], problem: str) -> InputError:
        return self.code.fault(function, shorten(problem, 400))

    def chance_fault(self) -> InputError:
        return InputError(f"{self.code.name}: {NO_CHANCE}")


def located(error: InputError, line: str) -> InputError:
    """The error, with the moves that led to it."""
    return InputError(f"{error}\n  After the moves: {line}" if line else f"{error}\n  At the start.")


def users_rules(code: UserModule, options: Mapping[str, Any]) -> Functions:
    """The functions of the protocol. A file with no `play` may have them as methods of its position."""
    start = with_options(code.needed(PROTOCOL[0]), options)
    if not code.function("play"):
        try:
            code.position_type = type(start())
        except USER_ERRORS as error:
            raise code.blame(error, start) from error
    rules = {signature.partition("(")[0]: code.needed(signature) for signature in PROTOCOL}
    rules["start"] = start
    undo = code.function("undo")
    if undo and plays_in_place(rules):
        rules |= {"play": returning_the_position(rules["play"]), "undo": undo}
    return rules


def with_options(start: Callable[..., Any], options: Mapping[str, Any]) -> Callable[[], Any]:
    @wraps(start, updated=())
    def started() -> Any:
        return start(**deepcopy(options))  # a list may become part of the position

    return started if options else start


def plays_in_place(rules: Functions) -> bool:
    with suppress(*USER_ERRORS):  # the first node meets the same fault, and reports it
        position = rules["start"]()
        after = rules["play"](position, next(iter(rules["legal_moves"](position))))
        return after is None or after is position
    return False


def returning_the_position(play_in_place: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    @wraps(play_in_place)
    def played(position: Any, move: Any) -> Any:
        play_in_place(position, move)
        return position

    return played


def with_evaluation(
    code: UserModule, rules: Functions, terms: Sequence[Term], tables: Sequence[Table]
) -> RuleFunctions:
    """The rules, with the file's features, tables and key. `rules` may bring a `cells` for a file that has none."""
    rules = dict(rules)
    evaluation = ValueFunction(code, [term.name for term in terms])
    lookups = Lookups(code, tables, default_cells=rules.pop("cells", None))
    return RuleFunctions(code, **rules, key=code.function("key"), evaluation=evaluation, lookups=lookups)
