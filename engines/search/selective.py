"""The selective search's techniques. Each spends less on lines that are unlikely to matter, or more on forced ones."""

import math

from plytune.engines.evaluation.search_weights import (
    ASPIRATION_WINDOW,
    DELTA_MARGIN,
    FUTILITY_DEPTH,
    FUTILITY_LOW_MARGIN,
    FUTILITY_MARGIN,
    PROBCUT_DEPTH,
    PROBCUT_MARGIN,
    REDUCTION,
    REDUCTION_MOVES,
    SINGLE_REPLY,
)
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import Position, material_gain, move_priority
from plytune.engines.kernels.marks import kernel, lookup
from plytune.engines.search.searcher import DECIDED, INFINITY, MAX_DEPTH, Searcher

MIN_PROBCUT_DEPTH = 3
MIN_ASPIRATION_DEPTH = 4
tenths_of_log = lookup(round(10 * math.log(max(1, number))) for number in range(MAX_DEPTH + 1))


@kernel
def uses(searcher: Searcher, weight: int) -> bool:
    """Whether the technique with this search weight is on."""
    return searcher.selective != 0 and searcher.weights[weight] > 0


@kernel
def may_prune(alpha: int, beta: int) -> bool:
    """Margins apply only where a bound is asked for, and never to a forced win or loss."""
    return beta - alpha == 1 and abs(beta) < DECIDED


@kernel
def late_move_reduction(searcher: Searcher, position: Position, move: int, depth: int, place: int) -> int:
    """The plies by which a quiet move is searched less deeply, since the best moves are mostly tried first."""
    if depth < 2 or not uses(searcher, REDUCTION) or place * SCALE <= searcher.weights[REDUCTION_MOVES]:
        return 0
    logs = tenths_of_log(depth) * tenths_of_log(min(place, MAX_DEPTH))
    plies = (searcher.weights[REDUCTION] * logs + 5000 * SCALE) // (10_000 * SCALE)
    return 0 if move_priority(position, move) else min(plies, depth - 1)


@kernel
def is_futile(searcher: Searcher, margin: int, distance: int, depth: int) -> bool:
    """Whether so few plies are left that they are unlikely to change the evaluation by `distance`."""
    is_shallow = depth * SCALE <= searcher.weights[FUTILITY_DEPTH]
    return uses(searcher, margin) and is_shallow and distance >= searcher.weights[margin] * depth


@kernel
def is_far_above(searcher: Searcher, value: int, beta: int, depth: int) -> bool:
    return is_futile(searcher, FUTILITY_MARGIN, value - beta, depth)


@kernel
def is_far_below(searcher: Searcher, value: int, alpha: int, depth: int) -> bool:
    return is_futile(searcher, FUTILITY_LOW_MARGIN, alpha - value, depth)


@kernel
def probcut(searcher: Searcher, depth: int) -> tuple[int, int]:
    """ProbCut: a search to this lesser depth that exceeds beta by this margin stands for the full one. 0 for none."""
    if depth < MIN_PROBCUT_DEPTH or not uses(searcher, PROBCUT_MARGIN):
        return 0, 0
    shallow = min(depth * searcher.weights[PROBCUT_DEPTH] // (100 * SCALE), depth - 1)
    return shallow, searcher.weights[PROBCUT_MARGIN] * depth


@kernel
def falls_short(searcher: Searcher, position: Position, move: int, shortfall: int) -> bool:
    """Delta pruning: whether a tactical move cannot gain what the evaluation lacks to reach alpha."""
    return (
        uses(searcher, DELTA_MARGIN)
        and material_gain(position, move) * SCALE + searcher.weights[DELTA_MARGIN] <= shortfall
    )


@kernel
def depth_after(searcher: Searcher, depth: int, move_count: int) -> int:
    """The depth that is left after a move. A single reply adds no branch, and so need cost none."""
    return depth if move_count == 1 and depth > 0 and uses(searcher, SINGLE_REPLY) else depth - 1


@kernel
def aspiration_window(searcher: Searcher, depth: int) -> tuple[int, int]:
    """The window in which the root's first move is searched: around the value that the last depth gave."""
    if depth < MIN_ASPIRATION_DEPTH or not uses(searcher, ASPIRATION_WINDOW) or abs(searcher.value) >= DECIDED:
        return -INFINITY, INFINITY
    return searcher.value - searcher.weights[ASPIRATION_WINDOW], searcher.value + searcher.weights[ASPIRATION_WINDOW]
