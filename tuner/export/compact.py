"""Writing our code in few characters, for Python 3.10. Public names, and those of classes and methods, stay."""

import ast
import builtins
import io
import tokenize
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import chain, count, groupby
from typing import Any

WRONG_ANSWER = "gave a wrong answer"


def strip_extras(tree: ast.Module) -> None:
    """Remove what does not change a move: annotations, assertions, and the handlers that only reword an error."""
    ast.fix_missing_locations(_Stripper().visit(tree))


class _Stripper(ast.NodeTransformer):
    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> None:
        return None

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return self.generic_visit(ast.Assign([node.target], node.value)) if node.value else None

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.ClassDef:
        """The fields of a dataclass or NamedTuple must keep some annotation."""
        node.bases = [base for base in node.bases if not ast.unparse(base).startswith("Generic[")]
        body: list[Any] = []
        for member in node.body:
            if isinstance(member, ast.AnnAssign) and not ast.unparse(member.annotation).startswith("ClassVar"):
                kind = ast.unparse(member.annotation).partition("[")[0]
                member.annotation = ast.Name(kind if hasattr(builtins, kind) else "object", ast.Load())
                body.append(member)
            else:
                body.append(self.visit(member))
        node.body = list(filter(None, body))
        return node

    def visit_Try(self, node: ast.Try) -> ast.Try | list[ast.stmt]:
        """An exception in the user's code then has Python's own traceback, which shows the user's line."""
        self.generic_visit(node)
        node.handlers = [handler for handler in node.handlers if not _only_rewords(handler)]
        return node if node.handlers or node.finalbody else node.body + node.orelse

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        """A wrong answer is still refused, with the name and line of the user's function, but it is not explained."""
        match node.exc:
            case ast.Call(ast.Attribute(attr="fault"), [function, _]):
                node.exc.args = [function, ast.Constant(WRONG_ANSWER)]
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> Any:
        """An error does without the moves that led to it, and a wrong answer without its explanation."""
        match node:
            case ast.Call(ast.Attribute(attr="located"), [error]):
                return self.visit(error)
            case ast.Call(ast.Name("_BadAnswer")):
                node.args = []
        return self.generic_visit(node)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        """A call of `format`, since later versions of Python write f-strings that 3.10 cannot read."""
        template, values = "", []
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                conversion = f"!{chr(part.conversion)}" if part.conversion >= 0 else ""
                spec = f":{ast.literal_eval(ast.unparse(part.format_spec)[1:])}" if part.format_spec else ""
                template += f"{{{conversion}{spec}}}"
                values.append(self.visit(part.value))
            else:
                template += ast.literal_eval(part).replace("{", "{{").replace("}", "}}")
        return ast.Call(ast.Attribute(ast.Constant(template), "format", ast.Load()), values, [])


def _only_rewords(handler: ast.ExceptHandler) -> bool:
    match handler.body:
        case [ast.Raise(cause=ast.Name() | ast.Attribute()) | ast.Raise(exc=None)]:
            return True
    return False


def inline_numbers(tree: ast.Module) -> None:
    """Put the value of each constant that is a whole number in place of its name, unless that is longer."""
    numbers: dict[str, Any] = {}
    for node in tree.body:
        names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)} - {"range"}
        if isinstance(node, ast.Assign) and all(map(str.isupper, names)):
            with suppress(NameError):  # it needs more than numbers
                exec(ast.unparse(node), {}, numbers)
    short = {name: value for name, value in numbers.items() if type(value) is int and len(str(value)) <= len(name)}
    _Inliner(short).visit(tree)


class _Inliner(ast.NodeTransformer):
    def __init__(self, numbers: dict[str, int]) -> None:
        self._numbers = numbers

    def visit_Name(self, node: ast.Name) -> ast.expr:
        is_known = node.id in self._numbers and isinstance(node.ctx, ast.Load)
        return ast.Constant(self._numbers[node.id]) if is_known else node


def compact_text(tree: ast.Module, public_names: Container[str]) -> str:
    """The module with short names, and without docstrings and needless spaces."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.body = [part for part in node.body if not _is_docstring(part)] or [ast.Pass()]
    _shorten_private_names(tree)
    _shorten_functions(tree, public_names)
    _shorten_locals(tree, public_names)
    lines = [_tight(line) for line in ast.unparse(_without_parentheses(tree)).splitlines() if line]
    joined: list[str] = []
    for (indent, is_header), group in groupby(lines, lambda line: (_indent(line), _is_header(line))):
        if is_header or not indent:
            joined += group
        else:
            joined.append("\t" * indent + ";".join(line.lstrip() for line in group))
    text = ""
    for before, line, after in zip(["", *joined], joined, [*joined[1:], ""], strict=False):
        is_whole_block = _indent(before) < _indent(line) > _indent(after)
        text += line.lstrip() if is_whole_block else f"\n{line}"
    return text.lstrip() + "\n"


def _without_parentheses(tree: ast.Module) -> ast.Module:
    """The module in which a tuple that is assigned or returned is written bare. `unparse` prints a name as it is."""
    for node in ast.walk(ast.fix_missing_locations(tree)):
        if isinstance(node, ast.Assign | ast.Return) and isinstance(node.value, ast.Tuple) and node.value.elts:
            node.value = ast.Name(ast.unparse(node.value)[1:-1], ast.Load())
    return tree


def _is_header(line: str) -> bool:
    return line.endswith(":") or line.lstrip().startswith("@")


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _tight(line: str) -> str:
    """A line with a tab for each level, and no spaces around its operators."""
    code = line.lstrip()
    text, end = "\t" * (_indent(line) // 4), 0
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        if token.type == tokenize.OP:
            text += code[end : token.start[1]].strip() + token.string
            end = token.end[1]
    return text + code[end:].strip()


def _shorten_private_names(tree: ast.Module) -> None:
    """Number the names that the module defines with one leading underscore, also where `__slots__` has them."""
    parts = list(ast.walk(tree))
    defined = [part.name for part in parts if isinstance(part, ast.FunctionDef | ast.ClassDef)]
    defined += [part.attr for part in parts if isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store)]
    private = dict.fromkeys(name for name in defined if name.startswith("_") and not name.startswith("__"))
    short = {name: f"_{number}" for number, name in enumerate(private)}
    for part in parts:
        for field, value in ast.iter_fields(part):
            if isinstance(value, str) and value in short:
                setattr(part, field, short[value])


def _shorten_functions(tree: ast.Module, public_names: Container[str]) -> None:
    """Number the module's functions, except those whose name also stands for a variable or another function."""
    parts = list(ast.walk(tree))
    names = [part for part in parts if isinstance(part, ast.Name)]
    meanings = Counter(part.name for part in parts if isinstance(part, ast.FunctionDef))
    meanings.update(part.arg for part in parts if isinstance(part, ast.arg))
    meanings.update(name.id for name in names if isinstance(name.ctx, ast.Store))
    unused = (name for name in map("F{}".format, count()) if name not in meanings)
    short = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and meanings[node.name] == 1 and node.name not in public_names:
            short[node.name] = next(unused)
            node.name = short[node.name]
    for name in names:
        name.id = short.get(name.id, name.id)


def _shorten_locals(tree: ast.Module, public_names: Container[str]) -> None:
    """Name each variable by its initial. A parameter that may be passed by keyword keeps its name."""
    functions = list(_functions(tree))
    callable_names = {name for name, _ in functions} | {
        node.name for node in tree.body if isinstance(node, ast.ClassDef)
    }
    keywords = set()  # each with the name of what is called, or with none if that is not one of ours
    for call in ast.walk(tree):
        if isinstance(call, ast.Call):
            called = ast.unparse(call.func).rpartition(".")[2]
            keywords |= {(called if called in callable_names else "", keyword.arg) for keyword in call.keywords}
    outer = {*vars(builtins), *_global_names(tree)}
    for name, function in functions:
        if name not in public_names:
            parameters = {part.arg for part in ast.walk(function) if isinstance(part, ast.arg)}
            by_keyword = {word for word in parameters if {(name, word), ("", word)} & keywords}
            decorators = {ast.unparse(mark).partition(".")[0] for mark in function.decorator_list}
            own = {part.arg for part in function.args.args}  # which hide any outer name all through the function
            _rename(function, (outer - own) | by_keyword | decorators)


def _functions(tree: ast.Module) -> Iterator[tuple[str, ast.FunctionDef]]:
    """The functions and methods, each with the name by which it is called."""
    for node in tree.body:
        for part in node.body if isinstance(node, ast.ClassDef) else [node]:
            if isinstance(part, ast.FunctionDef):
                yield node.name if isinstance(node, ast.ClassDef) and part.name == "__init__" else part.name, part


def _global_names(tree: ast.Module) -> Iterator[str]:
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Import | ast.ImportFrom):
            yield from (alias.asname or alias.name for alias in node.names)
        else:
            yield from (part.id for part in ast.walk(node) if isinstance(part, ast.Name))


def _rename(function: ast.FunctionDef, kept: set[str]) -> None:
    places = [(part, "id") for part in ast.walk(function) if isinstance(part, ast.Name)]
    bound = {part.id for part, _ in places if isinstance(part.ctx, ast.Store)}
    parameters = [part for part in ast.walk(function) if isinstance(part, ast.arg)]
    bound |= {part.arg for part in parameters}
    named: list[tuple[ast.AST, str]] = [*places, *((part, "arg") for part in parameters)]
    uses = Counter(getattr(part, field) for part, field in named)
    taken, short = kept | uses.keys(), {}
    for name, _ in uses.most_common():
        if name in bound and name not in kept and len(name) > 2:
            initial = name.lstrip("_")[0]
            choices = chain([initial, initial.upper()], (f"{initial}{number}" for number in count(2)))
            short[name] = next(choice for choice in choices if choice not in taken)
            taken.add(short[name])
    for part, field in named:
        setattr(part, field, short.get(getattr(part, field), getattr(part, field)))
