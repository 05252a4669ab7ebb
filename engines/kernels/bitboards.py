"""What a user's kernels need for bitboards of a full 64 bits.

Python holds such a bitboard as a number up to 2**64 - 1, and machine code as a signed word with the same bits. The
kernels here give the same answer for both. `unsigned.py` compiles the user's own kernels to do so.
"""

from plytune.engines.kernels import hashing, marks
from plytune.engines.kernels.marks import BITS_63, kernel

TOP_BIT_HASH = 0x12545F4914F6CDD1  # three times this still has 63 bits


def as_signed(number: int) -> int:
    """The signed word that has the same 64 bits."""
    return number - (1 << 64) if number > BITS_63 else number


@kernel
def top_bit(bits: int) -> int:
    return bits >> 63 & 1


@kernel
def count_bits(bits: int) -> int:
    """How many of the lowest 64 bits are set."""
    return marks.count_bits(bits & BITS_63) + top_bit(bits)


@kernel
def combine(first: int, second: int) -> int:
    """A hash of two numbers of up to 64 bits, in which their order counts."""
    top_bits = top_bit(first) + 2 * top_bit(second)
    return hashing.combine(first & BITS_63, second & BITS_63) ^ top_bits * TOP_BIT_HASH


@kernel
def folded_key(key: int) -> int:
    """A key of 64 bits as one of 63, which the search needs."""
    return key & BITS_63 ^ top_bit(key) * TOP_BIT_HASH
