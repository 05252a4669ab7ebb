"""How other people's agents play a game, and how our own agent for it is exported."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import Any, ClassVar

from plytune.engines.base.agent import Agent
from plytune.engines.core.errors import InputError, shorten, unknown_name
from plytune.engines.core.terms import Weights
from plytune.engines.programs.faults import Limits
from plytune.engines.programs.workspace import Home

SAMPLE = "sample"  # as an entrant's name


class AgentProtocol(ABC):
    sample: ClassVar[Path]  # a simple agent: an opponent to measure against, and a starter to copy
    module: ClassVar[str]  # our own agent, which an export copies
    exported_values: ClassVar[dict[str, str]] = {}  # expressions that replace that module's own in an export
    option_constants: ClassVar[dict[str, str]] = {}  # that module's constants for the game's options
    takes_openings: ClassVar[bool] = True  # whether an agent can be given a position
    is_command: ClassVar[bool] = False  # whether agents talk on stdin and stdout, so that `serve` works
    can_resign: ClassVar[bool] = False

    def __init__(self, game: Any) -> None:
        self.game = game

    @abstractmethod
    def program(self, text: str) -> tuple[tuple[str, ...], int | None]:
        """The program that an entrant's text names, and its own depth if it has one. Nothing is run.

        Its files have full paths, since it starts in another folder.
        """

    @abstractmethod
    def new_agent(self, program: Sequence[str], limits: Limits, side: int, seed: int, stop: Event, home: Home) -> Agent:
        """Start the program for one game. Setting `stop`, from any thread, ends any wait for it."""

    def serve(
        self, weights: Weights, search: Mapping[str, Any], seed: int, side: int, name: str, all_on_stdout: bool
    ) -> None:
        """Play one game on stdin and stdout, for someone else's referee. `search` has keys of [search]."""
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
    return InputError(f"{unknown_name('entrant', text, ('start', 'tuned', 'learned', 'random', SAMPLE))}, {others}")
