"""How other people's agents play a game, and how our own agent for it is exported."""

import os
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
from plytune.engines.programs.commands import OUR_AGENTS, stored_program
from plytune.engines.programs.faults import Limits
from plytune.engines.programs.process import PORTABLE_SEEDS
from plytune.engines.programs.workspace import NO_HOME, Home
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings

STEPS_TO_START = 4  # to start, to introduce itself, to take its options, and to begin a game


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
