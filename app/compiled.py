"""What a game needs in order to be compiled as ours are. docs/reference/protocols.md shows how."""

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
