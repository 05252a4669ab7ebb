"""The numbers that stand for a Python game's moves and positions. Machine code gives the same ones."""

from functools import lru_cache
from operator import index
from typing import Any

from plytune.engines.kernels.hashing import stable_hash
from plytune.engines.kernels.marks import kernel, wrapping_product

ODD_MIXER = 0x3F58476D1CE4E5B9
KEY_PRIME = 0x5851F42D4CA8E3  # below 2**55, so that a remainder can take one more byte


def move_text(move: object) -> str:
    return "".join(str(move).split())


@lru_cache(maxsize=1 << 16)
def move_number(printed: str) -> int:
    """A move's number. It is the same in any position, so that the killer and history heuristics work.

    It takes the move as it prints, since different moves can compare equal, as two kinds of NamedTuple do.
    """
    return stable_hash(move_text(printed))


@kernel
def folded(bits: int) -> int:
    return bits ^ bits >> 32


@kernel
def line_key(before: int, move: int) -> int:
    """The key after a move, in a game with no `key` of its own. It identifies a position by the moves to it."""
    return folded(wrapping_product(before ^ move, ODD_MIXER))


def key_number(key: Any) -> int:
    """The number for what a user's `key` returned. Machine code has no `repr`, so numbers and bytes do without it."""
    number = 0
    try:
        for part in key if isinstance(key, tuple) else (key,):
            number = line_key(number + 1, _remainder(part))
    except TypeError:
        return stable_hash(repr(key))
    return line_key(number, 0)


def _remainder(part: Any) -> int:
    if getattr(part, "ndim", 0) and not part.dtype.hasobject:
        part = part.tobytes()
    # The leading 1 tells apart bytes that differ only in their leading zeros.
    return (int.from_bytes(b"\1" + part, "big") if isinstance(part, bytes) else index(part)) % KEY_PRIME
