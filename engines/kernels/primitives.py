"""The primitives of `marks.py` as machine code has them."""

import ctypes
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from plytune.engines.kernels import marks
from plytune.engines.kernels.marks import F, Function

COMPILED: dict[Function, Function] = {}

_INTEGER = ir.IntType(64)
_DEFINED_AT_ZERO = ir.IntType(1)(0)


def _compiles(primitive: Function) -> Callable[[F], F]:
    def register(function: F) -> F:
        COMPILED[primitive] = function
        return function

    return register


def _instruction(emit: Callable[..., Any], count: int = 1, returned: Any = types.int64) -> Any:
    """A function of `count` integers, made of the LLVM instructions that `emit` builds."""
    signature = returned(types.UniTuple(types.int64, count))

    def build(context: Any, builder: Any, _signature: object, values: Any) -> object:
        return emit(context, builder, *cgutils.unpack_tuple(builder, values[0]))

    return intrinsic(lambda _context, integers: (signature, build))


def _loader(loaded: Any) -> Any:
    """An instruction that reads an integer of this type from an address."""
    pointer = ir.IntType(loaded.bitwidth).as_pointer()
    return _instruction(lambda _, builder, address: builder.load(builder.inttoptr(address, pointer)), returned=loaded)


def _emit_store(_context: Any, builder: Any, address: Any, value: Any) -> Any:
    builder.store(value, builder.inttoptr(address, _INTEGER.as_pointer()))
    return value


def _emit_machine_call(_context: Any, builder: Any, address: Any, *arguments: Any) -> Any:
    function_type = ir.FunctionType(_INTEGER, [_INTEGER] * len(arguments))
    return builder.call(builder.inttoptr(address, function_type.as_pointer()), arguments)


def _emit_python_call(context: Any, builder: Any, address: Any, *arguments: Any) -> Any:
    python = context.get_python_api(builder)
    objects = [python.long_from_longlong(argument) for argument in arguments]
    answer = python.call_function_objargs(builder.inttoptr(address, python.pyobj), objects)
    for one in objects:
        python.decref(one)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):
        context.call_conv.return_exc(builder)  # each kernel hands this on, until Python raises it
    number = python.long_as_longlong(answer)
    python.decref(answer)
    return number


_ones = _instruction(lambda _, builder, bits: builder.ctpop(bits))
_trailing_zeros = _instruction(lambda _, builder, bits: builder.cttz(bits, _DEFINED_AT_ZERO))
_leading_zeros = _instruction(lambda _, builder, bits: builder.ctlz(bits, _DEFINED_AT_ZERO))
_load_integer, _load_byte = _loader(types.int64), _loader(types.uint8)
_store_integer = _instruction(_emit_store, count=2)
_machine_call = _instruction(_emit_machine_call, count=5)
_python_call = _instruction(_emit_python_call, count=3)

# Compiled code calls Python's own clock by a name, which unlike an address can be kept on disk.
_clock_callback = ctypes.CFUNCTYPE(ctypes.c_int64)(time.perf_counter_ns)
binding.add_symbol("plytune_clock_ns", ctypes.cast(_clock_callback, ctypes.c_void_p).value)
_external_clock = types.ExternalFunction("plytune_clock_ns", types.int64())


@_compiles(marks.count_bits)
def count_bits(bits: int) -> Any:
    return _ones((bits,))


@_compiles(marks.lowest_bit)
def lowest_bit(bits: int) -> Any:
    return _trailing_zeros((bits,))


@_compiles(marks.highest_bit)
def highest_bit(bits: int) -> Any:
    return 63 - _leading_zeros((bits,))


@_compiles(marks.wrapping_product)
def wrapping_product(left: int, right: int) -> Any:
    return np.int64(np.uint64(left) * np.uint64(right)) & marks.BITS_63  # a signed overflow is undefined


@_compiles(marks.count_equal)
def count_equal(values: list[int], wanted: int, first: int, end: int) -> int:
    count = 0
    for index in range(first, end):
        count += values[index] == wanted
    return count


@_compiles(marks.fill)
def fill(values: list[int], value: int) -> None:
    for index in range(len(values)):
        values[index] = value


@_compiles(marks.value_at)
def value_at(pointer: int, index: int) -> Any:
    return _load_integer((pointer + 8 * index,))


@_compiles(marks.set_value_at)
def set_value_at(pointer: int, index: int, value: int) -> None:
    _store_integer((pointer + 8 * index, value))


@_compiles(marks.byte_at)
def byte_at(pointer: int, index: int) -> Any:
    return np.int64(_load_byte((pointer + index,)))


@_compiles(marks.signed_sum)
def signed_sum(pointer: int, size: int, indexes: list[int], count: int) -> int:
    total = 0
    for place in range(count):
        sign = indexes[place] >> 63  # -1 for a value that is subtracted, and else 0
        index = indexes[place] ^ sign
        if index < size:
            total += (_load_integer((pointer + 8 * index,)) ^ sign) - sign
    return total


@_compiles(marks.clock_ns)
def clock_ns() -> Any:
    return _external_clock()


@_compiles(marks.call_machine_code)
def call_machine_code(address: int, first: int, second: int, third: int, fourth: int) -> Any:
    return _machine_call((address, first, second, third, fourth))


@_compiles(marks.call_python)
def call_python(function: int, first: int, second: int) -> Any:
    return _python_call((function, first, second))


def record_reader(record: Any) -> Function:
    """A record's value in machine code is its address."""
    at = _instruction(
        lambda context, builder, address: builder.inttoptr(address, context.get_value_type(record)), returned=record
    )
    return lambda address: at((address,))
