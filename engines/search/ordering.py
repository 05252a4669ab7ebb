"""Which move to try first: by `move_priority`, then the killers, then those with a history of cut-offs."""

from plytune.engines.kernels.interface import Position, move_priority
from plytune.engines.kernels.marks import kernel
from plytune.engines.search.searcher import HISTORY_SIZE, Searcher

KILLER_RANK = 1 << 46  # above any history
PRIORITY_RANK = 1 << 48


@kernel
def history_index(position: Position, move: int) -> int:
    return position.turn * HISTORY_SIZE + (move & HISTORY_SIZE - 1)


@kernel
def rank_moves(searcher: Searcher, position: Position, ply: int, first: int, end: int) -> None:
    killer, older_killer = searcher.killers[2 * ply], searcher.killers[2 * ply + 1]
    own_history = history_index(position, 0)
    for index in range(first, end):
        move = searcher.moves[index]
        rank = move_priority(position, move) * PRIORITY_RANK + searcher.history[own_history + (move & HISTORY_SIZE - 1)]
        if move == killer:
            rank += 2 * KILLER_RANK
        elif move == older_killer:
            rank += KILLER_RANK
        searcher.ranks[index] = rank


@kernel
def take_best(searcher: Searcher, first: int, end: int) -> int:
    """Bring the best move from `first` on to that place. Most nodes need only one, so this is cheaper than sorting."""
    best, best_rank = first, searcher.ranks[first]
    for index in range(first + 1, end):
        if searcher.ranks[index] > best_rank:
            best, best_rank = index, searcher.ranks[index]
    move = searcher.moves[best]
    searcher.moves[best], searcher.ranks[best] = searcher.moves[first], searcher.ranks[first]
    searcher.moves[first] = move
    return move


@kernel
def note_cutoff(searcher: Searcher, position: Position, move: int, depth: int, ply: int) -> None:
    # In the textbook's terms, the root's player maximizes and is cut off by beta.
    if position.turn == searcher.root_turn:
        searcher.beta_cutoffs += 1
    else:
        searcher.alpha_cutoffs += 1
    if depth <= 0 or move_priority(position, move):
        return
    if searcher.use_killers and move != searcher.killers[2 * ply]:
        searcher.killers[2 * ply + 1] = searcher.killers[2 * ply]
        searcher.killers[2 * ply] = move
    if searcher.use_history:
        searcher.history[history_index(position, move)] += depth * depth


@kernel
def penalize(searcher: Searcher, position: Position, depth: int, first: int, end: int) -> None:
    """Lower the history of these moves, which were tried in vain before one that cut off."""
    for index in range(first, end):
        searcher.history[history_index(position, searcher.moves[index])] -= depth * depth
