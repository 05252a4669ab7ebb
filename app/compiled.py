"""What a game needs in order to be compiled as ours are. docs/reference/protocols.md shows how."""

from plytune.engines.core.hashing import combine
from plytune.engines.core.interface import (
    board_key,
    cell,
    evaluate,
    final_margin,
    is_calm,
    is_drawn,
    legal_moves,
    phase,
    play,
    reversible_plies,
    table_entries,
    tactical_moves,
    urgency,
)
from plytune.engines.core.kernels import count_bits, implements, kernel, lookup, lowest_bit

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
    "phase",
    "play",
    "reversible_plies",
    "table_entries",
    "tactical_moves",
    "urgency",
]
