"""Running a user's Python files, from copies."""

import atexit
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path, PurePosixPath
from types import ModuleType

from plytune.engines.support.cache import ADVICE, cache_root, replace_file
from plytune.engines.support.errors import Failure, InputError
from plytune.engines.user.module import USER_ERRORS, UserModule
from plytune.engines.user.options import GameOptions

Files = tuple[tuple[str, bytes], ...]  # each one's path, and its content
NEEDS_CODE = "this needs the game's own code, so name its config. A run folder alone never runs code."
_loading: list[str] = []


class UserCode(UserModule):
    """A user's loaded Python file. It runs from a copy, with its imports and data, so later edits cannot change it."""

    def __init__(self, main: str, files: Files, options: GameOptions | None = None) -> None:
        """Each set of `options` gets a module of its own, since `start` may keep them in its globals."""
        if not files:
            raise InputError(NEEDS_CODE)
        path = PurePosixPath(main)
        digest = sha256(repr((files, options) if options else files).encode()).hexdigest()[:16]
        file = _unpacked(files, path.parent, Path("inputs", digest, path.stem)) / path.name
        super().__init__(ModuleType(f"plytune_game_{digest}"), file)
        self._module_names = {
            PurePosixPath(name).parts[1].removesuffix(".py") for name, _ in files if name.endswith(".py")
        }
        self._imported: dict[str, ModuleType] = {}
        self.module.__file__ = str(file)
        sys.modules[self.module.__name__] = self.module
        _loading.append(self.name)
        try:
            with self.running(), chdir(self._folder):  # so that it opens the copies of its data
                exec(compile(dict(files)[main], str(file), "exec", dont_inherit=True), vars(self.module))
        except USER_ERRORS as error:
            raise self.blame(error) from error
        finally:
            _loading.pop()

    @contextmanager
    def running(self) -> Iterator[None]:
        """A context in which the user's modules hide any others of the same names, and printing goes to stderr."""

        def remove_modules() -> dict[str, ModuleType]:
            return {
                name: sys.modules.pop(name)
                for name in list(sys.modules)
                if name.partition(".")[0] in self._module_names
            }

        single_file = len(self._module_names) == 1
        others = {} if single_file else remove_modules()
        sys.modules.update(self._imported)
        sys.path.insert(0, str(self._folder))
        no_bytecode = sys.dont_write_bytecode
        sys.dont_write_bytecode = True  # Python would trust a damaged .pyc
        try:
            with redirect_stdout(sys.stderr):
                yield
        finally:
            sys.dont_write_bytecode = no_bytecode
            sys.path.remove(str(self._folder))
            self._imported = {} if single_file else remove_modules()
            sys.modules.update(others)


load_code = cache(UserCode)  # a process runs each file only once


def refuse_while_loading() -> None:
    """Refuse to start a run from a game's file while it is being loaded, which would recurse for ever."""
    if _loading:
        raise InputError(f'{_loading[-1]} calls plytune as it is loaded. Put that under if __name__ == "__main__":')


def _unpacked(files: Files, top: PurePosixPath, place: Path) -> Path:
    """The folder with copies of the files: in the cache if it takes them, and else a temporary one."""
    with suppress(OSError):
        return write_copies(files, top, cache_root() / place)
    try:
        temporary = tempfile.mkdtemp(prefix="plytune-")
        atexit.register(shutil.rmtree, temporary, ignore_errors=True)
        return write_copies(files, top, temporary / place)
    except OSError as error:
        places = f"{cache_root()} or to a temporary folder"
        raise Failure(f"cannot copy your game's files to {places}: {error.strerror}. {ADVICE}") from None


def write_copies(files: Files, top: PurePosixPath, folder: Path) -> Path:
    """Write the files into `folder`, at their paths relative to `top`, and return the folder."""
    for name, content in files:
        path = folder / PurePosixPath(name).relative_to(top)
        if not path.is_file() or path.read_bytes() != content:
            replace_file(path, content)
    return folder
