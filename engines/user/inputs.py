"""The files that a config names. They are read once, travel with it, and are copied into its run folder."""

import ast
import os
import shlex
import shutil
from collections.abc import Iterable, Iterator
from hashlib import file_digest, sha256
from pathlib import Path, PurePosixPath

from plytune.engines.support.errors import InputError, shorten
from plytune.engines.user.code import Files, write_copies

FOLDER = "inputs"
MAX_BYTES = 256 << 20  # in all
MAX_FILES = 1000


class Inputs:
    """Collects a config's files. Methods take a config key and its path, and return the path for the saved config."""

    def __init__(self, base: Path) -> None:
        """Relative paths start from `base`."""
        self._base = base.absolute()
        self.files: dict[str, bytes] = {}  # by their paths in a run folder
        self.origins: dict[str, str] = {}
        self.programs: dict[str, str] = {}  # the hashes of commands' files, which are not copied

    def path_of(self, path: str) -> Path:
        return self._base / with_home(path)

    def file(self, key: str, path: str, name: str | None = None) -> str:
        """Add a file. `name` is the path of its copy, by default the file's name."""
        if path in self.files:
            return path
        saved = f"{FOLDER}/{name or Path(path).name}"
        content = self.read(key, path)
        if self.files.setdefault(saved, content) != content:
            raise InputError(f"{key}: the config names two different files that are both called {Path(path).name}")
        if len(self.files) > MAX_FILES or sum(map(len, self.files.values())) > MAX_BYTES:
            raise InputError(f"{key}: a config may bring at most {MAX_FILES:,} files, of {MAX_BYTES >> 20} MB in all")
        self.origins[saved] = os.path.normpath(self.path_of(path))
        return saved

    def read(self, key: str, path: str) -> bytes:
        """The content of a file, without adding it."""
        source = self.path_of(path)
        try:
            if source.stat().st_size <= MAX_BYTES and source.is_file():
                return source.read_bytes()
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise InputError(f"{key}: cannot read {shorten(str(source))}: {reason}") from None
        raise InputError(f"{key}: {source} must be a file of at most {MAX_BYTES >> 20} MB")

    def code(self, key: str, path: str) -> str:
        """Add a Python file, with the modules and packages beside it that it imports."""
        if path in self.files:
            return path
        main = self.file(key, path)
        home = Path(self.origins[main]).parent
        waiting = [main]
        while waiting:
            for module in imported_modules(self.files[waiting.pop()]):
                for source in (*home.glob(f"{module}.py"), *sorted(home.glob(f"{module}/**/*.py"))):
                    name = source.relative_to(home).as_posix()
                    if f"{FOLDER}/{name}" not in self.files:
                        waiting.append(self.file(key, str(source), name))
        return main

    def data(self, key: str, path: str, code: str) -> str:
        """Add a data file, at the same place relative to the Python file `code` that reads it."""
        if path in self.files:
            return path
        home = os.path.normpath(self.path_of(code).parent)
        source = Path(os.path.normpath(self.path_of(path)))
        if not source.is_relative_to(home):
            raise InputError(f"{key}: {path} must lie in the folder of {code}, or below it")
        return self.file(key, path, source.relative_to(home).as_posix())

    def folder(self, key: str, path: str) -> str:
        folder = self.path_of(path)
        if not folder.is_dir():
            raise InputError(f"{key}: there is no folder {folder}. A command's files must stay where they are.")
        return os.path.normpath(folder)

    def command(self, key: str, words: str | tuple[str, ...], folder: str) -> tuple[str, ...]:
        """The command, with full paths for its program and for each argument that is a file in `folder`."""
        try:
            program, *arguments = shlex.split(words) if isinstance(words, str) else words
        except ValueError:
            raise InputError(f"{key} is {shorten(repr(words))}, but must be a program and its arguments") from None
        local = os.path.normpath(Path(folder, with_home(program)))
        found = shutil.which(local) or shutil.which(program)
        if not found:
            problem = "it is not executable" if os.path.isfile(local) else "there is no such program"  # noqa: PTH113
            raise InputError(f"{key}: cannot run {shorten(program)}: {problem}")
        command = [os.path.abspath(found)]  # noqa: PTH100
        for word in arguments:
            path = os.path.normpath(Path(folder, word))
            command.append(path if os.path.isfile(path) else word)  # noqa: PTH113
        for word in filter(os.path.isabs, command):
            if os.path.isfile(word):  # noqa: PTH113
                self._add_program(word)
        return tuple(command)

    def add_stored(self, names: Iterable[str]) -> None:
        """Add the files that a stored folder lists, if they still exist. A full path names a program."""
        for name in names:
            if not self.path_of(name).is_file():
                continue
            if Path(name).is_absolute():
                self._add_program(name)
            else:
                self.file("inputs", name, name.removeprefix(f"{FOLDER}/"))

    def _add_program(self, path: str) -> None:
        with Path(path).open("rb") as file:
            self.programs[path] = file_digest(file, "sha256").hexdigest()

    def contents(self) -> Files:
        return tuple(sorted(self.files.items()))

    def files_of(self, main: str, data: Iterable[str]) -> Files:
        """An added Python file, the modules that it imports and its `data`, without the config's other files."""
        found = {main, *data}
        waiting = [name for name in found if name == main or name.endswith(".py")]
        while waiting:
            modules = set(imported_modules(self.files[waiting.pop()]))
            for name in self.files.keys() - found:
                if name.endswith(".py") and PurePosixPath(name).parts[1].removesuffix(".py") in modules:
                    found.add(name)
                    waiting.append(name)
        return tuple((name, self.files[name]) for name in sorted(found))

    def digests(self) -> dict[str, str]:
        return {name: sha256(content).hexdigest() for name, content in self.contents()} | self.programs

    def copy_to(self, folder: Path) -> None:
        write_copies(self.contents(), PurePosixPath(), folder)


def with_home(path: str | os.PathLike[str]) -> Path:
    """The path with a leading ~ expanded. One that names no user stays as it is, where `Path.expanduser` would fail."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def imported_modules(source: bytes) -> Iterator[str]:
    """The top-level names of the modules that the source imports. A syntax error is reported later, when it runs."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
