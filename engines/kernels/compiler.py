"""Compiles kernels to machine code, and caches it on disk. No other engine module imports Numba."""

import ctypes
import hashlib
import inspect
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.extending import intrinsic, overload

from plytune.engines.kernels import marks
from plytune.engines.kernels.marks import F, Function
from plytune.engines.kernels.sources import Sources
from plytune.engines.kernels.weights import ROW_SIZE, Weights
from plytune.engines.support.cache import cache_root, making_entry, read_entry, write_entry
from plytune.engines.support.errors import log

T = TypeVar("T")

# Kernels allocate nothing, and counting references to their buffers would halve their speed.
OPTIONS = {"error_model": "numpy", "_nrt": False}
INNER_OPTIONS = OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
SETTINGS = {
    "DISABLE_JIT": 0,  # people set it for their own code, but `native` data needs ours compiled
    "LOOP_VECTORIZE": 0,  # a search's loops run over a few moves, too few to repay setting up vector instructions
}

_COMPILER_DIGEST = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()  # this file has the compiled primitives

_registered: set[Function] = set()
_announced: set[str] = set()


def compiled(function: F, position_type: type) -> F:
    """`function` as machine code for one game, compiled or loaded from disk when it is first called."""
    return cast(F, _dispatcher(function, position_type))


@cache
def _dispatcher(function: Function, position_type: type) -> Any:
    with _our_settings():
        _register_new_kernels()
        dispatcher = numba.njit(function, nogil=True, **OPTIONS)
    game_folder = Path(inspect.getfile(position_type)).parent
    folder = _cache_folder(game_folder, position_type.__qualname__)
    disk = dispatcher._cache = _DiskCache(dispatcher, folder, Sources(function, position_type))
    load_or_compile = dispatcher.compile

    def compile_once(signature: object) -> object:
        with making_entry(disk.file(signature)), _our_settings():
            return load_or_compile(signature)

    dispatcher.compile = compile_once
    _announce_compiling(dispatcher, game_folder.name)
    return dispatcher


def native(state: T) -> T:
    """A copy of a dataclass of integers and lists of them that compiled code can use through a single pointer.

    A field of bytes becomes a pointer for `byte_at`, so the caller must keep those bytes.
    """
    fields = {name: _address(value) if isinstance(value, bytes) else value for name, value in vars(state).items()}
    layout = [(name, np.int64, np.shape(value)) for name, value in fields.items()]
    record = np.dtype((_record_class(tuple(fields)), np.dtype(layout, align=True)))
    return cast(T, np.array([tuple(fields.values())], record)[0])


@cache
def _record_class(names: tuple[str, ...]) -> type[np.void]:
    """A record whose fields are properties. NumPy's own takes four times as long to reach one, on every move."""

    def field(name: str) -> property:
        return property(itemgetter(name), lambda record, value: record.__setitem__(name, value))

    return type("Record", (np.void,), {name: field(name) for name in names})


def native_buffer(size: int) -> list[int]:
    """Zeros that compiled code can use wherever a kernel takes a list."""
    return cast(list[int], np.zeros(size, np.int64))


def native_copy(values: Iterable[int]) -> list[int]:
    return cast(list[int], np.fromiter(values, np.int64))


def native_rows(sets: Sequence[Weights]) -> list[list[int]]:
    """A row for each set of weights. Rows point to the sets' entries, so the caller must keep the sets."""
    rows = np.zeros((len(sets), ROW_SIZE), np.int64)
    for row, weights in zip(rows, sets, strict=True):
        weights.write(row, _address(weights.entries) if weights.entries else 0)
    return cast(list[list[int]], rows)


def _address(content: bytes) -> int:
    return int(np.frombuffer(content, np.uint8).ctypes.data)


def native_bytes(size: int) -> list[int]:
    """Zeros that compiled code can use as a list of values from 0 to 255."""
    return cast(list[int], np.zeros(size, np.uint8))


@contextmanager
def _our_settings() -> Iterator[None]:
    """A context with Numba's settings for kernels. The user's own code keeps the user's."""
    with global_compiler_lock:
        users = {name: getattr(numba.config, name) for name in SETTINGS}
        vars(numba.config).update(SETTINGS)
        try:
            yield
        finally:
            vars(numba.config).update(users)


def _cache_folder(game_folder: Path, position_name: str) -> Path:
    """The game's folder for machine code. The path of a user's game holds a hash of its code and data."""
    place = os.path.relpath(game_folder, Path(__file__).parent), position_name
    digest = hashlib.sha256(ascii(place).encode())
    return cache_root() / f"{game_folder.name}-{digest.hexdigest()[:16]}"


class _DiskCache:
    """A dispatcher's cache, with one checked file for each version of the sources, signature and kind of machine.

    Numba's own misses a change to a callee in another file, trusts damaged files, fails on a full disk, and has an
    index that two processes can corrupt.
    """

    def __init__(self, dispatcher: Any, folder: Path, sources: Sources) -> None:
        self.cache_path = folder
        self._name = dispatcher.py_func.__name__
        self._sources = sources.digest(), _COMPILER_DIGEST
        processor = dispatcher.targetctx.codegen().magic_tuple()
        self._target = processor, sys.implementation.cache_tag, numba.__version__, numba.config.BOUNDSCHECK

    def file(self, signature: Any) -> Path:
        # A signature prints a NamedTuple without its fields, whose order the code depends on.
        fields = [list(getattr(argument, "fields", ())) for argument in signature]
        digest = hashlib.sha256(ascii((self._sources, signature, fields, self._target)).encode())
        return self.cache_path / f"{self._name}-{digest.hexdigest()[:16]}.nbc"

    def load_overload(self, signature: object, context: Any) -> object:
        rtsys.initialize(context)  # not context.refresh(), which only compiling needs and which imports much of SciPy
        content = read_entry(self.file(signature))
        if content:
            with suppress(ImportError, AttributeError):  # it names a module or a class that this process lacks
                return CompileResult._rebuild(context, *pickle.loads(content))
        return None

    def save_overload(self, signature: object, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # such code holds addresses, which only this process can use
            write_entry(self.file(signature), serialize.dumps(result._reduce()))


def _announce_compiling(dispatcher: Any, game: str) -> None:
    compile_now = dispatcher._compiler.compile  # reached only when the cache has nothing

    def announce(*signature: object) -> object:
        if game not in _announced:
            _announced.add(game)
            log.info("Compiling the %s engine. Each part takes up to two minutes, when it is first needed.", game)
        return compile_now(*signature)

    dispatcher._compiler.compile = announce


def _register_new_kernels() -> None:
    """Tell Numba about everything marked so far. Games are imported on demand, so there may be more each time."""
    for marked, register in (
        (marks.KERNELS, _register_kernel),
        (marks.RECURSIVE_KERNELS, _register_recursive_kernel),
        (marks.RULES, _register_rule),
        (marks.LOOKUPS, _register_lookup),
    ):
        for function in marked:
            if function not in _registered:
                _registered.add(function)
                register(function)


def _compile_as(function: Function, choose: Callable[..., Function]) -> None:
    """In compiled code, a call to `function` runs what `choose` returns for the types of the arguments."""
    overload(function, jit_options=INNER_OPTIONS | {"forceinline": True}, strict=False)(choose)


def _register_kernel(function: Function) -> None:
    _compile_as(function, lambda *_: function)


def _register_recursive_kernel(function: Any) -> None:
    # Numba follows recursion through dispatchers only. The attribute leaves the function as it is for Python.
    dispatcher = function.dispatcher = numba.njit(function, **INNER_OPTIONS)
    function._numba_type_ = types.Dispatcher(dispatcher)
    # A caller's literal would otherwise get a copy of its own, and such a copy cannot be loaded from the cache.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda arguments, named: template(tuple(map(types.unliteral, arguments)), named)


def _register_rule(generic: Function) -> None:
    by_type = marks.RULES[generic]
    _compile_as(generic, lambda position, *_: by_type.get(position.instance_class, by_type[object]))


def _register_lookup(function: Function) -> None:
    entries = np.array(marks.LOOKUPS[function], np.int64)

    def read(index: int) -> Any:
        return entries[np.uint64(index)]  # unsigned, so that Numba omits its test for a negative index

    # Cached code is linked by name, so different tables must not share one.
    read.__qualname__ = f"lookup_{hashlib.sha256(entries.tobytes()).hexdigest()[:16]}"
    _compile_as(function, lambda *_: read)


def _register_instruction(function: Function, emit: Callable[..., Any]) -> None:
    """Compile a primitive of one integer to the LLVM instructions that `emit` builds."""

    def typed(_context: object, bits: object) -> object:
        return types.int64(types.int64), lambda _context, builder, _signature, values: emit(builder, *values)

    instruction = intrinsic(typed)
    _compile_as(function, lambda *_: _named(function, lambda bits: instruction(bits)))


def _named(primitive: Function, implementation: Function) -> Function:
    implementation.__qualname__ = primitive.__name__
    return implementation


def _wrapping_product(left: int, right: int) -> Any:
    return np.int64(np.uint64(left) * np.uint64(right)) & marks.BITS_63  # a signed overflow is undefined


def _count_equal(values: list[int], wanted: int, first: int, end: int) -> int:
    count = 0
    for index in range(first, end):
        count += values[index] == wanted
    return count


def _value_at(pointer: int, index: int) -> Any:
    return _load_integer(pointer + 8 * index)


def _byte_at(pointer: int, index: int) -> Any:
    return np.int64(_load_byte(pointer + index))


def _loader(loaded: Any) -> Any:
    """An instruction that reads an integer of this type from an address."""

    def emit(_context: object, build: Any, _signature: object, values: Any) -> object:
        return build.load(build.inttoptr(values[0], ir.IntType(loaded.bitwidth).as_pointer()))

    return intrinsic(lambda _context, address: (loaded(types.int64), emit))


_load_integer, _load_byte = _loader(types.int64), _loader(types.uint8)


def _fill(values: list[int], value: int) -> None:
    for index in range(len(values)):
        values[index] = value


# Compiled code calls Python's own clock by a name, which unlike an address can be kept on disk.
_clock_callback = ctypes.CFUNCTYPE(ctypes.c_int64)(time.perf_counter_ns)
binding.add_symbol("plytune_clock_ns", ctypes.cast(_clock_callback, ctypes.c_void_p).value)
_external_clock = types.ExternalFunction("plytune_clock_ns", types.int64())

_DEFINED_AT_ZERO = ir.IntType(1)(0)
_register_instruction(marks.count_bits, lambda build, bits: build.ctpop(bits))
_register_instruction(marks.lowest_bit, lambda build, bits: build.cttz(bits, _DEFINED_AT_ZERO))
_register_instruction(
    marks.highest_bit, lambda build, bits: build.sub(bits.type(63), build.ctlz(bits, _DEFINED_AT_ZERO))
)
_compile_as(marks.wrapping_product, lambda *_: _wrapping_product)
_compile_as(marks.count_equal, lambda *_: _count_equal)
_compile_as(marks.value_at, lambda *_: _value_at)
_compile_as(marks.byte_at, lambda *_: _byte_at)
_compile_as(marks.fill, lambda *_: _fill)
_compile_as(marks.clock_ns, lambda *_: _named(marks.clock_ns, lambda: _external_clock()))
