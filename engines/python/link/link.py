"""Python's side of the link: it sets up a search, answers what the kernels ask, and says where an error arose."""

import ctypes
import struct
from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate
from typing import Any, NoReturn, TypeVar

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.evaluation.grid import MAX_CELLS, patterns_of, place_values
from plytune.engines.evaluation.tables import first_entries
from plytune.engines.kernels.compiler import address_of, native
from plytune.engines.kernels.interface import MAX_ENTRIES, MAX_MOVES, NO_MOVE
from plytune.engines.kernels.weights import ENTRY_BYTES
from plytune.engines.python.keys import move_text
from plytune.engines.python.link import slots
from plytune.engines.python.link.slots import PLAYS_BETWEEN_PAUSES, LinkState, Slot
from plytune.engines.python.machine import MachineRules, Unanswered, aligned_memory
from plytune.engines.python.nodes import Node
from plytune.engines.python.rule_functions import RuleFunctions, located
from plytune.engines.support.errors import InputError
from plytune.engines.user.cells import Cells
from plytune.engines.user.value_function import no_features

T = TypeVar("T")
Callback = Callable[[int, int], int]  # of a slot's ply and the question's argument
Identity = Callable[[Any, int], int | None]  # of a user's position and its turn


class Link(ABC):
    """One thread's link to one game's rules."""

    clock_interval: int  # nodes between two readings of the clock

    def __init__(self, rules: RuleFunctions, evaluation: Evaluation, identity: Identity) -> None:
        self.rules, self._identity = rules, identity
        self.logs: list[bytes] = []  # of the games of the last batch
        self.answers, answers_address = aligned_memory(ENTRY_BYTES * MAX_MOVES)
        self.cells, cells_address = aligned_memory(MAX_CELLS)
        self._callbacks = self._answering()  # kept, since the kernels have only their ids
        self._described = LinkState(
            callbacks=[id(self._callbacks.get(question)) for question in range(slots.FAIL + 1)],
            players=rules.players,
            has_key=rules.key is not None,
            has_probability=rules.probability is not None,
            is_for_seat=rules.evaluation.takes_seat,
            has_value=rules.evaluation.function is not no_features,
            has_entries=rules.lookups.function is not None,
            has_phase=rules.lookups.phase_function is not None,
            term_count=rules.evaluation.term_count,
            entry_count=first_entries(evaluation.tables)[-1],
            answers=answers_address,
            cells=cells_address,
            numbers=[slots.FAILED] * 2 * slots.KNOWN_MOVES,
            codes=[NO_MOVE] * 2 * slots.KNOWN_MOVES,
        )
        if rules.lookups.cells:
            _describe_grid(self._described, rules.lookups.cells)
        self.state = native(self._described)
        self._address = address_of(self.state)
        self._line = memoryview(b"").cast("q")
        self._make_room(0)
        self._weights: Any = self.state.weights
        self.state.weights_address = address_of(self._weights)
        self._roots = 0

    def run(self, node: Node, work: Callable[[Slot], T]) -> T:
        """Call `work` with the node in the first slot."""
        self._roots += 1
        self.logs = []
        self.state.root_ply, self.state.weights_entries = node.ply, -1
        self._place_root(node)
        try:
            state = node.turn, node.key, node.standing, node.seat, node.viewer, node.reversible
            return work(Slot(self._address, 0, -1 - self._roots, *state))
        except InputError as error:
            line = [node.line(), *self._move_texts(self.state.asked_ply)]
            raise located(error, " ".join(filter(None, line))) from error.__cause__
        finally:
            self._leave_root()

    def _answering(self) -> dict[int, Callback]:
        def identify(ply: int, turn: int) -> int:
            named = self._identity(self._position_at(ply), turn)
            return -1 if named is None else named

        def log(plies: int, _: int) -> int:
            self.logs.append(" ".join(self._move_texts(plies)).encode(errors="replace"))
            return 0

        def pause(ply: int, _: int) -> int:
            """Running any Python also lets other threads have their turn, and Ctrl-C be noticed."""
            self._make_room(ply)
            return 0

        return {slots.IDENTIFY: identify, slots.LOG: log, slots.PAUSE: pause}

    def _make_room(self, ply: int) -> None:
        """See to it that there are slots for all the moves that can follow this one before the next pause."""
        needed = ply + PLAYS_BETWEEN_PAUSES + 2
        if needed > len(self._line):
            line, self.state.line = aligned_memory(ENTRY_BYTES * 2 * needed)
            line[: self._line.nbytes] = self._line.cast("B") if self._line else b""
            self._line = line.cast("q")
            self._add_slots(len(self._line))

    @abstractmethod
    def _add_slots(self, count: int) -> None:
        """Have this many slots in all."""

    @abstractmethod
    def _place_root(self, node: Node) -> None: ...

    def _leave_root(self) -> None:  # noqa: B027
        """Put back whatever the search has changed in the root's position."""

    @abstractmethod
    def _position_at(self, ply: int) -> Any:
        """The user's position in a slot."""

    @abstractmethod
    def _move_texts(self, plies: int) -> list[str]:
        """The moves from the root to the slot at this ply."""


class PythonLink(Link):
    """The user's functions answer, as Python."""

    clock_interval = 8

    def __init__(self, rules: RuleFunctions, evaluation: Evaluation, identity: Identity) -> None:
        self._made: list[Any] = []  # the move from each slot to the next
        self._positions: Any = SharedPosition(rules, self._made) if rules.undo else []
        self._moves: list[Any] = []  # the legal ones of each slot by their numbers, once listed
        self._term_count = rules.evaluation.term_count
        super().__init__(rules, evaluation, identity)

    def _answering(self) -> dict[int, Callback]:
        """These run for every position, so they are closures, whose names are quicker to reach than attributes."""
        rules, positions, moves, made = self.rules, self._positions, self._moves, self._made
        after, standing, numbered_moves = rules.after, rules.standing, rules.numbered_moves
        answers, lookups = self.answers, rules.lookups
        grid: Any = lookups.cells
        cells = self.cells[: grid.grid.cell_count] if grid else self.cells
        entry_room = MAX_ENTRIES - (len(patterns_of(grid.grid)) if grid else 0)
        value_of: Any = None

        def play(ply: int, move: int) -> int:
            before = ply - 1
            if moves[before] is None:
                list_moves(before, 0)
            try:
                made[before] = moves[before][move]
            except KeyError:
                self.state.asked_ply = before
                raise rules.chance_fault() from None
            positions[ply] = position = after(positions[before], made[before])
            moves[ply] = None
            return standing(position)

        def list_moves(ply: int, _: int) -> int:
            if moves[ply] is None:
                moves[ply] = numbered_moves(positions[ply])
            return _write_integers(answers, moves[ply])

        def weigh(ply: int, outcome: int) -> int:
            if moves[ply] is None:
                list_moves(ply, 0)
            return rules.weight_of(positions[ply], moves[ply][outcome])

        def use_weights(_ply: int, entry_count: int) -> int:
            nonlocal value_of
            value_of = rules.evaluation.for_player(
                self._weights[: self._term_count].tolist(),
                lambda: ctypes.string_at(int(self.state.weights_entries), ENTRY_BYTES * entry_count),
            )
            return 0

        def write_cells(ply: int, seat: int) -> int:
            cells[:] = grid.read(positions[ply], seat)
            return 0

        def write_entries(ply: int, seat: int) -> int:
            return _write_integers(answers, lookups.listed(positions[ply], entry_room, seat))

        return super()._answering() | {
            slots.PLAY: play,
            slots.MOVES: list_moves,
            slots.KEY: lambda ply, _: rules.key_of(positions[ply]),
            slots.USE_WEIGHTS: use_weights,
            slots.EVALUATE: lambda ply, seat: value_of(positions[ply], seat),
            slots.CELLS: write_cells,
            slots.ENTRIES: write_entries,
            slots.PHASE: lambda ply, _: lookups.phase(positions[ply]),
            slots.SCORE: lambda ply, _: rules.score_of(positions[ply]),
            slots.WEIGHT: weigh,
        }

    def _add_slots(self, count: int) -> None:
        for listed in (self._made, self._moves, self._positions):
            if isinstance(listed, list):
                listed += [None] * (count - len(listed))

    def _place_root(self, node: Node) -> None:
        self._positions[0], self._moves[0] = node.position, node.moves

    def _leave_root(self) -> None:
        with suppress(InputError):  # an `undo` that fails must not hide the first error
            self._position_at(0)

    def _position_at(self, ply: int) -> Any:
        return self._positions[ply]

    def _move_texts(self, plies: int) -> list[str]:
        return list(map(move_text, self._made[:plies]))


class SharedPosition:
    """The slots of a game that plays and undoes moves in place. Its one position is taken to the slot that is read."""

    def __init__(self, rules: RuleFunctions, made: list[Any]) -> None:
        self._rules, self._made = rules, made
        self._position: Any = None
        self._played: list[Any] = []

    def __getitem__(self, ply: int) -> Any:
        rules, played = self._rules, self._played
        assert rules.undo
        while len(played) > ply:
            rules.call(rules.undo, self._position, played.pop())
        while len(played) < ply:
            rules.after(self._position, self._made[len(played)])
            played.append(self._made[len(played)])
        return self._position

    def __setitem__(self, ply: int, position: Any) -> None:
        """Note that the position has just been played to this slot."""
        self._position = position
        if ply:
            self._played.append(self._made[ply - 1])
        else:
            self._played.clear()


class MachineLink(Link):
    """Machine code answers. Python only names each move when it is first met."""

    clock_interval = 64

    def __init__(self, rules: RuleFunctions, evaluation: Evaluation, identity: Identity, machine: MachineRules) -> None:
        self._machine = machine
        self._numbers: dict[int, int] = {}  # by their codes
        self._codes: dict[int, int] = {}  # by their numbers
        self._texts: dict[int, str] = {}
        self._blocks = memoryview(b"")
        super().__init__(rules, evaluation, identity)
        self.state.block_size = machine.block_size
        self.state.machine_code, self.state.machine_state = machine.address, machine.state

    def _answering(self) -> dict[int, Callback]:
        def fail(_ply: int, _question: int) -> NoReturn:
            raise self._machine.failure()

        return super()._answering() | {
            slots.NUMBER_OF: lambda ply, code: self._known(self._numbers, ply, code),
            slots.CODE_OF: lambda ply, number: self._known(self._codes, ply, number),
            slots.FAIL: fail,
        }

    def _add_slots(self, count: int) -> None:
        blocks, self.state.blocks = aligned_memory(count * self._machine.block_size)
        blocks[: len(self._blocks)] = self._blocks
        self._blocks = blocks

    def _known(self, names: dict[int, int], ply: int, move: int) -> int:
        """What `names` has for a move. The user's own `legal_moves` names one that is new."""
        if move not in names:
            for number, listed in self.rules.numbered_moves(self._position_at(ply)).items():
                code = self._machine.code_of(listed)
                self._numbers[code], self._codes[number], self._texts[number] = number, code, move_text(listed)
        if move not in names:
            raise Unanswered
        return names[move]

    def _place_root(self, node: Node) -> None:
        self._blocks[: self._machine.block_size] = self._machine.block_of(node.position)

    def _position_at(self, ply: int) -> Any:
        size = self._machine.block_size
        return self._machine.position_in(bytes(self._blocks[ply * size : (ply + 1) * size]))

    def _move_texts(self, plies: int) -> list[str]:
        return [self._texts[number] for number in self._line[:plies].tolist()]


def _describe_grid(state: LinkState, cells: Cells) -> None:
    """Give the state a grid's patterns, and their entries on an empty board."""
    grid, places = cells.grid, place_values(cells.grid)
    state.cell_count, state.state_count, state.pattern_count = grid.cell_count, grid.states, len(patterns_of(grid))
    state.first_places = array("q", accumulate(map(len, places), initial=0)).tobytes()
    state.patterns_at = array("q", [pattern for of_cell in places for pattern, _ in of_cell]).tobytes()
    state.steps_at = array("q", [step for of_cell in places for _, step in of_cell]).tobytes()
    for turn in (0, 1):
        for pattern in range(state.pattern_count):
            state.seen_entries[turn][pattern] = cells.first + grid.first_entry_of(turn, pattern)


def _write_integers(memory: memoryview, integers: Sequence[int]) -> int:
    _packer(len(integers))(memory, 0, *integers)
    return len(integers)


@cache
def _packer(count: int) -> Callable[..., None]:
    return struct.Struct(f"{count}q").pack_into
