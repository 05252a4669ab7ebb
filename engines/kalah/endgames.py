"""The endgame tables of Kalah: for every board with few seeds in its rows, how many more of these the mover gets.

The stores do not change that gain, so they are left out. No position repeats, so the winner needs no distances.
"""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations_with_replacement
from math import comb

from plytune.engines.game.endgames import Endgames
from plytune.engines.kalah.rules import MAX_PITS, Pits, first_places, seeds_in, seeds_in_row, store_lead
from plytune.engines.kernels.interface import NO_DISTANCE, NOT_IN_TABLES, endgame_result, play
from plytune.engines.kernels.marks import byte_at, implements, kernel, lookup, recursive_kernel

MOST_SEEDS = 24
NO_GAIN = 128  # as a byte of the tables, in which 0 stands for a board that is not solved yet
# The ways to put fewer than so many seeds into so many pits.
fillings = lookup(
    comb(seeds + pits - 1, pits) for pits in range(1, 2 * MAX_PITS + 1) for seeds in range(MOST_SEEDS + 1)
)


@kernel
def board_number(board: Pits) -> int:
    """The board's place among all that have as many pits, with those of fewer seeds first."""
    number = seeds = 0
    for pit in range(board.pits):
        seeds += seeds_in(board.own, pit)
        number += fillings(pit * (MOST_SEEDS + 1) + seeds)
    for pit in range(board.pits):
        seeds += seeds_in(board.other, pit)
        number += fillings((board.pits + pit) * (MOST_SEEDS + 1) + seeds)
    return number


@implements(endgame_result, Pits)
def kalah_endgame_result(board: Pits, endgames: Sequence[int], size: int) -> tuple[int, int]:
    if not 0 < seeds_in_row(board.own, board.pits) + seeds_in_row(board.other, board.pits) <= size:
        return 0, NOT_IN_TABLES
    return store_lead(board) + byte_at(endgames, board_number(board)) - NO_GAIN, NO_DISTANCE


@recursive_kernel
def perfect_margin(board: Pits, endgames: list[int]) -> int:
    """The mover's final margin. Enters this board into the tables, and any later one that is still missing."""
    if first_places(board.own, board.pits) == 0:
        return store_lead(board)
    number = board_number(board)
    if endgames[number] == 0:
        best = -2 * NO_GAIN
        for pit in range(board.pits):
            if seeds_in(board.own, pit):
                child = play(board, pit)
                best = max(best, perfect_margin(child, endgames) * (1 if child.turn == board.turn else -1))
        endgames[number] = best - store_lead(board) + NO_GAIN
    return store_lead(board) + int(endgames[number]) - NO_GAIN


@kernel
def solve_boards(empty: Pits, own_rows: list[int], other_rows: list[int], endgames: list[int]) -> None:
    for other in other_rows:
        for own in own_rows:
            perfect_margin(Pits(own, other, 0, empty.pits, empty.empty_capture), endgames)


class KalahEndgames(Endgames):
    unit = "seeds"
    usual_size = 16
    largest_size = MOST_SEEDS

    def __init__(self, start: Pits) -> None:
        self._empty = start._replace(own=0, other=0)

    @property
    def file_stem(self) -> str:
        variant = "-empty-capture" if self._empty.empty_capture else ""
        return f"kalah-v1-{self._empty.pits}-pits{variant}"

    def entry_count(self, size: int) -> int:
        return comb(size + 2 * self._empty.pits, size)

    def fill(self, endgames: list[int], size: int) -> Iterator[int]:
        from plytune.engines.kernels.compiler import compiled, native_copy  # only here, since it loads Numba

        one_seed = [1 << 8 * pit for pit in reversed(range(self._empty.pits))]
        rows = [native_copy(map(sum, combinations_with_replacement(one_seed, seeds))) for seeds in range(size)]

        def solve_split(own: int, other: int) -> int:
            compiled(solve_boards, Pits)(self._empty, rows[own], rows[other], endgames)
            return len(rows[own]) * len(rows[other])

        # Two threads that meet the same board write the same byte, so they need no lock.
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            for seeds in range(2, size + 1):
                done = self.entry_count(seeds - 1)
                for boards in threads.map(solve_split, range(1, seeds), range(seeds - 1, 0, -1)):
                    done += boards
                    yield done
        yield self.entry_count(size)
