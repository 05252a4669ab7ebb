"""These are the parts of a game that is compiled as the built-in ones are.

Its rules are *kernels*: functions on 64-bit integers that build no list or dict. A position is a `NamedTuple` of
integers with a field `turn`, and a move is an integer from 0. The game's file has `start()` and `TERMS`, which names
the config's weights in order.

Mark each rule with `@implements(RULE, Position)`, and helpers with `@kernel`. The required rules are `legal_moves`,
`play`, `final_margin`, `is_calm`, `board_key` and `evaluate`, whose weights come in thousandths. Tables need
`table_entries`, and a grid needs `cell`. So does a table with `cells`, whose cells are the columns of row 0. `urgency`
is another name for `move_priority`. Compiled kernels check no index, so `check` first runs them as Python.

Fields, constants and keys may use all 64 bits. If random games may never reach bit 63, put `BITBOARDS_64 = True` in the
file. In such a game, the compiled `>>` shifts in zeros, and a bitboard with bit 63 counts as negative. So:

- Compare bitboards only with `==` and `!=`, and do not divide them.
- Mask what `<<` or `~` gives before you store it or shift it right.
- Halve a negative number with `//`.
"""

from plytune.engines.kernels.bitboards import combine, count_bits
from plytune.engines.kernels.interface import (
    board_key,
    cell,
    evaluate,
    final_margin,
    is_calm,
    is_drawn,
    legal_moves,
    move_priority,
    phase,
    play,
    reversible_plies,
    table_entries,
    tactical_moves,
)
from plytune.engines.kernels.marks import implements, kernel, lookup, lowest_bit

urgency = move_priority  # its first name, which users' games import

__all__ = [
    "board_key",
    "cell",
    "combine",
    "count_bits",
    "evaluate",
    "final_margin",
    "implements",
    "is_calm",
    "is_drawn",
    "kernel",
    "legal_moves",
    "lookup",
    "lowest_bit",
    "move_priority",
    "phase",
    "play",
    "reversible_plies",
    "table_entries",
    "tactical_moves",
    "urgency",
]
