"""The two choices of a random game: where it starts, and each of its moves."""

from random import Random
from typing import Any

from plytune.engines.game.rules import Rules
from plytune.engines.kernels.interface import is_chance
from plytune.engines.search.chance import DRAW_BITS, random_move


def numbered_start(rules: Rules[Any], number: int) -> Any:
    """The start of a game. Where set-ups are random, each number has its own."""
    set_up = rules.set_up(number)
    return rules.parse_position(set_up) if set_up else rules.start()


def drawn_move(position: Any, moves: list[int], rng: Random) -> int:
    """One of the legal moves. Outcomes of chance come with their probabilities."""
    if is_chance(position):
        return random_move(position, moves, 0, len(moves), rng.getrandbits(DRAW_BITS))
    return rng.choice(moves)
