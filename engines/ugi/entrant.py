"""Entrants of a user's game: a program that speaks UGI, or a Python module for which our host speaks it."""

import os
import pickle
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import closing

from plytune.engines.driver.agent import EngineAgent
from plytune.engines.driver.check import value_problems
from plytune.engines.driver.engine import OUTPUT_BYTES, RunningEngine, SearchResult, answers_in
from plytune.engines.driver.player import ENGINE_LIMITS
from plytune.engines.game.agent import Reply
from plytune.engines.game.history import GameHistory
from plytune.engines.game.player import Seat
from plytune.engines.game.protocol import AgentProtocol, OutsideProgram, Starter
from plytune.engines.programs.commands import (
    HERE,
    OUR_AGENTS,
    anchored_command,
    command_words,
    python_file,
    unknown_entrant,
)
from plytune.engines.programs.conversation import Said
from plytune.engines.programs.faults import Fault, Forfeit
from plytune.engines.programs.hosting import RAISED
from plytune.engines.programs.process import EntrantProcess
from plytune.engines.programs.workspace import Supplies
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, raise_faults, shorten
from plytune.engines.ugi.dialect import Ugi
from plytune.engines.ugi.rules import SharedRules

UGI = "ugi:"  # begins a player's name
HOST = OUR_AGENTS / "python" / "host.py"
RULES_FILE = "rules.pickle"  # in the host's temporary folder
MODULE_LIMITS = ("time_ms", "clock")
COMPILERS = ("CC", "CXX", "RUSTC")  # by these the host finds the library of compiled rules in the cache
IDENTITY = re.compile(r"^[ \t]*id[ \t]+(name|author)[ \t]+(\S.*)$", re.MULTILINE)
PROTOCOL_WORDS = re.compile(r"^(?:id (?:name|author)\b.*\n?|option name .*\n?|info string )", re.MULTILINE)


def is_ugi(name: str) -> bool:
    return name.lower().startswith(UGI)


def is_module(program: Sequence[str]) -> bool:
    return len(program) == 1 and program[0].endswith(".py")


class UgiProtocol(AgentProtocol):
    rules: SharedRules

    def program(self, text: str) -> tuple[tuple[str, ...], None]:
        if is_ugi(text):
            command = anchored_command(text[len(UGI) :].strip(), HERE)
            if not command:
                raise InputError(f"{UGI} must be followed by a command, as in {UGI}./bot")
            program = shlex.split(command)[0]
            if not (os.path.isfile(program) or shutil.which(program) or program == "plytune"):  # noqa: PTH113
                raise InputError(f"{shorten(text)}: there is no program {shorten(program)}")
            return command_words(command), None
        if not text.endswith(".py"):
            raise unknown_entrant(text, f"a weights file, a run folder, a module's .py file or {UGI}COMMAND")
        return (python_file(text),), None

    def limits_of(self, program: Sequence[str]) -> tuple[str, ...]:
        return MODULE_LIMITS if is_module(program) else ENGINE_LIMITS

    def new_agent(self, entrant: OutsideProgram, search: SearchSettings, seat: Seat) -> "UgiEntrant":
        return UgiEntrant(self.rules, entrant, search, seat)

    def check(self, entrant: OutsideProgram, search: SearchSettings) -> None:
        if entrant.options:
            with closing(self.new_agent(entrant, search, Seat())) as agent:
                try:
                    agent.introduce()
                except Forfeit as forfeit:
                    raise InputError(f"its options cannot be checked, since it {forfeit}") from None
                raise_faults(value_problems(agent.running.options, entrant.options))

    def starters(self) -> dict[str, Starter]:
        return self.rules.starters()


class UgiEntrant(EngineAgent):
    """An entrant that is started afresh for each game, in a workspace."""

    def __init__(self, rules: SharedRules, entrant: OutsideProgram, search: SearchSettings, seat: Seat) -> None:
        dialect, limits = Ugi(rules), entrant.allowed
        super().__init__(dialect, entrant.program[0], {}, search)
        command, supplies = entrant.program, Supplies(dialect.variables(), {})
        if is_module(command):
            command, supplies = (sys.executable, "-P", str(HOST), RULES_FILE, *command), _host_supplies(rules)
        process = EntrantProcess(
            command, answers_in(dialect), limits, seat.seed, seat.stop, entrant.home, supplies, OUTPUT_BYTES
        )
        self._entrant = entrant
        self.running = RunningEngine(dialect, process, limits.start_ms, limits.start_ms)

    def introduce(self) -> str:
        try:
            self.running.greet(self._entrant.allowed.start_ms)
        except Forfeit as forfeit:
            raise self._explained(forfeit) from None
        said = {key: text.strip() for key, text in IDENTITY.findall(self.running.output)}
        return shorten(", by ".join(said[key] for key in ("name", "author") if key in said))

    def choose(self, history: GameHistory) -> Reply:
        try:
            return super().choose(history)
        except Forfeit as forfeit:
            raise self._explained(forfeit) from None

    def printed(self) -> str:
        return PROTOCOL_WORDS.sub("", self.running.output)

    def conversation(self) -> list[Said]:
        return self.running.conversation()

    def close(self) -> None:
        self.running.close()

    def _engine(self) -> RunningEngine:
        self.running.set_fixed(self._entrant.options)
        return self.running

    def _search_in_time(self, engine: RunningEngine, position: str, limits: str, time_ms: float) -> SearchResult:
        return engine.go(position, limits, int(time_ms), is_timed=True)

    def _explained(self, forfeit: Forfeit) -> Forfeit:
        """The forfeit, with the exception that the host has named as it ended."""
        last_line = self.running.output.rpartition("\n")[2]
        is_exception = forfeit.fault == Fault.CRASH and last_line.startswith(RAISED)
        return Forfeit(Fault.CRASH, last_line) if is_exception and is_module(self._entrant.program) else forfeit


def _host_supplies(rules: SharedRules) -> Supplies:
    """A module's host is handed the referee's own rules."""
    compilers = {name: os.environ[name] for name in COMPILERS if name in os.environ}
    return Supplies(compilers, {RULES_FILE: pickle.dumps(rules)})
