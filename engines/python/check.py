"""Checks a Python game in random play, for mistakes that would otherwise spoil a run without any error."""

import pickle
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import evaluate
from plytune.engines.python.keys import move_text
from plytune.engines.python.nodes import Node, first_node
from plytune.engines.python.rule_functions import RuleFunctions
from plytune.engines.user.module import FIRST_MOVER, RESULT_RULE, USER_ERRORS
from plytune.engines.user.result_check import correlation_or_zero
from plytune.engines.user.value_function import MAX_VALUE, no_features

GAMES, REPEATED_GAMES = 30, 3
MAX_POSITIONS = 3000
MIN_CORRELATION = 0.4
SMALL_VALUE = 50  # thousandths
ADDRESS = re.compile(r"at ?0x[0-9a-fA-F]{6,}")


def check_random_games(start: Node, weights: list[int], max_plies: int) -> Iterator[str]:
    """Play random games and yield warnings. Raises InputError if a function breaks the protocol."""
    rules = start.rules
    rng = random.Random(1)
    results: Counter[int | None] = Counter()
    turns: set[int] = set()
    moves_by_key: dict[tuple[int, int], tuple[set[int], str]] = {}
    games: list[list[tuple[int, int]]] = []  # the turn and the value of each position
    positions = 0
    while results.total() < GAMES and positions < MAX_POSITIONS:
        node, again = first_node(rules), first_node(rules)
        games.append([])
        while node.result is None and node.ply < max_plies:
            turns.add(node.seat)
            child = _checked_move(node, weights, rng)
            games[-1].append((node.turn, evaluate(node, weights)))
            earlier, line = moves_by_key.setdefault((node.key, node.standing), (set(node.legal()), node.line()))
            if rules.key and earlier != set(node.legal()):
                raise node.fault(rules.key, f"is the same as at {line or 'the start'}, where other moves are legal")
            again = _repeated(child, again)
            node = child
            positions += 1
        results[node.result] += 1

    if start.result is not None:
        raise start.fault(rules.result, f"returned {start.result!r}, but must return None while play goes on")
    if rules.players != 2:
        return
    if len(turns) == 1 and positions > results.total():
        raise start.fault(rules.turn, f"returned {turns.pop()} in every position of {results.total()} random games")
    first = "player 0" if start.turn else FIRST_MOVER
    if start.turn:
        yield (
            "player 1 moves first in this game. The evaluation and the result must still be for player 0, "
            "whom records and tables call the first side."
        )
    largest_value = max(abs(value) for game in games for _, value in game)
    if largest_value >= MAX_VALUE:
        yield f"the evaluation passes ±{MAX_VALUE // SCALE:,}, and all such values count as equal."
    elif largest_value < SMALL_VALUE and rules.evaluation.function is not no_features:
        yield f"the evaluation stayed within ±{SMALL_VALUE / SCALE}, but the search counts in thousandths. Scale it up."
    if _is_for_side_to_move(games):
        yield (
            "the evaluation changes sign with every turn, as if it were for the player to move. "
            f"It must always be for {first}, and so must result. "
            "If it is, and several features only say whose move it is, as a tempo does, ignore this."
        )
    if results[None] and results[1] and results[-1]:
        endless = f"{results[None]} of {results.total()} random games had not ended after {max_plies:,} plies"
        yield f"{endless}. If your rules do not allow that, result misses an ending."
    if not (results[1] and results[-1]):
        seen = ", ".join(f"{'no end' if result is None else result} in {games}" for result, games in results.items())
        rule = RESULT_RULE.replace(FIRST_MOVER, first)
        yield f"in {results.total()} random games, result gave {seen}. It must give {rule}."


def meets_chance(rules: RuleFunctions, max_plies: int) -> bool:
    """Whether chance moves in any of a few random games."""
    rng = random.Random(1)
    for seed in range(REPEATED_GAMES):
        node = first_node(rules, seed)
        while node.legal() and node.ply < max_plies:
            if node.is_chance():
                return True
            node = node.play(rng.choice(list(node.legal())))
    return False


def refuse_chance(start: Node, max_plies: int) -> None:
    """Play a few random games twice over. Raises InputError if they differ."""
    rng = random.Random(1)
    for _ in range(REPEATED_GAMES):
        node, again = first_node(start.rules), first_node(start.rules)
        while node.result is None and node.ply < max_plies:
            node = node.play(rng.choice(list(node.legal())))
            again = _repeated(node, again)


def _repeated(node: Node, parent: Node) -> Node:
    """A node, made again from a second copy of its parent. Raises InputError if the rules have chance in them."""

    def looks(one: Node) -> tuple[object, ...]:
        return one.standing, set(one.legal()), one.key

    assert node.parent
    if looks(parent) == looks(node.parent):
        again = parent.play(node.move)
        if looks(again) == looks(node):
            return again
    raise node.located(node.rules.chance_fault())


def _is_for_side_to_move(games: list[list[tuple[int, int]]]) -> bool:
    """Whether the evaluation tends to change sign with the turn, as one for the side to move would."""

    def correlation_at(distance: int, same_turn: bool) -> float:
        pairs = [
            (one[1], other[1])
            for game in games
            for one, other in zip(game, game[distance:], strict=False)
            if one[0] == 0 and (other[0] == 0) == same_turn
        ]
        return correlation_or_zero(pairs)

    return correlation_at(1, same_turn=False) < -MIN_CORRELATION and correlation_at(2, same_turn=True) > MIN_CORRELATION


def _checked_move(node: Node, weights: list[int], rng: random.Random) -> Node:
    rules = node.rules
    before = _snapshot(node.position)

    def check_unchanged(function: Callable[..., Any]) -> None:
        if _has_changed(node.position, before):
            raise node.fault(function, "changed the position in place. Copy it first: the search comes back to it")

    number, move = rng.choice(list(node.legal().items()))
    check_unchanged(rules.legal_moves)
    if ADDRESS.search(move_text(move)):
        raise node.fault(rules.legal_moves, f"returned {move}, which prints differently each time. Use a tuple")
    key = rules.key(node.position) if rules.key else None
    if rules.key and ADDRESS.search(repr(key)):
        raise node.fault(rules.key, f"returned {key!r}, which prints differently each time. Use a tuple")
    evaluate(node, weights)
    check_unchanged(rules.evaluation.function)
    lookups = rules.lookups
    cells = lookups.cells.function if lookups.cells else None
    for function in filter(None, (cells, lookups.function, lookups.phase_function)):
        with suppress(*USER_ERRORS):  # the node reports these below
            function(node.position)
        check_unchanged(function)
    node.phase()
    child = node.play(number)
    if rules.undo and _has_changed(node.position, before):
        raise child.fault(rules.undo, "did not restore the position as it was before the last of these moves")
    check_unchanged(rules.play)
    return child


def _snapshot(position: object) -> object:
    """A deep copy of the position, as bytes or text, to detect a change in place."""
    with suppress(Exception):
        return pickle.dumps(position)
    return repr(position), repr(getattr(position, "__dict__", None))


def _has_changed(position: object, before: Any) -> bool:
    now: Any = _snapshot(position)
    if now == before:  # asked first, since OpenSpiel loads a game again, with its warnings, to unpickle a state
        return False
    with suppress(Exception):
        # Through copies, since equal values pickle differently by which of their parts are one object.
        return pickle.dumps(pickle.loads(now)) != pickle.dumps(pickle.loads(before))
    return True
