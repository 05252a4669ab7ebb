"""Building shared libraries with the system's compilers. They are kept in the cache."""

import os
import platform
import re
import shlex
import shutil
import subprocess
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.resources import files as installed_files
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from plytune.engines.python.keys import KEY_PRIME, ODD_MIXER
from plytune.engines.support.cache import cache_root, making_entry, read_entry, write_entry
from plytune.engines.support.errors import InputError, shorten
from plytune.engines.user.code import Files, write_copies

HEADER = "plytune.h"
# Without contraction, every processor rounds an evaluation alike.
C_OPTIONS = ("-O3", "-ffp-contract=off", "-shared", "-fPIC", "-I.")
RUST_OPTIONS = ("--edition=2021", "--crate-type=cdylib", "--crate-name=rules", "-Copt-level=3", "-Cpanic=abort")
COMPILERS = {  # by the file's suffix: the variable that names it, its usual name, and its options
    ".c": ("CC", "cc", (*C_OPTIONS, "-lm")),
    **dict.fromkeys((".cc", ".cpp", ".cxx"), ("CXX", "c++", (*C_OPTIONS, "-std=c++20"))),
    ".rs": ("RUSTC", "rustc", RUST_OPTIONS),
}
BUILT = (".so", ".dylib")
NAMED_FILE = re.compile(rb'^\s*(?:#\s*include\s*"([^"\n]+)"|(?:pub\S*\s+)?mod\s+(\w+)\s*;)', re.MULTILINE)


def named_files(source: bytes) -> Iterator[str]:
    """The files that a source may bring in with `#include "..."` or `mod`, as paths from its own folder."""
    for header, module in NAMED_FILE.findall(source.removeprefix(BOM_UTF8)):
        name = os.fsdecode(header or module)
        yield from [name] if header else [f"{name}.rs", f"{name}/mod.rs"]


def users_library(main: str, files: Files) -> bytes:
    """The library of a user's rules. Raises InputError with the compiler's messages."""
    suffix = PurePosixPath(main).suffix.lower()
    if suffix in BUILT:
        return dict(files)[main]
    if suffix not in COMPILERS:
        raise InputError(f"game.file must end in one of {', '.join([*COMPILERS, *BUILT])}, but is {shorten(main)}")
    header = (str(PurePosixPath(main).with_name(HEADER)), _header())
    return _built(main, (header, *files))  # the user's own copy of the header comes later, and so replaces ours


def adapter_library() -> bytes:
    source = Path(__file__).with_name("adapter.c").read_bytes()
    constants = f"-DKEY_PRIME={KEY_PRIME}u", f"-DODD_MIXER={ODD_MIXER}u"
    return _built("adapter.c", (("adapter.c", source), (HEADER, _header())), constants)


def _header() -> bytes:
    return installed_files("plytune.examples").joinpath("c", HEADER).read_bytes()


def _built(main: str, files: Files, more_options: Sequence[str] = ()) -> bytes:
    path = PurePosixPath(main)
    variable, usual, options = COMPILERS[path.suffix.lower()]
    compiler = shlex.split(os.environ.get(variable) or usual)
    command = [*compiler, f"./{path.name}", *options, *more_options]
    digest = sha256(ascii((command, files, platform.machine(), platform.libc_ver())).encode()).hexdigest()
    entry = cache_root() / "libraries" / digest[:16]
    with making_entry(entry):
        library = read_entry(entry)
        if library is None:
            if not shutil.which(compiler[0]):
                raise InputError(f"{path.name} needs the compiler {compiler[0]}. Install it, or name one in {variable}")
            library = _compiled(command, path, files)
            write_entry(entry, library)
    return library


def _compiled(command: list[str], main: PurePosixPath, files: Files) -> bytes:
    with TemporaryDirectory(prefix="plytune-") as scratch:
        folder, library = write_copies(files, main.parent, Path(scratch, "source")), Path(scratch, "library.so")
        done = subprocess.run([*command, "-o", library], cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise InputError(f"{main.name} cannot be built:\n{shorten(done.stderr.strip(), 3000)}")
        return library.read_bytes()
