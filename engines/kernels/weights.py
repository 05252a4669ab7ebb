"""A player's weights, and the row of integers that kernels read them from."""

from typing import Any, NamedTuple

MAX_TERMS = 256
MAX_SEARCH_WEIGHTS = 16
ENTRY_BYTES = 8
# The places in a row, after those of the terms.
NOISE_WEIGHT, ENTRY_COUNT, ENTRY_POINTER, FIRST_SEARCH_WEIGHT = range(MAX_TERMS, MAX_TERMS + 4)
ROW_SIZE = FIRST_SEARCH_WEIGHT + MAX_SEARCH_WEIGHTS


class Weights(NamedTuple):
    """Weights in whole units: thousandths for our search. Whatever is left out is 0."""

    terms: tuple[int, ...] = ()
    noise: int = 0
    search: tuple[int, ...] = ()  # the margins and switches of the selective search
    entries: bytes = b""  # of all the tables end to end, each packed into 64 bits

    def row(self) -> list[int]:
        """The row for kernels that run as Python."""
        row = [0] * ROW_SIZE
        self.write(row, memoryview(self.entries).cast("q") if self.entries else 0)
        return row

    def write(self, row: Any, pointer: Any) -> None:
        """Fill in a row of zeros. The entries are not copied: kernels read them through `pointer`."""
        others = self.noise, len(self.entries) // ENTRY_BYTES, pointer, *self.search
        row[: len(self.terms)] = self.terms
        row[NOISE_WEIGHT : NOISE_WEIGHT + len(others)] = others


def entries_in(row: Any) -> Any:
    """The pointer to the entries in a row. In Python it is a memoryview."""
    return row[ENTRY_POINTER]


def split_weights(values: list[int], term_count: int, entries: bytes) -> Weights:
    """Split values that are in a config's order: the terms, and then any noise and search weights."""
    noise, *search = values[term_count:] or [0]
    return Weights(tuple(values[:term_count]), noise, tuple(search), entries)
