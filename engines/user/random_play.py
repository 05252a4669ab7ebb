"""Random games of a user's rules, for checks and for working out how a board is drawn."""

from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

from plytune.engines.game.history import GameHistory
from plytune.engines.game.rules import Rules
from plytune.engines.kernels.interface import is_chance
from plytune.engines.search.chance import DRAW_BITS, random_move

GAMES, MAX_POSITIONS, MAX_PLIES = 100, 5000, 400  # limits of the random games


class RandomGame(NamedTuple):
    positions: list[Any]
    moves: list[int]
    result: int  # 1, 0 or -1 for the side that starts


@lru_cache(maxsize=4)
def random_games(rules: Rules[Any]) -> list[RandomGame]:
    chance = Random(1)
    games: list[RandomGame] = []
    while len(games) < GAMES and sum(len(one.positions) for one in games) < MAX_POSITIONS:
        history = GameHistory(numbered_start(rules, len(games)), MAX_PLIES)
        while not history.over:
            history.add(drawn_move(history.present, rules.moves(history.present), chance))
        games.append(RandomGame(history.positions, history.moves, history.result))
    return games


def numbered_start(rules: Rules[Any], number: int) -> Any:
    """The start of a game. Where set-ups are random, each number has its own."""
    set_up = rules.set_up(number)
    return rules.parse_position(set_up) if set_up else rules.start()


def drawn_move(position: Any, moves: list[int], rng: Random) -> int:
    """One of the legal moves. Outcomes of chance come with their probabilities."""
    if is_chance(position):
        return random_move(position, moves, 0, len(moves), rng.getrandbits(DRAW_BITS))
    return rng.choice(moves)
