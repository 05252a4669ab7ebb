"""Copies of a user's functions that Numba can take. The user's own functions and modules are left as they are."""

import ast
import inspect
import linecache
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from plytune.engines.kernels.compiler import inner_dispatcher
from plytune.engines.kernels.sources import names_in
from plytune.engines.python.jit.support import all_of, any_of
from plytune.engines.user.module import UserModule

BUILT_IN = {"any": any_of, "all": all_of}
LONGEST_TUPLE = 16  # a longer list of tuples becomes an array, which compiles much sooner
TOTAL = "_plytune_total"  # the parameter that a function gets when its dict is taken apart


class Copier:
    """Gives each function that the rules reach to Numba, and turns the lists that they read into constants."""

    def __init__(self, code: UserModule) -> None:
        self._code = code
        self._copies: dict[int, Any] = {}  # by the id of the original
        self._functions: list[FunctionType] = []

    def jit(self, function: Any) -> Any:
        """One of our own functions, for compiled code to call."""
        self._functions.append(function)
        return inner_dispatcher(function, forceinline=True)

    def name_after(self, digest: str) -> None:
        """Machine code is linked by name, so the functions of two games must not share one."""
        for number, function in enumerate(self._functions):
            function.__qualname__ = f"{function.__name__}_{number}_{digest[:16]}"

    def copy(self, value: Any) -> Any:
        """A function, a module or a constant of the user's, as compiled code can use it."""
        if id(value) in self._copies:
            return self._copies[id(value)]
        if function := self._users_function(value):
            return self._function(function, id(value))
        if isinstance(value, list | range):
            return self._list(list(value))
        if type(value) in (tuple, set, frozenset):
            return tuple(map(self.copy, value))
        return value

    def taking_apart(self, value: Any, adders: Mapping[str, Any]) -> Any:
        """A function that returns a dict, as one that adds each item to a total with the adder for its key.

        A dict would take many times as long as the rest of a position's evaluation.
        """
        function = self._users_function(value)
        if function is None:
            return value
        names = {key: f"_plytune_add_{number}" for number, key in enumerate(adders)}
        return self._function(function, None, _DictReturns(function, names), {names[key]: adders[key] for key in names})

    def _users_function(self, value: Any) -> FunctionType | None:
        function = inspect.unwrap(getattr(value, "py_func", value)) if _is_wrapped(value) else value
        is_users = isinstance(function, FunctionType) and self._code.owns(function.__code__.co_filename)
        return function if is_users else None

    def _function(
        self,
        function: FunctionType,
        key: int | None,
        rewriter: "_Generators | None" = None,
        added: Mapping[str, Any] = {},
    ) -> Any:
        code = _rewritten(function.__code__, rewriter or _Generators())
        namespace = {"__name__": function.__module__, **added}
        cells = tuple(CellType() for _ in code.co_freevars)
        copy = FunctionType(code, namespace, function.__name__, None if added else function.__defaults__, cells)
        self._functions.append(copy)
        dispatcher = inner_dispatcher(copy, boundscheck=True)
        if key is not None:
            self._copies[key] = dispatcher  # before what it reads, which may be itself

        names = list(names_in(code))
        for name in names:
            if name in function.__globals__:
                namespace[name] = self._global(function.__globals__[name], names)
            elif name in BUILT_IN:
                namespace[name] = self._built_in(BUILT_IN[name])
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self._global(original.cell_contents, names)
        return dispatcher

    def _built_in(self, function: Callable[..., Any]) -> Any:
        return self._copies.setdefault(id(function), inner_dispatcher(function))

    def _global(self, value: Any, names: list[str]) -> Any:
        """`names` are all that the function reads, and so include the attributes of a module."""
        if not (isinstance(value, ModuleType) and self._code.owns(getattr(value, "__file__", None) or "")):
            return self.copy(value)
        module = ModuleType(value.__name__)
        for name in vars(value).keys() & names:
            setattr(module, name, self._global(vars(value)[name], [other for other in names if other != name]))
        return module

    def _list(self, values: list[Any]) -> Any:
        """Numba reads no list from outside a function. Numbers become an array, and anything else a tuple."""
        if not values:
            return np.zeros(0, np.int64)
        if len(values) > LONGEST_TUPLE or not isinstance(values[0], tuple):
            with suppress(ValueError):  # its rows differ in length
                array = np.array(values)
                if array.dtype.kind in "biuf":
                    return array
        return tuple(map(self.copy, values))


def _is_wrapped(value: Any) -> bool:
    """Whether Numba or a cache has wrapped a function. Neither changes its answers."""
    return hasattr(value, "py_func") or hasattr(value, "cache_clear")


class _Generators(ast.NodeTransformer):
    """Numba takes a list comprehension, but no generator expression."""

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        self.generic_visit(node)
        return ast.copy_location(ast.ListComp(node.elt, node.generators), node)


class _DictReturns(_Generators):
    """In one function, `return {"a": x, "b": y}` becomes `return add_b(y, add_a(x, total))`."""

    def __init__(self, function: FunctionType, adders: Mapping[str, str]) -> None:
        self._code, self._adders = function.__code__, adders

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        first_line = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
        if (node.name, first_line) == (self._code.co_name, self._code.co_firstlineno):
            node.args.args.append(ast.arg(TOTAL))
            for statement in ast.walk(node):
                if isinstance(statement, ast.Return) and isinstance(statement.value, ast.Dict):
                    statement.value = self._added_up(statement.value)
        return node

    def _added_up(self, items: ast.Dict) -> ast.expr:
        keys = [getattr(key, "value", None) for key in items.keys]
        if not set(keys) <= self._adders.keys() or len(set(keys)) < len(keys):
            return items
        total: ast.expr = ast.Name(TOTAL, ast.Load())
        for key, value in zip(keys, items.values, strict=True):
            total = ast.Call(ast.Name(self._adders[str(key)], ast.Load()), [value, total], [])
        return ast.copy_location(total, items)


def _rewritten(code: CodeType, rewriter: ast.NodeTransformer) -> CodeType:
    """A function's code, compiled again from its file after the rewriter has changed that."""
    tree = rewriter.visit(ast.parse("".join(linecache.getlines(code.co_filename))))
    module = compile(ast.fix_missing_locations(tree), code.co_filename, "exec", dont_inherit=True)
    place = code.co_qualname, code.co_firstlineno, code.co_freevars
    found = [one for one in _inner_codes(module) if (one.co_qualname, one.co_firstlineno, one.co_freevars) == place]
    return found[0] if len(found) == 1 else code


def _inner_codes(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _inner_codes(constant)
