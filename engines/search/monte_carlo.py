"""Monte Carlo tree search with random playouts: UCT, with proofs of won and lost positions, and RAVE as an option.

It needs the rules alone. A node of its work is one move played by the rules, as in the alpha-beta search. Each
seat seeks its own result, chance draws its outcomes, and only a game for two has proofs.
"""

import math
from dataclasses import dataclass

from plytune.engines.kernels.hashing import scramble
from plytune.engines.kernels.interface import (
    MAX_MOVES,
    MAX_PLAYERS,
    WHOLE_SHARE,
    P,
    Position,
    final_margin,
    final_score,
    is_chance,
    is_drawn,
    legal_moves,
    play,
    player_count,
    seat_of,
)
from plytune.engines.kernels.marks import clock_ns, highest_bit, kernel, lookup
from plytune.engines.search.chance import random_move
from plytune.engines.search.searcher import NEVER, zeros

MAX_LINE = 1000  # plies from the root, after which a playout counts as a draw
PLAYED_SIZE = 1 << 16
RAVE_VISITS = 300  # after so many, a move is judged by its own playouts alone

# Kernels have only integers, so a fraction is counted in parts of ONE.
BITS = 16
ONE = 1 << BITS
UCT_EXPLORATION, RAVE_EXPLORATION = ONE, ONE // 5
UNTRIED, LOSING = 100 * ONE, -100 * ONE  # priorities beyond all others

# A position in the tree takes these places in a list. Its results are for the player who moved there.
MOVE, FIRST_CHILD, CHILDREN, VISITS, RESULTS, LATER_VISITS, LATER_RESULTS, PROOF = range(8)
NODE_SIZE = 8
ROOT = 0
UNPROVED = 2  # or else the result under perfect play: 1, 0 or -1
CHANCE = -1  # in place of a seat

TABLE_BITS = 12
small_root = lookup(math.isqrt(number * ONE * ONE) for number in range(1 << TABLE_BITS))
small_logarithm = lookup(round(math.log(number or 1) * ONE) for number in range(1 << TABLE_BITS))


@dataclass
class TreeSearch:
    """One player's state, apart from the tree. It holds only integers, so that compiled code can use it too."""

    # Settings
    node_limit: int = NEVER
    move_ns: int = 0  # the time for each search; 0 is no limit
    clock_interval: int = 1  # nodes between two readings of the clock
    use_rave: int = 0
    seed: int = 0

    # The last search
    nodes: int = 0
    playouts: int = 0
    value: int = 0  # the mean result of the chosen move

    # Working memory
    deadline: int = NEVER  # on `clock_ns`
    next_check: int = NEVER
    stopped: int = 0
    tree_end: int = 0
    draws: int = 0  # of random numbers
    all_moves: int = 0  # the number of moves in all searches so far
    line: list[int] = zeros(MAX_LINE + 1)  # the nodes from the root to a leaf
    seats: list[int] = zeros(MAX_LINE + 1)  # and who moves in each
    results: list[int] = zeros(MAX_PLAYERS)  # of a playout: from -ONE to ONE, or a lone player's score
    seeks_score: int = 0
    lowest: int = 0  # of a lone player's scores so far
    highest: int = 0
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
def random_number(search: TreeSearch) -> int:
    search.draws += 1
    return scramble(search.seed ^ search.draws)


@kernel
def played_place(seat: int, move: int) -> int:
    return (scramble(move) + seat) % PLAYED_SIZE


@kernel
def make_move(search: TreeSearch, played: list[int], position: P, move: int) -> P:
    """Play a move, and count it. `played` has the count at which each seat last made each move."""
    search.nodes += 1
    search.all_moves += 1
    if search.use_rave and not is_chance(position):
        played[played_place(seat_of(position), move)] = search.all_moves
    if search.nodes >= search.next_check:
        search.stopped = clock_ns() >= search.deadline
        search.next_check = search.nodes + search.clock_interval
    return play(position, move)


@kernel
def open_moves(search: TreeSearch, position: Position) -> int:
    """List the moves of a game that goes on, and return how many there are."""
    return 0 if is_drawn(position) else legal_moves(position, search.moves, 0)


@kernel
def note_results(search: TreeSearch, last: Position) -> None:
    """Note each seat's result where a playout ends. A game that still has a legal move counts as drawn."""
    players = player_count(last)
    if players == 1:
        score = search.results[0] = final_score(last, 0)
        search.lowest, search.highest = min(search.lowest, score), max(search.highest, score)
    elif players == 2:
        margin = 0 if legal_moves(last, search.moves, 0) else final_margin(last)
        note_result_of_two(search, last.turn, (margin > 0) - (margin < 0))
    else:
        for seat in range(players):
            search.results[seat] = 2 * ONE * final_score(last, seat) // WHOLE_SHARE - ONE


@kernel
def note_result_of_two(search: TreeSearch, seat: int, result: int) -> None:
    search.results[seat], search.results[1 - seat] = ONE * result, -ONE * result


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
        index = random_number(search) % left
        new_node(search, tree, search.moves[index])
        search.moves[index] = search.moves[left - 1]


@kernel
def children_end(tree: list[int], node: int) -> int:
    return tree[node + FIRST_CHILD] + NODE_SIZE * tree[node + CHILDREN]


@kernel
def mean_result(tree: list[int], node: int) -> int:
    return tree[node + RESULTS] // max(1, tree[node + VISITS])


@kernel
def in_range(search: TreeSearch, mean: int) -> int:
    """A mean result from -ONE to ONE. A lone player's lowest and highest scores stand for those."""
    if not search.seeks_score:
        return mean
    return 2 * ONE * max(0, mean - search.lowest) // max(1, search.highest - search.lowest) - ONE


@kernel
def priority(search: TreeSearch, tree: list[int], child: int, spread: int) -> int:
    """A move's mean result, with a bonus for being little tried. `spread` grows with the parent's visits."""
    if tree[child + PROOF] != UNPROVED:
        return LOSING if tree[child + PROOF] < 0 else ONE * tree[child + PROOF]
    visits = tree[child + VISITS]
    mean = in_range(search, mean_result(tree, child)) if visits else 0
    if not search.use_rave:
        return mean + UCT_EXPLORATION * spread // square_root(visits) if visits else UNTRIED
    # RAVE also counts the playouts in which the move came later. Each move begins with one win.
    later_visits, later_mean = tree[child + LATER_VISITS], ONE
    if later_visits:
        later_mean = in_range(search, tree[child + LATER_RESULTS] // later_visits)
        later_mean += (ONE - later_mean) // (later_visits + 1)
    mean += (later_mean - mean) * max(0, RAVE_VISITS - visits) // RAVE_VISITS
    exploration = UCT_EXPLORATION if search.seeks_score else RAVE_EXPLORATION
    return mean + exploration * spread // square_root(visits + 1)


@kernel
def drawn_child(search: TreeSearch, tree: list[int], node: int, position: Position) -> int:
    outcome = random_move(position, search.moves, 0, open_moves(search, position), random_number(search))
    child = tree[node + FIRST_CHILD]
    while tree[child + MOVE] != outcome and child + NODE_SIZE < children_end(tree, node):
        child += NODE_SIZE
    return child


@kernel
def select_child(search: TreeSearch, tree: list[int], node: int) -> int:
    # A score may have a rare large prize, which shows only if poor moves are tried for longer than a logarithm allows.
    growth = square_root(tree[node + VISITS]) if search.seeks_score else logarithm(tree[node + VISITS])
    spread = square_root(growth) >> BITS // 2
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
def mover_to(search: TreeSearch, ply: int) -> int:
    """The seat for which the node at this ply of the line keeps its results."""
    return max(0, search.seats[max(0, ply - 1)])


@kernel
def back_up(search: TreeSearch, tree: list[int], played: list[int], plies: int, began: int) -> None:
    """Count a playout's results in every node of its line."""
    for ply in range(plies, -1, -1):
        node, seat = search.line[ply], search.seats[ply]
        tree[node + VISITS] += 1
        tree[node + RESULTS] += search.results[mover_to(search, ply)]
        if seat != CHANCE and ply < plies and tree[search.line[ply + 1] + PROOF] != UNPROVED:
            proved = proved_result(tree, node)
            if proved != UNPROVED:
                tree[node + PROOF] = proved if seat == mover_to(search, ply) else -proved
        if seat != CHANCE and search.use_rave:
            for child in range(tree[node + FIRST_CHILD], children_end(tree, node), NODE_SIZE):
                if played[played_place(seat, tree[child + MOVE])] > began + ply:
                    tree[child + LATER_VISITS] += 1
                    tree[child + LATER_RESULTS] += search.results[seat]


@kernel
def play_out(search: TreeSearch, played: list[int], position: P, ply: int) -> P:
    """Play random moves to the end of the game, and return its last position."""
    count = open_moves(search, position)
    while count and ply < MAX_LINE and not search.stopped:
        move = random_move(position, search.moves, 0, count, random_number(search))
        position = make_move(search, played, position, move)
        count = open_moves(search, position)
        ply += 1
    return position


@kernel
def grow(search: TreeSearch, tree: list[int], played: list[int], position: Position) -> None:
    """Follow the most promising moves to a leaf of the tree, play on at random, and count the result."""
    node, ply = ROOT, 0
    began, has_ended = search.all_moves, False
    while True:
        search.line[ply], search.seats[ply] = node, CHANCE if is_chance(position) else seat_of(position)
        if not tree[node + CHILDREN] and tree[node + PROOF] == UNPROVED:
            count = open_moves(search, position)
            has_ended = count == 0
            if count and tree[node + VISITS] and ply < MAX_LINE and search.tree_end + NODE_SIZE * count <= len(tree):
                expand(search, tree, node, count)
        if not tree[node + CHILDREN] or tree[node + PROOF] != UNPROVED:
            break
        node = drawn_child(search, tree, node, position) if is_chance(position) else select_child(search, tree, node)
        position = make_move(search, played, position, tree[node + MOVE])
        ply += 1
    if tree[node + PROOF] != UNPROVED:
        note_result_of_two(search, mover_to(search, ply), tree[node + PROOF])
    else:
        note_results(search, play_out(search, played, position, ply))
    if has_ended and player_count(position) == 2:
        tree[node + PROOF] = search.results[mover_to(search, ply)] // ONE
    if not search.stopped:
        back_up(search, tree, played, ply, began)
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
    search.seeks_score = player_count(position) == 1
    search.lowest, search.highest = NEVER, -NEVER
    new_node(search, tree, 0)
    expand(search, tree, ROOT, legal_moves(position, search.moves, 0))
    while tree[ROOT + PROOF] == UNPROVED and not search.stopped:
        grow(search, tree, played, position)
        if search.nodes >= search.node_limit:
            break
    best = tree[ROOT + FIRST_CHILD]
    for child in range(best, children_end(tree, ROOT), NODE_SIZE):
        if standing(tree, child) > standing(tree, best):
            best = child
    search.value = mean_result(tree, best) if tree[best + PROOF] == UNPROVED else ONE * tree[best + PROOF]
    return tree[best + MOVE]
