"""Tables in a C header: one array of all entries, macros that number them, and the function that sums them."""

import textwrap
from collections.abc import Sequence
from math import prod

from plytune.engines.evaluation.tables import Table, first_entries, halves
from plytune.engines.kernels.interface import EARLIEST

WIDTH = 120


def entry_macro(macro: str, table: Table, first: int) -> str:
    """The definition of a macro that gives an entry's number from its indexes."""
    indexes = [f"i{axis}" for axis in range(len(table.shape))]
    steps = (f"({index}) * {prod(table.shape[axis + 1 :])}" for axis, index in enumerate(indexes))
    return f"#define {macro}({', '.join(indexes)}) ({first} + {' + '.join(steps)})"


def array_and_function(prefix: str, tables: Sequence[Table], entries: Sequence[int]) -> str:
    """The packed `entries` of all the tables as an array, and the equal of `tables_value`."""
    pairs = " ".join(f"{{{early},{late}}}," for early, late in map(halves, entries))
    rows = textwrap.fill(pairs, WIDTH, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
    return f"""\
/* Each entry's early and late value, in thousandths. */
static const int32_t {prefix}_tables[{first_entries(tables)[-1]}][2] = {{
{rows}
}};

/* What the tables give the player to move, in thousandths. `entries` has the numbers of a position's entries, with
   ~number for one that counts against that player. `phase` falls from {EARLIEST} at the start of a game to 0. */
static inline int64_t {prefix}_tables_value(const int32_t *entries, int count, int phase) {{
    int64_t early = 0, late = 0;
    for (int place = 0; place < count; place++) {{
        int sign = entries[place] < 0 ? -1 : 1;
        const int32_t *entry = {prefix}_tables[sign < 0 ? ~entries[place] : entries[place]];
        early += sign * entry[0];
        late += sign * entry[1];
    }}
    int64_t blend = (early - late) * phase;
    return late + blend / {EARLIEST} - (blend % {EARLIEST} < 0); /* rounds down, as the search does */
}}
"""
