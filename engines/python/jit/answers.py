"""The one compiled function that answers the search's questions by calling the user's functions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from plytune.engines.evaluation.tables import Table, first_entries
from plytune.engines.evaluation.terms import SCALE, Term
from plytune.engines.kernels.interface import EARLIEST, MAX_ENTRIES, MAX_MOVES
from plytune.engines.python.jit.functions import Copier
from plytune.engines.python.jit.layout import MOVE_BYTES, Layout
from plytune.engines.python.jit.support import entry_number, key_number, memory_at, weighted_sum, write_cells
from plytune.engines.python.link.slots import CELLS, ENTRIES, EVALUATE, FAILED, KEY, MOVES, PLAY
from plytune.engines.python.machine import aligned_size
from plytune.engines.python.rule_functions import DRAWN, RuleFunctions
from plytune.engines.user.value_function import MAX_VALUE, no_features


class Answers:
    """Each method makes the compiled answer to one question. It takes a position and the question's argument."""

    def __init__(self, rules: RuleFunctions, terms: Sequence[Term], tables: Sequence[Table]) -> None:
        self._rules, self._terms, self._tables = rules, terms, tables
        self.copier = Copier(rules.code)
        self._jit, self._copy = self.copier.jit, self.copier.copy
        self._not_asked = self._jit(lambda _position, _argument: FAILED)

    def all_in_one(self, position: Layout, move: Layout) -> Any:
        """The function of `MachineRules`. Its state is the address of eight bytes of working memory."""
        read, play = position.reader(self._jit), self._play(position, move)
        list_moves, key, evaluate = self._moves(move), self._key(), self._evaluate()
        cells, entries, phase = self._cells(), self._entries(), self._phase()

        def dispatch(scratch: int, question: int, block: int, argument: int) -> Any:
            if question == PLAY:
                memory_at(scratch, 1, np.int64)[0] = argument
                return play(block, scratch)
            if question == MOVES:
                return list_moves(read(block), argument)
            if question == KEY:
                return key(read(block), argument)
            if question == EVALUATE:
                return evaluate(read(block), argument)
            if question == CELLS:
                return cells(read(block), argument)
            if question == ENTRIES:
                return entries(read(block), argument)
            return phase(read(block), argument)

        dispatched = self._jit(dispatch)

        def answer(scratch: int, question: int, block: int, argument: int) -> Any:
            try:
                return dispatched(scratch, question, block, argument)
            except Exception:
                return FAILED

        return answer

    def _play(self, position: Layout, move: Layout) -> Any:
        rules, jit, size = self._rules, self._jit, aligned_size(position.end)
        read, write, read_move = position.reader(jit), position.writer(jit), move.reader(jit)
        play = self._copy(rules.play.__wrapped__ if rules.undo else rules.play)  # type: ignore[attr-defined]
        result, turn, in_place = self._copy(rules.result), self._copy(rules.turn), rules.undo is not None

        def play_in_place(block: int, move: Any) -> None:
            write(read(block - size), block)
            play(read(block), move)

        make = jit(play_in_place) if in_place else jit(lambda block, move: write(play(read(block - size), move), block))

        def played(block: int, move: int) -> int:
            make(block, read_move(move))
            winner = result(read(block))
            if winner is None:
                mover = turn(read(block))
                return int(mover) if mover == 0 or mover == 1 else FAILED
            return DRAWN + int(winner + 0) if winner == 0 or winner == 1 or winner == -1 else FAILED

        return jit(played)

    def _moves(self, layout: Layout) -> Any:
        legal_moves, write = self._copy(self._rules.legal_moves), layout.writer(self._jit)

        def list_moves(position: Any, codes: int) -> int:
            count = 0
            for move in legal_moves(position):
                if count == MAX_MOVES:
                    return FAILED
                memory_at(codes, MAX_MOVES, np.int64)[count] = 0
                write(move, codes + MOVE_BYTES * count)
                count += 1
            return count if count else FAILED

        return self._jit(list_moves)

    def _key(self) -> Any:
        if not self._rules.key:
            return self._not_asked
        key = self._copy(self._rules.key)
        return self._jit(lambda position, _: key_number(key(position)))

    def _evaluate(self) -> Any:
        evaluation = self._rules.evaluation
        if evaluation.function is no_features:
            return self._not_asked
        value_of = self._by_features() if evaluation.is_linear else self._by_evaluate()

        def evaluate(position: Any, weights: int) -> int:
            value = value_of(position, memory_at(weights, term_count, np.int64)) * SCALE
            return FAILED if np.isnan(value) else round(max(-MAX_VALUE, min(value, MAX_VALUE)))

        term_count = len(self._terms)
        return self._jit(evaluate)

    def _by_features(self) -> Any:
        def adder(term: int) -> Any:
            return self._jit(lambda amount, total: (total[0], total[1] + total[0][term] / SCALE * amount))

        names = tuple(term.name for term in self._terms)
        adders = {name: adder(term) for term, name in enumerate(names)}
        features = self.copier.taking_apart(self._rules.evaluation.function, adders)
        return self._jit(lambda position, weights: weighted_sum(features(position, (weights, 0.0)), names, weights))

    def _by_evaluate(self) -> Any:
        """A record's fields are read as a dict's values are."""
        record = np.dtype([(term.name, np.float64) for term in self._terms])
        evaluate = self._copy(self._rules.evaluation.function)
        return self._jit(lambda position, weights: evaluate(position, (weights / SCALE).view(record)[0]) + 0.0)

    def _cells(self) -> Any:
        if not self._rules.lookups.cells:
            return self._not_asked
        cells, count = self._copy(self._rules.lookups.cells.function), self._rules.lookups.cells.grid.cell_count

        def write(position: Any, address: int) -> int:
            return 0 if write_cells(cells(position), memory_at(address, count, np.uint8), 0) == count else FAILED

        return self._jit(write)

    def _entries(self) -> Any:
        if not self._rules.lookups.function:
            return self._not_asked

        def adder(shape: tuple[int, ...], first: int, is_against: bool) -> Any:
            def add(indexes: Any, total: tuple[Any, int]) -> tuple[Any, int]:
                entries, count = total
                for index in indexes:
                    if count == MAX_ENTRIES:
                        raise IndexError
                    number = first + entry_number(index, shape)
                    entries[count] = ~number if is_against else number
                    count += 1
                return entries, count

            return self._jit(add)

        adders = {}
        for table, first in zip(self._tables, first_entries(self._tables), strict=False):
            if not table.grid:
                adders[table.name] = adder(table.shape, first, is_against=False)
                adders[f"-{table.name}"] = adder(table.shape, first, is_against=True)
        tables = self.copier.taking_apart(self._rules.lookups.function, adders)
        return self._jit(lambda position, at: tables(position, (memory_at(at, MAX_ENTRIES, np.int64), 0))[1])

    def _phase(self) -> Any:
        if not self._rules.lookups.phase_function:
            return self._not_asked
        phase = self._copy(self._rules.lookups.phase_function)

        def early_share(position: Any, _: int) -> int:
            share = float(phase(position))
            return round(share * EARLIEST) if 0 <= share <= 1 else FAILED

        return self._jit(early_share)
