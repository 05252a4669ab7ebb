"""The host's side of the Kalah protocol: a command that reads `move`, `opponent N` and `quit`."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import Any, ClassVar

from plytune.engines.game.agent import Agent, Reply
from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.game.history import GameHistory
from plytune.engines.game.move_info import MoveInfo
from plytune.engines.game.player import Seat
from plytune.engines.game.protocol import AgentProtocol, OutsideProgram
from plytune.engines.kalah.protocol import KalahAgent, agent_search
from plytune.engines.kalah.rules import Pits
from plytune.engines.programs.commands import SAMPLE, command_words, split_depth
from plytune.engines.programs.conversation import Said
from plytune.engines.programs.faults import RESIGN, Fault, Forfeit, Limits, Resignation
from plytune.engines.programs.process import EntrantProcess
from plytune.engines.programs.workspace import NO_HOME, Home
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, log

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

    def new_agent(self, entrant: OutsideProgram, search: SearchSettings, seat: Seat) -> Agent:
        return KalahCommand(self.rules, entrant.program, seat.side, entrant.allowed, seat.seed, seat.stop, entrant.home)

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
        info = MoveInfo(time_ms=round(self._process.elapsed_ms))
        return Reply(move, stats=f"{info.time_ms} ms", info=info)

    def observe(self, position: Pits, move: int) -> None:
        self._process.tell(f"opponent {self._rules.move_text(position, move)}")

    def printed(self) -> str:
        return self._process.output

    def conversation(self) -> list[Said]:
        return self._process.conversation.take()

    def close(self) -> None:
        self._process.tell("quit")
        self._process.close()
