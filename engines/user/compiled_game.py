"""A game that a user has written as kernels, as ours are. `plytune.compiled` describes how."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NoReturn

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.evaluation.grid import grid_kernels
from plytune.engines.evaluation.tables import Table, first_entries
from plytune.engines.game.game import Game
from plytune.engines.game.history import GameHistory
from plytune.engines.game.our_search import CompiledSearch
from plytune.engines.kernels.interface import (
    EARLIEST,
    MAX_ENTRIES,
    MAX_MOVES,
    board_key,
    cell,
    evaluate,
    final_margin,
    is_calm,
    legal_moves,
    list_moves,
    phase,
    play,
    table_entries,
)
from plytune.engines.kernels.marks import BITS_63, RULES, UNSIGNED, kernel
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, Problem
from plytune.engines.ugi.starters import import_rules
from plytune.engines.user.code import UserCode, load_code
from plytune.engines.user.full_bitboards import DECLARATION, allow_full_bitboards, check_same_when_compiled, check_width
from plytune.engines.user.grid_check import grid_problems
from plytune.engines.user.module import USER_ERRORS
from plytune.engines.user.rules import UserRules
from plytune.engines.user.sources import SearchedSource

NEEDED_RULES = (legal_moves, play, final_margin, board_key, evaluate, is_calm)
CHECKED_GAMES = 3
KERNEL_FUNCTIONS = f"""\
play = compiled.play


def legal_moves(position):
    moves = [0] * {MAX_MOVES}
    return moves[: compiled.legal_moves(position, moves, 0)]


def turn(position):
    return position.turn


def result(position):
    if legal_moves(position):
        return 0 if compiled.is_drawn(position) else None
    margin = compiled.final_margin(position) * (-1 if position.turn else 1)
    return (margin > 0) - (margin < 0)
"""


@kernel
def no_terms(position: Any, weights: list[int]) -> int:
    """The rule `evaluate` of a game that has only tables."""
    return 0


@kernel
def no_entries(position: Any, entries: list[int]) -> int:
    return 0


@dataclass(frozen=True, kw_only=True)
class CompiledSource(SearchedSource):
    file: str
    """The Python file with the kernels."""

    name = "compiled"
    takes_options = referees_engines = True

    def composed(self) -> Game:
        rules = CompiledRules(self)
        evaluation = Evaluation(*self._parameters())
        return Game(self, rules, evaluation, CompiledSearch(self.label, rules, evaluation), self._defaults())

    @property
    def code(self) -> UserCode:
        """A grid's patterns are compiled into the game, so each layout of tables gets a copy of the code."""
        has_grid = any(table.grid for table in self.own_tables)
        layout = ((f"{self.file}.tables", ascii(self.own_tables).encode()),) if self.files and has_grid else ()
        return load_code(self.file, self.files + layout, self.game_options)

    def agent_source(self) -> NoReturn:
        raise InputError("an agent is exported for rules in plain Python, and not for a compiled game")

    @contextmanager
    def running_uncompiled(self) -> Iterator[None]:
        try:
            with self.running():
                yield
        except USER_ERRORS as error:
            raise self.code.blame(error) from error


class CompiledRules(UserRules):
    compiled = True
    result_rule = "final_margin must be above 0 if the player to move has won, and below 0 if it has lost."

    def start(self) -> Any:
        code = self.code
        names = [term.name for term in self.source.own_terms]
        if list(getattr(code.module, "TERMS", ())) != names and not self.source.is_referee:
            raise InputError(f"{code.name} must set TERMS = {names}: the config's weights, in their order")
        self.source.game_options.check_fit(code)
        try:
            start = code.needed("start()")(**self.options())
        except USER_ERRORS as error:
            if isinstance(error, InputError):
                raise
            raise code.blame(error) from None
        if "turn" not in getattr(start, "_fields", ()) or any(type(value) is not int for value in start):
            raise code.fault(code.function("start"), "must return a NamedTuple of ints, one of them named turn")
        if not names:
            RULES[evaluate].setdefault(type(start), no_terms)
        missing = [rule.__name__ for rule in self._needed_rules() if type(start) not in RULES[rule]]
        if missing:
            raise InputError(f"{code.name} must define, with @implements(RULE, {type(start).__name__}): {missing}")
        if self.grid_table:
            _add_grid(self.source.own_tables, type(start))
        allow_full_bitboards(code, start)
        return start

    def check_ready(self) -> None:
        start = self.start()
        if type(start) in UNSIGNED:
            with self.running():
                check_same_when_compiled(self.code, start, len(self.source.own_terms))

    def plain_functions(self) -> dict[str, Callable[..., Any]]:
        first = self.start()
        turn = attrgetter("turn")
        return {"start": lambda: first, "legal_moves": list_moves, "play": play, "turn": turn, "result": _result}

    def functions_source(self) -> str:
        return f"from plytune import compiled\n\n{import_rules(self.module_name, self.options())}\n{KERNEL_FUNCTIONS}"

    def cells_of(self, position: Any) -> bytes:
        assert self.grid_table and self.grid_table.grid
        grid = self.grid_table.grid
        cells = [cell(position, row, column) for row in range(grid.rows) for column in range(grid.columns)]
        wrong = [state for state in cells if state not in range(grid.states)]
        if wrong:
            problem = f"returned {wrong[0]!r}, but must return from 0 to {grid.states - 1}\n  In {position}"
            raise self.code.fault(RULES[cell][type(position)], problem)
        return bytes(map(int, cells))

    def position_text(self, position: Any) -> str:
        return str(position)

    def move_text(self, position: Any, move: int) -> str:
        return str(move)

    def diagram(self, position: Any) -> str:
        draw = self.code.function("diagram")
        if not draw and self.has_grid:
            return self.fixed_board().diagram(self.fixed_board().cells(position))
        return str((draw or str)(position))

    def problems(self, evaluation: Evaluation, max_plies: int) -> Iterator[Problem]:
        """Play a few games uncompiled: Python stops at a bad index, where compiled code would read on."""
        start = self.start()
        weights = evaluation.scaled(evaluation.trial_weights())
        with self.source.running_uncompiled():
            found = list(grid_problems(self))
        yield from found
        for seed in range(CHECKED_GAMES):
            engine = Engine[Any](weights, SearchSettings(depth=2), seed)
            line = [start]
            try:
                while len(line) < max_plies:
                    move = engine.think(line[-1]).move
                    if move is None:
                        break
                    line.append(play(line[-1], move))
                keys = [board_key(position) for position in line]
                faults = [fault for position in line for fault in self._table_faults(position)]
            except USER_ERRORS as error:
                raise InputError(f"{self.code.blame(error)}\n  In a search from {line[-1]}") from error
            if faults:
                raise faults[0]
            for position in line:
                check_width(self.code, position)
            if min(keys) < 0:
                yield Problem(f"{self.code.name}: board_key is negative, in a game to {line[-1]}. Use `combine`")
                return
            if type(start) not in UNSIGNED and max(*keys, *map(max, line)) > BITS_63:
                yield Problem(f"{self.code.name}: a game to {line[-1]} uses bit 63, so set {DECLARATION} = True")
                return
        self.check_ready()

    def _needed_rules(self) -> Iterator[Callable[..., Any]]:
        yield from NEEDED_RULES
        if any(not table.grid for table in self.source.own_tables):
            yield table_entries
        if self.grid_table:
            yield cell
        elif any(table.phases == 2 for table in self.source.own_tables):
            yield phase

    def _table_faults(self, position: Any) -> Iterator[InputError]:
        def fault(rule: Callable[..., Any], given: str, allowed: str) -> InputError:
            return self.code.fault(RULES[rule][type(position)], f"{given}, but {allowed}\n  In {position}")

        if not (self.source.own_tables and is_calm(position)):
            return
        firsts = first_entries(self.source.own_tables)
        entries = [0] * MAX_ENTRIES
        count = table_entries(position, entries)
        if count not in range(MAX_ENTRIES + 1):
            yield fault(table_entries, f"returned {count!r}", f"must return a count from 0 to {MAX_ENTRIES}")
        elif beyond := [entry for entry in entries[:count] if entry not in range(-firsts[-1], firsts[-1])]:
            places = zip(self.source.own_tables, firsts, strict=False)
            spans = ", ".join(f"{table.name!r} has {first} to {first + table.size - 1}" for table, first in places)
            yield fault(table_entries, f"wrote the entry {beyond[0]!r}", spans)
        share = phase(position)
        if share not in range(EARLIEST + 1):
            yield fault(phase, f"returned {share!r}", f"must return from {EARLIEST} at the start to 0 at the end")


def _result(position: Any) -> int | None:
    history = GameHistory(position)
    return history.result if history.over else None


_with_grid: set[type] = set()


def _add_grid(tables: Sequence[Table], position_type: type) -> None:
    """Put the grid's entries after any that the game lists itself, and give it a phase if it has none."""
    for table, first in zip(tables, first_entries(tables), strict=False):
        if table.grid and position_type not in _with_grid:
            _with_grid.add(position_type)
            own_entries = RULES[table_entries].get(position_type, no_entries)
            RULES[table_entries][position_type], empty_share = grid_kernels(table.grid, first, own_entries)
            RULES[phase].setdefault(position_type, empty_share)
