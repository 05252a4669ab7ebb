"""Joins a module and what it needs of ours into one file that runs without plytune.

The source is copied as it is written, comments included. Unused definitions and members of classes are left out, and so
are the compiler's decorators: with only one game in the file, each rule is simply that game's version of it.
"""

import ast
import builtins
import sys
import textwrap
from collections.abc import Container, Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from plytune.engines.support.errors import Failure
from plytune.tuner.export.compact import compact_text, inline_numbers, strip_extras
from plytune.tuner.export.folding import Facts, fold_constants

COMPILER_DECORATORS = ("kernel", "recursive_kernel", "rule", "implements", "methods_are_rules")
WIDTH = 120
COMPACT_NOTE = "The rest is plytune's search, without its comments and all that this agent does not use."


def bundle(
    main: str,
    values: Mapping[str, str],
    note: str,
    extension: tuple[str, Mapping[str, str]] | None = None,
    libraries: Container[str] = (),
    facts: Facts | None = None,
    public_names: Sequence[str] = (),
) -> str:
    """The module named `main`, with the expressions in `values` assigned to its variables in place of its own.

    Its literal constants go to the top, below its docstring and the comment `note`. An `extension` is another module
    with its values, which runs just before it. It may import the `libraries`. With `facts`, all below those constants
    is made compact, and has only what its statements and `public_names` need.
    """
    given = filter(None, [extension, (main, values)])
    joined = Bundle([Source(name, with_values(source_of(name), own)) for name, own in given])
    code = joined.code()
    if facts:
        tree = ast.parse(code)
        strip_extras(tree)
        fold_constants(tree, facts)
        inline_numbers(ast.fix_missing_locations(tree))
        needed = Bundle([Source(main, ast.unparse(ast.fix_missing_locations(tree)))], public_names)
        needed.check_imports(libraries)
        code = f"{comment(COMPACT_NOTE)}\n{compact_text(needed.tree(), public_names)}"
    else:
        joined.check_imports(libraries)
    return f"{joined.head(note)}\n\n{code}"


def source_of(module: str) -> str:
    spec = find_spec(module)
    if not (spec and spec.origin):
        raise Failure(f"cannot find the source of {module}")
    return Path(spec.origin).read_text("utf-8")


def with_values(source: str, values: Mapping[str, str]) -> str:
    lines = source.encode().splitlines(keepends=True)  # ast counts columns in bytes
    left = dict(values)
    for node in reversed(ast.parse(source).body):
        names = left.keys() & defined_names(node)
        if names and isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            first, last = node.value.lineno - 1, last_line(node.value) - 1
            before = lines[first][: node.value.col_offset]
            after = lines[last][node.value.end_col_offset :]
            lines[first : last + 1] = [before + left.pop(names.pop()).encode() + after]
    if left:
        raise Failure(f"the module to bundle does not assign {', '.join(left)}")
    return b"".join(lines).decode()


class Source:
    def __init__(self, name: str, source: str) -> None:
        tree = ast.parse(source)
        self.name = name
        self.lines = source.splitlines()
        self.docstring = ast.get_docstring(tree) or ""
        self.imports: dict[str, tuple[str, ast.alias]] = {}  # by the name bound: what follows `from`, and `import`
        self.statements: list[ast.stmt] = []
        self.spans = dict(spans(tree.body, 0))
        for node in tree.body[1:] if self.docstring else tree.body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                origin = (node.module or "") if isinstance(node, ast.ImportFrom) else ""
                self.imports |= {(alias.asname or alias.name).split(".")[0]: (origin, alias) for alias in node.names}
            elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
                self.statements.append(node)
        self.definitions: dict[str, list[ast.stmt]] = {}  # by name. The statements that define none are under ""
        for node in self.statements:
            for defined in defined_names(node) or [""]:
                self.definitions.setdefault(defined, []).append(node)


class Bundle:
    def __init__(self, whole: list[Source], roots: Sequence[str] = ()) -> None:
        """The modules in `whole` are kept whole, or else as far as the names `roots` need. The last is the main one."""
        self.main = whole[-1]
        self.modules: dict[str, Source] = {}  # each after those it imports
        self.owners: dict[str, str] = {}  # where each name in the file comes from
        self.outside_imports: dict[str, set[str]] = {}
        self.kept: dict[ast.stmt, Source] = {}
        self.attributes: set[str] = set()  # all that the kept code reads, of any object
        self.rules: set[str] = set()  # those that the kept code calls, and that the game implements

        for module in whole:
            self._load(module)
        self.modules |= {module.name: self.modules.pop(module.name) for module in whole}  # these go last
        self.implementations = self._find_implementations()
        for module in whole:
            for node in module.statements:
                if not roots or set(roots).intersection(defined_names(node)):
                    self._keep(module, node)
        while used := self._newly_used_members():
            for module, member in used:
                self._follow(module, member)
                if not isinstance(member, ast.FunctionDef):  # a constant may read another of its class by name
                    self.attributes |= {part.id for part in ast.walk(member) if isinstance(part, ast.Name)}

    def _newly_used_members(self) -> list[tuple[Source, ast.stmt]]:
        members = ((module, member) for node, module in self.kept.items() for member in optional_members(node))
        return [
            (module, member)
            for module, member in members
            if member not in self.kept and not self.attributes.isdisjoint(defined_names(member))
        ]

    def _find_implementations(self) -> dict[tuple[Source, str], list[tuple[Source, ast.stmt]]]:
        """For each rule, the functions that implement it, and the classes that have it as a method."""
        statements = [(module, node) for module in self.modules.values() for node in module.statements]
        rules = {defined_names(node)[0]: module for module, node in statements if has_decorator(node, "rule")}
        found: dict[tuple[Source, str], list[tuple[Source, ast.stmt]]] = {}
        for module, node in statements:
            for name in rules.keys() & rule_versions(node).keys():
                found.setdefault((rules[name], name), []).append((module, node))
        return found

    def _load(self, module: Source) -> None:
        for origin, _ in module.imports.values():
            if is_ours(origin) and origin not in self.modules:
                self._load(Source(origin, source_of(origin)))
        self.modules[module.name] = module

    def _home(self, module: Source, name: str) -> tuple[Source, str]:
        """The last of our modules on the way from a use of `name` to its definition."""
        if name not in module.imports:
            return module, name
        origin, alias = module.imports[name]
        if not is_ours(origin):
            return module, name
        if alias.asname:
            raise Failure(f"cannot bundle {module.name}: it imports {name} under another name")
        return self._home(self.modules[origin], name)

    def _need(self, user: Source, name: str) -> None:
        home = self._home(user, name)
        module = home[0]
        definitions = module.definitions.get(name)
        if home in self.implementations:
            self._claim(name, module.name)
            self.attributes.add(name)
            self.rules.add(name)
            for implementation in self.implementations[home]:
                self._keep(*implementation)
        elif definitions:
            for node in definitions:
                self._keep(module, node)
        elif name in module.imports:
            origin, alias = module.imports[name]
            self._claim(name, f"{origin}.{alias.name}".lstrip("."))
            self.outside_imports.setdefault(origin, set()).add(ast.unparse(alias))
        elif module is not user:
            raise Failure(f"cannot bundle {user.name}: {module.name} does not define {name}")
        elif hasattr(builtins, name):
            self._claim(name, "builtins")

    def _claim(self, name: str, owner: str) -> None:
        if self.owners.setdefault(name, owner) != owner:
            raise Failure(f"cannot bundle {self.main.name}: both {self.owners[name]} and {owner} define {name}")

    def _keep(self, module: Source, node: ast.stmt) -> None:
        """Keep a top-level statement, and those of its module that run for their effect."""
        if node not in self.kept:
            for name in defined_names(node):
                self._claim(name, module.name)
            self._follow(module, node)
            for effect in module.definitions.get("", []):
                self._keep(module, effect)

    def _follow(self, module: Source, node: ast.stmt) -> None:
        self.kept[node] = module
        for part in needed_parts(node):
            if isinstance(part, ast.Name):
                self._need(module, part.id)
            elif isinstance(part, ast.Attribute):
                self.attributes.add(part.attr)

    def check_imports(self, libraries: Container[str]) -> None:
        for origin, names in self.outside_imports.items():
            for module in [origin] if origin else names:
                package = module.split()[0].partition(".")[0]
                if package not in sys.stdlib_module_names and package not in libraries:
                    raise Failure(f"cannot bundle {self.main.name}: {package} is not in the standard library")

    def head(self, note: str) -> str:
        """The docstring, the note and the literal constants."""
        note = comment(textwrap.fill(note, WIDTH - 2))
        parts = [f'"""{self.main.docstring}\n"""', note, self._code(self.main, self._constants())]
        return "\n\n".join(filter(None, parts))

    def tree(self) -> ast.Module:
        """The imports, and the statements of the main module that are kept."""
        nodes = [node for node in self.main.statements if node in self.kept]
        for node in nodes:
            if isinstance(node, ast.ClassDef):
                unused = [member for member in optional_members(node) if member not in self.kept]
                node.body = [member for member in node.body if member not in unused]
        return ast.Module([*ast.parse(self._imports()).body, *nodes], [])

    def _constants(self) -> list[ast.stmt]:
        return [node for node in self.main.statements if is_literal_constant(node)]

    def _imports(self) -> str:
        lines = []
        for origin, names in sorted(self.outside_imports.items()):
            if origin:
                lines.append(f"from {origin} import {', '.join(sorted(names))}")
            else:
                lines += [f"import {name}" for name in sorted(names)]
        return "\n".join(lines)

    def code(self) -> str:
        """All that follows the head, as it is written."""
        constants, sections = self._constants(), [self._imports()]
        for module in self.modules.values():
            nodes = [node for node in module.statements if node in self.kept and node not in constants]
            if nodes:
                about = "" if module is self.main else comment(module.docstring)
                title = f"# ---- {module.name} ----"
                sections.append(f"{title}\n{about}".rstrip() + "\n\n" + self._code(module, nodes))
        return "\n\n\n".join(filter(None, sections)) + "\n"

    def _code(self, module: Source, nodes: list[ast.stmt]) -> str:
        code, after_block = "", False
        for node in nodes:
            numbers = set(module.spans[node])
            for mark in compiler_decorators(node):
                numbers -= set(range(mark.lineno - 1, last_line(mark)))
            if isinstance(node, ast.ClassDef):
                unused = {member for member in optional_members(node) if member not in self.kept}
                numbers -= {number for part, span in spans(node.body, 0) if part in unused for number in span}
            text = "\n".join(module.lines[number] for number in sorted(numbers))
            versions = [f"{rule} = {own}" for rule, own in rule_versions(node).items() if rule in self.rules]
            if versions:
                text += "\n\n\n" + "\n".join(versions)
            is_block = isinstance(node, ast.FunctionDef | ast.ClassDef)
            blank_lines = 2 if is_block or after_block else int(text.startswith("\n"))
            code += "\n" * (1 + blank_lines) + text.lstrip("\n")
            after_block = is_block
        return code.lstrip("\n")


def is_ours(module: str) -> bool:
    return module.startswith("plytune.")


def comment(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.splitlines())


def last_line(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno


def spans(body: list[ast.stmt], start: int) -> Iterator[tuple[ast.stmt, range]]:
    """Each statement with the indexes of its lines, the comments and blank lines above it included."""
    for node in body:
        yield node, range(start, last_line(node))
        start = last_line(node)


def defined_names(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if not isinstance(node, ast.Assign | ast.AnnAssign):
        return []
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    parts = [part for target in targets for part in ast.walk(target)]
    return [part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)]


def is_literal_constant(node: ast.stmt) -> bool:
    """Whether this is an assignment that needs nothing but built-in names, so that it may stand first."""
    names = [part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load)]
    return isinstance(node, ast.Assign | ast.AnnAssign) and all(hasattr(builtins, name) for name in names)


def optional_members(node: ast.AST) -> list[ast.stmt]:
    """A class's methods and constants, which matter only if the code names them.

    Its first statement stays, so that it has a body. So do its fields, and the members of an enum.
    """
    if not isinstance(node, ast.ClassDef):
        return []
    is_enum = any(ast.unparse(base).endswith("Enum") for base in node.bases)

    def is_optional(member: ast.stmt) -> bool:
        if any(name.startswith("__") for name in defined_names(member)):
            return False
        if isinstance(member, ast.AnnAssign):
            return ast.unparse(member.annotation).startswith("ClassVar")
        return isinstance(member, ast.FunctionDef) or (isinstance(member, ast.Assign) and not is_enum)

    return list(filter(is_optional, node.body[1:]))


def compiler_decorators(node: ast.AST) -> list[ast.expr]:
    decorators = node.decorator_list if isinstance(node, ast.FunctionDef | ast.ClassDef) else []
    return [mark for mark in decorators if ast.unparse(mark).partition("(")[0] in COMPILER_DECORATORS]


def has_decorator(node: ast.stmt, name: str) -> bool:
    return name in map(ast.unparse, compiler_decorators(node))


def rule_versions(node: ast.stmt) -> dict[str, str]:
    """The rules that a statement may implement, each with the expression for its version."""
    if has_decorator(node, "methods_are_rules"):
        methods = [member.name for member in optional_members(node) if isinstance(member, ast.FunctionDef)]
        return {name: f"{defined_names(node)[0]}.{name}" for name in methods}
    calls = [mark for mark in compiler_decorators(node) if isinstance(mark, ast.Call)]
    return {ast.unparse(call.args[0]): defined_names(node)[0] for call in calls}


def needed_parts(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    skipped = [*compiler_decorators(node), *optional_members(node)]
    for child in ast.iter_child_nodes(node):
        if child not in skipped:
            yield from needed_parts(child)
