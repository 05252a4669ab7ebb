"""Playing random games by the compiled rules and by the plain ones, to see that every answer is the same."""

import random
from array import array
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from plytune.engines.evaluation.terms import SCALE, Term
from plytune.engines.kernels.interface import MAX_ENTRIES, MAX_MOVES
from plytune.engines.python.link.slots import (
    CELLS,
    ENTRIES,
    EVALUATE,
    FAILED,
    KEY,
    MOVES,
    PHASE,
    PLAY,
    SCORE,
    SEAT_SHIFT,
    WEIGHT,
)
from plytune.engines.python.machine import Answering, MachineRules, Unanswered, aligned_memory
from plytune.engines.python.nodes import Node, first_node
from plytune.engines.python.rule_functions import RuleFunctions
from plytune.engines.python.standings import OVER
from plytune.engines.support.errors import InputError
from plytune.engines.user.value_function import no_features

POSITIONS, MAX_PLIES = 1500, 400
DIFFERS = (
    "gives another answer once it is compiled.\n{where}\n"
    "Compiled ints have 64 bits with a sign, and sums of small NumPy integers do not wrap. An index must be in range, "
    "and a position must keep the shapes and types that it has at the start. Split a wide bitboard, as in:\n"
    "    low, high = bits & 0xFFFFFFFF, bits >> 32"
)


def first_difference(rules: RuleFunctions, machine: MachineRules, terms: Sequence[Term]) -> str:
    """Where the two first differ, or "" if they never do."""
    rng, twin = random.Random(1), _Twin(rules, machine, terms)
    node = first_node(rules)
    try:
        for _ in range(POSITIONS):
            if not node.legal() or node.ply >= MAX_PLIES:
                node = first_node(rules, rng.getrandbits(30))
            child = node.play(rng.choice(list(node.legal())))
            for function, is_same in twin.comparisons(node, child, rng):
                if not is_same:
                    where = f"That is with the last of these moves: {child.line()}"
                    return str(rules.code.fault(function, DIFFERS.format(where=where)))
            node = child
    except InputError as error:  # the search meets the same fault, and reports it
        return f"They failed in a random game: {error}"
    return ""


class _Twin:
    def __init__(self, rules: RuleFunctions, machine: MachineRules, terms: Sequence[Term]) -> None:
        self._rules, self._machine, self._terms = rules, machine, terms
        self._answering = Answering(machine.address)
        self._blocks, self._first_block = aligned_memory(2 * machine.block_size)
        self._written, self._address = aligned_memory(8 * MAX_MOVES)

    def comparisons(self, node: Node, child: Node, rng: random.Random) -> Iterator[tuple[Any, bool]]:
        """Each of the user's functions, with whether its two answers agree at this node or for this move."""
        rules, machine, lookups, size = self._rules, self._machine, self._rules.lookups, self._machine.block_size
        position, seat = node.position, rng.randrange(rules.players)
        yield rules.start, _agrees(lambda: machine.block_of(position) is not None)
        self._blocks[:size] = machine.block_of(position)
        codes = self._listed(MOVES)
        yield rules.legal_moves, _agrees(lambda: codes == list(map(machine.code_of, node.legal().values())))
        if rules.key:
            yield rules.key, self._ask(KEY) == rules.key_of(position)
        if rules.evaluation.function is not no_features:
            weights = [round(rng.uniform(term.min, term.max) * SCALE) for term in self._terms]
            self._written[: 8 * len(weights)] = array("q", weights).tobytes()
            yield rules.evaluation.function, self._ask(EVALUATE, seat) == rules.evaluation(position, weights, seat)
        if lookups.cells:
            cells = lookups.cells.read(position, seat)
            yield lookups.cells.function, self._ask(CELLS, seat) != FAILED and self._written[: len(cells)] == cells
        if lookups.function:
            yield lookups.function, self._listed(ENTRIES, seat) == lookups.listed(position, MAX_ENTRIES, seat)
        if lookups.phase_function:
            yield lookups.phase_function, self._ask(PHASE) == lookups.phase(position)

        code = machine.code_of(node.users_move(child.move))
        if rules.probability and node.is_chance():
            weight = self._answering(machine.state, WEIGHT, self._first_block, code)
            yield rules.probability, weight == node.outcome_weight(child.move)
        standing = self._answering(machine.state, PLAY, self._first_block + size, code)
        yield rules.play, _agrees(lambda: self._blocks[size:] == machine.block_of(child.position))
        both_go_on = 0 <= standing < OVER and child.standing < OVER
        yield rules.turn if both_go_on else rules.result, standing == child.standing
        if rules.players == 1:
            score = self._answering(machine.state, SCORE, self._first_block + size, 0)
            yield rules.score if both_go_on else rules.result, score == child.final_score(0)

    def _ask(self, question: int, seat: int = 0) -> int:
        question += seat << SEAT_SHIFT
        answer: int = self._answering(self._machine.state, question, self._first_block, self._address)
        return answer

    def _listed(self, question: int, seat: int = 0) -> list[int] | None:
        count = self._ask(question, seat)
        return None if count == FAILED else self._written.cast("q")[:count].tolist()


def _agrees(compare: Callable[[], bool]) -> bool:
    try:
        return compare()
    except Unanswered:
        return False
