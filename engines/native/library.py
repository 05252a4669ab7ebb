"""A user's shared library, loaded: as machine code for the search, and as Python functions for everything else."""

import ctypes
import signal
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from plytune.engines.kernels.interface import MAX_ENTRIES, MAX_MOVES
from plytune.engines.native.building import adapter_library, users_library
from plytune.engines.python.link.slots import CELLS, SEAT_SHIFT
from plytune.engines.python.machine import (
    MAX_BLOCK_BYTES,
    Answering,
    MachineRules,
    Unanswered,
    aligned_memory,
    aligned_size,
)
from plytune.engines.python.standings import MAX_SCORE
from plytune.engines.support.errors import InputError
from plytune.engines.user.code import Files

T = TypeVar("T")

PREFIX = "plytune_"
NEEDED = ("position_size", "start", "turn", "result", "legal_moves", "play")
FOR_SEAT = {name: f"{name}_for" for name in ("evaluate", "cells", "entries")}  # each one's form that takes a seat
OPTIONAL = ("phase", "key", "move_text", "diagram", "probability", "set_up", "score")
POINTERS = (*NEEDED[1:], *FOR_SEAT, *OPTIONAL, *FOR_SEAT.values())
# The questions of adapter.c that call a single function.
START, MAKE, TURN, RESULT, LIST, KEY, EVALUATE, ENTRIES, PHASE, MOVE_TEXT, DIAGRAM = range(100, 111)
SET_UP, SCORE, PROBABILITY = range(111, 114)
PLAYING = 2
WORKING_BYTES = 1 << 16  # far more than any answer may take, so that one which is too long can be reported


class _Fields(ctypes.Structure):
    """`Library` in adapter.c."""

    _fields_ = (
        *((name, ctypes.c_void_p) for name in POINTERS),
        ("block_size", ctypes.c_int64),
        ("term_count", ctypes.c_int64),
        ("players", ctypes.c_int64),
        ("running", ctypes.c_char_p),
        ("crash", ctypes.c_int64),
        ("real", ctypes.c_double),
    )


class Move(int):
    """A move's code, which prints as the user's library writes it."""

    text: str

    def __str__(self) -> str:
        return self.text


class Library(MachineRules):
    """A position is the bytes of its block."""

    way = "Your rules run as machine code, from your library."

    def __init__(self, main: str, files: Files, players: int) -> None:
        self.name, self._players = PurePosixPath(main).name, players
        self._library = _loaded(self.name, users_library(main, files))
        self._check_functions()
        size = self._called("position_size", ctypes.c_size_t)
        if not 0 < size <= MAX_BLOCK_BYTES:
            raise InputError(f"{self.name}: {PREFIX}position_size gave {size:,}, but the limit is {MAX_BLOCK_BYTES:,}")
        self.block_size = aligned_size(size)
        self.weight_names: list[str] = []
        if self.has("weights"):
            self.weight_names = (self._called("weights", ctypes.c_char_p) or b"").decode(errors="replace").split()

        pointers = {name: _address(getattr(self._library, PREFIX + name)) for name in POINTERS if self.has(name)}
        sizes = {"block_size": self.block_size, "term_count": len(self.weight_names), "players": players}
        self._fields = _Fields(**pointers, **sizes)
        self.address, self.state = _address(_adapter().answer), ctypes.addressof(self._fields)
        self._answering = Answering(self.address)
        self._block, self._block_address = aligned_memory(self.block_size)
        self._memory, self._memory_address = aligned_memory(WORKING_BYTES)
        self._lock = threading.RLock()  # for those two
        self._move = cache(self._new_move)

    def _check_functions(self) -> None:
        needed = NEEDED if self._players == 2 else (*NEEDED, "score")
        missing = [PREFIX + name for name in needed if not self.has(name)]
        if missing:
            raise InputError(f"{self.name} must define {', '.join(missing)}, as in plytune.h, with C's linkage")
        if self._players == 2 and self.has("score"):
            raise InputError(
                f"{self.name} defines {PREFIX}score, which a game for two players does not have. Give their number "
                "as game.players in the config, or in this file with a line such as #define PLYTUNE_PLAYERS 3"
            )
        for plain, for_seat in FOR_SEAT.items():
            if self.has(plain) and self.has(for_seat):
                raise InputError(f"{self.name} defines both {PREFIX}{plain} and {PREFIX}{for_seat}. Keep only one")

    def has(self, name: str) -> bool:
        return hasattr(self._library, PREFIX + name)

    def block_of(self, position: bytes) -> bytes:
        return position

    def position_in(self, block: bytes) -> bytes:
        return block

    def code_of(self, move: Move) -> int:
        return int(move)

    def failure(self) -> Exception:
        if not self._fields.crash:
            return Unanswered()
        crash, self._fields.crash = signal.strsignal(self._fields.crash), 0
        return InputError(f"{self.name}: {PREFIX}{self._fields.running.decode()} crashed: {crash}")

    def start(self) -> bytes:
        return self._asked(START, bytes(self.block_size), lambda _: bytes(self._block))

    def set_up(self, position: bytes, random_bits: int) -> bytes:
        return self._asked(SET_UP, position, lambda _: bytes(self._block), argument=random_bits)

    def play(self, position: bytes, move: Move) -> bytes:
        return self._asked(MAKE, position, lambda _: bytes(self._block), argument=move)

    def turn(self, position: bytes) -> int:
        return self._asked(TURN, position, int)

    def result(self, position: bytes) -> float | list[float] | None:
        """As a Python game's `result` gives it."""
        result = self._asked(RESULT, position, int)
        if result == PLAYING:
            return None
        if self._players == 2:
            return result
        if result != 0:
            wanted = f"PLYTUNE_PLAYING, or 0 once the game is over, since {PREFIX}score tells how it went"
            raise InputError(f"{self.name}: {PREFIX}result returned {result}, but must return {wanted}")
        scores = [self.score(position, seat) for seat in range(self._players)]
        return scores if self._players > 1 else scores[0]

    def score(self, position: bytes, seat: int = 0) -> float:
        score = self._asked(_for_seat(SCORE, seat), position, self._real)
        if not abs(score) <= MAX_SCORE:
            raise InputError(f"{self.name}: {PREFIX}score returned {score}, but must stay within ±{MAX_SCORE:,}")
        return score

    def probability(self, position: bytes, outcome: Move) -> float:
        return self._asked(PROBABILITY, position, self._real, argument=outcome)

    def legal_moves(self, position: bytes) -> list[Move]:
        codes = self._asked(LIST, position, lambda count: self._integers("legal_moves", count, MAX_MOVES))
        return list(map(self._move, codes))

    def key(self, position: bytes) -> int:
        return self._asked(KEY, position, int) % (1 << 64)

    def evaluate(self, position: bytes, weights: Sequence[float], seat: int) -> float:
        array = (ctypes.c_double * len(weights))(*weights)
        return self._asked(_for_seat(EVALUATE, seat), position, self._real, argument=ctypes.addressof(array))

    def cells(self, position: bytes, count: int, seat: int) -> bytes:
        return self._asked(_for_seat(CELLS, seat), position, lambda _: bytes(self._memory[:count]))

    def entries(self, position: bytes, seat: int) -> list[int]:
        question = _for_seat(ENTRIES, seat)
        return self._asked(question, position, lambda count: self._integers("entries", count, MAX_ENTRIES))

    def phase(self, position: bytes) -> float:
        return self._asked(PHASE, position, self._real)

    def diagram(self, position: bytes) -> str:
        return self._asked(DIAGRAM, position, lambda _: self._text())

    def _new_move(self, code: int) -> Move:
        move = Move(code)
        move.text = str(code)
        if self.has("move_text"):
            block = bytes(ctypes.c_int64(code)).ljust(self.block_size, b"\0")
            move.text = self._asked(MOVE_TEXT, block, lambda _: self._text())
        return move

    def _asked(self, question: int, position: bytes, read: Callable[[int], T], argument: int | None = None) -> T:
        """Call one of the user's functions, and `read` what it has returned or written to the working memory."""
        with self._lock:
            self._block[:] = position
            self._memory[0] = 0
            given = self._memory_address if argument is None else argument
            answer = self._answering(self.state, question, self._block_address, given)
            if self._fields.crash:
                raise self.failure()
            return read(answer)

    def _integers(self, function: str, count: int, most: int) -> list[int]:
        if not 0 <= count <= most:
            raise InputError(f"{self.name}: {PREFIX}{function} returned {count:,}, but must return up to {most:,}")
        return self._memory.cast("q")[:count].tolist()

    def _real(self, _answer: int) -> float:
        return float(self._fields.real)

    def _text(self) -> str:
        return ctypes.string_at(self._memory_address).decode(errors="replace")

    def _called(self, name: str, returned: Any) -> Any:
        function = getattr(self._library, PREFIX + name)
        function.restype = returned
        return function()


def _for_seat(question: int, seat: int) -> int:
    return question + (seat << SEAT_SHIFT)


@cache
def _adapter() -> ctypes.CDLL:
    return _loaded("adapter.c", adapter_library())


def _loaded(name: str, content: bytes) -> ctypes.CDLL:
    with TemporaryDirectory(prefix="plytune-") as scratch:
        file = Path(scratch, "library.so")
        file.write_bytes(content)
        try:
            return ctypes.CDLL(str(file))
        except OSError as error:
            raise InputError(f"{name} cannot be loaded: {str(error).replace(f'{file}: ', '')}") from None


def _address(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0
