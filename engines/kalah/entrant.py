"""The host's side of the Kalah protocol: a command that reads `move`, `opponent N` and `quit`."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import Any, ClassVar

from plytune.engines.game.agent import Agent, Reply
from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.game.history import GameHistory
from plytune.engines.game.protocol import SAMPLE, AgentProtocol, python_file, split_depth, unknown_entrant
from plytune.engines.kalah.protocol import KalahAgent, agent_search
from plytune.engines.kalah.rules import Pits
from plytune.engines.programs.faults import RESIGN, Fault, Forfeit, Limits, Resignation
from plytune.engines.programs.process import EntrantProcess
from plytune.engines.programs.workspace import NO_HOME, Home, is_result_folder
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, log, shorten

ANSWER = rb"[-+]?[0-9]{1,18}|None|RESIGN!.*"


class KalahProtocol(AgentProtocol):
    sample = Path(__file__).with_name("kalah_sample.py")
    module = "plytune.engines.kalah.agent"
    trial = "(lambda agent: agent.engine.think(agent.position, depth=2))(new_agent(1))"
    option_constants: ClassVar = {"PITS": "pits", "SEEDS_PER_PIT": "seeds", "VARIANT": "variant"}
    takes_openings = False
    is_command = True

    def program(self, text: str) -> tuple[tuple[str, ...], None]:
        if text == SAMPLE:  # it needs only the standard library, and starts sooner without the rest
            return (sys.executable, "-I", "-S", str(self.sample), "{player}", "{pits}", "{seeds}", "{variant}"), None
        file, depth = split_depth(text)
        if depth is not None and os.path.isfile(file):  # noqa: PTH113
            raise InputError(f"{text!r}: a Kalah agent chooses its own depth. In an exported one, edit DEPTH.")
        words = command_words(text)
        for name, value in self.rules.options().items():
            is_default = value == getattr(type(self.rules), name)
            if not is_default and f"{{{name}}}" not in text:
                log.warning(
                    "Warning: %s is not told that game.%s is %s. A command gets it as {%s}.", text, name, value, name
                )
        return words, None

    def new_agent(self, program: Sequence[str], limits: Limits, side: int, seed: int, stop: Event, home: Home) -> Agent:
        return KalahCommand(self.rules, program, side, limits, seed, stop, home)

    def serve(
        self,
        new_engine: Callable[[SearchSettings], Engine[Any]],
        search: Mapping[str, Any],
        side: int,
        name: str,
        all_on_stdout: bool,
    ) -> None:
        engine = new_engine(agent_search(**search))
        KalahAgent(self.rules, engine, side, all_on_stdout).run(name)


class KalahCommand(Agent):
    """An entrant's Kalah command, run in a process of its own."""

    def __init__(
        self,
        rules: BasicRules[Pits],
        words: Sequence[str],
        side: int,
        limits: Limits,
        seed: int,
        stop: Event,
        home: Home = NO_HOME,
    ) -> None:
        """Start the command. The player's number is its last argument, unless `words` place it as {player}."""
        if not any("{player}" in word for word in words):
            words = [*words, "{player}"]
        for name, value in (rules.options() | {"player": side + 1, "seed": seed}).items():
            words = [word.replace(f"{{{name}}}", str(value)) for word in words]
        self._rules, self._limits = rules, limits
        self._process = EntrantProcess(words, ANSWER, limits, seed, stop, home)

    def choose(self, history: GameHistory) -> Reply:
        answer = self._process.ask("move", self._limits.time_ms)
        if answer.startswith(RESIGN):
            raise Resignation(answer)
        if answer == "None":
            raise Forfeit(Fault.NO_MOVE, "answered None")
        try:
            move = self._rules.parse_move(history.present, str(int(answer)))
        except InputError as error:
            raise Forfeit(Fault.ILLEGAL, f"answered with a bad pit: {error}") from None
        return Reply(move, self._process.output, f"{self._process.elapsed_ms:.0f} ms")

    def observe(self, position: Pits, move: int) -> None:
        self._process.tell(f"opponent {self._rules.move_text(position, move)}")

    def close(self) -> None:
        self._process.tell("quit")
        self._process.close()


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


def _with_full_path(word: str) -> str:
    """A word of a command, as a full path if it names a file or folder. A bare word may be a folder's by chance."""
    path = os.path.abspath(word)  # noqa: PTH100
    is_folder = os.path.isdir(word) and (os.sep in word or is_result_folder(Path(word)))  # noqa: PTH112
    return path if is_folder or os.path.isfile(word) else word  # noqa: PTH113
