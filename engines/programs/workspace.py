"""Where an outside agent runs, and with what environment. This guards against accidents, and is no sandbox."""

import os
import shutil
import site
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from plytune.engines.support.cache import cache_root

MAX_COPIED_FILES, MAX_COPIED_BYTES = 1000, 64 << 20
# What a program needs to find its interpreter and libraries, and to read and write text.
KEPT_VARIABLES = ("PATH", "LANG", "TZ", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONPATH", "JAVA_HOME", "CLASSPATH")
KEPT_PREFIXES = ("LC_", "NUMBA_")
KEPT_SUFFIX = "_NUM_THREADS"


class Home(NamedTuple):
    """The folder in which an agent's files lie."""

    folder: str = ""  # empty if it needs none
    is_own: bool = False  # whether it has the folder to itself, and so may write there


class Supplies(NamedTuple):
    """What a protocol adds to an agent's workspace."""

    variables: Mapping[str, str]
    files: Mapping[str, bytes]  # by their names in the temporary folder


NO_HOME, NO_SUPPLIES = Home(), Supplies({}, {})


class Workspace:
    """An agent's surroundings for one game. It starts in its home if that is its own, and otherwise in a copy."""

    def __init__(self, home: Home, supplies: Supplies = NO_SUPPLIES) -> None:
        self._temporary = TemporaryDirectory(prefix="plytune-agent-", ignore_cleanup_errors=True)
        self._home, root = home, Path(self._temporary.name)
        self.temporary = str(root)
        self.environment = small_environment(self.temporary) | dict(supplies.variables)
        for name, content in supplies.files.items():
            (root / name).write_bytes(content)
        self.folder = Path(home.folder) if home.is_own else root / "agent"
        if not home.is_own:
            self.folder.mkdir()
            if home.folder:
                _copy(Path(home.folder), self.folder)

    def path_of(self, word: str) -> str:
        """A word of the agent's command, which leads to the copy if it names a file that was copied."""
        if self._home.folder and Path(word).is_relative_to(self._home.folder):
            copy = self.folder / Path(word).relative_to(self._home.folder)
            if os.path.exists(copy):  # noqa: PTH110  (a word may be too long for a path)
                return str(copy)
        return word

    def close(self) -> None:
        self._temporary.cleanup()


def small_environment(temporary: str) -> dict[str, str]:
    """An environment without the user's own variables, whose home and temporary folder are both `temporary`."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name in KEPT_VARIABLES or name.startswith(KEPT_PREFIXES) or name.endswith(KEPT_SUFFIX)
    }
    below_real_home = {"PYTHONUSERBASE": site.getuserbase(), "PLYTUNE_CACHE": str(cache_root())}
    return kept | below_real_home | {"HOME": temporary, "TMPDIR": temporary}


def home_folder(command: Sequence[str]) -> Path | None:
    """The folder of the first file in an agent's command, passing over an interpreter. Files have full paths."""
    program = Path(command[0])
    is_python = program.name.startswith("python") and program.suffix != ".py"
    is_installed = str(program.parent) in os.get_exec_path()
    for word in command[1:] if is_python or is_installed else command:
        if os.path.isabs(word) and os.path.exists(word):  # noqa: PTH110, PTH117
            return Path(word) if Path(word).is_dir() else Path(word).parent
    return None


def is_result_folder(folder: Path) -> bool:
    """Whether one of our commands wrote this folder."""
    return any(os.path.isfile(folder / store) for store in ("run.sqlite", "contest.sqlite"))  # noqa: PTH113


def files_to_copy(folder: Path) -> tuple[list[Path], Path | None]:
    """The files of a shared folder that an agent's copy gets, and the first that the limits leave out."""
    chosen: list[Path] = []
    room, left_out = MAX_COPIED_BYTES, None
    for count, (size, file) in enumerate(_nearest_files(folder)):
        if count == MAX_COPIED_FILES:
            return chosen, left_out or file
        if size <= room:
            chosen.append(file)
            room -= size
        else:
            left_out = left_out or file
    return chosen, left_out


def _nearest_files(top: Path) -> Iterator[tuple[int, Path]]:
    """The files below a folder with their sizes: a level at a time, and the small ones of each folder first."""
    waiting = deque([top])
    for _ in range(MAX_COPIED_FILES):  # links can make the folders endless
        if not waiting:
            return
        files = []
        with suppress(OSError):  # the agent could not have read it either
            for path in sorted(waiting.popleft().iterdir()):
                with suppress(OSError):
                    if _is_skipped(path):
                        continue
                    if path.is_dir():
                        waiting.append(path)
                    elif path.is_file():
                        files.append((path.stat().st_size, path))
        yield from sorted(files)


def _is_skipped(path: Path) -> bool:
    """Whether this is no part of any agent. Copying a store that we have open would also drop our lock on it."""
    is_hidden = path.name.startswith(".") or path.name == "__pycache__"
    return is_hidden or is_result_folder(path) or (path / "pyvenv.cfg").exists()


def _copy(folder: Path, target: Path) -> None:
    for file in files_to_copy(folder)[0]:
        copy = target / file.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError, PermissionError):  # it is gone, or the agent could not have read it either
            shutil.copy(file, copy)
