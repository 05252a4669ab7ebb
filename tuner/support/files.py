"""Reading text in the encodings that people save it in, and writing files atomically."""

import io
import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import webencodings

from plytune.engines.support.errors import InputError, error_prefix, shorten, unknown_name

AnyPath = str | os.PathLike[str]
MAX_FILE_BYTES = 1 << 20
MAX_CONFIG_BYTES = 32 << 20  # room for the most weights that a fit may write
MAX_TABLES_BYTES = 96 << 20  # of a weights file with tables: room for the most entries that a game may have
PROGRAM_MARKS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\0", b"MZx\0")  # Linux, macOS, Windows
PLOT_FORMATS = ("png", "svg", "pdf")
MAX_BOOK_BYTES = 32 << 20  # of a book's text that is read in one piece
JSON_START = re.compile(r"\s*+(?:\[|(?:(?://|#|```).*+\s*+)*+\{)")


def path_text(name: str, value: object) -> str:
    """A path argument of the Python API, as text."""
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{name} is {shorten(repr(value), 60)}, but must be a path, or the Result of a run")
    return str(os.fspath(value))


def plot_format(name: str) -> str:
    if name.lower() not in PLOT_FORMATS:
        raise unknown_name("format of plots", name, PLOT_FORMATS)
    return name.lower()


def read_text(path: Path, limit: int = MAX_FILE_BYTES, errors: str = "strict") -> str:
    """A file's text, as `decoded` gives it."""
    return decoded(read_bytes(path, limit), path, errors)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if data.startswith(PROGRAM_MARKS):
        raise InputError(f"{path} is a program, not a text file")
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit >> 20} MB")
    return data


def decoded(data: bytes, path: Path | str, errors: str = "strict") -> str:
    """Text as a browser reads it: UTF-8 unless a byte order mark says otherwise, with any line endings.

    `errors` may be "replace" for a file in which only ASCII has a meaning, such as PDN.
    """
    try:
        return io.StringIO(webencodings.decode(data, "utf-8", errors)[0], newline=None).read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def read_json_object(path: Path, limit: int = MAX_FILE_BYTES) -> dict[str, Any]:
    text = read_text(path, limit)
    with error_prefix(f"{path}: "):
        return json_object(text)


def is_meant_as_json(text: str) -> bool:
    """Whether a text begins as JSON does. It may follow a comment or a Markdown fence, and is then invalid JSON."""
    return JSON_START.match(text) is not None


def json_object(text: str, keep_case: bool = False) -> dict[str, Any]:
    """Parse a JSON object, with its top-level keys in lower case. Deeper keys may be a user's names, and are kept."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, times in Counter(key.lower() for key, _ in pairs).items():
            if times > 1:
                raise ValueError(f"{key!r} is given twice")
        return dict(pairs)

    try:
        content = json.loads(text, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from None
    if not isinstance(content, dict):
        raise InputError("it must hold a JSON object, in braces")
    return content if keep_case else lower_keys(content)


def lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A temporary path to write, which replaces `path` in one step if the context ends without an error."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        _remove(draft)  # a killed process may have had the same id
        yield draft
        draft.replace(path)
    finally:
        _remove(draft)


def _remove(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft)
    else:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes) -> None:
    """Write a file atomically: a reader, or a crash, sees the old file or the new one and never a part."""
    with drafting(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def remove_stale_drafts(folder: Path) -> None:
    """Delete the temporary files of processes that were killed while `drafting`."""
    for draft in list(folder.rglob(".*.tmp")):
        if writer := re.fullmatch(r".+\.([0-9]{1,9})\.tmp", draft.name):
            try:
                os.kill(int(writer[1]), 0)
            except OSError:
                _remove(draft)


def write_new(path: Path, content: str, replace: bool = False) -> None:
    """Write a file that the user has named."""
    with writing_new(path, replace) as file:
        file.write(content)


@contextmanager
def writing_new(path: Path, replace: bool = False) -> Iterator[TextIO]:
    """Open a file that the user has named. It appears whole, if the context ends without an error."""
    if path.exists() and not replace:
        raise InputError(f"{path} already exists. Choose another name, or replace it with --force.")
    try:
        with drafting(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def json_text(content: object) -> str:
    return json.dumps(content, indent=2) + "\n"


def printable(text: str) -> str:
    """The text on one line, without control characters or any that a file could not hold."""
    unprintable = {letter: " " if letter.isspace() else "?" for letter in set(text) if not letter.isprintable()}
    return text.rstrip().translate(str.maketrans(unprintable))
