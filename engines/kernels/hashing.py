"""Hashes of 63 bits that are the same in every process."""

from hashlib import blake2b

from plytune.engines.kernels.marks import kernel, wrapping_product


@kernel
def scramble(bits: int) -> int:
    """A one-to-one hash of 63 bits: each bit of the input changes about half the bits of the output."""
    bits = wrapping_product(bits ^ bits >> 31, 0x3F58476D1CE4E5B9)
    bits = wrapping_product(bits ^ bits >> 29, 0x14D049BB133111EB)
    return bits ^ bits >> 32


@kernel
def start_combining(first: int) -> int:
    return scramble(first ^ 0x1E3779B97F4A7C15)


@kernel
def combine(first: int, second: int) -> int:
    """A hash of two numbers of up to 63 bits, in which their order counts."""
    return scramble(start_combining(first) ^ second)


def stable_hash(text: str) -> int:
    """A hash of a text that, unlike Python's hash(), is the same in every process."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), "big") >> 1
