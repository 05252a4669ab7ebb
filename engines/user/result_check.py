"""Finding a user's game whose result is inverted, so that tuning would learn to lose.

The rules alone cannot show it, since the inverse of a game is its misère form. The start weights can, as they tell
what their author takes to be good.
"""

import math
import random
from collections.abc import Callable, Iterator
from statistics import StatisticsError, correlation
from typing import Any

from plytune.engines.game.history import GameHistory
from plytune.engines.game.rules import Rules
from plytune.engines.kernels.interface import final_margin, is_calm, play
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import Problem
from plytune.engines.user.random_games import MAX_PLIES, RandomGame, random_games

Value = Callable[[Any], float]  # of a position, for the first player

TRUSTED = "RESULT_IS_RIGHT"  # the name that a user's file sets, to say that it has been looked into
MIN_DECIDED = 10  # random games, before it means anything who made their last moves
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

    if agreement < -SUSPICIOUS and (score := _lost_match(rules, engine.static_value)):
        # Where the last move always wins, as in most games, the weights are likelier to be wrong than the result.
        yield Problem(
            f"the result seems to be inverted: a player that follows the start weights lost {score} to one that does "
            f"the opposite. {rule} If it does, the start weights or their features have the wrong sign. "
            f"To tune from them all the same, put {TRUSTED} = True in your file.",
            fatal=last_mover_won != {True},
        )
    elif agreement < SUSPICIOUS and (oddity := _oddity(decided, last_mover_won, lead)):
        yield Problem(
            f"{oddity} decided random games. Unless this is a misère game, the result is inverted. {rule} "
            f"If it is right, put {TRUSTED} = True in your file.",
            fatal=False,
        )


def _oddity(decided: list[RandomGame], last_mover_won: set[bool], lead: Value | None) -> str | None:
    """What makes the game look like a misère game, where the start weights do not show that it is meant as one."""
    if last_mover_won == {False}:
        return f"the player who made the last move lost all {len(decided)}"
    if lead and last_mover_won == {False, True}:  # otherwise a lead may only tell whose move it is
        winners_leads = [game.result * lead(game.positions[-2]) for game in decided]
        if (behind := sum(one < 0 for one in winners_leads)) >= MOST * len(decided):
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

    try:
        together = correlation([late_value(game) for game in decided], [game.result for game in decided])
    except StatisticsError:  # as with start weights of 0
        return 0
    return together * math.sqrt(len(decided))


def _lost_match(rules: Rules[Any], value: Value) -> str | None:
    """The score, if a player that seeks high values clearly loses to one that seeks low ones."""
    chance = random.Random(1)
    wins = losses = positions = 0
    for number in range(MATCH_GAMES):
        seeker = -1 if number % 2 else 1
        line = GameHistory(rules.start(), MAX_PLIES)
        while not line.over:
            moves = rules.moves(line.present)
            chance.shuffle(moves)
            if chance.random() > RANDOM_MOVES:
                # The seeker wants its own advantage and the other its own ruin, which are the same thing.
                moves.sort(key=lambda move: _appeal(rules, line.present, move, value, seeker), reverse=True)
            positions += len(moves)
            line.add(moves[0])
        wins += line.result == seeker
        losses += line.result == -seeker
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
