"""A user's `tables`, `cells` and `phase`, as the rules `table_entries` and `phase`. Every answer is checked."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from plytune.engines.evaluation.tables import Table, first_entries
from plytune.engines.kernels.interface import EARLIEST, MAX_ENTRIES
from plytune.engines.support.errors import shorten
from plytune.engines.support.wording import counted
from plytune.engines.user.cells import Cells
from plytune.engines.user.module import USER_ERRORS, UserModule, takes_seat


def reads_arrays(code: UserModule, tables: Sequence[Table]) -> bool:
    """Whether a user's `evaluate` reads the tables as arrays, since nothing says which entries to look up."""
    is_looked_up = code.function("tables") or any(table.grid for table in tables)
    return bool(tables and code.function("evaluate") and not is_looked_up)


class Lookups:
    def __init__(
        self,
        code: UserModule,
        tables: Sequence[Table],
        first: int = 0,
        own_phase: bool = True,
        default_cells: Callable[..., Any] | None = None,
    ) -> None:
        """`tables` are the user's, whose entries are numbered from `first` among all of the game's."""
        self._code = code
        self._tables: dict[str, _EntryNumbers] = {}
        self.cells: Cells | None = None
        for table, offset in zip(tables, first_entries(tables), strict=False):
            if table.grid:
                function = code.function("cells") or default_cells
                function = function or code.needed(f"cells(position), since the table {table.name} has a grid")
                self.cells = Cells(code, function, table.grid, first + offset)
            else:
                self._tables[table.name] = _EntryNumbers(table, first + offset)
        self.function = code.needed("tables(position)") if self._tables else None
        self.takes_seat = takes_seat(self.function)
        self.phase_function = None
        if own_phase and any(table.phases == 2 for table in tables) and (code.function("phase") or not self.cells):
            self.phase_function = code.needed("phase(position), since a table has phases = 2")

    def found(
        self, position: object, turn: int, room: int = MAX_ENTRIES, seat: int | None = None
    ) -> tuple[Sequence[int], int]:
        """The numbers of the position's entries, and its phase. They are for the side to move, or else for a seat."""
        seat = turn if seat is None else seat
        entries: Sequence[int] = ()
        share = EARLIEST
        if self.cells:
            cells = self.cells.read(position, seat)
            entries, share = self.cells.entries(cells, turn), self.cells.phase(cells)
            if len(entries) > room:
                raise self._code.fault(
                    self.cells.function, f"has {counted(len(entries), 'pattern')}, but there is room for {room}"
                )
        if self.function:
            entries = [*self.listed(position, room - len(entries), seat), *entries]
        return entries, self.phase(position) if self.phase_function else share

    def listed(self, position: object, room: int, seat: int = 0) -> list[int]:
        """The numbers of the entries that the user's `tables` lists."""
        function = self.function
        assert function
        found: list[int] = []
        try:
            answer = function(position, seat) if self.takes_seat else function(position)
            if not isinstance(answer, Mapping):
                raise _BadAnswer(f"{shorten(repr(answer))}, but must return a dict from tables' names to indexes")
            for key, indexes in answer.items():
                # A minus before a table's name makes its entries count against the player to move.
                is_against = key not in self._tables and str(key).startswith("-")
                name = key[1:] if is_against else key
                if name not in self._tables:
                    raise _BadAnswer(f"{name!r}, which is not one of your own [tables]: {', '.join(self._tables)}")
                numbers = self._tables[name].numbers(indexes)
                found += [~number for number in numbers] if is_against else numbers
        except _BadAnswer as problem:
            raise self._code.fault(function, f"returned {problem}") from None
        except USER_ERRORS as error:  # also from a generator of indexes
            raise self._code.blame(error, function) from error
        if len(found) > room:
            indexes = counted(len(found), "index", "indexes")
            raise self._code.fault(function, f"returned {indexes}, but this position may have {room}")
        return found

    def phase(self, position: object) -> int:
        """What the user's `phase` says, out of EARLIEST."""
        function = self.phase_function
        assert function
        try:
            share = function(position)
        except USER_ERRORS as error:
            raise self._code.blame(error, function) from error
        if not (isinstance(share, Real) and 0 <= float(share) <= 1):
            rule = "a number from 1 at the start of a game to 0 at its end"
            raise self._code.fault(function, f"returned {shorten(repr(share))}, but must return {rule}")
        return round(float(share) * EARLIEST)


class _BadAnswer(Exception):
    """What a user's `tables` returned, and what is wrong with it."""


class _EntryNumbers(dict[Any, int]):
    """The number of the entry at each index of a table. An index is checked only when it is first met."""

    def __init__(self, table: Table, first: int) -> None:
        self._table, self._first = table, first

    def numbers(self, indexes: object) -> list[int]:
        if not isinstance(indexes, (list, Iterable)):  # a list is quicker to recognise
            raise _BadAnswer(f"{shorten(repr(indexes))} for the table {self._table.name!r}, but must give a list")
        listed = list(indexes)
        try:
            return list(map(self.__getitem__, listed))
        except TypeError:
            raise self._refusal(next((one for one in listed if not isinstance(one, Hashable)), listed)) from None

    def __missing__(self, index: Any) -> int:
        shape, number = self._table.shape, 0
        try:
            for part, size in zip(index if isinstance(index, tuple) else (index,), shape, strict=True):
                number = number * size + range(size).index(part)
        except ValueError:
            raise self._refusal(index) from None
        return self.setdefault(index, self._first + number)

    def _refusal(self, index: object) -> _BadAnswer:
        lasts = tuple(size - 1 for size in self._table.shape)
        allowed = f"a tuple from {(0,) * len(lasts)} to {lasts}" if lasts[1:] else f"an int from 0 to {lasts[0]}"
        given = f"the index {shorten(repr(index))} for the table {self._table.name!r}"
        return _BadAnswer(f"{given}, but it must be {allowed}")
