"""Varied, roughly level openings, made of random moves."""

from plytune.engines.interface import P, legal_moves, play
from plytune.engines.kernels import combine, kernel
from plytune.engines.root import choose_move
from plytune.engines.searcher import Searcher, position_key

SCOUT_DEPTH = 2
TRIES_PER_LENGTH = 60


@kernel
def make_opening(scout: Searcher, no_table: list[int], start: P, plies: int, margin: int, seed: int) -> tuple[P, int]:
    """An opening's position and length. Its moves are left in `scout.line`.

    The position's hash has the parity of the seed, so even and odd seeds never give the same position. A game too
    small to have such a level opening gets a shorter one, down to the start position.
    """
    for length in range(plies, 0, -1):
        for attempt in range(TRIES_PER_LENGTH):
            position, chance, played = start, combine(seed, length * TRIES_PER_LENGTH + attempt), 0
            count = legal_moves(position, scout.moves, 0)
            while count and played < length:
                scout.line[played] = scout.moves[combine(chance, played) % count]
                position = play(position, scout.line[played])
                count = legal_moves(position, scout.moves, 0)
                played += 1
            if count and position_key(position) & 1 == seed & 1:
                choose_move(scout, no_table, position)
                if abs(scout.value) <= margin:
                    return position, length
    return start, 0
