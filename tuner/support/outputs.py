"""Writing the files of an output folder again without losing a user's edits to them.

Each directory has a list of all that plytune has written into it. A file with any other content is someone's work.
"""

from hashlib import sha256
from itertools import count
from pathlib import Path

from plytune.engines.support.errors import log
from plytune.tuner.support.files import write_whole

WRITTEN = ".written"  # a line for each version of each file: its hash, and its name


def write_output(path: Path, content: str | bytes) -> None:
    data = content.encode() if isinstance(content, str) else content
    is_current = path.is_file() and path.read_bytes() == data
    if not is_current:
        _keep_if_edited(path)
    line = _line(path, data)
    if line not in _written(path.parent):
        with (path.parent / WRITTEN).open("a", encoding="utf-8") as file:  # first, so that a kill leaves it listed
            file.write(f"{line}\n")
    if not is_current:
        write_whole(path, data)


def remove_output(path: Path) -> None:
    _keep_if_edited(path)
    path.unlink(missing_ok=True)


def is_as_written(path: Path) -> bool:
    return _line(path, path.read_bytes()) in _written(path.parent)


def unused_path(path: Path) -> Path:
    """The path itself if nothing is there, or else with the first number that is free, as in notes-2.txt."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(choice for choice in numbered if not choice.exists()) if path.exists() else path


def _keep_if_edited(path: Path) -> None:
    if not path.is_file() or is_as_written(path):
        return
    if any(line.endswith(f"  {path.name}") for line in _written(path.parent)):
        kept = path.rename(unused_path(path.with_stem(f"{path.stem}-edited")))
        log.warning("%s was edited, and plytune writes its own. The edited file is now %s.", path, kept)
    else:  # nothing tells who wrote it
        kept = path.rename(unused_path(path.with_stem(f"{path.stem}-earlier")))
        log.info("%s is kept as %s, in case it has edits of yours.", path, kept.name)


def _line(path: Path, data: bytes) -> str:
    return f"{sha256(data).hexdigest()}  {path.name}"


def _written(folder: Path) -> list[str]:
    try:
        return (folder / WRITTEN).read_text("utf-8", "replace").splitlines()
    except FileNotFoundError:
        return []
