"""Decorators that mark functions as kernels, which may be compiled, and the primitives that kernels use.

A kernel stays an ordinary Python function that needs only the standard library; the compiler makes machine code
from the same source. For both to give the same values, a kernel uses integers from -2**63 to 2**63 - 1 only,
allocates nothing, and calls only other kernels, rules, lookups and the primitives below.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, TypeVar, cast

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)
T = TypeVar("T")

KERNELS: list[Function] = []
RECURSIVE_KERNELS: list[Function] = []
UNSIGNED: set[Function] = set()  # the position types and kernels of users' games whose bitboards use all 64 bits
RULES: dict[Function, dict[type, Function]] = {}
LOOKUPS: dict[Function, list[int]] = {}
RECORDS: dict[Function, Any] = {}
CALLERS_OF_PYTHON: dict[type, str] = {}  # the types of position whose kernels hold the GIL, with a name for messages

BITS_63 = (1 << 63) - 1


def kernel(function: F) -> F:
    """Mark a function that compiled code calls. It still runs as plain Python."""
    KERNELS.append(function)
    return function


def recursive_kernel(function: F) -> F:
    """Mark a kernel that calls itself. Its arguments in that call must be variables, never literals."""
    RECURSIVE_KERNELS.append(function)
    return function


def rule(default: F) -> F:
    """Declare a kernel that each game implements. The type of its first argument, the position, picks the game."""
    by_type: dict[type, Function] = {object: default}

    # One for each number of arguments, since passing on *arguments takes twice as long in plain Python.
    dispatchers: list[Function] = [
        lambda position: by_type.get(type(position), default)(position),
        lambda position, second: by_type.get(type(position), default)(position, second),
        lambda position, second, third: by_type.get(type(position), default)(position, second, third),
        lambda position, second, third, last: by_type.get(type(position), default)(position, second, third, last),
    ]
    dispatch = wraps(default)(dispatchers[default.__code__.co_argcount - 1])
    RULES[dispatch] = by_type
    return cast(F, dispatch)


def implements(generic: Function, position_type: type) -> Callable[[F], F]:
    """Make a kernel one game's version of a rule."""

    def register(function: F) -> F:
        RULES[generic][position_type] = function
        return kernel(function)

    return register


def methods_are_rules(position_type: type[T]) -> type[T]:
    """Make each method that is named like a rule this type's version of it. For a game that is never compiled."""
    for generic, by_type in RULES.items():
        if method := getattr(position_type, generic.__name__, None):
            by_type[position_type] = method
    return position_type


def lookup(values: Iterable[int]) -> Callable[[int], int]:
    """A constant table, read by calling it with an index."""
    entries = list(values)

    def read(index: int) -> int:
        return entries[index]

    LOOKUPS[read] = entries
    return read


def record_reader(example: T) -> Callable[[int], T]:
    """The function that gives compiled code the `native` copy of such a dataclass from its address."""

    def read(address: int) -> T:
        raise NotImplementedError("only for compiled code")

    RECORDS[read] = example
    return read


def count_bits(bits: int) -> int:
    """The number of bits that are set."""
    return bits.bit_count()


def lowest_bit(bits: int) -> int:
    """The index of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1


def highest_bit(bits: int) -> int:
    return bits.bit_length() - 1


def wrapping_product(left: int, right: int) -> int:
    return left * right & BITS_63


def count_equal(values: list[int], wanted: int, first: int, end: int) -> int:
    return values[first:end].count(wanted)


def fill(values: list[int], value: int) -> None:
    values[:] = [value] * len(values)


def value_at(pointer: list[int], index: int) -> int:
    """An integer behind a pointer. Compiled, the pointer is an address, and so fits a field."""
    return pointer[index]


def set_value_at(pointer: list[int], index: int, value: int) -> None:
    pointer[index] = value


def byte_at(pointer: Sequence[int], index: int) -> int:
    """A byte behind a pointer."""
    return pointer[index]


def signed_sum(pointer: Sequence[int], size: int, indexes: list[int], count: int) -> int:
    """The sum of the values at the first `count` indexes. `~index` subtracts one, and those from `size` on are 0."""
    return sum([pointer[at] if at >= 0 else -pointer[~at] for at in indexes[:count] if -size <= at < size])


def call_machine_code(address: int, first: int, second: int, third: int, fourth: int) -> int:
    """Call a C function of four 64-bit integers."""
    raise NotImplementedError("only for compiled code")


def call_python(function: int, first: int, second: int) -> int:
    """Call the Python function with this `id`, which must return an int. An exception ends every running kernel."""
    raise NotImplementedError("only for compiled code")


def clock_ns() -> int:
    return time.perf_counter_ns()
