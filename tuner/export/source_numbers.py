"""The plain numbers of a source: reading them from a value, and spelling others in their place."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from plytune.engines.evaluation.precision import number_text
from plytune.engines.support.errors import InputError, shorten
from plytune.tuner.export.source_code import Group, Node, Token, leaves, split

TRUTHS = {"true": 1, "True": 1, "false": 0, "False": 0}
DECIMAL = re.compile(
    r"(?P<digits>(?!0[0-9]+(?![0-9.eE]))(?:[0-9](?:[_']?[0-9])*+(?:\.(?:_?[0-9])*+)?|\.[0-9]++)(?:e[-+]?[0-9]++)?)"
    r"_?(?P<suffix>[ul]{0,3}|f|[iuf](?:8|16|32|64|128|size))",
    re.IGNORECASE,
)
SIZED_INTEGER = re.compile(r"\b(u|i|uint|int)(8|16|32|64|128|size)(?:_t)?\b", re.IGNORECASE)
C_INTEGER_BITS = {"char": 8, "short": 16, "long": 64, "size_t": 64, "int": 32, "unsigned": 32}
REAL_TYPE = re.compile(r"\b(?:double|float|f32|f64)\b")


class Literal(NamedTuple):
    """A number or truth value. Its text has its sign, but no suffix."""

    text: str
    begin: int
    end: int
    line: int
    suffix: str
    label: str = ""  # the name of its field, as in {.mg = 5}

    @property
    def is_truth(self) -> bool:
        return self.text in TRUTHS

    @property
    def is_real(self) -> bool:
        return not self.is_truth and bool(set(".eE") & set(self.text) or self.suffix.lower().startswith("f"))

    @property
    def value(self) -> float:
        return TRUTHS[self.text] if self.is_truth else float(re.sub("[_']", "", self.text))


@dataclass
class Data:
    """A value that is made of literals, brackets and calls, with no arithmetic."""

    literals: list[Literal] = field(default_factory=list)
    shape: tuple[int, ...] | None = ()  # None if its rows differ in length, or hold more than literals
    calls: set[str] = field(default_factory=set)


def has_literal(nodes: Sequence[Node]) -> bool:
    return any(token.kind == "number" or token.text in TRUTHS for token in leaves(nodes))


def read_data(nodes: Sequence[Node]) -> Data:
    """Read a value, or a list of them between commas. Raises InputError if a number is part of anything else."""
    items = [_read_item(item) for item in split(nodes, ",") if not _is_type_argument(item)]
    if len(items) == 1:
        return items[0]
    shapes = {item.shape for item in items}
    inner = shapes.pop() if len(shapes) == 1 else None
    return Data(
        [literal for item in items for literal in item.literals],
        None if inner is None else (len(items), *inner),
        {call for item in items for call in item.calls},
    )


def _is_type_argument(item: Sequence[Node]) -> bool:
    return item[0].text == "dtype"


def _read_item(item: Sequence[Node]) -> Data:
    if not has_literal(item):
        return Data(shape=None)
    named = item[1:] if item[0].text == "." else item
    if len(named) > 2 and named[0].kind in ("word", "string") and named[1].text in (":", "="):
        data = _read_unnamed(named[2:])
        data.literals = [literal._replace(label=literal.label or named[0].text) for literal in data.literals]
        return data
    return _read_unnamed(item)


def _read_unnamed(item: Sequence[Node]) -> Data:
    *before, last = item
    sign = "".join(node.text for node in before)
    if isinstance(last, Group):
        if all(node.kind == "word" or node.text in ("::", ".", "!", "&") for node in before):
            data = read_data(last.nodes)
            words = [node.text for node in before if node.kind == "word"]
            is_subscript = last.text == "[" and bool(before) and before[-1].kind == "word"
            if not is_subscript:
                data.calls.update(words[-1:])
                return data
    elif last.text in TRUTHS and not sign:
        return Data([Literal(last.text, last.begin, last.begin + len(last.text), last.line, "")])
    elif last.kind == "number" and sign in ("", "-", "+") and isinstance(item[0], Token):
        decimal = DECIMAL.fullmatch(last.text)
        if not decimal:
            raise InputError(f"{shorten(last.text, 40)} is not a decimal number")
        digits = decimal["digits"]
        return Data([Literal(sign + digits, item[0].begin, last.begin + len(digits), last.line, decimal["suffix"])])
    raise InputError("its value is an expression, and only plain numbers are replaced")


@lru_cache(maxsize=256)
def whole_range(types: str) -> range | None:
    """The values of the first integer type among these words, if there is one."""
    words = re.findall(r"\w+", types)
    if "bool" in words:
        return range(2)
    if sized := SIZED_INTEGER.search(types):
        bits = int(sized[2]) if sized[2].isdigit() else 64
        is_unsigned = sized[1].lower().startswith("u")
    else:
        bits = next((bits for word, bits in C_INTEGER_BITS.items() if word in words), 0)
        is_unsigned = "unsigned" in words or "size_t" in words
    if not bits:
        return None
    half = 1 << (bits - 1)
    return range(2 * half) if is_unsigned else range(-half, half)


def holds_fractions(literal: Literal, types: str, language: str) -> bool:
    """Whether a number with decimals can stand in this place. `types` has the words of its declaration."""
    if literal.is_truth:
        return False
    if literal.is_real:
        return bool(REAL_TYPE.search(types)) or whole_range(types) is None
    if literal.suffix or whole_range(types):
        return False
    return bool(REAL_TYPE.search(types)) or (language == "python" and "(" not in types)


def spelled(value: float, literal: Literal, types: str) -> str:
    """The value in the style of the literal that it replaces. Raises InputError if its type cannot hold it."""
    if literal.is_truth:
        if value not in (0, 1):
            raise InputError(f"{value:g} cannot take the place of {literal.text}, since it is neither 0 nor 1")
        return str(bool(value)) if literal.text.istitle() else str(bool(value)).lower()
    if value % 1:
        return number_text(value)
    suffix = "unsigned long" if re.fullmatch("l*ul*", literal.suffix.lower()) else literal.suffix
    for allowed in (whole_range(suffix), None if REAL_TYPE.search(types) else whole_range(types)):
        if allowed and int(value) not in allowed:
            raise InputError(f"{int(value)} does not fit its type, which holds {allowed[0]} to {allowed[-1]}")
    return f"{int(value)}.0" if literal.is_real else str(int(value))
