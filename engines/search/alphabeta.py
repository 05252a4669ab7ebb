"""The alpha-beta search that all games share. Every value is for the player to move."""

from plytune.engines.evaluation.search_weights import (
    HISTORY_PENALTY,
    MOP_UP,
    MORE_TACTICS,
    REPETITION_BOUNDS,
    SHALLOW_TABLE,
)
from plytune.engines.evaluation.tables import tables_value
from plytune.engines.kernels.hashing import combine, scramble
from plytune.engines.kernels.interface import (
    MAX_MOVES,
    NO_MOVE,
    Position,
    board_key,
    evaluate,
    is_calm,
    is_chance,
    is_drawn,
    legal_moves,
    mop_up,
    more_tactical_moves,
    outcome_weight,
    play,
    player_count,
    table_key,
    tactical_moves,
)
from plytune.engines.kernels.marks import clock_ns, kernel, recursive_kernel
from plytune.engines.kernels.weights import ENTRY_COUNT, NOISE_WEIGHT
from plytune.engines.search.chance import random_move
from plytune.engines.search.endings import UNCERTAIN, certain_value, final_value
from plytune.engines.search.ordering import note_cutoff, penalize, rank_moves, take_best
from plytune.engines.search.searcher import (
    CERTAIN,
    DECIDED,
    INFINITY,
    MOVE_STACK,
    NEVER,
    Searcher,
    position_key,
    times_met,
)
from plytune.engines.search.selective import (
    depth_after,
    falls_short,
    is_far_above,
    is_far_below,
    late_move_reduction,
    may_prune,
    probcut,
    uses,
)
from plytune.engines.search.transpositions import AT_LEAST, AT_MOST, probe, store

MIN_TABLE_DEPTH = 2  # nearer the leaves, searching again is mostly quicker than looking it up
SAMPLED_POSITIONS = 200
WIN_FACTOR = 2  # a certain win counts for so many times the largest evaluation


@kernel
def static_value(searcher: Searcher, position: Position) -> int:
    """The evaluation with its noise, for the player who starts the game."""
    value = evaluate(position, searcher.weights)
    if searcher.weights[ENTRY_COUNT]:
        for_mover = tables_value(position, searcher.weights, searcher.entries)
        value += -for_mover if position.turn else for_mover
    if searcher.weights[NOISE_WEIGHT]:
        # A hash and not a random draw, so that a search can ask for a value twice.
        sample = (scramble(board_key(position) ^ searcher.seed) & 0xFFFF) - 0x8000
        value += searcher.weights[NOISE_WEIGHT] * sample >> 15
    return value


@kernel
def leaf_value(searcher: Searcher, position: Position) -> int:
    searcher.evaluations += 1
    value = static_value(searcher, position)
    value = -value if position.turn else value
    if searcher.selective and searcher.weights[MOP_UP]:
        value += searcher.weights[MOP_UP] * mop_up(position)
    return value


@kernel
def ended_value(searcher: Searcher, position: Position, ply: int) -> int:
    """The value of a finished game. A lone player can neither win nor lose, so its evaluation decides."""
    return leaf_value(searcher, position) if player_count(position) == 1 else final_value(position, ply)


@kernel
def raise_win_value(searcher: Searcher, position: Position) -> None:
    searcher.win_value = max(searcher.win_value, WIN_FACTOR * abs(static_value(searcher, position)), 1)


@kernel
def find_win_value(searcher: Searcher, start: Position, first: int) -> None:
    """Weights have no unit, so a win is measured by how large the evaluation gets in random play from here."""
    position = start
    for sample in range(SAMPLED_POSITIONS):
        if not is_calm(position):
            position = start
        raise_win_value(searcher, position)
        end = legal_moves(position, searcher.moves, first)
        position = play(position, random_move(position, searcher.moves, first, end, scramble(sample + 1)))


@kernel
def bounded_for_average(searcher: Searcher, value: int) -> int:
    """A certain win or loss is a huge number, which would swamp every evaluation beside it."""
    if abs(value) < DECIDED:
        return value
    return searcher.win_value if value > 0 else -searcher.win_value


@kernel
def check_limits(searcher: Searcher) -> None:
    if searcher.nodes >= searcher.node_limit or (searcher.deadline != NEVER and clock_ns() >= searcher.deadline):
        searcher.stopped = 1
    searcher.next_check = min(searcher.node_limit, searcher.nodes + searcher.clock_interval)


@kernel
def cut_at_random(searcher: Searcher, key: int, ply: int) -> bool:
    return combine(key ^ searcher.seed, ply) % CERTAIN < searcher.random_cutoff


@recursive_kernel
def negamax(
    searcher: Searcher, table: list[int], position: Position, depth: int, ply: int, first: int, alpha: int, beta: int
) -> int:
    """The value of a position below the root: exact between alpha and beta, and a bound outside them.

    The move stack is free from `first` on.
    """
    searcher.nodes += 1
    if searcher.nodes >= searcher.next_check:
        check_limits(searcher)

    key = position_key(position)
    selective = searcher.selective != 0
    # A position that was met before is a draw. Otherwise a side that is ahead shuffles to and fro.
    if times_met(searcher, position, key, ply) or (
        is_drawn(position) and legal_moves(position, searcher.moves, first) > first
    ):
        searcher.path_draws += 1
        return 0
    searcher.path[searcher.path_length + ply] = key

    if selective or searcher.endgame_size:
        value = certain_value(searcher, position, ply)
        if value != UNCERTAIN:
            return value

    out_of_room = ply >= searcher.max_ply or first + MAX_MOVES > MOVE_STACK - MAX_MOVES
    if depth <= 0 or out_of_room or (searcher.random_cutoff and cut_at_random(searcher, key, ply)):
        depth = 0

    # Chance costs no depth. Every outcome counts in the mean, so no window can narrow their searches.
    if is_chance(position) and depth > 0:
        if not searcher.win_value and player_count(position) > 1:
            find_win_value(searcher, position, first)
        end = legal_moves(position, searcher.moves, first)
        total = all_weights = 0
        low, high = min(alpha, -INFINITY), max(beta, INFINITY)  # as variables, which a recursive kernel needs
        for index in range(first, end):
            weight = outcome_weight(position, searcher.moves[index])
            child = play(position, searcher.moves[index])
            value = negamax(searcher, table, child, depth, ply + 1, end, low, high)
            if searcher.stopped:
                return 0
            total += weight * bounded_for_average(searcher, value if child.turn == position.turn else -value)
            all_weights += weight
        return total // max(1, all_weights)

    table_move = NO_MOVE
    table_depth = 1 if selective and uses(searcher, SHALLOW_TABLE) else MIN_TABLE_DEPTH
    if depth >= table_depth and len(table) > 0:
        table_move, least, most = probe(table, table_key(position, key), depth, ply)
        if searcher.use_table_cutoffs and (least >= beta or least == most):
            return least
        if searcher.use_table_cutoffs and most <= alpha:
            return most

    calm = (depth == 0 or selective) and is_calm(position)
    static = leaf_value(searcher, position) if calm and (depth == 0 or may_prune(alpha, beta)) else 0
    draws_before = searcher.path_draws
    if calm and depth > 0 and may_prune(alpha, beta):
        if is_far_above(searcher, static, beta, depth):
            return static
        if is_far_below(searcher, static, alpha, depth):
            depth = 0
            table_move = NO_MOVE
        shallow, margin = probcut(searcher, depth)
        if margin and static >= beta:
            value = negamax(searcher, table, position, shallow, ply, first, alpha + margin, beta + margin)
            if value >= beta + margin:
                return beta

    # At the horizon only a forced or tactical move is searched further.
    best, best_move = -INFINITY, NO_MOVE
    end = first
    may_extend = searcher.use_quiescence and not out_of_room
    if depth == 0 and calm:
        best = static
        if may_extend and best < beta:
            end = tactical_moves(position, searcher.moves, first)
            if selective and uses(searcher, MORE_TACTICS):
                end = more_tactical_moves(position, searcher.moves, end)
        if end == first:
            return best
    elif depth == 0 or selective:
        end = legal_moves(position, searcher.moves, first)
        if end == first:
            return ended_value(searcher, position, ply)
        if depth == 0 and not may_extend:
            return leaf_value(searcher, position)

    # The table's move comes first. If it cuts off, a full-width search never generates the others.
    next_depth = depth_after(searcher, depth, end - first) if selective else depth - 1
    tried = 0
    index = first - 1 if table_move != NO_MOVE else first
    while True:
        if index == first:
            if end == first:
                end = legal_moves(position, searcher.moves, first)
            if end == first:
                return ended_value(searcher, position, ply)
            if searcher.use_ordering and end > first + 1:
                rank_moves(searcher, position, ply, first, end)
        if index == end:
            break
        if index < first:
            move = table_move
        else:
            move = take_best(searcher, index, end) if searcher.use_ordering else searcher.moves[index]
        index += 1
        if index > first and move == table_move:
            continue
        if depth == 0 and calm and falls_short(searcher, position, move, alpha - static):
            best = max(best, alpha)
            continue

        # After the first move, a narrow window proves cheaply that the next is no better. If it is, look again.
        child = play(position, move)
        tried += 1
        low = max(alpha, best) if searcher.use_pruning else alpha
        high = low + 1 if searcher.use_principal_variation and best_move != NO_MOVE and depth > 1 else beta
        reduction = late_move_reduction(searcher, position, move, depth, tried) if calm else 0
        while True:
            if child.turn == position.turn:
                value = negamax(searcher, table, child, next_depth - reduction, ply + 1, end, low, high)
            else:
                value = -negamax(searcher, table, child, next_depth - reduction, ply + 1, end, -high, -low)
            if searcher.stopped:
                return 0
            if reduction and value > low:
                reduction = 0
            elif high <= value < beta:
                high = beta
            else:
                break

        if value > best:
            best, best_move = value, move
            if best >= beta:
                note_cutoff(searcher, position, move, depth, ply)
                if selective and uses(searcher, HISTORY_PENALTY):
                    penalize(searcher, position, depth, first, index - 1)
                break

    if depth >= table_depth and len(table) > 0:
        bounds = (AT_LEAST if best > alpha else 0) | (AT_MOST if best < beta else 0)
        # A value that rests on a repetition or a draw rule may be wrong for another path to this position.
        from_path = searcher.path_draws != draws_before and not uses(searcher, REPETITION_BOUNDS)
        move = best_move if best > alpha else table_move
        store(table, table_key(position, key), depth, ply, move, best, 0 if from_path else bounds)
    return best
