"""The marked parts of a C, C++, Rust or Python source, as tokens that are nested by their brackets."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from plytune.engines.support.errors import InputError, shorten

MAX_NESTING = 50
MARKER = re.compile(r"[/*#!\s]*+plytune[\s:]*+(begin|end)\b[ \t:]*+([^\r\n]*?)[\s*/]*$", re.IGNORECASE)
LINE_END = re.compile(r"\r\n?|\n")

QUOTED = r'"(?:[^"\\\r\n]|\\(?:\r\n|.))*+"?'
CHARACTER = r"'(?:[^'\\\r\n]|\\[^\r\n][^'\r\n]{0,8})'"
DEAD_CODE = r"\#[ \t]*+if[ \t]++0[ \t]*+(?=[\r\n/]).*?(?=\#[ \t]*+(?:else|elif|endif)|\Z)"
NESTED_COMMENT = r"/\*(?:/\*.*?(?:\*/|\Z)|.)*?(?:\*/|\Z)"
WORD = r"[^\W\d]\w*+"
TYPED_WORD = rf"{WORD}(?:<(?:[\w\s:,*&]|<[\w\s:,*&]{{0,200}}+>){{1,200}}+>)?"  # as in array<int, 64>


def _token_pattern(comment: str, string: str, word: str) -> re.Pattern[str]:
    kinds = {
        "comment": comment,
        "string": string,
        "newline": LINE_END.pattern,
        "space": r"[ \t\f]++|\\(?:\r\n?|\n)",
        "number": r"\.?[0-9](?:[eE][-+][0-9]|'[0-9]|\.(?![.])|\w)*+",
        "word": word,
        "sign": r"::|->|=>|\+\+|--|<<=|>>=|[-+*/%&|^<>=!:]=|.",
    }
    return re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items()), re.DOTALL)


TOKENS = {
    "c": _token_pattern(
        rf"//(?:\\\r?\n|[^\r\n])*+|/\*.*?(?:\*/|\Z)|{DEAD_CODE}",
        rf'R"(?P<fence>\w{{0,16}})\(.*?(?:\)(?P=fence)"|\Z)|{QUOTED}|{CHARACTER}',
        TYPED_WORD,
    ),
    "rust": _token_pattern(
        rf"//[^\r\n]*+|{NESTED_COMMENT}",
        rf'r(?P<fence>\#*+)".*?(?:"(?P=fence)|\Z)|"(?:[^"\\]|\\.)*+"?|{CHARACTER}',
        TYPED_WORD,
    ),
    "python": _token_pattern(
        r"\#[^\r\n]*+",
        rf"""(?P<fence>"{{3}}|'{{3}})(?:\\.|.)*?(?:(?P=fence)|\Z)|{QUOTED}|'(?:[^'\\\r\n]|\\.)*+'?""",
        WORD,
    ),
}


class Token(NamedTuple):
    kind: str
    text: str
    begin: int
    line: int


@dataclass
class Group:
    """A pair of brackets with what they hold. Its `text` is the opening one."""

    text: str
    line: int
    nodes: list["Node"] = field(default_factory=list)
    kind: str = "group"


Node = Token | Group


class Part(NamedTuple):
    """What lies between two markers. `listed` is the text after the first."""

    line: int
    listed: str
    nodes: list[Node]


def marked_parts(source: str, language: str) -> list[Part]:
    markers: list[str] = []
    parts: list[tuple[int, str, list[Token]]] = []
    for token in _tokens(source, language):
        if token.kind != "comment":
            if markers and markers[-1] == "begin":
                parts[-1][2].append(token)
        elif marker := MARKER.match(token.text[:2000]):
            markers.append(marker[1].lower())
            if markers[-1] == "begin":
                parts.append((token.line, marker[2], []))
    if not markers or markers != ["begin", "end"] * (len(markers) // 2):
        found = f", but its markers are: {shorten(', '.join(markers))}" if markers else ""
        raise InputError(
            f'it needs a comment "plytune begin" before the numbers and a comment "plytune end" after them{found}'
        )
    return [Part(line, listed, _nested(tokens, language)) for line, listed, tokens in parts]


def leaves(nodes: Sequence[Node]) -> Iterator[Token]:
    for node in nodes:
        if isinstance(node, Group):
            yield from leaves(node.nodes)
        else:
            yield node


def split(nodes: Sequence[Node], separators: Container[str]) -> list[list[Node]]:
    """The runs of nodes between separators, without empty ones."""
    runs: list[list[Node]] = [[]]
    for node in nodes:
        if node.text in separators:
            runs.append([])
        else:
            runs[-1].append(node)
    return [run for run in runs if run]


def _tokens(source: str, language: str) -> Iterator[Token]:
    line = 1
    for found in TOKENS[language].finditer(source):
        kind = str(found.lastgroup)
        if kind != "space":
            yield Token(kind, found[0], found.start(), line)
        if kind not in ("number", "sign"):
            line += len(LINE_END.findall(found[0]))


def _nested(tokens: list[Token], language: str) -> list[Node]:
    """Nest tokens by their brackets. A line end that closes a statement becomes a semicolon."""
    groups = [Group("", 0)]
    in_directive = False
    for token in tokens:
        nodes = groups[-1].nodes
        end_of_statement = token._replace(kind="sign", text=";")
        if token.kind == "newline":
            if in_directive or (language == "python" and len(groups) == 1):
                nodes.append(end_of_statement)
            in_directive = False
        elif token.text == "#" and language == "c" and not in_directive:
            nodes += [end_of_statement, token]
            in_directive = True
        elif token.text in ("(", "[", "{"):
            if len(groups) > MAX_NESTING:
                raise InputError(f"line {token.line}: brackets are nested more than {MAX_NESTING} deep")
            groups.append(Group(token.text, token.line))
            nodes.append(groups[-1])
        elif token.text not in (")", "]", "}"):
            nodes.append(token)
        elif len(groups) > 1:
            groups.pop()
        else:  # its bracket was opened before the marker
            nodes.append(end_of_statement)
    return groups[0].nodes
