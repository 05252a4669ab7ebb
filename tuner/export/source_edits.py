"""Writing weights into a user's source file: only numbers between two marker comments change, and a copy is kept.

Bytes that are not UTF-8 pass through as they are, and so do the line ends.
"""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from plytune.engines.evaluation.precision import MAX_ROUNDING_ERROR, number_text
from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.support.errors import InputError, error_prefix, log, shorten
from plytune.engines.support.wording import counted
from plytune.tuner.export.source_numbers import Literal, holds_fractions, spelled
from plytune.tuner.export.source_places import Place, PlaceFinder
from plytune.tuner.export.source_weights import Targets
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.support.files import drafting, read_bytes

MAX_SOURCE_BYTES = 32 << 20
C_SUFFIXES = (".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".inc")
LANGUAGES = dict.fromkeys(C_SUFFIXES, "c") | {".rs": "rust", ".py": "python"}


class Edit(NamedTuple):
    name: str
    literal: Literal
    text: str
    exact: float  # the value before any rounding

    @property
    def is_change(self) -> bool:
        return self.text != self.literal.text

    @property
    def is_rounded(self) -> bool:
        return self.literal._replace(text=self.text).value != self.exact


def write_into(path: Path, file: WeightsFile, starts: NamedWeights) -> str:
    """Replace the marked numbers, and return a list of the changes. On any fault the file is left as it is."""
    language = LANGUAGES.get(path.suffix.lower())
    if not language:
        raise InputError(
            f"{path} must be a C, C++, Rust or Python source, with one of the suffixes {' '.join(LANGUAGES)}"
        )
    source = _read(path)
    with error_prefix(f"{path} is left as it is: "):
        edited, edits = edited_source(source, language, file, starts, lambda: map(_read, _copies(path).values()))
    changes = [edit for edit in edits if edit.is_change]
    if not changes:
        return f"{path} already has these weights, in {counted(len(edits), 'number')}.\n"
    try:
        target = path.resolve()
        with drafting(target) as draft:
            draft.write_bytes(edited.encode("utf-8", "surrogateescape"))
            shutil.copymode(target, draft)
            copy = _keep_copy(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    summary = f"Wrote {counted(len(edits), 'number')} into {path}, and {len(changes):,} changed."
    return "".join([*_change_lines(path, changes), f"{summary} The old file is {copy}.\n"])


def edited_source(
    source: str, language: str, file: WeightsFile, starts: NamedWeights, copies: Callable[[], Iterable[str]] = tuple
) -> tuple[str, list[Edit]]:
    """The new text and its edits. `starts` has the known start values, and `copies` gives earlier texts."""
    targets = Targets(file, starts)
    places = PlaceFinder(source, language, targets, copies).places()
    largest = max(map(abs, chain(file.weights.values(), *file.tables.values())), default=0)
    spans = {term.name: term.max - term.min for term in file.game.evaluation.terms}
    edits: list[Edit] = []
    for place in places:
        edits += _edits(place, language, scale=min(largest, spans.get(place.target.name) or largest))
    edits.sort(key=lambda edit: edit.literal.begin)
    _warn_of_absent_weights(targets, places)
    parts, done = [], 0
    for edit in edits:
        if edit.is_change:
            parts += [source[done : edit.literal.begin], edit.text]
            done = edit.literal.end
    return "".join([*parts, source[done:]]), edits


def _edits(place: Place, language: str, scale: float) -> Iterator[Edit]:
    """The edit of each number in a place. Rounding to a whole number must be small beside the value or `scale`."""
    name = place.target.name
    for literal, types, exact in zip(place.literals, place.types, place.target.values, strict=True):
        with error_prefix(f"line {literal.line}: {name}: "):
            if isinstance(exact, str):
                raise InputError(f"its value is the choice {shorten(exact, 40)!r}, which is no number")
            value = exact if literal.is_truth or holds_fractions(literal, types, language) else round(exact)
            if abs(value - exact) > MAX_ROUNDING_ERROR * max(abs(exact), scale):
                raise InputError(
                    f"{exact:g} would become {value}, since the source has a whole number here. "
                    "Give it a real type and a decimal point, or tune it in a smaller unit"
                )
            yield Edit(name, literal, literal.text if value == literal.value else spelled(value, literal, types), exact)


def _warn_of_absent_weights(targets: Targets, places: Sequence[Place]) -> None:
    """Warn of changed weights that the marked parts do not name. That is no fault: they may belong in another file."""
    placed = {member for place in places for member in place.target.members}
    changed = [target for target in targets.exported if target.values != target.starts]
    absent = [member for target in changed for member in sorted(target.members - placed)]
    if absent:
        names = shorten(", ".join(absent), 400)
        log.warning("These weights have no place between the markers, and are not written: %s", names)


def _change_lines(path: Path, changes: Sequence[Edit]) -> Iterator[str]:
    """One line for each weight, and for each line of a table."""
    for (line, name), group in groupby(changes, lambda edit: (edit.literal.line, edit.name)):
        edits = list(group)
        old = ", ".join(edit.literal.text for edit in edits)
        new = ", ".join(edit.text for edit in edits)
        exact = ", ".join(number_text(edit.exact) for edit in edits)
        rounding = f" (rounded from {exact})" if any(edit.is_rounded for edit in edits) else ""
        yield f"{path}:{line}: {name}: {old} -> {new}{rounding}\n"


def _read(path: Path) -> str:
    return read_bytes(path, MAX_SOURCE_BYTES).decode("utf-8", "surrogateescape")


def _copies(path: Path) -> dict[int, Path]:
    """The copies that earlier exports kept, by their numbers."""
    pattern = re.compile(rf"{re.escape(path.name)}\.([0-9]+)\.bak")
    matches = (pattern.fullmatch(other.name) for other in path.parent.iterdir())
    return {int(match[1]): path.with_name(match[0]) for match in matches if match}


def _keep_copy(path: Path) -> Path:
    copy = path.with_name(f"{path.name}.{max(_copies(path), default=0) + 1}.bak")
    copy.touch(0o600, exist_ok=False)
    shutil.copy2(path, copy)
    return copy
