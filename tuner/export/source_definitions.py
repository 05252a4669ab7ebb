"""Finding where a source gives a name its numbers: in assignments, macros, fields and rows of parameters."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from plytune.tuner.export.source_code import Group, Node, leaves, split
from plytune.tuner.export.source_numbers import REAL_TYPE, TRUTHS, has_literal, whole_range

CONTROL_WORDS = ("if", "elif", "else", "for", "while", "do", "case", "return", "lambda", "assert", "match", "with")
BLOCK_WORDS = ("struct", "class", "union", "enum", "namespace", "impl", "mod", "for")
JOINING_WORDS = ("if", "as", "and", "or", "for", "in")
CHANGES = (":=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--")
NO_DEFINING_MACRO = re.compile(r"^(?:max|min|clamp|abs)$|assert|expect|check|print", re.IGNORECASE)


class Definition(NamedTuple):
    name: str  # empty for numbers that stand alone
    line: int
    value: Sequence[Node] | None  # None where the name is changed in a way that is not read
    form: str  # assignment, element, array, row, call or directive
    types: str = ""  # the words of its declaration and of those around it
    owners: str = ""  # the names of what it is a part of


class Scope(NamedTuple):
    """What the code around some nodes says about them."""

    types: str = ""
    owners: str = ""

    def within(self, nodes: Sequence[Node]) -> "Scope":
        names = [node.text for node in nodes if node.kind in ("word", "string")]
        return Scope(self.types, " ".join([self.owners, *names]))


def definitions(nodes: Sequence[Node], language: str) -> list[tuple[Definition, list[Definition]]]:
    """Each outermost definition, with those inside its value, such as the fields of a dict."""
    finder = _Finder(language)
    return [(one, list(finder.inside(one))) for one in finder.block(nodes, Scope())]


class _Finder(NamedTuple):
    language: str

    def inside(self, outer: Definition) -> Iterator[Definition]:
        scope = Scope(outer.types, f"{outer.owners} {outer.name}")
        value = outer.value or ()
        for index, group in enumerate(value):
            if isinstance(group, Group) and not all(node.kind in ("number", "sign") for node in group.nodes):
                for one in self.block(group.nodes, scope.within(value[max(0, index - 4) : index])):
                    if one.name:
                        yield one
                    yield from self.inside(one)

    def block(self, nodes: Sequence[Node], scope: Scope) -> Iterator[Definition]:
        own_scope = scope
        for statement in _statements(nodes):
            if self.language == "python" and statement[0].text in ("class", "def"):
                is_class = statement[0].text == "class"
                own_scope = scope.within(list(leaves(_before(statement, ":"))) if is_class else ())
            yield from self.statement(statement, own_scope)

    def statement(self, nodes: list[Node], scope: Scope) -> Iterator[Definition]:
        texts = [node.text for node in nodes[:2]]
        unpacked = _unpacked(nodes, scope) if self.language == "python" else []
        if texts == ["#", "define"] and len(nodes) > 3:
            yield from self.macro(nodes[2], nodes[3:], scope)
        elif texts[0] == "#" and self.language == "c":
            yield Definition("#" + "".join(texts[1:]), nodes[0].line, (), "directive")
        elif unpacked:
            yield from unpacked
        else:
            items = _items(nodes)
            types = _declared_types(items[0]) if items and nodes[-1].text != "," else ""
            for item in items:
                own_types = _declared_types(item)
                is_bare = len(own_types.split()) <= 1  # as b is in `int a = 1, b = 2`
                yield from self.item(item, scope, f"{types} {own_types}" if is_bare else own_types)

    def macro(self, name: Node, body: list[Node], scope: Scope) -> Iterator[Definition]:
        if body[0].text == "(" and len(body) > 1 and not has_literal(body[:1]):  # it has parameters
            yield from _rows(body[1:], scope)
        else:
            yield from _rows(body, scope) or [Definition(name.text, name.line, body, "assignment")]

    def item(self, item: list[Node], scope: Scope, types: str) -> Iterator[Definition]:
        found = _rows(item, scope) or _assignment(item, Scope(f"{scope.types} {types}", scope.owners))
        yield from found
        if not found:
            yield Definition("", item[0].line, item, "assignment", scope.types, scope.within(item[:4]).owners)
        yield from _changes(item, is_defined=bool(found))


def _changes(item: Sequence[Node], is_defined: bool) -> Iterator[Definition]:
    """The names that an item counts up, or assigns to in a way that is not read, as `if (x) a = 1` does."""
    is_plain = (is_defined and _count(item, "=") == 1) or not has_literal(item)
    for left, right in pairwise(item):
        if left.kind == "word" and (right.text in CHANGES or (right.text == "=" and not is_plain)):
            yield Definition(left.text, left.line, None, "assignment")
        elif left.text in ("++", "--") and right.kind == "word":
            yield Definition(right.text, right.line, None, "assignment")


def _statements(nodes: Sequence[Node]) -> Iterator[list[Node]]:
    """Split at semicolons, and after a macro's call and the braces of a function or a type, which need none."""
    for run in split(nodes, ";"):
        begin = 0
        for index, (node, following) in enumerate(pairwise(run), start=1):
            is_macro_call = node.text == "(" and index == begin + 2 and run[begin].text[:1].isupper()
            if (node.text == "{" or is_macro_call) and following.kind == "word" and following.text not in JOINING_WORDS:
                yield run[begin:index]
                begin = index
        yield run[begin:]


def _items(statement: Sequence[Node]) -> list[list[Node]]:
    """Split at commas. Bare numbers stay with the item before them, as in `margin = 80, 20, 200`."""
    items: list[list[Node]] = []
    comma = next((node for node in statement if node.text == ","), statement[0])
    for item in split(statement, ","):
        if items and item[-1].kind == "number" and all(node.text in ("-", "+") for node in item[:-1]):
            items[-1] += [comma, *item]
        else:
            items.append(item)
    return items


def _count(nodes: Sequence[Node], text: str) -> int:
    return sum(node.text == text for node in nodes)


def _before(nodes: Sequence[Node], text: str) -> Sequence[Node]:
    return nodes[: next((index for index, node in enumerate(nodes) if node.text == text), len(nodes))]


def _words(nodes: Sequence[Node]) -> str:
    """The words of these nodes, and those directly within their brackets."""
    flat = (inner for node in nodes for inner in (node.nodes[:8] if isinstance(node, Group) else [node]))
    return " ".join(node.text for node in flat if node.kind == "word")


def _declared_types(item: Sequence[Node]) -> str:
    left = _before(item, "=")
    return _words(left if len(left) < len(item) else item[:-1])


def _is_name(node: Node) -> bool:
    return node.kind in ("word", "string") and node.text not in TRUTHS


def _unpacked(statement: Sequence[Node], scope: Scope) -> list[Definition]:
    """The definitions of Python's `a, b = 1, 2`."""
    left = _before(statement, "=")
    targets, values = split(left, ","), split(statement[len(left) + 1 :], ",")
    if len(targets) < 2 or not values:
        return []
    is_plain = len(targets) == len(values) and _count(statement, "=") == 1 and not _count(statement, "*")
    return [
        Definition(target[-1].text, target[-1].line, values[index] if is_plain else None, "assignment", *scope)
        for index, target in enumerate(targets)
    ]


def _rows(item: Sequence[Node], scope: Scope) -> list[Definition]:
    """The definitions of an item that is only rows, such as `X(name, int, 80, 20, 200)` or `{"name", 80}`."""
    rows, begin = [], 0
    for index, group in enumerate(item):
        if not isinstance(group, Group):
            continue
        callee, begin = item[begin:index], index + 1
        name, *rest = _from_the_name(group.nodes) or [group]
        if not (_is_name(name) and rest and rest[0].text == "," and _may_define(callee, name)):
            return []
        types = " ".join(_words(cell) for cell in split(group.nodes, ",") if cell[-1].kind == "word" and cell != [name])
        rows.append(
            Definition(name.text, name.line, rest, "row", f"{scope.types} {types}", scope.within(callee[:1]).owners)
        )
    return rows if begin == len(item) else []


def _from_the_name(row: list[Node]) -> list[Node]:
    """A row without the type that may stand before its name, as in `X(int, name, 80)`."""
    cells = split(row, ",")
    begins_with_type = len(cells) > 2 and _is_type(cells[0]) and _is_name(cells[1][0]) and not _is_type(cells[1])
    return row[len(cells[0]) + 1 :] if begins_with_type else row


def _is_type(cell: Sequence[Node]) -> bool:
    is_words = all(node.kind == "word" or node.text == "::" for node in cell)
    return is_words and bool(whole_range(cell[-1].text) or REAL_TYPE.search(cell[-1].text))


def _may_define(callee: Sequence[Node], name: Node) -> bool:
    """Whether a call can define its first argument. A function can only use a variable, but a macro can declare it."""
    if not callee:
        return True
    if not all(node.kind == "word" or node.text in ("::", ".", "->", "!") for node in callee):
        return False
    if callee[0].text in CONTROL_WORDS or NO_DEFINING_MACRO.search(_words(callee)):
        return False
    return name.kind == "string" or callee[-1].text == "!" or callee[-1].text.isupper()


def _assignment(item: Sequence[Node], scope: Scope) -> list[Definition]:
    """The definition in `int name[2] = ...`, `NAME: i32 = ...`, `w["name"] = ...`, `name: ...` or `int name{...}`."""
    if item[0].text in ("public", "private", "protected"):
        item = item[2:]
    if not item or item[0].text in CONTROL_WORDS:
        return []
    left = _before(item, "=")
    if len(left) < len(item):
        return _assigned(_before(left, ":"), item[len(left) + 1 :], scope)
    key = _before(item, ":")
    is_path = len(key) % 2 == 1 and all(node.text in (".", "::") for node in key[1::2])  # as in chess.KING
    if len(key) < len(item) - 1 and is_path and _is_name(key[-1]):
        return [Definition(key[-1].text, key[-1].line, item[len(key) + 1 :], "assignment", *scope)]
    if len(item) > 2 and item[-1].text in ("(", "{") and item[0].kind == "word":
        declared = _assigned(item[:-1], item[-1:], scope)
        has_type = sum(node.kind == "word" for node in item) > 1 and not _count(item, ".") and not _count(item, "->")
        if declared and has_type and item[-3].text not in ("::", *BLOCK_WORDS):
            return [declared[0]._replace(form="call") if item[-1].text == "(" else declared[0]]
    return []


def _assigned(left: Sequence[Node], value: Sequence[Node], scope: Scope) -> list[Definition]:
    end = len(left)
    while end and left[end - 1].text == "[":
        end -= 1
    subscripts = [group.nodes for group in left[end:] if isinstance(group, Group)]
    is_array = bool(value) and value[0].text == "{" and end > 0
    if subscripts and not is_array and len(subscripts[-1]) == 1 and _is_name(subscripts[-1][0]):
        name, form, owners = subscripts[-1][0], "element", left[:-1]
    elif end and left[end - 1].kind == "word" and not _count(left, "*"):  # a pointer is no weight
        name = left[end - 1]
        form = "array" if subscripts else "assignment"
        owners = left[: end - 1]
    else:
        return []
    if _count(value, ",") and form == "assignment":
        form = "row"
    return [Definition(name.text, name.line, value, form, scope.types, scope.within(owners).owners)]
