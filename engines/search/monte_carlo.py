"""Monte Carlo tree search with random playouts: UCT, with proofs of won and lost positions, and RAVE as an option.

It needs the rules alone. A node of its work is one move played by the rules, as in the alpha-beta search.
"""

import math
from dataclasses import dataclass

from plytune.engines.kernels.hashing import scramble
from plytune.engines.kernels.interface import MAX_MOVES, P, Position, final_margin, is_drawn, legal_moves, play
from plytune.engines.kernels.marks import clock_ns, highest_bit, kernel, lookup
from plytune.engines.search.searcher import NEVER, zeros

MAX_LINE = 1000  # plies from the root, after which a playout counts as a draw
PLAYED_SIZE = 1 << 16
RAVE_VISITS = 300  # after so many, a move is judged by its own playouts alone

# Kernels have only integers, so a fraction is counted in parts of ONE.
BITS = 16
ONE = 1 << BITS
UCT_EXPLORATION, RAVE_EXPLORATION = ONE, ONE // 5
UNTRIED, LOSING = 100 * ONE, -100 * ONE  # priorities beyond all others

# A position in the tree takes these places in a list. Results are 1, 0 or -1, for the player who moved there.
MOVE, FIRST_CHILD, CHILDREN, VISITS, RESULTS, LATER_VISITS, LATER_RESULTS, PROOF = range(8)
NODE_SIZE = 8
ROOT = 0
UNPROVED = 2  # or else the result under perfect play

TABLE_BITS = 12
small_root = lookup(math.isqrt(number * ONE * ONE) for number in range(1 << TABLE_BITS))
small_logarithm = lookup(round(math.log(number or 1) * ONE) for number in range(1 << TABLE_BITS))


@dataclass
class TreeSearch:
    """One player's state, apart from the tree. It holds only integers, so that compiled code can use it too."""

    # Settings
    node_limit: int = NEVER
    playout_limit: int = NEVER
    move_ns: int = 0  # the time for each search; 0 is no limit
    clock_interval: int = 1  # nodes between two readings of the clock
    use_rave: int = 0
    seed: int = 0

    # The last search
    nodes: int = 0
    playouts: int = 0
    value: int = 0  # the mean result of the chosen move, in parts of ONE

    # Working memory
    deadline: int = NEVER  # on `clock_ns`
    next_check: int = NEVER
    stopped: int = 0
    tree_end: int = 0
    draws: int = 0  # of random numbers
    all_moves: int = 0  # the number of moves in all searches so far
    line: list[int] = zeros(MAX_LINE + 1)  # the nodes from the root to a leaf
    turns: list[int] = zeros(MAX_LINE + 1)  # and whose turn it is in each
    moves: list[int] = zeros(MAX_MOVES)


@kernel
def square_root(number: int) -> int:
    """The square root of a whole number, in parts of ONE."""
    halvings = max(0, highest_bit(number | 1) + 2 - TABLE_BITS) // 2
    return small_root(number >> 2 * halvings) << halvings


@kernel
def logarithm(number: int) -> int:
    """The natural logarithm of a whole number, in parts of ONE."""
    halvings = max(0, highest_bit(number | 1) + 1 - TABLE_BITS)
    return small_logarithm(number >> halvings) + halvings * small_logarithm(2)


@kernel
def random_below(search: TreeSearch, count: int) -> int:
    search.draws += 1
    return scramble(search.seed ^ search.draws) % count


@kernel
def played_place(turn: int, move: int) -> int:
    return (scramble(move) + turn) % PLAYED_SIZE


@kernel
def make_move(search: TreeSearch, played: list[int], position: P, move: int) -> P:
    """Play a move, and count it. `played` has the count at which each side last made each move."""
    search.nodes += 1
    search.all_moves += 1
    if search.use_rave:
        played[played_place(position.turn, move)] = search.all_moves
    if search.nodes >= search.next_check:
        search.stopped = clock_ns() >= search.deadline
        search.next_check = search.nodes + search.clock_interval
    return play(position, move)


@kernel
def open_moves(search: TreeSearch, position: Position) -> int:
    """List the moves of a game that goes on, and return how many there are."""
    return 0 if is_drawn(position) else legal_moves(position, search.moves, 0)


@kernel
def final_result(search: TreeSearch, position: Position) -> int:
    """The result for the side that starts the game. One that still has a legal move counts as drawn."""
    margin = 0 if legal_moves(position, search.moves, 0) else final_margin(position)
    result = (margin > 0) - (margin < 0)
    return -result if position.turn else result


@kernel
def new_node(search: TreeSearch, tree: list[int], move: int) -> None:
    node = search.tree_end
    for place in range(NODE_SIZE):
        tree[node + place] = 0
    tree[node + MOVE], tree[node + PROOF] = move, UNPROVED
    search.tree_end += NODE_SIZE


@kernel
def expand(search: TreeSearch, tree: list[int], node: int, count: int) -> None:
    """Give a node a child for each listed move. Their order is random, and breaks all ties."""
    tree[node + FIRST_CHILD], tree[node + CHILDREN] = search.tree_end, count
    for left in range(count, 0, -1):
        index = random_below(search, left)
        new_node(search, tree, search.moves[index])
        search.moves[index] = search.moves[left - 1]


@kernel
def children_end(tree: list[int], node: int) -> int:
    return tree[node + FIRST_CHILD] + NODE_SIZE * tree[node + CHILDREN]


@kernel
def mean_result(tree: list[int], node: int) -> int:
    return ONE * tree[node + RESULTS] // max(1, tree[node + VISITS])


@kernel
def priority(search: TreeSearch, tree: list[int], child: int, spread: int) -> int:
    """A move's mean result, with a bonus for being little tried. `spread` is the root of the parent's logarithm."""
    visits, mean = tree[child + VISITS], mean_result(tree, child)
    if tree[child + PROOF] != UNPROVED:
        return LOSING if tree[child + PROOF] < 0 else ONE * tree[child + PROOF]
    if not search.use_rave:
        return mean + UCT_EXPLORATION * spread // square_root(visits) if visits else UNTRIED
    # RAVE also counts the playouts in which the move came later. Each move begins with one win.
    later_mean = ONE * (tree[child + LATER_RESULTS] + 1) // (tree[child + LATER_VISITS] + 1)
    mean += (later_mean - mean) * max(0, RAVE_VISITS - visits) // RAVE_VISITS
    return mean + RAVE_EXPLORATION * spread // square_root(visits + 1)


@kernel
def select_child(search: TreeSearch, tree: list[int], node: int) -> int:
    spread = square_root(logarithm(tree[node + VISITS])) >> BITS // 2
    best, best_priority = tree[node + FIRST_CHILD], LOSING
    for child in range(tree[node + FIRST_CHILD], children_end(tree, node), NODE_SIZE):
        own_priority = priority(search, tree, child, spread)
        if own_priority > best_priority:
            best, best_priority = child, own_priority
    return best


@kernel
def proved_result(tree: list[int], node: int) -> int:
    """The result for the player to move in a node, if one move is proved to win or all moves are proved."""
    best, all_proved = -1, True
    for child in range(tree[node + FIRST_CHILD], children_end(tree, node), NODE_SIZE):
        if tree[child + PROOF] == UNPROVED:
            all_proved = False
        else:
            best = max(best, tree[child + PROOF])
    return best if all_proved or best == 1 else UNPROVED


@kernel
def mover_sign(search: TreeSearch, ply: int) -> int:
    """1 if the side that starts the game made the move to this ply of the line, and else -1."""
    return -1 if search.turns[max(0, ply - 1)] else 1


@kernel
def back_up(search: TreeSearch, tree: list[int], played: list[int], plies: int, began: int, result: int) -> None:
    """Count a playout's result, for the side that starts the game, in every node of its line."""
    for ply in range(plies, -1, -1):
        node, turn = search.line[ply], search.turns[ply]
        sign = -1 if turn else 1  # for the player to move
        tree[node + VISITS] += 1
        tree[node + RESULTS] += mover_sign(search, ply) * result
        if ply < plies and tree[search.line[ply + 1] + PROOF] != UNPROVED:
            proved = proved_result(tree, node)
            if proved != UNPROVED:
                tree[node + PROOF] = mover_sign(search, ply) * sign * proved
        if search.use_rave:
            for child in range(tree[node + FIRST_CHILD], children_end(tree, node), NODE_SIZE):
                if played[played_place(turn, tree[child + MOVE])] > began + ply:
                    tree[child + LATER_VISITS] += 1
                    tree[child + LATER_RESULTS] += sign * result


@kernel
def play_out(search: TreeSearch, played: list[int], position: Position, ply: int) -> int:
    """Play random moves to the end of the game, and return its result for the side that starts."""
    count = open_moves(search, position)
    while count and ply < MAX_LINE and not search.stopped:
        position = make_move(search, played, position, search.moves[random_below(search, count)])
        count = open_moves(search, position)
        ply += 1
    return final_result(search, position)


@kernel
def grow(search: TreeSearch, tree: list[int], played: list[int], position: Position) -> None:
    """Follow the most promising moves to a leaf of the tree, play on at random, and count the result."""
    node, ply = ROOT, 0
    began = search.all_moves
    while True:
        search.line[ply], search.turns[ply] = node, position.turn
        if not tree[node + CHILDREN] and tree[node + PROOF] == UNPROVED:
            count = open_moves(search, position)
            if not count:
                tree[node + PROOF] = mover_sign(search, ply) * final_result(search, position)
            elif tree[node + VISITS] and ply < MAX_LINE and search.tree_end + NODE_SIZE * count <= len(tree):
                expand(search, tree, node, count)
        if not tree[node + CHILDREN] or tree[node + PROOF] != UNPROVED:
            break
        node = select_child(search, tree, node)
        position = make_move(search, played, position, tree[node + MOVE])
        ply += 1
    if tree[node + PROOF] == UNPROVED:
        result = play_out(search, played, position, ply)
    else:
        result = mover_sign(search, ply) * tree[node + PROOF]
    if not search.stopped:
        back_up(search, tree, played, ply, began, result)
        search.playouts += 1


@kernel
def standing(tree: list[int], child: int) -> tuple[int, int, int]:
    """The order in which a root's moves are chosen: by what is proved, then by visits, and then by results."""
    proof = tree[child + PROOF]
    return 0 if proof == UNPROVED else proof, tree[child + VISITS], mean_result(tree, child)


@kernel
def monte_carlo_move(position: Position, search: TreeSearch, tree: list[int], played: list[int]) -> int:
    """The most promising move, in a position that has one."""
    search.nodes = search.playouts = search.stopped = search.tree_end = 0
    search.deadline = clock_ns() + search.move_ns
    search.next_check = search.clock_interval if search.move_ns else NEVER
    new_node(search, tree, 0)
    expand(search, tree, ROOT, legal_moves(position, search.moves, 0))
    while tree[ROOT + PROOF] == UNPROVED and not search.stopped:
        grow(search, tree, played, position)
        if search.nodes >= search.node_limit or search.playouts >= search.playout_limit:
            break
    best = tree[ROOT + FIRST_CHILD]
    for child in range(best, children_end(tree, ROOT), NODE_SIZE):
        if standing(tree, child) > standing(tree, best):
            best = child
    search.value = mean_result(tree, best) if tree[best + PROOF] == UNPROVED else ONE * tree[best + PROOF]
    return tree[best + MOVE]
