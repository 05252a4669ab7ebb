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


class GrowingOutput:
    """An output that is written a piece at a time. At every moment, the list of what was written has its content."""

    def __init__(self, path: Path) -> None:
        self.path, self.size = path, 0
        self._hash = sha256()
        self._stamp: tuple[int, int] | None = None  # of the file as we left it

    @property
    def is_as_left(self) -> bool:
        """If not, as at first, it must be taken up before anything is added."""
        return self._stamp is not None and self._stamp == _stamp(self.path)

    def take_up(self) -> bytes:
        """Go on from the file's content, and return that. An edited file is set aside, as always."""
        _keep_if_edited(self.path)
        data = self.path.read_bytes() if self.path.is_file() else b""
        self.size, self._hash, self._stamp = len(data), sha256(data), _stamp(self.path)
        return data

    def clear(self) -> None:
        remove_output(self.path)
        self.take_up()

    def append(self, text: str) -> None:
        data, ending = text.encode(), f"  {self.path.name}"
        before = self._hash.hexdigest()
        self._hash.update(data)
        others = [line for line in _written(self.path.parent) if not line.endswith(ending)]
        lines = [*others, before + ending, self._hash.hexdigest() + ending]  # a kill may leave either version
        write_whole(self.path.with_name(WRITTEN), "".join(f"{line}\n" for line in lines))
        with self.path.open("ab") as file:
            file.write(data)
        self.size, self._stamp = self.size + len(data), _stamp(self.path)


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


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns


def _line(path: Path, data: bytes) -> str:
    return f"{sha256(data).hexdigest()}  {path.name}"


def _written(folder: Path) -> list[str]:
    try:
        return (folder / WRITTEN).read_text("utf-8", "replace").splitlines()
    except FileNotFoundError:
        return []
