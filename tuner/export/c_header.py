"""Weights as a header for C and C++, with the functions that give the tables' value."""

import re
import textwrap
from array import array
from collections.abc import Container, Iterable, Sequence
from itertools import chain, count
from math import prod

from plytune.engines.evaluation.grid import CellGrid, pattern_starts, patterns_of
from plytune.engines.evaluation.tables import Table, first_entries, halves, padded
from plytune.engines.kernels.interface import EARLIEST
from plytune.tuner.export.bundle import WIDTH
from plytune.tuner.export.literals import exported_terms, headline, table_remark
from plytune.tuner.formats.weights_file import WeightsFile


def as_c_header(file: WeightsFile) -> str:
    game = file.game
    prefix = re.sub("^(?=[0-9])", "GAME", _macro_part(game.label))  # no name in C may begin with a digit
    macros: dict[str, str] = {}
    for term in exported_terms(file):
        macro = _new_macro(prefix, term.name, macros)
        remark = term.meaning or _in_c_comment(term.name)
        macros[macro] = f"#define {macro} ({file.weights[term.name]!r}) /* {remark} */\n"
    body = "".join(macros.values())
    if file.tables or file.grids:
        body += "\n#include <stdint.h>\n\n/* The number of each table's entries, from their indexes. */\n"
        tables = game.evaluation.tables
        for table, first in zip(tables, first_entries(tables), strict=False):
            macro, remark = _new_macro(prefix, table.name, macros), table_remark(table)
            macros[macro] = f"{_entry_macro(macro, table, first)} /* {_in_c_comment(table.name)}: {remark} */\n"
            body += macros[macro]
        entries = array("q", padded(game.evaluation.scaled(file.tables).entries, tables)).tolist()
        body += "\n" + _c_tables(prefix.lower(), tables, entries)
        for table, first in zip(tables, first_entries(tables), strict=False):
            if table.grid:
                body += "\n" + _c_patterns(prefix, table.grid, first)
                if not game.rules.built_in():  # which has a phase of its own
                    body += "\n" + _c_cells_value(prefix.lower(), table.grid)
    guard = f"PLYTUNE_{prefix}_WEIGHTS_H"
    return f"/* {headline(file)} */\n#ifndef {guard}\n#define {guard}\n\n{body}\n#endif\n"


def _new_macro(prefix: str, name: str, taken: Container[str]) -> str:
    stem = f"{prefix}_{_macro_part(name)}"
    return next(macro for macro in chain([stem], (f"{stem}_{number}" for number in count(2))) if macro not in taken)


def _in_c_comment(name: str) -> str:
    """A user's name with no star, slash or question mark, with which it could end the comment."""
    return re.sub(r"[*/?\\]", "_", name)


def _macro_part(name: str) -> str:
    """A name in ASCII capitals. Other letters become code points, as do the signs of a name that has only signs."""
    only_signs = not any(map(str.isalnum, name))
    spelled = (
        f"_U{ord(char):04X}_" if only_signs or (char.isalnum() and not char.isascii()) else char for char in name
    )
    return re.sub(r"[^A-Z0-9]+", "_", "".join(spelled).upper()).strip("_")


def _entry_macro(macro: str, table: Table, first: int) -> str:
    """The definition of a macro that gives an entry's number from its indexes."""
    indexes = [f"i{axis}" for axis in range(len(table.shape))]
    steps = (f"({index}) * {prod(table.shape[axis + 1 :])}" for axis, index in enumerate(indexes))
    return f"#define {macro}({', '.join(indexes)}) ({first} + {' + '.join(steps)})"


def _c_tables(prefix: str, tables: Sequence[Table], entries: Sequence[int]) -> str:
    """C for the packed `entries` of all the tables: an array, and a function that does what `tables_value` does."""
    rows = _c_rows(map(halves, entries))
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


def _c_patterns(prefix: str, grid: CellGrid, first: int) -> str:
    """C for a function that finds a board's entries, for a table that begins at the entry `first`."""
    patterns, name = patterns_of(grid), prefix.lower()
    longest = max(map(len, patterns))
    starts = zip(pattern_starts(grid), patterns, strict=False)
    rows = _c_rows((first + start, len(pattern), *pattern) for start, pattern in starts)
    return f"""\
/* Each pattern's first entry, the number of its cells, and those cells. */
static const int32_t {name}_patterns[{len(patterns)}][{2 + longest}] = {{
{rows}
}};

/* Writes the {len(patterns)} entries of a board into `entries`, and returns that count. `cells` has its \
{grid.cell_count} states as the
   player to move sees them. `turn` is 0 if the player who starts the game is to move, and else 1. */
static inline int {name}_pattern_entries(const uint8_t *cells, int turn, int32_t *entries) {{
    for (int number = 0; number < {len(patterns)}; number++) {{
        const int32_t *pattern = {name}_patterns[number];
        int32_t filling = 0;
        for (int digit = pattern[1] - 1; digit >= 0; digit--)
            filling = filling * {grid.states} + cells[pattern[2 + digit]];
        entries[number] = pattern[0] + turn * {grid.first_entry_of(1, 0)} + filling;
    }}
    return {len(patterns)};
}}
"""


def _c_cells_value(name: str, grid: CellGrid) -> str:
    """C for the functions that give a board's phase and value, as `Cells` and `tables_value` do."""
    return f"""\
/* The phase of a game that defines none of its own: the share of the cells whose state is 0. */
static inline int {name}_cells_phase(const uint8_t *cells) {{
    int empty = 0;
    for (int cell = 0; cell < {grid.cell_count}; cell++)
        empty += cells[cell] == 0;
    return {EARLIEST} * empty / {grid.cell_count};
}}

/* What the patterns give the player to move, in thousandths. Terms and other tables come on top. A game with its own
   `phase` must pass that to {name}_tables_value instead. */
static inline int64_t {name}_cells_value(const uint8_t *cells, int turn) {{
    int32_t entries[{len(patterns_of(grid))}];
    int count = {name}_pattern_entries(cells, turn, entries);
    return {name}_tables_value(entries, count, {name}_cells_phase(cells));
}}
"""


def _c_rows(rows: Iterable[Iterable[int]]) -> str:
    """The lines that fill a C array of two dimensions."""
    text = " ".join(f"{{{','.join(map(str, row))}}}," for row in rows)
    return textwrap.fill(text, WIDTH, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
