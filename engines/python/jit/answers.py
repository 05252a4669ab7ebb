"""The one compiled function that answers the search's questions by calling the user's functions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from plytune.engines.evaluation.tables import Table, first_entries
from plytune.engines.evaluation.terms import SCALE, Term
from plytune.engines.kernels.interface import EARLIEST, MAX_ENTRIES, MAX_MOVES
from plytune.engines.python.jit.functions import Copier
from plytune.engines.python.jit.layout import MOVE_BYTES, Layout
from plytune.engines.python.jit.support import entry_number, key_number, memory_at, present, weighted_sum, write_cells
from plytune.engines.python.link.slots import (
    CELLS,
    ENTRIES,
    EVALUATE,
    FAILED,
    KEY,
    MOVES,
    PLAY,
    SCORE,
    SEAT_SHIFT,
    WEIGHT,
)
from plytune.engines.python.machine import aligned_size
from plytune.engines.python.rule_functions import RuleFunctions
from plytune.engines.python.standings import CERTAINTY, CHANCE, MAX_SCORE, OVER, standing_after
from plytune.engines.user.value_function import MAX_VALUE, no_features


class Answers:
    """Each method makes the compiled answer to one question. It takes a position, an argument and a seat."""

    def __init__(self, rules: RuleFunctions, terms: Sequence[Term], tables: Sequence[Table]) -> None:
        self._rules, self._terms, self._tables = rules, terms, tables
        self.copier = Copier(rules.code)
        self._jit, self._copy = self.copier.jit, self.copier.copy
        self._not_asked = self._jit(lambda _position, _argument, _seat: FAILED)

    def all_in_one(self, position: Layout, move: Layout) -> Any:
        """The function of `MachineRules`. Its state is the address of eight bytes of working memory."""
        read, play = position.reader(self._jit), self._play(position, move)
        list_moves, key, evaluate = self._moves(move), self._key(), self._evaluate()
        cells, entries, phase = self._cells(), self._entries(), self._phase()

        score, weight = self._score(), self._weight(move)

        def dispatch(scratch: int, question: int, block: int, argument: int) -> Any:
            seat, question = question >> SEAT_SHIFT, question % (1 << SEAT_SHIFT)
            memory_at(scratch, 1, np.int64)[0] = argument  # where a move can be read from its code
            if question == PLAY:
                return play(block, scratch)
            if question == MOVES:
                return list_moves(read(block), argument, seat)
            if question == KEY:
                return key(read(block), argument, seat)
            if question == EVALUATE:
                return evaluate(read(block), argument, seat)
            if question == CELLS:
                return cells(read(block), argument, seat)
            if question == ENTRIES:
                return entries(read(block), argument, seat)
            if question == SCORE:
                return score(read(block), argument, seat)
            if question == WEIGHT:
                return weight(read(block), scratch, seat)
            return phase(read(block), argument, seat)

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
            outcome = result(read(block))
            if outcome is not None:
                return int(ending(present(outcome)))
            mover = turn(read(block))
            if mover == -1:
                return CHANCE
            return int(mover) if 0 <= mover < players and mover == int(mover) else FAILED

        players, ending = rules.players, self._ending()
        return jit(played)

    def _ending(self) -> Any:
        """The standing after a game, from what `result` has returned."""
        players = self._rules.players

        def of_one(score: Any) -> int:
            return OVER + 1 if -MAX_SCORE <= score <= MAX_SCORE else FAILED

        def of_two(winner: Any) -> int:
            return standing_after(int(winner + 0)) if winner == 0 or winner == 1 or winner == -1 else FAILED

        def of_more(numbers: Any) -> int:
            if len(numbers) != players:
                return FAILED
            highest, winners = numbers[0], 0
            for seat in range(players):
                highest = max(highest, numbers[seat])
            for seat in range(players):
                winners += (numbers[seat] == highest) << seat
            return OVER + winners if winners else FAILED

        return self._jit({1: of_one, 2: of_two}.get(players, of_more))

    def _score(self) -> Any:
        if self._rules.players != 1:
            return self._not_asked
        result = self._copy(self._rules.result)
        so_far = self._copy(self._rules.score) if self._rules.score else self._jit(lambda _: 0)

        def score_of(position: Any, _argument: int, _seat: int) -> int:
            final = result(position)
            score = so_far(position) + 0.0 if final is None else final + 0.0
            return round(score * SCALE) if abs(score) <= MAX_SCORE else FAILED

        return self._jit(score_of)

    def _weight(self, layout: Layout) -> Any:
        if not self._rules.probability:
            return self._not_asked
        probability, read_move = self._copy(self._rules.probability), layout.reader(self._jit)

        def weight_of(position: Any, outcome: int, _seat: int) -> int:
            chance = probability(position, read_move(outcome)) + 0.0
            return max(round(chance * CERTAINTY), int(chance > 0)) if 0 <= chance <= 1 else FAILED

        return self._jit(weight_of)

    def _with_seat(self, function: Any, takes_seat: bool) -> Any:
        """A function of a position, a seat and perhaps a total, whether or not the user's takes the seat."""
        return function if takes_seat else self._jit(lambda position, _seat, *rest: function(position, *rest))

    def _moves(self, layout: Layout) -> Any:
        legal_moves, write = self._copy(self._rules.legal_moves), layout.writer(self._jit)

        def list_moves(position: Any, codes: int, _seat: int) -> int:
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
        return self._jit(lambda position, _argument, _seat: key_number(key(position)))

    def _evaluate(self) -> Any:
        evaluation = self._rules.evaluation
        if evaluation.function is no_features:
            return self._not_asked
        value_of = self._by_features() if evaluation.is_linear else self._by_evaluate()

        def evaluate(position: Any, weights: int, seat: int) -> int:
            value = value_of(position, memory_at(weights, term_count, np.int64), seat) * SCALE
            return FAILED if np.isnan(value) else round(max(-MAX_VALUE, min(value, MAX_VALUE)))

        term_count = len(self._terms)
        return self._jit(evaluate)

    def _by_features(self) -> Any:
        def adder(term: int) -> Any:
            return self._jit(lambda amount, total: (total[0], total[1] + total[0][term] / SCALE * amount))

        names = tuple(term.name for term in self._terms)
        adders = {name: adder(term) for term, name in enumerate(names)}
        features = self.copier.taking_apart(self._rules.evaluation.function, adders)
        features = self._with_seat(features, self._rules.evaluation.takes_seat)

        def value_of(position: Any, weights: Any, seat: int) -> Any:
            return weighted_sum(features(position, seat, (weights, 0.0)), names, weights)

        return self._jit(value_of)

    def _by_evaluate(self) -> Any:
        """A record's fields are read as a dict's values are."""
        record = np.dtype([(term.name, np.float64) for term in self._terms])
        evaluate = self._copy(self._rules.evaluation.function)
        if self._rules.evaluation.takes_seat:
            return self._jit(lambda position, own, seat: evaluate(position, (own / SCALE).view(record)[0], seat) + 0.0)
        return self._jit(lambda position, own, _seat: evaluate(position, (own / SCALE).view(record)[0]) + 0.0)

    def _cells(self) -> Any:
        grid = self._rules.lookups.cells
        if not grid:
            return self._not_asked
        cells, count = self._with_seat(self._copy(grid.function), grid.takes_seat), grid.grid.cell_count

        def write(position: Any, address: int, seat: int) -> int:
            return 0 if write_cells(cells(position, seat), memory_at(address, count, np.uint8), 0) == count else FAILED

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
        tables = self._with_seat(tables, self._rules.lookups.takes_seat)
        return self._jit(
            lambda position, at, seat: tables(position, seat, (memory_at(at, MAX_ENTRIES, np.int64), 0))[1]
        )

    def _phase(self) -> Any:
        if not self._rules.lookups.phase_function:
            return self._not_asked
        phase = self._copy(self._rules.lookups.phase_function)

        def early_share(position: Any, _argument: int, _seat: int) -> int:
            share = float(phase(position))
            return round(share * EARLIEST) if 0 <= share <= 1 else FAILED

        return self._jit(early_share)
