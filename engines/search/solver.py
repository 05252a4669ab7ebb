"""Solving a game whose positions cannot repeat: the final margin under perfect play.

Each search only proves the margin to be at least, or less than, a goal, and the goal moves until the two meet. That is
the method MTD(f). The evaluation orders the moves, so it changes the time that this takes and never the result.
The published margins of Kalah with six pits of four seeds are +8, and +10 with `empty_capture`.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.compiler import compiled, native_buffer
from plytune.engines.kernels.interface import (
    NOT_IN_TABLES,
    Position,
    endgame_result,
    final_margin,
    future_key,
    legal_moves,
    margin_bounds,
    play,
)
from plytune.engines.kernels.marks import clock_ns, highest_bit, kernel, recursive_kernel
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.alphabeta import check_limits, leaf_value, negamax
from plytune.engines.search.compiled_engine import CompiledEngine
from plytune.engines.search.engine import SearchResult
from plytune.engines.search.ordering import take_best
from plytune.engines.search.searcher import INFINITY, MAX_DEPTH, MAX_PLY, Searcher, SearchSettings
from plytune.engines.support.errors import Failure

# An entry of the table is one integer: the top of the key, two bounds, and the logarithm of the nodes that they took.
BOUND_BITS, WORK_BITS = 9, 5
BOUND_MASK, WORK_MASK = (1 << BOUND_BITS) - 1, (1 << WORK_BITS) - 1
KEY_SHIFT = 2 * BOUND_BITS + WORK_BITS
ROOT_DEPTH = 8  # of the search that orders the first moves
MAX_ORDERING_DEPTH = 6  # of the searches that order later moves
EXTRA_TURN_BONUS, IN_PLAY_PENALTY = 100 * SCALE, 20 * SCALE  # they favour the moves whose proofs are short
OUT_OF_TIME, TOO_LONG = 1, 2  # why a search has stopped


@kernel
def slot_of(table: list[int], key: int) -> int:
    """Where a position's entry is, or would go: of its two slots, the one that took less work."""
    slot = key & len(table) - 2
    if table[slot] >> KEY_SHIFT == key >> KEY_SHIFT:
        return slot
    is_second = table[slot + 1] >> KEY_SHIFT == key >> KEY_SHIFT
    return slot + (is_second or table[slot + 1] & WORK_MASK < table[slot] & WORK_MASK)


@kernel
def known_bounds(searcher: Searcher, table: list[int], position: Position) -> tuple[int, int]:
    """The least and the most that the mover's final margin can be, as far as that is known without a search."""
    if searcher.endgame_size:
        margin, plies = endgame_result(position, searcher.endgames, searcher.endgame_size)
        if plies != NOT_IN_TABLES:
            return margin, margin
    least, most = margin_bounds(position)
    key = future_key(position)
    entry = table[slot_of(table, key)]
    if entry >> KEY_SHIFT != key >> KEY_SHIFT:
        return least, most
    return least + (entry >> WORK_BITS & BOUND_MASK), most - (entry >> WORK_BITS + BOUND_BITS & BOUND_MASK)


@kernel
def keep_bounds(table: list[int], position: Position, least: int, most: int, nodes: int) -> None:
    """Bounds are kept as distances from those of the rules, so they also hold where only the score differs."""
    floor, ceiling = margin_bounds(position)
    key = future_key(position)
    bounds = (ceiling - most << BOUND_BITS | least - floor) << WORK_BITS
    table[slot_of(table, key)] = key >> KEY_SHIFT << KEY_SHIFT | bounds | min(highest_bit(nodes), WORK_MASK)


@kernel
def score_in_play(position: Position) -> int:
    least, most = margin_bounds(position)
    return (most - least) // 2


@kernel
def rank_by_search(searcher: Searcher, no_table: list[int], position: Position, first: int, end: int) -> None:
    """Rank moves by a short search. It goes deeper far from the endgame tables, where a bad order costs more."""
    depth = min((score_in_play(position) - searcher.endgame_size - 10) * 2 // 5, MAX_ORDERING_DEPTH)
    for index in range(first, end):
        child = play(position, searcher.moves[index])
        if depth > 0:
            value = negamax(searcher, no_table, child, depth, 0, end, -INFINITY, INFINITY)
        else:
            value = leaf_value(searcher, child)
        value = value + EXTRA_TURN_BONUS if child.turn == position.turn else -value
        searcher.ranks[index] = value - IN_PLAY_PENALTY * score_in_play(child)


@recursive_kernel
def prove(searcher: Searcher, table: list[int], position: Position, ply: int, first: int, goal: int) -> int:
    """A bound on the mover's final margin: a lower bound if it is at least `goal`, and else an upper bound."""
    nodes_before = searcher.nodes
    searcher.nodes += 1
    if searcher.nodes >= searcher.next_check:
        check_limits(searcher)
    if ply >= MAX_PLY:
        searcher.stopped = TOO_LONG
    least, most = known_bounds(searcher, table, position)
    if least >= goal or most < goal or searcher.stopped:
        return least if least >= goal else most

    # A move whose result is already known needs no search, and may settle the question at once.
    best = least
    end = first
    moves_end = legal_moves(position, searcher.moves, first)
    for index in range(first, moves_end):
        child = play(position, searcher.moves[index])
        low, high = known_bounds(searcher, table, child)
        low, high = (low, high) if child.turn == position.turn else (-high, -low)
        if low >= goal:
            return low
        if high < goal:
            best = max(best, high)
        else:
            searcher.moves[end] = searcher.moves[index]
            end += 1

    if end > first + 1:
        rank_by_search(searcher, table[:0], position, first, end)
    for index in range(first, end):
        child = play(position, take_best(searcher, index, end))
        same = child.turn == position.turn
        value = prove(searcher, table, child, ply + 1, end, goal if same else 1 - goal)
        best = max(best, value if same else -value)
        if best >= goal or searcher.stopped:
            break
    least, most = (best, most) if best >= goal else (least, best)
    if not searcher.stopped:
        keep_bounds(table, position, least, most, searcher.nodes - nodes_before)
    return best


@kernel
def prove_from(searcher: Searcher, table: list[int], position: Position, goal: int) -> int:
    searcher.next_check = searcher.nodes
    return prove(searcher, table, position, 0, 0, goal)


class Solver:
    def __init__(
        self, start: Position, weights: Weights, settings: SearchSettings, endgames: bytes, time_ms: float
    ) -> None:
        """The weights only order the moves. Of the settings, only the sizes of the table and the endgames apply."""
        ordering = SearchSettings(depth=ROOT_DEPTH, table=False, endgames=settings.endgames)
        self._engine = CompiledEngine(start, weights._replace(noise=0), ordering, endgames=endgames)
        self._table = native_buffer(1 << (settings.table_mb << 17).bit_length() - 1)
        self._time_ms = time_ms

    def solve(self, position: Position, every_move: bool = True) -> SearchResult:
        """The mover's final margin, and that after each move or only after a best one."""
        searcher = self._engine.searcher
        estimate = self._engine.think(position, every_move=True)
        compiled(prove_from, type(position))(searcher, self._table, position, -INFINITY)  # compiles it
        started = clock_ns()
        searcher.deadline = started + round(self._time_ms * 1e6)
        moves = list(estimate.values)
        # On a thread of its own, so that Ctrl-C can stop it.
        with ThreadPoolExecutor(1) as thread:
            try:
                choices = [moves] if moves and not every_move else [[move] for move in moves]
                found = list(thread.map(partial(self._best_of, position), choices))
            finally:
                searcher.stopped = OUT_OF_TIME
        values = dict(sorted(found, key=lambda pair: -pair[1]))
        move, value = next(iter(values.items()), (None, final_margin(position)))
        counts = int(searcher.nodes), int(searcher.evaluations), int(searcher.alpha_cutoffs), int(searcher.beta_cutoffs)
        return SearchResult(move, value, values, MAX_DEPTH, *counts, (clock_ns() - started) / 1e9)

    def _best_of(self, position: Position, moves: list[int]) -> tuple[int, float]:
        """The best of these moves, and the mover's final margin after it."""
        least, most = margin_bounds(position)
        guess = final_margin(position)
        while least < most:
            goal = min(max(guess, least + 1), most)
            guess = least
            for move in moves:
                guess = max(guess, self._bound_after(position, move, goal))
                if guess >= goal:
                    moves = [move, *(other for other in moves if other != move)]
                    break
            least, most = (guess, most) if guess >= goal else (least, guess)
        return moves[0], least

    def _bound_after(self, position: Position, move: int, goal: int) -> int:
        searcher = self._engine.searcher
        child = play(position, move)
        same = child.turn == position.turn
        bound = int(compiled(prove_from, type(child))(searcher, self._table, child, goal if same else 1 - goal))
        if searcher.stopped == TOO_LONG:
            raise Failure(f"not solved: some lines are longer than the limit of {MAX_PLY} plies")
        if searcher.stopped:
            raise Failure(
                f"not solved in {self._time_ms:,.0f} ms ({searcher.nodes:,} positions). Allow more with --time, ask "
                "only for the best move with --best, or set search.endgames."
            )
        return bound if same else -bound
