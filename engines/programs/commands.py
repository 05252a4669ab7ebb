"""The command of an entrant's program: as a user types it, and as a store keeps it."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from plytune.engines.programs.workspace import home_folder, is_result_folder
from plytune.engines.support.errors import InputError, shorten, unknown_name

SAMPLE = "sample"  # as an entrant's name
HERE = Path()
OUR_AGENTS = Path(__file__).parents[1]
STORED_PYTHON, STORED_AGENTS = "<python>", "<plytune>/"  # in a store, these stand for the paths of our installation


def split_depth(text: str) -> tuple[str, int | None]:
    """A player's text without its @DEPTH, and that depth."""
    found = re.fullmatch(r"(.+)@(-?[0-9]{1,9})", text)
    return (found[1], int(found[2])) if found else (text, None)


def python_file(text: str) -> str:
    """The full path of an agent's file. os.path, unlike Path, takes a long command for a file that does not exist."""
    if not (os.path.isfile(text) and os.access(text, os.R_OK)):  # noqa: PTH113
        raise InputError(f"there is no readable file {shorten(text)}")
    return os.path.abspath(text)  # noqa: PTH100  (a link stays where it lies)


def command_words(text: str) -> tuple[str, ...]:
    """The program and arguments of a command as a user typed it. A Python file gets our own interpreter."""
    words = _split(text)
    if not words:
        raise InputError("an entrant's command is empty")
    program, *arguments = words
    if arguments and arguments[0].endswith(".py") and Path(program).name.startswith("python"):
        python_file(arguments[0])  # refuses a script that is missing
    arguments = list(map(_with_full_path, arguments))
    if program.endswith(".py"):
        return (sys.executable, python_file(program), *arguments)
    if program == "plytune":  # this one, whether or not it is on the PATH
        return (sys.executable, "-m", "plytune", *arguments)
    if shutil.which(program):
        return (_with_full_path(program) if os.sep in program else program, *arguments)
    if os.path.isfile(program):  # noqa: PTH113
        raise InputError(f"cannot run {program}: a program must be executable, and named with its folder, as ./NAME")
    raise unknown_entrant(program, "a weights file, a run folder, a .py file or a command that can be found")


def anchored_command(text: str, base: Path) -> str:
    """A command that means the same in any folder. Its files are looked for in `base`."""
    return shlex.join(_with_full_path(word, base) for word in _split(text, base))


def _split(text: str, base: Path = HERE) -> list[str]:
    """A command's words. The path of a file is one word, even if it holds spaces."""
    try:
        return [text] if os.path.isfile(base / text) else shlex.split(text)  # noqa: PTH113
    except ValueError as error:
        raise InputError(f"cannot read the command {shorten(text)!r}: {error}") from None


def _with_full_path(word: str, base: Path = HERE) -> str:
    """A word of a command, as a full path if it names a file or folder. A bare word may be a folder's by chance."""
    path = os.path.abspath(base / os.path.expanduser(word))  # noqa: PTH100, PTH111
    is_folder = os.path.isdir(path) and (os.sep in word or is_result_folder(base / word))  # noqa: PTH112
    return path if is_folder or os.path.isfile(path) else word  # noqa: PTH113


def unknown_entrant(text: str, others: str) -> InputError:
    return InputError(
        f"{unknown_name('entrant', text, ('start', 'tuned', 'learned', 'random', 'mcts', SAMPLE))}, {others}"
    )


def stored_program(program: Sequence[str]) -> list[str]:
    """A command without the paths of this installation, so that another one can play its folder."""
    words = [STORED_PYTHON if word == sys.executable else word for word in program]
    return [_with_prefix(word, f"{OUR_AGENTS}/", STORED_AGENTS) for word in words]


def present_program(stored: Sequence[str]) -> tuple[str, ...]:
    """A stored command, with the paths of this installation."""
    words = [sys.executable if word == STORED_PYTHON else word for word in stored]
    return tuple(_with_prefix(word, STORED_AGENTS, f"{OUR_AGENTS}/") for word in words)


def _with_prefix(word: str, old: str, new: str) -> str:
    return new + word.removeprefix(old) if word.startswith(old) else word


def agent_folder(program: Sequence[str]) -> Path | None:
    """Where an outside agent's files lie. Our own agents need no folder."""
    if tuple(program[1:3]) == ("-m", "plytune"):
        return None
    folder = home_folder(program) or Path.cwd()  # a command such as `java Agent` looks there
    return None if folder.is_relative_to(OUR_AGENTS) else folder
