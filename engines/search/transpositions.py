"""The transposition table: what earlier searches found out about a position. A new entry always replaces the old."""

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import NO_MOVE
from plytune.engines.kernels.marks import kernel
from plytune.engines.search.searcher import ENTRY_SIZE, FURTHEST_WIN, INFINITY

KEY, MOVE, VALUE, DEPTH_AND_BOUNDS = range(ENTRY_SIZE)
AT_LEAST, AT_MOST = 1, 2  # the lowest bits of DEPTH_AND_BOUNDS; the depth lies above


@kernel
def entry_of(table: list[int], key: int) -> int:
    return key & (len(table) // ENTRY_SIZE - 1) * ENTRY_SIZE


@kernel
def shift_win_distance(value: int, plies: int) -> int:
    """A win or loss as seen `plies` later. The table counts plies from the position, the search from the root."""
    if value >= FURTHEST_WIN:
        return value + plies * SCALE
    if value <= -FURTHEST_WIN:
        return value - plies * SCALE
    return value


@kernel
def probe(table: list[int], key: int, depth: int, ply: int) -> tuple[int, int, int]:
    """The best move known, and the least and the most that a search to `depth` is known to give."""
    entry = entry_of(table, key)
    if table[entry + KEY] != key:
        return NO_MOVE, -INFINITY, INFINITY
    depth_and_bounds = table[entry + DEPTH_AND_BOUNDS]
    value = shift_win_distance(table[entry + VALUE], -ply)
    deep_enough = depth_and_bounds >> 2 >= depth
    least = value if deep_enough and depth_and_bounds & AT_LEAST else -INFINITY
    most = value if deep_enough and depth_and_bounds & AT_MOST else INFINITY
    return table[entry + MOVE], least, most


@kernel
def store(table: list[int], key: int, depth: int, ply: int, move: int, value: int, bounds: int) -> None:
    entry = entry_of(table, key)
    table[entry + KEY] = key
    table[entry + MOVE] = move
    table[entry + VALUE] = shift_win_distance(value, ply)
    table[entry + DEPTH_AND_BOUNDS] = depth << 2 | bounds
