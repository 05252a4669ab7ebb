"""Compiles kernels to machine code, and caches it on disk."""

import hashlib
import inspect
import os
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.extending import overload

from plytune.engines.kernels import marks, primitives
from plytune.engines.kernels.bitboards import as_signed
from plytune.engines.kernels.marks import F, Function
from plytune.engines.kernels.sources import Sources
from plytune.engines.kernels.unsigned import with_signed_positions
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

_COMPILER_DIGEST = hashlib.sha256(Path(__file__).read_bytes() + Path(primitives.__file__).read_bytes()).hexdigest()

_registered: set[Function] = set()
_announced: set[str] = set()
_machine_functions: list[Any] = []  # kept alive, since only their addresses are handed out


def compiled(function: F, position_type: type) -> F:
    """`function` as machine code for one game, compiled or loaded from disk when it is first called."""
    dispatcher = _dispatcher(function, position_type)
    return cast(F, with_signed_positions(dispatcher, position_type) if position_type in marks.UNSIGNED else dispatcher)


@cache
def _dispatcher(function: Function, position_type: type) -> Any:
    with _our_settings():
        _register_new_kernels()
        dispatcher = numba.njit(function, nogil=position_type not in marks.CALLERS_OF_PYTHON, **OPTIONS)
    game_folder = Path(inspect.getfile(position_type)).parent
    folder = _cache_folder(game_folder, position_type.__qualname__)
    _keep_on_disk(dispatcher, folder, Sources(function, position_type).digest())
    _announce_compiling(dispatcher, marks.CALLERS_OF_PYTHON.get(position_type, f"the code for {game_folder.name}"))
    return dispatcher


def machine_function(function: Function, folder: Path, digest: str) -> int:
    """The address of a function of four integers as a C function. Unlike a kernel, it may allocate memory."""
    with _our_settings():
        _register_new_kernels()
        dispatcher = numba.njit(function)
    _keep_on_disk(dispatcher, folder, digest)
    signature = (types.int64,) * 4
    dispatcher.compile(signature)
    _machine_functions.append(dispatcher)
    result = dispatcher.overloads[signature]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_cfunc_wrapper_name))


def _keep_on_disk(dispatcher: Any, folder: Path, digest: str) -> None:
    """Cache a dispatcher's machine code in `folder`, under the hash of all that it is made from."""
    disk = dispatcher._cache = _DiskCache(dispatcher, folder, digest)
    load_or_compile = dispatcher.compile

    def compile_once(signature: object) -> object:
        with making_entry(disk.file(signature)), _our_settings():
            return load_or_compile(signature)

    dispatcher.compile = compile_once


def inner_dispatcher(function: Function, **options: Any) -> Any:
    """A dispatcher that only compiled code calls."""
    with _our_settings():
        dispatcher = numba.njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
    # A caller's literal would otherwise get a copy of its own, and such a copy cannot be loaded from the cache.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda arguments, named: template(tuple(map(types.unliteral, arguments)), named)
    return dispatcher


def native(state: T) -> T:
    """A copy of a dataclass of integers and lists of them that compiled code can use through a single pointer.

    A field of bytes becomes a pointer for `byte_at`, so the caller must keep those bytes.
    """
    fields = {name: _address(value) if isinstance(value, bytes) else value for name, value in vars(state).items()}
    layout = [(name, np.int64, _shape(value)) for name, value in fields.items()]
    record = np.zeros(1, np.dtype((_record_class(tuple(fields)), np.dtype(layout, align=True))))[0]
    for name, value in fields.items():
        if not isinstance(value, list) or any(value):  # most lists are long runs of zeros, which are slow to copy
            record[name] = value
    return cast(T, record)


def _shape(value: object) -> tuple[int, ...]:
    """As `np.shape`, which would copy a list to measure it."""
    return (len(value), *_shape(value[0])) if isinstance(value, list) else ()


@cache
def _record_class(names: tuple[str, ...]) -> type[np.void]:
    """A record whose fields are properties. NumPy's own takes four times as long to reach one, on every move."""

    def field(name: str) -> property:
        return property(itemgetter(name), lambda record, value: record.__setitem__(name, value))

    return type("Record", (np.void,), {name: field(name) for name in names})


def address_of(state: object) -> int:
    """The address of what `native` has made, or of one of its lists."""
    return int(np.asarray(state).ctypes.data)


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

    def __init__(self, dispatcher: Any, folder: Path, digest: str) -> None:
        self.cache_path = folder
        self._name = dispatcher.py_func.__name__
        self._sources = digest, _COMPILER_DIGEST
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


def _announce_compiling(dispatcher: Any, what: str) -> None:
    compile_now = dispatcher._compiler.compile  # reached only when the cache has nothing

    def announce(*signature: object) -> object:
        if what not in _announced:
            _announced.add(what)
            log.info("Compiling %s. Each part is compiled once, which may take a minute.", what)
        return compile_now(*signature)

    dispatcher._compiler.compile = announce


def _register_new_kernels() -> None:
    """Tell Numba about everything marked so far. Games are imported on demand, so there may be more each time."""
    for marked, register in (
        (primitives.COMPILED, _register_primitive),
        (marks.KERNELS, _register_kernel),
        (marks.RECURSIVE_KERNELS, _register_recursive_kernel),
        (marks.RULES, _register_rule),
        (marks.LOOKUPS, _register_lookup),
        (marks.RECORDS, _register_record),
    ):
        for function in marked:
            if function not in _registered:
                _registered.add(function)
                register(function)


def _compile_as(function: Function, choose: Callable[..., Function]) -> None:
    """In compiled code, a call to `function` runs what `choose` returns for the types of the arguments."""
    overload(function, jit_options=INNER_OPTIONS | {"forceinline": True}, strict=False)(choose)


def _register_primitive(function: Function) -> None:
    _compile_as(function, lambda *_: primitives.COMPILED[function])


def _register_kernel(function: Function) -> None:
    _compile_as(function, lambda *_: function)


def _register_recursive_kernel(function: Any) -> None:
    # Numba follows recursion through dispatchers only. The attribute leaves the function as it is for Python.
    dispatcher = function.dispatcher = inner_dispatcher(function, **OPTIONS)
    function._numba_type_ = types.Dispatcher(dispatcher)


def _register_rule(generic: Function) -> None:
    by_type = marks.RULES[generic]
    _compile_as(generic, lambda position, *_: by_type.get(position.instance_class, by_type[object]))


def _register_lookup(function: Function) -> None:
    entries = np.array([as_signed(value) for value in marks.LOOKUPS[function]], np.int64)

    def read(index: int) -> Any:
        return entries[np.uint64(index)]  # unsigned, so that Numba omits its test for a negative index

    # Cached code is linked by name, so different tables must not share one.
    read.__qualname__ = f"lookup_{hashlib.sha256(entries.tobytes()).hexdigest()[:16]}"
    _compile_as(function, lambda *_: read)


def _register_record(function: Function) -> None:
    read = primitives.record_reader(numba.typeof(native(marks.RECORDS[function])))
    read.__qualname__ = f"{type(marks.RECORDS[function]).__name__}_at"
    _compile_as(function, lambda *_: read)
