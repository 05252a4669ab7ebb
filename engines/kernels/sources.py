"""What machine code is made from: the files of the kernels that are compiled, and the constants that they read."""

import linecache
from collections.abc import Iterable, Iterator
from enum import EnumType
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, Self

from plytune.engines.kernels.marks import LOOKUPS, RECORDS, RULES, UNSIGNED, Function

UNSIGNED_COMPILER = str(Path(__file__).with_name("unsigned.py"))


class Sources:
    """Follows a kernel's calls for one game, wherever they lead.

    A constant counts by its value, since compiled code holds a copy of it, and it may come from a file with no kernel.
    """

    def __init__(self, function: Function, position_type: type) -> None:
        self.files: list[str] = []
        self._constants = sha256()
        self._functions: set[Function] = set()
        self._rules: list[Function] = []
        self._types: list[type] = []
        self._add(position_type)
        self._add(function)

    def with_files(self, files: Iterable[Path]) -> Self:
        """Count these files too. Calls cannot be followed to the versions that a function has for Numba."""
        self.files += sorted(map(str, files))
        return self

    def digest(self) -> str:
        """A hash of all the sources. It leaves out the files' paths, so that an installation may be moved."""
        texts = ["".join(linecache.getlines(file)) for file in self.files]
        return sha256(ascii((texts, self._constants.digest())).encode()).hexdigest()

    def _add(self, value: Any) -> None:
        value = getattr(value, "py_func", value)  # a function that a user has given to Numba directly
        if isinstance(value, FunctionType):
            self._add_function(value)
        elif isinstance(value, type):
            self._add_type(value)
        elif isinstance(value, tuple):
            self._note(len(value), getattr(value, "_fields", ()))
            for item in value:
                self._add(item)
        elif hasattr(value, "tobytes") and hasattr(value, "dtype"):  # an array
            self._note(value.dtype, value.shape, value.tobytes())
        elif isinstance(value, int | float | complex | str | bytes | None):
            self._note(value)
        else:
            self._note(getattr(value, "__name__", type(value).__name__))

    def _add_function(self, function: FunctionType) -> None:
        self._note(function.__qualname__)
        if function in LOOKUPS:
            self._note(LOOKUPS[function])
        elif function in RECORDS:
            self._note(vars(RECORDS[function]))
        elif function not in self._functions:
            self._functions.add(function)
            if function in RULES:
                self._add_rule(function)
            else:
                self._add_kernel(function)

    def _add_kernel(self, function: FunctionType) -> None:
        file = function.__code__.co_filename
        for source in [file, UNSIGNED_COMPILER] if function in UNSIGNED else [file]:
            if source not in self.files:
                self.files.append(source)
        for value in _outside_values(function):
            self._add(value)

    def _add_rule(self, rule: Function) -> None:
        self._rules.append(rule)
        self._add(RULES[rule][object])
        for known in list(self._types):
            self._add(RULES[rule].get(known))

    def _add_type(self, kind: type) -> None:
        """Add a class. A kernel that makes another game's position can call that game's rules too."""
        self._note(kind.__qualname__, getattr(kind, "_fields", ()), list(kind) if isinstance(kind, EnumType) else ())
        if kind not in self._types:
            self._types.append(kind)
            for rule in list(self._rules):
                self._add(RULES[rule].get(kind))

    def _note(self, *values: object) -> None:
        self._constants.update(ascii(values).encode())


def _outside_values(function: FunctionType) -> Iterator[Any]:
    """The values of a function's defaults, of its closure, of the globals that it names, and of their attributes."""
    names = list(dict.fromkeys(names_in(function.__code__)))
    values = [*(function.__defaults__ or ()), *(cell.cell_contents for cell in function.__closure__ or ())]
    values += [function.__globals__[name] for name in names if name in function.__globals__]
    modules: set[ModuleType] = set()
    while values:
        value = values.pop()
        if isinstance(value, ModuleType) and value not in modules:
            modules.add(value)
            values += [vars(value)[name] for name in names if name in vars(value)]
        yield value


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that a function names, also in the functions inside it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)
