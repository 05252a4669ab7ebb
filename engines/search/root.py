"""Choosing a move: the root of the search, deepened one ply at a time."""

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.interface import NO_MOVE, Position, legal_moves, play, seat_of, seen_by
from plytune.engines.kernels.marks import clock_ns, kernel
from plytune.engines.search.alphabeta import negamax, raise_win_value
from plytune.engines.search.ordering import rank_moves, take_best
from plytune.engines.search.searcher import INFINITY, NEVER, WIN, Searcher, position_key
from plytune.engines.search.selective import aspiration_window, late_move_reduction


@kernel
def tiebreak_rank(searcher: Searcher, key: int, move: int) -> int:
    """A hash of the move and the player's seed. Of two moves of equal value, that of higher rank is played."""
    return combine(key ^ searcher.seed, move)


@kernel
def move_to_front(searcher: Searcher, index: int) -> None:
    moves, values = searcher.root_moves, searcher.root_values
    for at in range(index, 0, -1):
        moves[at], moves[at - 1] = moves[at - 1], moves[at]
        values[at], values[at - 1] = values[at - 1], values[at]


@kernel
def begin_search(searcher: Searcher, position: Position) -> None:
    """Reset the counters and list the root's moves, the most promising first."""
    searcher.value = searcher.finished_depth = searcher.stopped = 0
    searcher.nodes = searcher.evaluations = searcher.alpha_cutoffs = searcher.beta_cutoffs = 0
    searcher.next_check = NEVER
    searcher.deadline = clock_ns() + searcher.move_ns if searcher.move_ns else NEVER
    searcher.root_turn = position.turn
    key = searcher.path[searcher.path_length] = position_key(position)
    count = searcher.root_count = legal_moves(position, searcher.moves, 0)
    for index in range(count):
        searcher.ranks[index] = tiebreak_rank(searcher, key, searcher.moves[index])
    if searcher.depth > 0 and searcher.use_ordering:
        rank_moves(searcher, position, 2, 0, count)  # the last search met positions like this one two plies down
    for index in range(count):
        searcher.root_moves[index] = take_best(searcher, index, count)


@kernel
def search_root(searcher: Searcher, table: list[int], position: Position, depth: int) -> None:
    """Bring the best move at `depth` to the front. A search that is stopped keeps what it has proved."""
    key = searcher.path[searcher.path_length]
    count = searcher.root_count
    best, best_index = -INFINITY, 0
    for index in range(count):
        move = searcher.root_moves[index]
        # A move that would win a tie needs only to equal the best. So the choice does not depend on the order.
        best_move = searcher.root_moves[best_index]
        wins_tie = tiebreak_rank(searcher, key, move) > tiebreak_rank(searcher, key, best_move)
        to_beat = best - 1 if wins_tie else best
        narrow = index > 0 and searcher.use_pruning and not searcher.value_every_move
        low = to_beat if narrow else -INFINITY
        high = best + 1 if narrow and searcher.use_principal_variation else INFINITY
        if index == 0:
            low, high = aspiration_window(searcher, depth)
        child = play(position, move)
        reduction = late_move_reduction(searcher, position, move, depth - 1, index + 1) if narrow else 0
        while True:
            same = child.turn == position.turn
            alpha, beta = (low, high) if same else (-high, -low)
            value = negamax(searcher, table, child, depth - 1 - reduction, 1, count, alpha, beta)
            value = value if same else -value
            if searcher.stopped:
                break
            if reduction and value > low:
                reduction = 0
            elif value >= high:
                high = INFINITY
            elif index == 0 and value <= low:
                low = -INFINITY
            else:
                break
        if searcher.stopped:
            break
        searcher.ranks[index] = value  # the stack below `count` is the root's
        if value > to_beat:
            best, best_index = value, index

    if not searcher.stopped:
        searcher.finished_depth = depth
        for index in range(count):
            searcher.root_values[index] = searcher.ranks[index]
    if best > -INFINITY and not (searcher.stopped and searcher.value_every_move):
        searcher.value = best
        move_to_front(searcher, best_index)


@kernel
def find_best_move(searcher: Searcher, table: list[int], position: Position) -> int:
    """The best move, or NO_MOVE if there is none. The searcher keeps its value and the statistics."""
    position = seen_by(position, seat_of(position))
    begin_search(searcher, position)
    if searcher.root_count == 0:
        return NO_MOVE
    if searcher.win_value:  # good play may lead beyond what random play has shown
        raise_win_value(searcher, position)
    if searcher.depth > 0:
        # At a fixed depth and full width, shallower searches only order the moves, so every second one is enough.
        stride = 1 if searcher.node_limit != NEVER or searcher.move_ns or searcher.selective else 2
        shallowest = 1 + (searcher.depth - 1) % stride if searcher.use_deepening else searcher.depth
        for depth in range(shallowest, searcher.depth + 1, stride):
            # A first ply always finishes, so that there is a move to play.
            searcher.next_check = NEVER if depth == 1 else searcher.nodes
            search_root(searcher, table, position, depth)
            settled = searcher.root_count == 1 or abs(searcher.value) >= WIN - depth * SCALE
            if searcher.stopped or (settled and not searcher.value_every_move):
                break
    return searcher.root_moves[0]
