"""The tables of Kalah.

The pits count from 0 to 11 in sowing order, the mover's first. A row of fewer than six begins with empty pits, and
counts are capped at 15. The phase is 256 times the share of the seeds that are not in a store. The indexes are:

- `pits`: the pit, then its seeds.
- `pit_pairs`: the pair of pits i > j, as i * (i - 1) / 2 + j; the seeds of i; the seeds of j.
"""

from plytune.engines.evaluation.tables import Table, first_entries
from plytune.engines.kalah.rules import MAX_PITS, Pits, first_places, seeds_in, seeds_in_row
from plytune.engines.kernels.interface import EARLIEST, phase, table_entries
from plytune.engines.kernels.marks import implements, kernel

ALL_PITS = 2 * MAX_PITS
COUNTS = 16  # of seeds that a table tells apart: 15 stands for that many or more
PIT_PAIRS = ALL_PITS * (ALL_PITS - 1) // 2

TABLES = (
    Table("pits", (ALL_PITS, COUNTS), "the seeds in each pit", phases=2),
    Table("pit_pairs", (PIT_PAIRS, COUNTS, COUNTS), "the seeds in each pit with those in each earlier one", phases=2),
)
SINGLES, PAIRS, _ = first_entries(TABLES)


@kernel
def full_row(side: int, pits: int) -> int:
    """The side's row without its store, and with empty pits in front if it is short."""
    return first_places(side, pits) << 8 * (MAX_PITS - pits)


@implements(table_entries, Pits)
def kalah_entries(board: Pits, entries: list[int]) -> int:
    own, other = full_row(board.own, board.pits), full_row(board.other, board.pits)
    counts = 0  # four bits for each pit
    for pit in range(MAX_PITS):
        counts |= min(seeds_in(own, pit), COUNTS - 1) << 4 * pit
        counts |= min(seeds_in(other, pit), COUNTS - 1) << 4 * (MAX_PITS + pit)

    pair = 0
    for pit in range(ALL_PITS):
        seeds = counts >> 4 * pit & 15
        entries[pit] = SINGLES + COUNTS * pit + seeds
        for earlier in range(pit):
            entries[ALL_PITS + pair] = PAIRS + (pair * COUNTS + seeds) * COUNTS + (counts >> 4 * earlier & 15)
            pair += 1
    return ALL_PITS + PIT_PAIRS


@implements(phase, Pits)
def kalah_phase(board: Pits) -> int:
    in_rows = seeds_in_row(board.own, board.pits) + seeds_in_row(board.other, board.pits)
    return EARLIEST * in_rows // (in_rows + seeds_in(board.own, board.pits) + seeds_in(board.other, board.pits))
