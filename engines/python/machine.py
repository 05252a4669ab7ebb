"""A user's rules as machine code, in which a position is a block of bytes and a move is a 64-bit code."""

import ctypes
import mmap
from abc import ABC, abstractmethod
from typing import Any

# The function's own state, the question, the position's block, and the question's argument.
Answering = ctypes.PYFUNCTYPE(*[ctypes.c_int64] * 5)
BLOCK_ALIGNMENT = 64
MAX_BLOCK_BYTES = 1 << 16


class NotCompiled(Exception):
    """Why a game's rules run as Python, with what would let them be compiled."""


class Unanswered(Exception):
    """Machine code could not answer. The same rules as Python either can, or report the user's mistake."""


class MachineRules(ABC):
    """One function answers the questions of `link/slots.py`. PLAY finds the earlier position in the block before."""

    way: str  # how the rules run, for the user
    address: int  # of that function
    state: int = 0
    block_size: int  # a multiple of BLOCK_ALIGNMENT

    @abstractmethod
    def block_of(self, position: Any) -> bytes:
        """Raises Unanswered for a position that does not fit."""

    @abstractmethod
    def position_in(self, block: bytes) -> Any: ...

    @abstractmethod
    def code_of(self, move: Any) -> int:
        """Raises Unanswered for a move that does not fit."""

    def failure(self) -> Exception:
        """What to raise now that a question has failed."""
        return Unanswered()


def aligned_size(size: int) -> int:
    return max(1, -(-size // BLOCK_ALIGNMENT)) * BLOCK_ALIGNMENT


def aligned_memory(size: int) -> tuple[memoryview, int]:
    """Zeros, and their address. The system gives a page its memory only when it is first used."""
    memory = memoryview(mmap.mmap(-1, size, mmap.MAP_PRIVATE))
    return memory, ctypes.addressof(ctypes.c_char.from_buffer(memory))
