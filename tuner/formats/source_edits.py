"""Writing weights into a user's source file: only the numbers between two marker comments change.

The file is handled as bytes read as Latin-1, so that its encoding and its line ends stay as they are.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from plytune.engines.base.precision import number_text
from plytune.engines.core.errors import InputError, error_prefix, log, shorten, unknown_name
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.support.files import drafting, read_bytes

MAX_SOURCE_BYTES = 32 << 20
SUFFIXES = (".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".inc", ".rs", ".py")
PHASE_WORDS = (("early", "mg"), ("late", "eg"))
STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
C_COMMENT = re.compile(r"""(?P<comment>//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z))|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)'""")
PYTHON_COMMENT = re.compile(rf"""(?P<comment>#[^\r\n]*+)|(?P<long>\"\"\"|\'\'\')(?s:.*?)(?:(?P=long)|\Z)|{STRING}""")
MARKER = re.compile(r"[/*#!\s]*+plytune[\s:]*+(begin|end)\b[ \t:]*+([^\r\n]*?)[\s*/]*$", re.IGNORECASE)
DIGITS = r"[0-9](?:_?[0-9])*+(?:\.(?:_?[0-9])*+)?(?:[eE][-+]?[0-9]++)?|\.[0-9]++"
NUMBER = rf"(?P<number>(?<![\w.])[-+]?(?P<digits>{DIGITS}))(?P<suffix>\w*+)"
TOKEN = re.compile(rf"(?P<name>{STRING}|[A-Za-z_]\w*+)|{NUMBER}|(?P<open>[(\[{{])|(?P<close>[)\]}}])")
# Between a name and its value: a type or sizes and then =, or a colon, a comma, a bracket or a space.
ASSIGNS = re.compile(r"(?::[^=\n,]{1,200}|(?:\s*+\[[^\]\n]{0,200}\])*+|\])\s*+=(?!=)\s*+|\s*+[:,({]\s*+|[ \t]++")
VALUE = re.compile(rf"(?:[\w:.]*+\(\s*+)?{NUMBER}")
TRUTH = re.compile(r"(?P<number>[Tt]rue|[Ff]alse)\b")  # for a check option
Values = Sequence[float]


class Edit(NamedTuple):
    literal: re.Match[str]
    value: float


def write_into(path: Path, file: WeightsFile) -> int:
    """Replace the marked numbers, and return how many there are. On any fault the file is left as it is."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"{path} must be a C, C++, Rust or Python source, with one of the suffixes {' '.join(SUFFIXES)}"
        )
    source = read_bytes(path, MAX_SOURCE_BYTES).decode("latin-1")
    with error_prefix(f"{path}: "):
        edited, count = edited_source(source, file, is_python=path.suffix.lower() == ".py")
    try:
        with drafting(target := path.resolve()) as draft:
            draft.write_bytes(edited.encode("latin-1"))
            draft.chmod(target.stat().st_mode)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return count


def edited_source(source: str, file: WeightsFile, is_python: bool) -> tuple[str, int]:
    comments = PYTHON_COMMENT if is_python else C_COMMENT
    code = comments.sub(lambda found: " " * len(found[0]) if found["comment"] else found[0], source)
    values, edits, used = _values_by_name(file), list[Edit](), set[str]()
    for begin, end, listed in _regions(source, comments):
        with error_prefix(f"line {source.count(chr(10), 0, begin) + 1}: "):
            named = {} if listed else _by_names(code, begin, end, values, _key(file.game.label))
            names = list(named) or _listed_names(listed, file, values)
            edits += [edit for own in named.values() for edit in own] or _in_order(code, begin, end, names, values)
        used |= {name.removesuffix(word) for name in names for words in PHASE_WORDS for word in words} | set(names)
    if missing := [name for name in _own_names(file) if _key(name) not in used]:
        log.warning(
            "These weights have no place between the markers, and are not written: %s", shorten(", ".join(missing), 400)
        )
    if rounded := sum(_is_whole(edit.literal) and edit.value % 1 != 0 for edit in edits):
        log.warning("%s of the values are rounded, since the source has whole numbers in their places.", f"{rounded:,}")
    parts, done = [], 0
    for edit in sorted(edits, key=lambda edit: edit.literal.start("number")):
        parts += [source[done : edit.literal.start("number")], _spelled(edit)]
        done = edit.literal.end("number")
    return "".join([*parts, source[done:]]), len(edits)


def _key(name: str) -> str:
    """A name as it is compared: king_value, KING_VALUE and "King Value" are the same."""
    return re.sub(r"[^a-z0-9\x80-\U0010ffff]", "", name.lower())


def _own_names(file: WeightsFile) -> list[str]:
    optional = {term.name for term in file.game.terms if term.optional}
    return [*(name for name, value in file.weights.items() if value or name not in optional), *file.tables]


def _values_by_name(file: WeightsFile) -> dict[str, Values]:
    found: dict[str, Values] = {}
    for table in file.game.tables:
        found[_key(table.name)] = both = file.tables.get(table.name) or [0] * table.size * table.phases
        for phase, words in enumerate(PHASE_WORDS if table.phases == 2 else ()):
            for word in words:
                found[_key(table.name) + word] = both[phase::2]
    weights = {_key(name): [value] for name, value in file.weights.items()}
    if len(weights) < len(file.weights):
        raise InputError(
            "two of the weights have names that differ only in signs or spaces, so they cannot be told apart"
        )
    return found | weights


def _regions(source: str, comments: re.Pattern[str]) -> Iterator[tuple[int, int, str]]:
    """Where each marked part begins and ends, and the names that its first marker lists."""
    markers = [
        (one, found) for one in comments.finditer(source) if one["comment"] and (found := MARKER.match(one[0][:2000]))
    ]
    words = [found[1].lower() for _, found in markers]
    if not words or words != ["begin", "end"] * (len(words) // 2):
        raise InputError(
            'it needs a comment "plytune begin" before the numbers and a comment "plytune end" after them'
            + f", but its markers are: {shorten(', '.join(words))}" * bool(words)
        )
    for (first, found), (last, _) in zip(markers[0::2], markers[1::2], strict=True):
        yield first.end(), last.start(), found[2]


def _by_names(code: str, begin: int, end: int, values: Mapping[str, Values], prefix: str) -> dict[str, list[Edit]]:
    """The edits of each weight or table whose name stands before its numbers."""
    edits: dict[str, list[Edit]] = {}
    while token := TOKEN.search(code, begin, end):
        begin, key = token.end(), _key(token["name"] or "")
        key = key if key in values else key.removeprefix(prefix)
        if key in values and (assigned := ASSIGNS.match(code, begin, end)):
            if len(values[key]) > 1:
                found = _bracketed(code, assigned.end() - assigned[0].rstrip().endswith(("(", "{")), end)
                _check_count(found, values[key], token["name"])
            else:
                found = list(filter(None, [kind.match(code, assigned.end(), end) for kind in (VALUE, TRUTH)]))
            if found:
                edits.setdefault(key, []).extend(map(Edit, found, values[key]))
                begin = found[-1].end()
    return edits


def _bracketed(code: str, begin: int, end: int) -> list[re.Match[str]]:
    """The numbers within the next brackets."""
    depth, numbers = 0, []
    for token in TOKEN.finditer(code, begin, end):
        depth += bool(token["open"]) - bool(token["close"])
        if token["number"] and depth:
            numbers.append(token)
        elif depth <= 0 and not token["name"]:
            break
    return numbers


def _listed_names(listed: str, file: WeightsFile, values: Mapping[str, Values]) -> list[str]:
    """The names after a marker, between commas, where a..b is a run of weights. With none, it is all the weights."""
    names, order = [], list(map(_key, file.weights))
    for part in filter(str.strip, listed.split(",")):
        for name in (ends := part.split("..", 1)):
            if _key(name) not in (values if len(ends) == 1 else order):
                raise unknown_name("weight or table", name.strip(), _own_names(file))
        names += order[order.index(_key(ends[0])) : order.index(_key(ends[1])) + 1] if ends[1:] else [_key(part)]
    return names or list(map(_key, _own_names(file)))


def _in_order(code: str, begin: int, end: int, names: list[str], values: Mapping[str, Values]) -> list[Edit]:
    """The edits of a part that has just these values. Numbers before an = on their line belong to a declaration."""
    declared = re.compile(r"[^\n=;]{0,200}(?:;[^\n=]{0,20}\][^\n=;]{0,20})*=")
    numbers = [
        one for one in TOKEN.finditer(code, begin, end) if one["number"] and not declared.match(code, one.end(), end)
    ]
    wanted = [value for name in names for value in values[name]]
    _check_count(numbers, wanted, "the marked part")
    return list(map(Edit, numbers, wanted))


def _check_count(found: Sequence[object], wanted: Values, what: str) -> None:
    if len(found) != len(wanted):
        raise InputError(
            f"{shorten(what, 60)} has {len(found):,} numbers, but there are {len(wanted):,} values for it. Name each "
            'weight before its number, or after the marker, as in "plytune begin pawn, knight"'
        )


def _is_whole(literal: re.Match[str]) -> bool:
    return literal.re is TRUTH or not (
        set(".eE") & set(literal["digits"]) or literal["suffix"].lstrip("_").lower().startswith("f")
    )


def _spelled(edit: Edit) -> str:
    """The value in the kind of the number that it replaces, so that the source's types stay."""
    if edit.literal.re is TRUTH:
        if edit.value not in (0, 1):
            raise InputError(f"{edit.value:g} cannot take the place of {edit.literal[0]}, since it is neither 0 nor 1")
        return str(bool(edit.value)) if edit.literal[0].istitle() else str(bool(edit.value)).lower()
    if not re.fullmatch(r"_?(?:[ulf]{0,3}|[iuf](?:8|16|32|64|128|size))", edit.literal["suffix"], re.IGNORECASE):
        raise InputError(f"{shorten(edit.literal[0], 40)} is not a decimal number, so it is not replaced")
    return str(round(edit.value)) if _is_whole(edit.literal) else number_text(float(edit.value))
