"""A fast path for shallow searches of a Python game, in which the shared search costs more than the user's own code.

It visits the same positions in the same order, and a test holds the two to that. It only leaves out what such a search
never uses: the table, deepening, limits, quiescence and the selective techniques.
"""

from collections.abc import Iterator
from itertools import islice

from plytune.engines.kernels.hashing import scramble, start_combining
from plytune.engines.kernels.interface import NO_MOVE
from plytune.engines.python.nodes import Node
from plytune.engines.search.alphabeta import static_value
from plytune.engines.search.endings import final_value, result_value
from plytune.engines.search.engine import Engine
from plytune.engines.search.ordering import KILLER_RANK, note_cutoff
from plytune.engines.search.searcher import HISTORY_SIZE, INFINITY, SearchSettings, times_met
from plytune.engines.user.module import USER_ERRORS

HISTORY_MASK = HISTORY_SIZE - 1
WINNERS = {(winner, int): winner for winner in (1, 0, -1)}  # with the type, since True == 1


def is_shallow(settings: SearchSettings) -> bool:
    usual = settings.pruning and settings.ordering and settings.killers and settings.history
    return usual and not (settings.deep or settings.random_cutoff)


class ShallowEngine(Engine[Node]):
    """An engine for settings that are `is_shallow`."""

    def _search(self, root: Node) -> int:
        searcher, rules = self.searcher, root.rules
        is_plain = not (searcher.value_every_move or searcher.move_ns) and 0 < searcher.depth < searcher.max_ply
        if root.result is not None or not is_plain:
            return super()._search(root)
        searcher.nodes = searcher.evaluations = searcher.alpha_cutoffs = searcher.beta_cutoffs = 0
        searcher.root_turn, searcher.finished_depth = root.turn, searcher.depth
        key = searcher.path[searcher.path_length] = root.key ^ root.turn
        self._evaluate = rules.evaluation.with_weights(searcher.weights)
        weights = self.weights
        self._leaves_need_nodes = rules.key or rules.undo or weights.noise or weights.entries

        best, best_move, best_tiebreak, seed = -INFINITY, 0, -1, start_combining(key ^ searcher.seed)
        for move in self._in_order(root, 2):
            tiebreak = scramble(seed ^ move)
            to_beat = max(best - (tiebreak > best_tiebreak), -INFINITY)
            if (value := self._value_after(root, move, searcher.depth - 1, 1, to_beat, INFINITY)) > to_beat:
                best, best_move, best_tiebreak = value, move, tiebreak
        searcher.value = best
        return best_move

    def _in_order(self, node: Node, ply: int) -> Iterator[int]:
        """The moves as `rank_moves` and `take_best` order them."""
        searcher, moves, first = self.searcher, list(node.legal()), node.turn * HISTORY_SIZE
        history, killer, older_killer = searcher.history, searcher.killers[2 * ply], searcher.killers[2 * ply + 1]
        ranks = [history[first + (move & HISTORY_MASK)] for move in moves]
        if killer in moves:
            ranks[moves.index(killer)] += 2 * KILLER_RANK
        if older_killer in moves:
            ranks[moves.index(older_killer)] += KILLER_RANK
        while moves and (best := max(ranks)) > min(ranks):
            index = ranks.index(best)
            yield moves[index]
            moves[index], ranks[index] = moves[0], ranks[0]
            del moves[0], ranks[0]
        yield from moves  # of equal rank, and so in their order

    def _value_after(self, parent: Node, move: int, depth: int, ply: int, alpha: int, beta: int) -> int:
        """Alpha-beta, with the window and the value for the player who makes this move."""
        searcher, node = self.searcher, parent.play(move)
        searcher.nodes += 1
        if node.rules.key:
            if times_met(searcher, node, node.key ^ node.turn, ply):
                return 0
            searcher.path[searcher.path_length + ply] = node.key ^ node.turn
        sign = 1 if node.turn == parent.turn else -1
        if node.result is not None:
            return sign * final_value(node, ply)
        if depth == 0:
            searcher.evaluations += 1
            return static_value(searcher, node) * (-1 if parent.turn else 1)
        if sign < 0:
            alpha, beta = -beta, -alpha

        if depth == 1 and not self._leaves_need_nodes:
            return sign * self._best_leaf(node, ply, beta)

        best = -INFINITY
        for reply in self._in_order(node, ply):
            best = max(best, self._value_after(node, reply, depth - 1, ply + 1, max(alpha, best), beta))
            if best >= beta:
                note_cutoff(searcher, node, reply, depth, ply)
                break
        return sign * best

    def _best_leaf(self, node: Node, ply: int, beta: int) -> int:
        """The same loop for the last ply. It makes a node only where something is amiss, to report that."""
        searcher, legal, position, evaluate = self.searcher, node.legal(), node.position, self._evaluate
        play, result, sign = node.rules.play, node.rules.result, -1 if node.turn else 1
        # The killer mostly cuts off, and the other moves then need no order.
        best, leaves, move, others = -INFINITY, 0, searcher.killers[2 * ply], None
        if move not in legal:
            move = next(others := self._in_order(node, ply))
        while move != NO_MOVE:
            try:
                after = play(position, legal[move])
                if (winner := result(after)) is None:
                    value, leaves = sign * evaluate(after), leaves + 1
                else:
                    value = sign * result_value(WINNERS[winner, type(winner)], ply + 1)
                    searcher.nodes += 1
            except USER_ERRORS:
                value = self._value_after(node, move, 0, ply + 1, best, beta)
            if value > best:
                best = value
                if best >= beta:
                    note_cutoff(searcher, node, move, 1, ply)
                    break
            others = others or islice(self._in_order(node, ply), 1, None)
            move = next(others, NO_MOVE)
        searcher.nodes += leaves
        searcher.evaluations += leaves
        return best
