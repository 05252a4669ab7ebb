"""The cells of an OpenSpiel game that has no grid: the numbers of its observation tensor, as they come."""

import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from math import ceil
from typing import Any, NamedTuple

from plytune.engines.kernels.interface import MAX_ENTRIES
from plytune.engines.openspiel.cells import SAMPLE_GAMES, SAMPLE_PLIES, refusal

MAX_STATES = 256  # of a cell
MAX_PAIRED_STATES = 48  # with more, the pairs of cells would not fit in a table
DOUBLINGS = 6  # of the largest number seen, since good play may go far beyond random play


class PlainCells(NamedTuple):
    """A number counts as the highest level that is not above it. A cell holds one number of each layer, as digits."""

    cell_count: int
    layers: int
    levels: list[float]
    seats: int  # that have states of their own. Few games turn the observation to the seat that it is for
    is_exact: bool  # whether every number of the random games is a level

    @property
    def states(self) -> int:
        return int(len(self.levels) ** self.layers * self.seats)

    def cells_function(self, each_side: bool) -> Callable[[Any, int], bytes]:
        """Two sides that have entries of their own both get the view of player 0."""
        count, base, is_fixed = self.cell_count, len(self.levels), each_side and self.seats == 1
        level_of = lru_cache(maxsize=4096)(lambda number: max(0, bisect_right(self.levels, number) - 1))
        ones = int.from_bytes(bytes([1] * count), "little")

        def cells(state: Any, seat: int = 0) -> bytes:
            digits = bytes(map(level_of, state.observation_tensor(0 if is_fixed else seat)))
            board = ones * (seat % self.seats)
            for first in range(0, count * self.layers, count):
                board = board * base + int.from_bytes(digits[first : first + count], "little")
            return board.to_bytes(count, "little")

        return cells


def plain_cells_of(game: Any) -> PlainCells:
    """Every number of the observation gets a place. The levels are the commonest numbers in some random games."""
    if not game.get_type().provides_observation_tensor:
        raise refusal(game, "is not given as numbers")
    size, seats = game.observation_tensor_size(), game.num_players() if game.num_players() > 2 else 1
    layers = ceil(size / MAX_ENTRIES)
    states = MAX_PAIRED_STATES if layers == 1 else MAX_STATES
    room = max(base for base in range(1, states + 1) if base**layers * seats <= states)
    if room < 2:
        raise refusal(game, f"has {size:,} numbers, which are too many for {MAX_ENTRIES} cells")
    seen = Counter(_sampled_numbers(game))
    if len(seen) < 2:
        raise refusal(game, "never changes")
    levels = sorted(number for number, _ in seen.most_common(room))
    if levels[-1] > 0 and levels != [0, 1]:
        levels += [levels[-1] * 2**times for times in range(1, DOUBLINGS + 1)]
    return PlainCells(ceil(size / layers), layers, levels[:room], seats, is_exact=len(seen) <= room)


def _sampled_numbers(game: Any) -> Iterator[float]:
    chance = random.Random(1)
    for number in range(SAMPLE_GAMES):
        state, seat = game.new_initial_state(), number % game.num_players()
        for _ in range(SAMPLE_PLIES):
            state.apply_action(chance.choice(state.legal_actions()))
            if state.is_terminal():
                break
            yield from state.observation_tensor(seat)
