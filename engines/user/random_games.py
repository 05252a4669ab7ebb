"""Games of random moves, from which we find out how a user's game behaves."""

import random
from functools import lru_cache
from typing import Any, NamedTuple

from plytune.engines.game.history import GameHistory
from plytune.engines.game.rules import Rules

GAMES, MAX_POSITIONS, MAX_PLIES = 100, 5000, 400


class RandomGame(NamedTuple):
    positions: list[Any]
    moves: list[int]
    result: int  # 1, 0 or -1 for the side that starts


@lru_cache(maxsize=4)
def random_games(rules: Rules[Any]) -> list[RandomGame]:
    chance, games = random.Random(1), list[RandomGame]()
    while len(games) < GAMES and sum(len(one.positions) for one in games) < MAX_POSITIONS:
        line = GameHistory(rules.start(), MAX_PLIES)
        while not line.over:
            line.add(chance.choice(rules.moves(line.present)))
        games.append(RandomGame(line.positions, line.moves, line.result))
    return games
