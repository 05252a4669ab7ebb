"""Tables of weights, in which an evaluation looks up patterns of a position.

A game lists a position's entries with the rule `table_entries`, and says with `phase` how far the game has gone. The
search, the learner and every export build on those two alone. An entry has an early and a late value, in thousandths,
and both are packed into one integer, so that one addition sums them.
"""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import prod
from typing import Any, NamedTuple

from plytune.engines.evaluation.grid import CellGrid
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import EARLIEST, Position, phase, table_entries
from plytune.engines.kernels.marks import kernel, rule, signed_sum
from plytune.engines.kernels.weights import ENTRY_BYTES, ENTRY_COUNT, ENTRY_POINTER
from plytune.engines.support.errors import InputError, check_range
from plytune.engines.support.wording import counted

MAX_TABLE_VALUE = 4000  # so that the sum of a position's entries fits the 32 bits of each phase
MAX_TABLE_ENTRIES = 1 << 22  # of all of a game's tables
HALF_BITS = 32


class Table(NamedTuple):
    """An array of weights. As a list, it runs through the last index first, and gives each entry's phases together."""

    name: str
    shape: tuple[int, ...]
    meaning: str = ""
    phases: int = 1  # 2 if an entry has an early and a late value
    mirrors: tuple[str, ...] = ()  # of the last two indexes, as rows and columns; mirror images share a value
    grid: CellGrid | None = None  # if it has the patterns of a board. The mirrors are then those of the board

    @property
    def size(self) -> int:
        """The number of entries."""
        return prod(self.shape)


def first_entries(tables: Iterable[Table]) -> list[int]:
    """The number of each table's first entry when all lie end to end, and lastly the number of all entries."""
    return list(accumulate((table.size for table in tables), initial=0))


def packed(table: Table, values: Sequence[float]) -> bytes:
    """A table's entries as `Weights` holds them."""
    if len(values) != table.size * table.phases:
        found = counted(len(values), "value")
        raise InputError(f"table {table.name!r} has {found}, but must have {table.size * table.phases:,}")
    for extreme in (min(values), max(values)):
        check_range(f"a value of table {table.name!r}", extreme, -MAX_TABLE_VALUE, MAX_TABLE_VALUE)
    late = values[1::2] if table.phases == 2 else values
    both = zip(values[:: table.phases], late, strict=True)
    return array("q", [(round(early * SCALE) << HALF_BITS) + round(late * SCALE) for early, late in both]).tobytes()


def padded(entries: bytes, tables: Iterable[Table]) -> bytes:
    """The entries, with zeros for the last tables if they are left out."""
    return entries.ljust(ENTRY_BYTES * first_entries(tables)[-1], b"\0")


def unpacked(table: Table, entries: bytes) -> list[float]:
    """A table's values, from its packed entries. Whole values become ints."""
    values = (value for entry in array("q", entries) for value in halves(entry)[: table.phases])
    return [value / SCALE if value % SCALE else value // SCALE for value in values]


@kernel
def halves(entry: int) -> tuple[int, int]:
    """The early and the late value of a packed entry, or of a sum of entries."""
    early = entry + (1 << HALF_BITS - 1) >> HALF_BITS
    return early, entry - (early << HALF_BITS)


@kernel
def blended(total: int, early_share: int) -> int:
    """The value of a sum of entries in this phase."""
    early, late = halves(total)
    return late + (early - late) * early_share // EARLIEST


@rule
def entries_total(position: Position, row: list[int], entries: list[int]) -> int:
    """The sum of the position's entries in a player's `row` of weights. `entries` is working memory."""
    values: Any = row[ENTRY_POINTER]
    return signed_sum(values, row[ENTRY_COUNT], entries, table_entries(position, entries))


@kernel
def tables_value(position: Position, row: list[int], entries: list[int]) -> int:
    """What a player's tables give the player to move."""
    return blended(entries_total(position, row, entries), phase(position))
