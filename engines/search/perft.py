"""Counting move sequences, to check a game's rules against known totals."""

from plytune.engines.kernels.compiler import compiled, native_buffer
from plytune.engines.kernels.interface import MAX_MOVES, Position, legal_moves, play
from plytune.engines.kernels.marks import kernel, recursive_kernel
from plytune.engines.search.searcher import MAX_DEPTH
from plytune.engines.support.errors import check_range


@recursive_kernel
def count_lines(position: Position, depth: int, moves: list[int], first: int) -> int:
    end = legal_moves(position, moves, first)
    if depth == 1:
        return end - first
    total = 0
    for index in range(first, end):
        child = play(position, moves[index])
        total += legal_moves(child, moves, end) - end if depth == 2 else count_lines(child, depth - 1, moves, end)
    return total


@kernel
def count_sequences(position: Position, depth: int, moves: list[int]) -> int:
    """How many sequences of exactly `depth` legal moves there are. Rules that draw the game are ignored."""
    return count_lines(position, depth, moves, 0) if depth else 1


def perft(position: Position, depth: int, *, as_python: bool = False) -> int:
    check_range("depth", depth, 0, MAX_DEPTH)
    if as_python:
        return count_sequences(position, depth, [0] * (depth + 1) * MAX_MOVES)
    return compiled(count_sequences, type(position))(position, depth, native_buffer((depth + 1) * MAX_MOVES))
