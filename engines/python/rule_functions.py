"""The rules of a Python game, as its file gives them. docs/guides/own-game.md gives the protocol."""

import inspect
import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import wraps
from numbers import Real
from typing import Any

from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import SCALE, Term
from plytune.engines.kernels.interface import MAX_MOVES, MAX_PLAYERS
from plytune.engines.python.keys import key_number, move_number
from plytune.engines.python.standings import CERTAINTY, CHANCE, MAX_SCORE, OVER, standing_after
from plytune.engines.support.errors import InputError, shorten
from plytune.engines.user.lookups import Lookups
from plytune.engines.user.module import RESULT_RULE, USER_ERRORS, UserModule
from plytune.engines.user.value_function import ValueFunction

Functions = Mapping[str, Callable[..., Any]]
PROTOCOL = ("start()", "legal_moves(position)", "play(position, move)", "turn(position)", "result(position)")
HIDDEN_CHANCE = (
    "the same moves led to another position a second time, as with dice or shuffled cards. Let `turn` return -1 where "
    "chance moves, and `legal_moves` list the outcomes. For a random set-up, draw from the parameter of start(random). "
    "A game with hidden cards must play itself: see `plytune init function`."
)
SEATS = [tuple(range(-1, players)) for players in range(MAX_PLAYERS + 1)]  # that `turn` may return
UNDO_HINT = ". If it changes the position in place, define undo(position, move) too"


@dataclass(frozen=True, slots=True)
class RuleFunctions:
    """The user's functions. The methods call them, and raise InputError for whatever breaks the protocol."""

    code: UserModule
    start: Callable[..., Any]  # which takes a seed if the set-up is random
    legal_moves: Callable[[Any], Any]
    play: Callable[[Any, Any], Any]
    turn: Callable[[Any], Any]
    result: Callable[[Any], Any]
    key: Callable[[Any], Any] | None
    evaluation: ValueFunction
    lookups: Lookups
    undo: Callable[[Any, Any], Any] | None = None  # only if `play` changes the position in place
    players: int = 2
    probability: Callable[[Any, Any], Any] | None = None
    score: Callable[[Any], Any] | None = None
    has_set_up: bool = False

    def first_position(self, seed: int = 0) -> Any:
        position = self.call(self.start, seed) if self.has_set_up else self.call(self.start)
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
        """Whose turn it is, or how the game has ended, as `standings.py` has it."""
        called = self.result
        try:
            answer = called(position)
            if answer is None:
                called = self.turn
                answer = called(position)
                if answer in SEATS[self.players]:
                    return CHANCE if answer < 0 else int(answer)
            elif self.players != 2:
                return self._ending(answer)
            elif answer in (1, 0, -1) and not isinstance(answer, bool):
                return standing_after(int(answer))
        except InputError:
            raise
        except USER_ERRORS as error:
            raise self.code.blame(error, called) from error
        raise self.fault(called, f"returned {answer!r}, but must return {self._allowed(called)}")

    def _allowed(self, called: Callable[..., Any]) -> str:
        """What `turn` or `result` may return."""
        seats = {1: "0", 2: "0 for the player who moved first, or 1"}
        if called is self.turn:
            allowed = seats.get(self.players, f"a seat from 0 to {self.players - 1}") + ", or -1 where chance moves"
        else:
            allowed = f"{RESULT_RULE}, or None if play goes on"
        hint = f". If the game is not for two, {self.code.players_advice}" if self.players == 2 else ""
        return allowed + hint

    def _ending(self, result: Any) -> int:
        """The standing after a game that is not for two. The seats with the highest number have won."""
        if self.players == 1:
            self._checked_score(self.result, result)
            return OVER + 1
        numbers = list(result) if isinstance(result, tuple | list) or hasattr(result, "flat") else []
        if len(numbers) != self.players or not all(_is_number(number) for number in numbers):
            wanted = f"a number for each of the {self.players} seats, or None if play goes on"
            raise self.fault(self.result, f"returned {result!r}, but must return {wanted}")
        return OVER + sum(1 << seat for seat, number in enumerate(numbers) if number == max(numbers))

    def score_of(self, position: Any) -> int:
        """A lone player's points in thousandths: the result, or else those so far."""
        result = self.call(self.result, position)
        if result is not None:
            return self._checked_score(self.result, result)
        return self._checked_score(self.score, self.call(self.score, position)) if self.score else 0

    def _checked_score(self, function: Callable[..., Any], score: Any) -> int:
        if not (_is_number(score) and abs(score) <= MAX_SCORE):
            raise self.fault(function, f"returned {score!r}, but must return a score: a number within ±{MAX_SCORE:,}")
        return round(float(score) * SCALE)

    def weight_of(self, position: Any, outcome: Any) -> int:
        """An outcome's probability, in parts of CERTAINTY."""
        assert self.probability
        chance = self.call(self.probability, position, outcome)
        if not (_is_number(chance) and 0 <= chance <= 1):
            raise self.fault(self.probability, f"returned {chance!r} for {outcome}, but must return from 0 to 1")
        return max(round(float(chance) * CERTAINTY), int(chance > 0))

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
        return InputError(f"{self.code.name}: {HIDDEN_CHANCE}")


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and value == value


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


def with_options(start: Callable[..., Any], options: Mapping[str, Any]) -> Callable[..., Any]:
    """`start` with its options. If it takes `random`, the new function takes a seed for that."""
    is_random = takes_random(start)

    @wraps(start, updated=())
    def started(seed: int = 0) -> Any:
        chance = {"random": random.Random(seed)} if is_random else {}
        return start(**deepcopy(options), **chance)  # a list may become part of the position

    return started if options or is_random else start


def takes_random(start: Callable[..., Any]) -> bool:
    with suppress(ValueError):  # one that is not written in Python may not say
        return "random" in inspect.signature(start).parameters
    return False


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
    code: UserModule, rules: Functions, terms: Sequence[Term], tables: Sequence[Table], players: int = 2
) -> RuleFunctions:
    """The rules, with the file's optional functions. `rules` may bring some of those for a file that has none."""
    optional = {"key": code.function("key"), "probability": code.function("probability")}
    optional["score"] = code.function("score") if players == 1 else None
    functions: dict[str, Any] = optional | dict(rules)
    evaluation = ValueFunction(code, [term.name for term in terms])
    lookups = Lookups(code, tables, default_cells=functions.pop("cells", None))
    has_set_up = takes_random(rules["start"])
    return RuleFunctions(
        code, **functions, evaluation=evaluation, lookups=lookups, players=players, has_set_up=has_set_up
    )
