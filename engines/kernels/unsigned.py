"""Compiling the kernels of a game whose bitboards use all 64 bits, which `marks.UNSIGNED` lists.

Every integer stays a signed word, since Numba turns a mix of signed and unsigned ones into floats. Most operators give
the same bits either way. What is left is to make `>>` shift in zeros, and to give large numbers their signed form.
"""

import operator
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np
from numba.core import ir, ir_utils, rewrites
from numba.extending import register_jitable

from plytune.engines.kernels.bitboards import as_signed
from plytune.engines.kernels.marks import UNSIGNED, Function

RIGHT_SHIFTS = (operator.rshift, operator.irshift)


def with_signed_positions(dispatcher: Function, position_type: type) -> Function:
    """The dispatcher, for callers whose positions hold bitboards as Python does."""

    def call(*arguments: Any) -> Any:
        return dispatcher(*[_signed(one) if type(one) is position_type else one for one in arguments])

    return call


def _signed(value: Any) -> Any:
    """A number or a tuple with signed words. Anything that needs no change is returned as it is."""
    if isinstance(value, tuple):
        items = [_signed(item) for item in value]
        if any(map(operator.is_not, items, value)):
            return getattr(type(value), "_make", tuple)(items)
    return as_signed(value) if type(value) is int and value >> 63 == 1 else value


@register_jitable(forceinline=True, _nrt=False)  # type: ignore[untyped-decorator]
def _shifted_right(bits: int, places: int) -> Any:
    return np.int64(np.uint64(bits) >> np.uint64(places)) if places < 64 else 0


@rewrites.register_rewrite("before-inference")
class _UnsignedWords(rewrites.Rewrite):  # type: ignore[misc]
    """Numba applies this to each block of a function, until it no longer matches."""

    def match(self, function_ir: Any, block: Any, *_: object) -> bool:
        if function_ir.func_id.func not in UNSIGNED:
            return False
        self._function_ir, self._block = function_ir, block
        self._body = [new for statement in block.body for new in self._rewritten(statement)]
        return any(map(operator.is_not, self._body, block.body))

    def apply(self) -> Any:
        self._block.body = self._body
        return self._block

    def _rewritten(self, statement: Any) -> Iterator[Any]:
        value, place = statement.value if isinstance(statement, ir.Assign) else None, statement.loc
        constant = self._constant(value)
        signed = _signed(constant)
        if signed is not constant:
            yield ir.Assign(ir.Global("signed", signed, place), statement.target, place)
        elif isinstance(value, ir.Expr) and value.op in ("binop", "inplace_binop") and value.fn in RIGHT_SHIFTS:
            shift = self._block.scope.redefine("$shifted_right", place)
            yield ir.Assign(ir.Global("shifted_right", _shifted_right, place), shift, place)
            yield ir.Assign(ir.Expr.call(shift, [value.lhs, value.rhs], (), place), statement.target, place)
        else:
            yield statement

    def _constant(self, value: Any) -> Any:
        """The value of a literal, a global or a module's attribute, or else None."""
        if isinstance(value, ir.Const | ir.Global | ir.FreeVar):
            return value.value
        if isinstance(value, ir.Expr) and value.op == "getattr":
            owner = self._constant(ir_utils.guard(ir_utils.get_definition, self._function_ir, value.value))
            return getattr(owner, value.attr, None) if isinstance(owner, ModuleType) else None
        return None
