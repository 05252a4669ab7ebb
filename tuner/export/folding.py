"""Leaving out the branches of our code that one agent can never take.

A fact gives the value of an expression wherever it is read, as in {"searcher.selective": 0}. One that begins with the
name of a class or function, as "Lookups: self.cells" does, holds only there. True stands for any value that is true.
One such as "is_chance()" is about every call of that function.
This is made for our own code, whose conditions have no effects.
"""

import ast
import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from plytune.engines.support.errors import Failure

Facts = Mapping[str, Any]
COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Gt: operator.gt}


def fold_constants(tree: ast.Module, facts: Facts) -> None:
    """Simplify the module by the facts, and by all that follows from them."""
    unused, results = set(facts), dict(_constant_functions(tree))
    unsettled = set(tree.body)  # the statements that another pass may change
    while unsettled:
        body, changed = [], set()
        for node in tree.body:
            if node not in unsettled:
                body.append(node)
                continue
            folder, before = _Folder(facts, getattr(node, "name", ""), results), ast.dump(node)
            folded = folder.block([node])
            if list(map(ast.dump, folded)) != [before]:
                changed.update(folded)
            body += folded
            unused -= folder.used
        tree.body = body
        known, results = results, dict(_constant_functions(tree))
        unsettled = changed | _callers(tree, results.keys() - known.keys())
    if unused:
        raise Failure(f"the agent's code never reads {', '.join(sorted(unused))}")


class _Folder(ast.NodeTransformer):
    def __init__(self, facts: Facts, scope: str, results: Mapping[str, ast.expr]) -> None:
        self._facts, self._scope, self._results = facts, scope, results
        self._locals: dict[str, ast.expr] = {}
        self._unread: set[str] = set()
        self.used: set[str] = set()

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        kept: list[ast.stmt] = []
        for statement in statements:
            folded = self.visit(statement)
            kept += folded if isinstance(folded, list) else [folded]
            if kept and isinstance(kept[-1], ast.Return | ast.Raise):
                break
        return kept

    def visit(self, node: ast.AST) -> Any:
        key = self._fact_about(node)
        if key and self._facts[key] is not True:
            return ast.Constant(self._facts[key])
        folded = super().visit(node)
        if isinstance(folded, ast.stmt) and getattr(folded, "body", None) == []:
            folded.body = [ast.Pass()]  # type: ignore[attr-defined]
        return folded

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        parts = list(ast.walk(node))
        outer, own = self._locals, _bound_names(parts)
        self._locals = {name: value for name, value in outer.items() if name not in own} | _constant_locals(parts)
        outer_unread, self._unread = self._unread, _unread_locals(parts)
        node.body = self.block(node.body)
        self._locals, self._unread = outer, outer_unread
        return node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._locals.get(node.id, node) if isinstance(node.ctx, ast.Load) else node

    def visit_Assign(self, node: ast.Assign) -> Any:
        if _text(node.targets[0]) in self._unread and len(node.targets) == 1 and _has_no_effect(node.value):
            return []
        names = [name for name, _ in _assigned(node)]
        return [] if names and all(name in self._locals for name in names) else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        return self._results.get(_text(node.func)) or self.generic_visit(node)

    def visit_If(self, node: ast.If) -> Any:
        node.test, node.body, node.orelse = self.visit(node.test), self.block(node.body), self.block(node.orelse)
        truth = self._truth(node.test)
        if truth is None:
            return node if node.body or node.orelse else []
        return node.body if truth else node.orelse

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        truth = True if ast.dump(node.body) == ast.dump(node.orelse) else self._truth(node.test)
        return {True: node.body, False: node.orelse, None: node}[truth]

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        has_default = isinstance(node.values[-1], ast.Constant)  # as in `name or ""`, whose value matters
        self.generic_visit(node)
        decisive = isinstance(node.op, ast.Or)  # the truth of an operand that ends the evaluation
        values: list[ast.expr] = []
        for value in node.values:
            truth = self._truth(value)
            is_result = value is node.values[-1] and (has_default or not values or not isinstance(value, ast.Constant))
            if truth is None or truth == decisive or is_result:
                values.append(value)
            if truth == decisive:
                break
        if len(values) == 1 or (not has_default and _is_settled(values[-1], decisive)):
            return values[-1]
        return ast.BoolOp(node.op, values)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        truth = self._truth(node.operand) if isinstance(node.op, ast.Not) else None
        return node if truth is None else ast.Constant(not truth)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Compare(ast.Constant(left), [sign], [ast.Constant(right)]) if type(sign) in COMPARISONS:
                return ast.Constant(COMPARISONS[type(sign)](left, right))
        return node

    def _truth(self, node: ast.expr) -> bool | None:
        if isinstance(node, ast.Constant):
            return bool(node.value)
        return True if self._fact_about(node) else None

    def _fact_about(self, node: ast.AST) -> str | None:
        if isinstance(node, ast.Call):
            text = f"{_text(node.func)}()"
        elif isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            text = _text(node)
        else:
            return None
        for key in (f"{self._scope}: {text}", text):
            if key in self._facts:
                self.used.add(key)
                return key
        return None


def _text(node: ast.expr) -> str:
    """As `ast.unparse`, but much quicker for names."""
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return f"{node.value.id}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ast.unparse(node)


def _callers(tree: ast.Module, functions: set[str]) -> set[ast.stmt]:
    """The statements that name any of these functions."""
    if not functions:
        return set()
    return {node for node in tree.body for part in ast.walk(node) if getattr(part, "id", None) in functions}


def _is_settled(last: ast.expr, decisive: bool) -> bool:
    """Whether the last operand gives an `and` or `or` its truth, whatever the others are."""
    return isinstance(last, ast.Constant) and (last.value is True if decisive else not last.value)


def _is_constant(node: ast.expr) -> bool:
    parts = node.elts if isinstance(node, ast.Tuple) else [node]
    return all(isinstance(part, ast.Constant) for part in parts)


def _constant_functions(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    """The functions that call nothing and always return the same, each with that result."""
    for node in tree.body:
        match node:
            case ast.FunctionDef(name=name, body=[*before, ast.Return(ast.expr() as result)]) if _is_constant(result):
                is_straight = all(isinstance(statement, ast.Assign | ast.Expr) for statement in before)
                has_effects = any(
                    isinstance(part, ast.Call)
                    or (isinstance(part, ast.Attribute | ast.Subscript) and isinstance(part.ctx, ast.Store))
                    for part in ast.walk(node)
                )
                if is_straight and not has_effects:
                    yield name, result


def _assigned(node: ast.AST) -> list[tuple[str, ast.expr]]:
    """The variables that a statement sets to constants, if it does nothing else."""
    match node:
        case ast.Assign([ast.Name(name)], ast.Constant() as value):
            return [(name, value)]
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values) as value) if _is_constant(value):
            return list(zip(map(ast.unparse, targets), values, strict=True))
    return []


def _bound_names(parts: list[ast.AST]) -> list[str]:
    """A function's parameters, and each variable once for every place that sets it."""
    stored = [part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)]
    return stored + [part.arg for part in parts if isinstance(part, ast.arg)]


def _unread_locals(parts: list[ast.AST]) -> set[str]:
    read = {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load)}
    read |= {ast.unparse(part.target) for part in parts if isinstance(part, ast.AugAssign)}
    return set(_bound_names(parts)) - read


def _has_no_effect(value: ast.expr) -> bool:
    """Whether an expression calls nothing but the `format` of a text."""
    called = (_text(part.func) for part in ast.walk(value) if isinstance(part, ast.Call))
    return all(name.endswith(".format") for name in called)


def _constant_locals(parts: list[ast.AST]) -> dict[str, ast.expr]:
    """The variables of a function that only ever have one value."""
    assigned = [pair for part in parts for pair in _assigned(part)]
    bound = _bound_names(parts)
    bound += [_text(part.func) for part in parts if isinstance(part, ast.Call)]  # Python warns of False(...)
    found = {}
    for name, value in assigned:
        values = [ast.dump(other) for same, other in assigned if same == name]
        if len(values) == bound.count(name) and len(set(values)) == 1:
            found[name] = value
    return found
