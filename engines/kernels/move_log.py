"""A game's moves, and the values that its searches found, as the bytes that a run stores."""

from plytune.engines.kernels.marks import kernel

MAX_MOVE_BYTES = 9
VALUE_BYTES = 4
LARGEST_VALUE = (1 << 31) - 1  # a larger one, such as a win, is stored as this
NO_VALUE = 1 << 62  # of a position that was not searched
STORED_NO_VALUE = -LARGEST_VALUE - 1


@kernel
def write_moves(line: list[int], plies: int, log: list[int], end: int) -> int:
    """Append moves to a byte log, seven bits to a byte, lowest first. The top bit says that more follow."""
    for ply in range(plies):
        move = line[ply]
        while move >= 0x80:
            log[end] = move & 0x7F | 0x80
            move >>= 7
            end += 1
        log[end] = move
        end += 1
    return end


@kernel
def write_values(values: list[int], plies: int, log: list[int], end: int) -> int:
    """Append search values to a byte log, as signed integers of four bytes, lowest first."""
    for ply in range(plies):
        value = STORED_NO_VALUE if values[ply] == NO_VALUE else max(-LARGEST_VALUE, min(values[ply], LARGEST_VALUE))
        for byte in range(VALUE_BYTES):
            log[end] = value >> 8 * byte & 255
            end += 1
    return end


def read_moves(log: bytes) -> list[int]:
    moves = []
    move = shift = 0
    for byte in log:
        move |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            moves.append(move)
            move = shift = 0
    return moves
