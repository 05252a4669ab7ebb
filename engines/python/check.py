"""Checks a Python game in random play, for mistakes that would otherwise spoil a run without any error."""

import pickle
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import partial
from typing import Any

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import evaluate
from plytune.engines.python.keys import move_text
from plytune.engines.python.nodes import Node, first_node
from plytune.engines.python.rule_functions import RuleFunctions
from plytune.engines.python.standings import CERTAINTY
from plytune.engines.support.errors import InputError
from plytune.engines.support.wording import counted
from plytune.engines.user.module import FIRST_MOVER, RESULT_RULE, USER_ERRORS, takes_seat
from plytune.engines.user.random_play import MAX_PLIES, drawn_move
from plytune.engines.user.result_check import correlation_or_zero
from plytune.engines.user.value_function import MAX_VALUE, no_features

GAMES, MIN_GAMES, REPEATED_GAMES = 30, 8, 3
MAX_POSITIONS = 3000
MIN_CORRELATION = 0.4
SUM_TOLERANCE = 0.005  # lets a sixth be written as 0.167
SMALL_VALUE = 50  # thousandths
ADDRESS = re.compile(r"at ?0x[0-9a-fA-F]{6,}")
CHANGED_IN_PLACE = "changed the position in place. Copy it first: the search comes back to it"


def check_random_games(rules: RuleFunctions, weights: list[int], max_plies: int) -> Iterator[str]:
    """Play random games and yield warnings. Raises InputError if a function breaks the protocol."""
    start = first_node(rules)
    if start.result is not None:
        result = start.asking(rules.result)
        raise start.fault(rules.result, f"returned {result!r}, but must return None while play goes on")
    sample = _Sample(rules, weights, max_plies)
    yield from _turn_warnings(start, sample)
    yield from _value_warnings(start, sample)
    if rules.players > 1:
        yield from _length_warnings(sample)
    if rules.players == 2:
        yield from _result_warnings(start, sample)
    elif rules.players > 2:
        yield from _winner_warnings(sample)


class _Sample:
    """Some random games, each from its own set-up. Their first positions are checked one by one."""

    def __init__(self, rules: RuleFunctions, weights: list[int], max_plies: int) -> None:
        self._rules, self._weights, self.max_plies = rules, weights, max_plies
        # A low cap says nothing of the rules, so games go on past it. Only a lone player must end within it.
        self.longest = max(max_plies, MAX_PLIES) if rules.players > 1 else max_plies
        self._rng = random.Random(1)
        self._first_with_key: dict[tuple[int, int], Node] = {}
        self._positions = 0
        self.ends: list[Node] = []
        self.values: list[list[tuple[int, int]]] = []  # for each game, the turn and the value where a player moves
        self.movers: set[int] = set()
        least = MIN_GAMES if rules.players > 1 else 1
        while len(self.ends) < least or (len(self.ends) < GAMES and self._positions < MAX_POSITIONS):
            self.ends.append(self._played_out(self._checked_part(seed=len(self.ends))))

    def _checked_part(self, seed: int) -> Node:
        twins = _Twins(self._rules, seed)
        plies = min(self.max_plies, MAX_POSITIONS) if self._positions < MAX_POSITIONS else 0
        self.values.append([])
        while twins.node.result is None and twins.node.ply < plies:
            node = twins.node
            child = _checked_move(node, self._weights, self._rng)
            if not node.is_chance():
                self.movers.add(node.seat)
                self.values[-1].append((node.turn, evaluate(node, self._weights)))
            self._check_key(node)
            twins.follow(child)
            self._positions += 1
        return twins.node

    def _check_key(self, node: Node) -> None:
        if self._rules.key:
            earlier = self._first_with_key.setdefault((node.key, node.standing), node)
            if earlier.legal().keys() != node.legal().keys():
                where = earlier.line() or "the start"
                raise node.fault(self._rules.key, f"is the same as at {where}, where other moves are legal")

    def _played_out(self, node: Node) -> Node:
        """The game's last position. A lone player with a `score` needs no end."""
        rules = self._rules
        while node.result is None and node.ply < self.longest and not rules.score:
            node = node.play(_random_move(node, self._rng))
        if node.result is None:
            refuse_unscored(rules, "a random game", self.max_plies)
        if rules.players == 1:
            node.final_score(0)
        return node


def refuse_unscored(rules: RuleFunctions, game: str, max_plies: int) -> None:
    """Raises InputError if a game that has reached the cap is a lone player's, and nothing gives its score."""
    if rules.players == 1 and not rules.score:
        raise InputError(
            f"{rules.code.name}: {game} had not ended after {counted(max_plies, 'ply', 'plies')}, "
            "and would count as 0. Define score(position) for the points so far, or raise match.max_plies."
        )


def _turn_warnings(start: Node, sample: _Sample) -> Iterator[str]:
    rules, games = start.rules, counted(len(sample.ends), "random game")
    if not sample.movers and sample.max_plies > 1:
        raise start.fault(rules.turn, f"returned -1 in every position of {games}, so no player moves")
    if rules.players > 1 and len(sample.movers) == 1 and sum(map(len, sample.values)) > len(sample.ends):
        problem = f"returned {min(sample.movers)} in every position of {games}"
        raise start.fault(rules.turn, f"{problem}. For one player, {rules.code.players_advice}")
    idle = set(range(rules.players)) - sample.movers
    if rules.players > 2 and idle:
        yield f"seat {min(idle)} never moved in {games}, though the game is for {rules.players} players."
    if rules.players == 2 and start.turn:
        yield (
            "player 1 moves first in this game. The evaluation and the result must still be for player 0, "
            "whom records and tables call the first side."
        )


def _value_warnings(start: Node, sample: _Sample) -> Iterator[str]:
    rules = start.rules
    largest_value = max((abs(value) for game in sample.values for _, value in game), default=SMALL_VALUE)
    if largest_value >= MAX_VALUE:
        yield f"the evaluation passes ±{MAX_VALUE // SCALE:,}, and all such values count as equal."
    elif largest_value < SMALL_VALUE and rules.evaluation.function is not no_features:
        advice = "Scale it up."
        if rules.evaluation.takes_seat and rules.players > 1:
            advice = "Scale it up, and see that it differs between the seats, since only their differences count."
        yield f"the evaluation stayed within ±{SMALL_VALUE / SCALE}, but the search counts in thousandths. {advice}"
    if rules.players == 2 and not rules.evaluation.takes_seat and _is_for_side_to_move(sample.values):
        yield (
            "the evaluation changes sign with every turn, as if it were for the player to move. "
            f"It must always be for {_first_side(start)}, and so must result. "
            "If it is, and several features only say whose move it is, as a tempo does, ignore this."
        )


def _result_warnings(start: Node, sample: _Sample) -> Iterator[str]:
    results = Counter(end.result for end in sample.ends if end.result is not None)
    if results.total() >= MIN_GAMES and not (results[1] and results[-1]):
        seen = ", ".join(f"{result} in {games}" for result, games in results.items())
        rule = RESULT_RULE.replace(FIRST_MOVER, _first_side(start))
        yield f"in {counted(results.total(), 'random game')}, result gave {seen}. It must give {rule}."


def _winner_warnings(sample: _Sample) -> Iterator[str]:
    standings = [end.standing for end in sample.ends if end.result is not None]
    if len(standings) >= MIN_GAMES and len(set(standings)) == 1:
        yield (
            f"the same seats had the highest result in all {len(standings)} random games that ended. "
            "It must give a number for each seat, in their order, and the highest wins."
        )


def _length_warnings(sample: _Sample) -> Iterator[str]:
    games = counted(len(sample.ends), "random game")
    unfinished = sum(end.result is None for end in sample.ends)
    shortest = min(end.ply for end in sample.ends)
    if unfinished:
        yield (
            f"{unfinished} of {games} had not ended after {sample.longest:,} plies. If your rules allow that, "
            "see that match.max_plies is high enough. If they do not, result misses an ending."
        )
    elif shortest > sample.max_plies:
        yield (
            f"match.max_plies is {sample.max_plies}, but the shortest of {games} took {shortest} plies. "
            "The referee decides a game that reaches this cap, so raise it unless that is meant."
        )


def _first_side(start: Node) -> str:
    return "player 0" if start.turn else FIRST_MOVER


def meets_chance(rules: RuleFunctions, max_plies: int, positions: int) -> bool:
    """Whether chance moves in a few random games. More are played until they have this many positions."""
    rng, games, seen = random.Random(1), 0, 0
    while games < REPEATED_GAMES or seen < positions:
        node = first_node(rules, games)
        while node.legal() and node.ply < max_plies:
            if node.is_chance():
                return True
            node = node.play(rng.choice(list(node.legal())))
        games, seen = games + 1, seen + node.ply + 1
    return False


def refuse_unsound_rules(rules: RuleFunctions, max_plies: int) -> None:
    """Play a few random games twice over. Raises InputError if they differ, or a move breaks the protocol."""
    rng = random.Random(1)
    for seed in range(REPEATED_GAMES):
        twins = _Twins(rules, seed)
        while twins.node.result is None and twins.node.ply < max_plies:
            twins.follow(_checked_play(twins.node, _random_move(twins.node, rng)))


def _random_move(node: Node, rng: random.Random) -> int:
    """Raises InputError if the moves are outcomes whose probabilities do not sum to 1."""
    moves = list(node.legal())
    if node.is_chance() and node.rules.probability:
        total = sum(map(node.outcome_weight, moves)) / CERTAINTY
        if abs(total - 1) > SUM_TOLERANCE:
            problem = f"sums to {total:.4g} over the {len(moves)} outcomes, but must sum to 1"
            raise node.fault(node.rules.probability, problem)
    return drawn_move(node, moves, rng)


class _Twins:
    """A game, and a second one with the same set-up and moves. They differ only if the rules draw their own chance."""

    def __init__(self, rules: RuleFunctions, seed: int) -> None:
        self.node, self._twin = first_node(rules, seed), first_node(rules, seed)
        self._starts = _snapshot(self.node.position), _snapshot(self._twin.position)

    def follow(self, child: Node) -> None:
        """Go on to a child of the node. Raises InputError if the twin's is another."""
        if _looks(self._twin) != _looks(self.node):
            raise self._fault(child)
        self.node, self._twin = child, self._twin.play(child.move)
        if _looks(self._twin) != _looks(self.node):
            raise self._fault(child)

    def _fault(self, node: Node) -> InputError:
        rules, (first, second) = node.rules, self._starts
        if isinstance(first, bytes) and _differ(first, second):
            advice = f"{rules.code.set_up_advice}. For dice or cards that come later, let the turn be -1"
            return rules.fault(rules.start, f"gave another position a second time. {advice}")
        return node.located(rules.chance_fault())


def _looks(node: Node) -> tuple[object, ...]:
    return node.standing, set(node.legal()), node.key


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
            raise node.fault(function, CHANGED_IN_PLACE)

    legal = node.legal()
    check_unchanged(rules.legal_moves)
    number = _random_move(node, rng)
    move = legal[number]
    if rules.probability and node.is_chance():
        check_unchanged(rules.probability)
    if rules.score:
        node.final_score(0)
        check_unchanged(rules.score)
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
            function(node.position, node.seat) if takes_seat(function) else function(node.position)
        check_unchanged(function)
    node.seen_by(node.ply % rules.players).phase()
    return _checked_play(node, number)


def _checked_play(node: Node, move: int) -> Node:
    """The node after a move. Raises InputError if the legal moves are unfit, or the earlier position is spoilt."""
    rules = node.rules
    _check_legal_moves(node)
    before = _snapshot(node.position)
    child = node.play(move)
    if not _has_changed(node.position, before):
        return child
    if rules.undo:
        raise child.fault(rules.undo, "did not restore the position as it was before the last of these moves")
    raise node.fault(rules.play, CHANGED_IN_PLACE)


def _check_legal_moves(node: Node) -> None:
    """A game is stored as its moves' texts, and a seed picks a move by its place in the list."""
    rules, moves = node.rules, node.legal().values()
    if not all(map(move_text, moves)):
        raise node.fault(rules.legal_moves, 'returned a move that prints as nothing. Give it a name, such as "pass"')
    if len(moves) > 1 and any(map(_hash_varies, moves)):
        answer = node.asking(partial(rules.call, rules.legal_moves))
        if isinstance(answer, set | frozenset):
            raise node.fault(rules.legal_moves, "returned a set, whose order differs between processes. Sort it")


def _hash_varies(value: object) -> bool:
    """Whether each process hashes the value differently, as it does text, and an enum by its name."""
    if isinstance(value, tuple):
        return any(map(_hash_varies, value))
    return isinstance(value, str | bytes) or type(value).__hash__ is Enum.__hash__


def _snapshot(position: object) -> object:
    """A deep copy of the position, as bytes or text, to detect a change in place."""
    with suppress(Exception):
        return pickle.dumps(position)
    return repr(position), repr(getattr(position, "__dict__", None))


def _has_changed(position: object, before: Any) -> bool:
    return _differ(_snapshot(position), before)


def _differ(now: Any, before: Any) -> bool:
    if now == before:  # asked first, since OpenSpiel loads a game again, with its warnings, to unpickle a state
        return False
    with suppress(Exception):
        # Through copies, since equal values pickle differently by which of their parts are one object.
        return pickle.dumps(pickle.loads(now)) != pickle.dumps(pickle.loads(before))
    return True
