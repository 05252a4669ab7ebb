"""How other people's agents play a game, and how our own agent for it is exported."""

import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any, ClassVar

from plytune.engines.game.agent import Agent
from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.game.player import Chooser, Seat
from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.weights import Weights
from plytune.engines.programs.faults import Limits
from plytune.engines.programs.process import PORTABLE_SEEDS
from plytune.engines.programs.workspace import NO_HOME, Home, home_folder
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, shorten, unknown_name

SAMPLE = "sample"  # as an entrant's name
OUR_AGENTS = Path(__file__).parents[1]


class AgentProtocol(ABC):
    sample: ClassVar[Path]  # a simple agent: an opponent to measure against, and a starter to copy
    module: ClassVar[str]  # our own agent, which an export copies
    exported_values: ClassVar[dict[str, str]] = {}  # expressions that replace that module's own in an export
    option_constants: ClassVar[dict[str, str]] = {}  # that module's constants for the game's options
    takes_openings: ClassVar[bool] = True  # whether an agent can be given a position
    is_command: ClassVar[bool] = False  # whether agents talk on stdin and stdout, so that `serve` works
    can_resign: ClassVar[bool] = False

    def __init__(self, rules: BasicRules[Any]) -> None:
        self.rules = rules

    @abstractmethod
    def program(self, text: str) -> tuple[tuple[str, ...], int | None]:
        """The program that an entrant's text names, and its own depth if it has one. Nothing is run.

        Its files have full paths, since it starts in another folder.
        """

    @abstractmethod
    def new_agent(self, program: Sequence[str], limits: Limits, side: int, seed: int, stop: Event, home: Home) -> Agent:
        """Start the program for one game. Setting `stop`, from any thread, ends any wait for it."""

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

    is_outside = True

    def new_agent(self, weights: Weights, search: SearchSettings, seat: Seat) -> Agent:
        seed = combine(seat.seed, seat.role) % PORTABLE_SEEDS
        return self.protocol.new_agent(self.program, self.allowed, seat.side, seed, seat.stop, self.home)

    def check(self, weights: Weights, search: SearchSettings) -> None:
        """A faulty entrant loses its games, and is not refused."""

    def prepare(self, search: SearchSettings) -> None:
        """Compile our search before any clock starts, since the program may be one of our own agents."""
        self.our_search.new_engine(Weights(), SearchSettings())

    def longest_game_seconds(self, max_plies: int) -> float:
        allowed = self.allowed
        answer_ms = allowed.time_ms + allowed.grace_ms + allowed.patience_ms
        return (2 * allowed.start_ms + max_plies * answer_ms) / 1000  # to start, and to introduce itself

    @property
    def takes_openings(self) -> bool:
        return self.protocol.takes_openings

    def program_files(self) -> list[str]:
        files = (Path(word) for word in self.program if word != sys.executable and os.path.isfile(word))  # noqa: PTH113
        return [str(file) for file in files if os.access(file, os.R_OK) and not file.is_relative_to(OUR_AGENTS)]

    def stored_keys(self) -> dict[str, Any]:
        return {"program": self.program, "home": self.home}


def agent_folder(program: Sequence[str]) -> Path | None:
    """Where an outside agent's files lie. Our own agents need no folder."""
    if tuple(program[1:3]) == ("-m", "plytune"):
        return None
    folder = home_folder(program) or Path.cwd()  # a command such as `java Agent` looks there
    return None if folder.is_relative_to(OUR_AGENTS) else folder
