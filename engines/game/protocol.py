"""How other people's agents play a game, and how our own agent for it is exported."""

import os
import re
import shlex
import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from plytune.engines.game.agent import Agent
from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.game.player import Chooser, Seat
from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.weights import Weights
from plytune.engines.programs.faults import Limits
from plytune.engines.programs.process import PORTABLE_SEEDS
from plytune.engines.programs.workspace import NO_HOME, Home, home_folder, is_result_folder
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, shorten, unknown_name

SAMPLE = "sample"  # as an entrant's name
HERE = Path()
STEPS_TO_START = 4  # to start, to introduce itself, to take its options, and to begin a game
OUR_AGENTS = Path(__file__).parents[1]
STORED_PYTHON, STORED_AGENTS = "<python>", "<plytune>/"  # in a store, these stand for the paths of our installation


class Starter(NamedTuple):
    file: str  # a name for it
    text: str
    entrant: str = "{file}"  # that plays it
    build: str = ""  # the command that must come first, if any


class AgentProtocol(ABC):
    sample: ClassVar[Path | None] = None  # a simple agent: an opponent to measure against, and a starter to copy
    module: ClassVar[str] = ""  # our own agent, which an export copies
    exported_values: ClassVar[dict[str, str]] = {}  # expressions that replace that module's own in an export
    trial: ClassVar[str]  # an expression in that module that searches one move, to try an export
    option_constants: ClassVar[dict[str, str]] = {}  # that module's constants for the game's options
    takes_openings: ClassVar[bool] = True  # whether an agent can be given a position
    is_command: ClassVar[bool] = False  # whether agents talk on stdin and stdout, so that `serve` works
    can_resign: ClassVar[bool] = False
    has_max_ply: ClassVar[bool] = False  # whether an agent is told that of its `Limits`

    def __init__(self, rules: BasicRules[Any]) -> None:
        self.rules = rules

    @abstractmethod
    def program(self, text: str) -> tuple[tuple[str, ...], int | None]:
        """The program that an entrant's text names, and its own depth if it has one. Nothing is run.

        Its files have full paths, since it starts in another folder.
        """

    @abstractmethod
    def new_agent(self, entrant: "OutsideProgram", search: SearchSettings, seat: Seat) -> Agent:
        """Start the program for one game."""

    def limits_of(self, program: Sequence[str]) -> tuple[str, ...]:
        """The keys of [search] that can limit a program's moves. With none, it has the time of its `Limits`."""
        return ()

    def check(self, entrant: "OutsideProgram", search: SearchSettings) -> None:  # noqa: B027
        """Raise InputError if the program does not have the options that it is given. This may start it."""

    def starters(self) -> dict[str, Starter]:
        """Simple agents to begin from, by their kinds."""
        assert self.sample
        return {"program" if self.is_command else "module": Starter(self.sample.name, self.sample.read_text("utf-8"))}

    def serve(
        self,
        new_engine: Callable[[SearchSettings], Engine[Any]],
        search: Mapping[str, Any],
        side: int,
        name: str,
        all_on_stdout: bool,
    ) -> None:
        """Play one game on stdin and stdout, for someone else's host. `search` has keys of [search]."""
        raise NotImplementedError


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
    try:
        program, *arguments = [text] if os.path.isfile(text) else shlex.split(text)  # noqa: PTH113
    except ValueError as error:
        raise InputError(f"cannot read the command {shorten(text)!r}: {error}") from None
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
    try:
        words = [text] if os.path.isfile(base / text) else shlex.split(text)  # noqa: PTH113
    except ValueError as error:
        raise InputError(f"cannot read the command {shorten(text)!r}: {error}") from None
    return shlex.join(_with_full_path(word, base) for word in words)


def _with_full_path(word: str, base: Path = HERE) -> str:
    """A word of a command, as a full path if it names a file or folder. A bare word may be a folder's by chance."""
    path = os.path.abspath(base / os.path.expanduser(word))  # noqa: PTH100, PTH111
    is_folder = os.path.isdir(path) and (os.sep in word or is_result_folder(base / word))  # noqa: PTH112
    return path if is_folder or os.path.isfile(path) else word  # noqa: PTH113


def unknown_entrant(text: str, others: str) -> InputError:
    return InputError(
        f"{unknown_name('entrant', text, ('start', 'tuned', 'learned', 'random', 'mcts', SAMPLE))}, {others}"
    )


@dataclass(frozen=True)
class OutsideProgram(Chooser):
    """An entrant's own program, which speaks the game's protocol and chooses its own search."""

    protocol: AgentProtocol = field(compare=False)
    our_search: Chooser = field(compare=False)
    program: tuple[str, ...]  # its module, or its command
    allowed: Limits
    home: Home = NO_HOME
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)  # that it is told to set

    is_outside = True

    def new_agent(self, weights: Weights, search: SearchSettings, seat: Seat) -> Agent:
        seed = combine(seat.seed, seat.role) % PORTABLE_SEEDS
        return self.protocol.new_agent(self, search, replace(seat, seed=seed))

    def check(self, weights: Weights, search: SearchSettings) -> None:
        """A faulty entrant loses its games, and is not refused."""
        self.protocol.check(self, search)

    def prepare(self, search: SearchSettings) -> None:
        """Compile our search before any clock starts, since the program may be one of our own agents."""
        if self.protocol.module:
            self.our_search.new_engine(Weights(), SearchSettings())

    def longest_game_seconds(self, max_plies: int) -> float:
        allowed = self.allowed
        answer_ms = allowed.time_ms + allowed.grace_ms + allowed.patience_ms
        return (STEPS_TO_START * allowed.start_ms + max_plies * answer_ms) / 1000

    @property
    def takes_openings(self) -> bool:
        return self.protocol.takes_openings

    def program_files(self) -> list[str]:
        files = (Path(word) for word in self.program if word != sys.executable and os.path.isfile(word))  # noqa: PTH113
        return [str(file) for file in files if os.access(file, os.R_OK) and not file.is_relative_to(OUR_AGENTS)]

    def stored_keys(self) -> dict[str, Any]:
        options = {"options": self.options} if self.options else {}
        return {"program": stored_program(self.program), "home": self.home} | options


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
