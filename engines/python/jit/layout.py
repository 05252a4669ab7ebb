"""How a position or a move lies in a block of bytes. It may be a number, a NumPy array, or a tuple of those."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from plytune.engines.python.jit.support import memory_at
from plytune.engines.python.machine import MAX_BLOCK_BYTES, NotCompiled, Unanswered

MAX_PARTS = 64
MOVE_BYTES = 8
NUMBERS = (bool, int, float, np.bool_, np.integer, np.float32, np.float64)
Jit = Callable[[Any], Any]


@dataclass(frozen=True)
class Array:
    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    @property
    def end(self) -> int:
        return self.offset + self.dtype.itemsize * prod(self.shape)

    def read(self, block: bytes) -> Any:
        return np.ndarray(self.shape, self.dtype, block, self.offset).copy()

    def write(self, value: Any, block: bytearray) -> None:
        stored = np.ndarray(self.shape, self.dtype, block, self.offset)
        try:
            stored[...] = value
        except (OverflowError, TypeError, ValueError):
            raise Unanswered from None
        if np.shape(value) != self.shape or stored.tolist() != np.asarray(value).tolist():
            raise Unanswered

    def reader(self, jit: Jit) -> Any:
        """The compiled `read`, which takes the block's address. Its array is a view."""
        offset, dtype, shape = self.offset, self.dtype.type, self.shape
        return jit(lambda block: memory_at(block + offset, shape, dtype))

    def writer(self, jit: Jit) -> Any:
        offset, dtype, shape, size = self.offset, self.dtype.type, self.shape, prod(self.shape)

        def write(value: Any, block: int) -> None:
            stored, fits = memory_at(block + offset, size, dtype), value.shape == shape
            if fits:
                for index, item in enumerate(value.flat):
                    stored[index] = item
                    fits &= stored[index] == item
            if not fits:
                raise ValueError

        return jit(write)


@dataclass(frozen=True)
class Number(Array):
    kind: Any

    def read(self, block: bytes) -> Any:
        return self.kind(super().read(block))

    def reader(self, jit: Jit) -> Any:
        offset, dtype, kind = self.offset, self.dtype.type, np.dtype(self.kind).type
        return jit(lambda block: kind(memory_at(block + offset, 1, dtype)[0]))

    def writer(self, jit: Jit) -> Any:
        offset, dtype = self.offset, self.dtype.type

        def write(value: Any, block: int) -> None:
            stored = memory_at(block + offset, 1, dtype)
            stored[0] = value
            if stored[0] != value:
                raise ValueError

        return jit(write)


@dataclass(frozen=True)
class Group:
    kind: Any  # tuple, or a NamedTuple
    parts: tuple["Layout", ...]

    @property
    def end(self) -> int:
        return self.parts[-1].end

    def read(self, block: bytes) -> Any:
        return tuple.__new__(self.kind, [part.read(block) for part in self.parts])

    def write(self, value: Any, block: bytearray) -> None:
        if type(value) is not self.kind or len(value) != len(self.parts):
            raise Unanswered
        for part, item in zip(self.parts, value, strict=True):
            part.write(item, block)

    def reader(self, jit: Jit) -> Any:
        def extended(earlier: Any, last: Any) -> Any:
            return jit(lambda block: (*earlier(block), last(block)))

        first, kind = self.parts[0].reader(jit), self.kind
        read = jit(lambda block: (first(block),))
        for part in self.parts[1:]:
            read = extended(read, part.reader(jit))
        return read if kind is tuple else jit(lambda block: kind(*read(block)))

    def writer(self, jit: Jit) -> Any:
        def extended(earlier: Any, last: Any, index: int) -> Any:
            return jit(lambda value, block: (earlier(value, block), last(value[index], block)))

        count = len(self.parts)

        def check_length(value: Any, _block: int) -> None:
            if len(value) != count:
                raise ValueError

        write = jit(check_length)
        for index, part in enumerate(self.parts):
            write = extended(write, part.writer(jit), index)
        return write


Layout = Array | Group


def position_layout(position: Any) -> Layout:
    """Raises NotCompiled, with the end of a sentence that begins with the function that made the position."""
    for part in _parts(position):
        is_array = type(part) is np.ndarray and part.ndim
        if not issubclass(part.dtype.type if is_array else type(part), NUMBERS):
            raise NotCompiled(
                f"returns a position with {_named(part)} in it.\n"
                "Make the position a NumPy array of numbers, a number, or a tuple or NamedTuple of those, as in:\n"
                "    return Position(board=np.zeros((6, 7), np.int8), turn=0)"
            )
    layout = _laid_out(position, 0, None)
    if layout.end > MAX_BLOCK_BYTES or len(list(_parts(position))) > MAX_PARTS:
        raise NotCompiled(
            f"returns a position of more than {MAX_PARTS} parts or {MAX_BLOCK_BYTES:,} bytes.\n"
            "Keep the board in one array of small numbers, as in:\n    np.zeros((6, 7), np.int8)"
        )
    return layout


def move_layout(move: Any) -> Layout:
    """The numbers of a move share 64 bits."""
    parts = list(_parts(move))
    others = [part for part in parts if not isinstance(part, int | np.integer)]
    if others or len(parts) > MOVE_BYTES:
        raise NotCompiled(
            f"returns a move with {_named(others[0]) if others else f'{len(parts)} numbers'} in it.\n"
            f"Make every move an int, or a tuple of up to {MOVE_BYTES} ints, and give a pass a number too, as in:\n"
            "    return [cell for cell in range(64) if is_legal(position, cell)] or [PASS]"
        )
    size = max(size for size in (1, 2, 4, 8) if size * len(parts) <= MOVE_BYTES)
    return _laid_out(move, 0, np.dtype(f"i{size}"))


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple) and value:
        for item in value:
            yield from _parts(item)
    else:
        yield value


def _named(value: Any) -> str:
    if value is None:
        return "None"
    return f"an array of {value.dtype}" if isinstance(value, np.ndarray) else f"a value of type {type(value).__name__}"


def _laid_out(value: Any, offset: int, number_type: np.dtype[Any] | None) -> Layout:
    if isinstance(value, tuple):
        parts = []
        for item in value:
            parts.append(_laid_out(item, offset, number_type))
            offset = parts[-1].end
        return Group(type(value), tuple(parts))
    if isinstance(value, np.ndarray):
        return Array(offset + -offset % value.itemsize, value.dtype, value.shape)
    kind = int if isinstance(value, int) and not isinstance(value, bool) else type(value)  # an IntEnum is an int
    dtype = number_type or np.dtype(kind)
    return Number(offset + -offset % dtype.itemsize, dtype, (), kind)
