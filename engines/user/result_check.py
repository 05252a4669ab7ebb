"""Checks of a user's `result`, which are made on random games.

An inverted result would make tuning learn to lose. The rules alone cannot show one, since the inverse of a game is its
misère form. The start weights can, as they tell what their author takes to be good.
"""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import StatisticsError, correlation
from typing import Any

from plytune.engines.game.history import GameHistory
from plytune.engines.game.rules import Rules
from plytune.engines.kernels.interface import final_margin, is_calm, is_chance, play
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import Problem
from plytune.engines.user.module import RESULT_RULE
from plytune.engines.user.random_play import MAX_PLIES, RandomGame, drawn_move, numbered_start, random_games

Value = Callable[[Any], float]  # of a position, for the first player

TRUSTED = "RESULT_IS_RIGHT"  # the name that a user's file sets, to switch the check for an inverted result off
MIN_DECIDED = 10  # fewer decided games cannot show whether the last move tends to win
MIN_ENDED = 5  # games that each side must have ended, to show whose point of view the result takes
MOST = 0.7  # of the games. The last move can still turn a lead over
SUSPICIOUS = 1.5  # standard errors of a correlation, which is then worth a match
CLEAR = 3.3  # standard errors of that match
CLEAR_RATIO = 3  # of its losses to its wins. Start weights that are merely poor lose less often
MATCH_GAMES, MATCH_POSITIONS = 100, 100_000  # at most
RANDOM_MOVES = 0.1  # as a share of all, so that the games differ


def inverted_result(rules: Rules[Any], start: Weights, rule: str, lead: Value | None) -> Iterator[Problem]:
    """Compare the results with the start weights.

    `rule` says what the user's function must return, and `lead` counts the pieces of a game that has a grid.
    """
    engine = Engine[Any](start._replace(noise=0), SearchSettings(depth=1))
    decided = [game for game in random_games(rules) if game.result and game.moves]
    agreement = _agreement(decided, engine.static_value)
    last_mover_won = {game.result == _sign(game.positions[-2]) for game in decided}
    if len(decided) < MIN_DECIDED:
        last_mover_won = set()

    score = _lost_match(rules, engine.static_value) if agreement < -SUSPICIOUS else None
    if score:
        # Where the last move always wins, as in most games, the weights are likelier to be wrong than the result.
        yield Problem(
            f"the result seems to be inverted: a player that follows the start weights lost {score} to one that does "
            f"the opposite. {rule} If it does, the start weights or their features have the wrong sign. "
            f"To tune from them all the same, put {TRUSTED} = True in your file.",
            fatal=last_mover_won != {True},
        )
        return
    oddity = _oddity(decided, last_mover_won, lead) if agreement < SUSPICIOUS else None
    if oddity:
        yield Problem(
            f"{oddity} decided random games. Unless this is a misère game, the result is inverted. {rule} "
            f"If it is right, put {TRUSTED} = True in your file.",
            fatal=False,
        )


def result_for_mover(rules: Rules[Any], leads: Iterable[Value]) -> Iterator[str]:
    """Warn of a `result` that is for the player to move, and so seems to depend on who made the last move.

    `leads` are measures of the first player's advantage.
    """
    decided = [game for game in random_games(rules) if game.result and game.moves]
    by_last_mover = [[game for game in decided if game.positions[-2].turn == side] for side in (0, 1)]
    if min(map(len, by_last_mover)) < MIN_ENDED:
        return

    def depends_on_last_mover(lead: Value) -> bool:
        low, high = sorted(_significance(games, lambda game: lead(game.positions[-2])) for games in by_last_mover)
        return low < -2 and high > 2

    if len({game.result for game in decided}) == 1 or any(map(depends_on_last_mover, leads)):
        yield (
            f"result seems to be for the player to move, or for the one who has just moved. It must be {RESULT_RULE}. "
            "If it is, check that the features are for the first player too."
        )


def _oddity(decided: list[RandomGame], last_mover_won: set[bool], lead: Value | None) -> str | None:
    """What makes the game look like a misère game, where the start weights do not show that it is meant as one."""
    if last_mover_won == {False}:
        return f"the player who made the last move lost all {len(decided)}"
    if lead and last_mover_won == {False, True}:  # otherwise a lead may only tell whose move it is
        winners_leads = [game.result * lead(game.positions[-2]) for game in decided]
        behind = sum(one < 0 for one in winners_leads)
        if behind >= MOST * len(decided):
            return f"the player with more pieces lost {behind} of {len(decided)}"
    return None


def _sign(position: Any) -> int:
    """1 if the first player is to move, and else -1."""
    return -1 if position.turn else 1


def _agreement(decided: list[RandomGame], value: Value) -> float:
    """How well the values in the second half of these games foretell their results, in standard errors."""

    def late_value(game: RandomGame) -> float:
        late = game.positions[len(game.moves) // 2 : -1]
        values = [value(position) for position in late if is_calm(position)]
        return sum(values) / max(1, len(values))

    return _significance(decided, late_value)


def _significance(games: list[RandomGame], measure: Callable[[RandomGame], float]) -> float:
    """The correlation of a measure of each game with its result, in standard errors."""
    return correlation_or_zero([(measure(game), game.result) for game in games]) * math.sqrt(len(games))


def correlation_or_zero(pairs: Sequence[tuple[float, float]]) -> float:
    try:
        return correlation([one for one, _ in pairs], [other for _, other in pairs])
    except StatisticsError:  # too few pairs, or a constant, as with start weights of 0
        return 0


def _lost_match(rules: Rules[Any], value: Value) -> str | None:
    """The score, if a player that seeks high values clearly loses to one that seeks low ones."""
    chance = random.Random(1)
    wins = losses = positions = 0
    for number in range(MATCH_GAMES):
        seeker = -1 if number % 2 else 1
        history = GameHistory(numbered_start(rules, number // 2), MAX_PLIES)
        while not history.over:
            moves = rules.moves(history.present)
            if is_chance(history.present):
                moves = [drawn_move(history.present, moves, chance)]
            chance.shuffle(moves)
            if chance.random() > RANDOM_MOVES:
                # The seeker wants its own advantage and the other its own ruin, which are the same thing.
                moves.sort(key=lambda move: _appeal(rules, history.present, move, value, seeker), reverse=True)
            positions += len(moves)
            history.add(moves[0])
        wins += history.result == seeker
        losses += history.result == -seeker
        if losses >= CLEAR_RATIO * wins and losses - wins > CLEAR * math.sqrt(wins + losses):
            return f"{losses} of {wins + losses} decided games"
        if positions > MATCH_POSITIONS:
            break
    return None


def _appeal(rules: Rules[Any], position: Any, move: int, value: Value, direction: int) -> tuple[int, float]:
    """How much the mover likes a move. A win or a loss at once counts before any value."""
    after = play(position, move)
    if is_calm(after) or rules.moves(after):
        return 0, direction * value(after)
    return final_margin(after) * _sign(after) * _sign(position), 0
