"""The referee's side of the Kalah protocol: a command that reads `move`, `opponent N` and `quit`."""

from collections.abc import Sequence
from threading import Event

from plytune.engines.contestants.contestant import RESIGN, Contestant, Fault, Forfeit, Limits, Reply, Resignation
from plytune.engines.contestants.process import AgentProcess
from plytune.engines.errors import InputError
from plytune.engines.kalah.game import Kalah
from plytune.engines.kalah.rules import Pits
from plytune.engines.line import Line

ANSWER = rb"[-+]?[0-9]{1,18}|None|RESIGN!.*"


class KalahCommand(Contestant[Pits]):
    def __init__(self, game: Kalah, words: Sequence[str], side: int, limits: Limits, seed: int, stop: Event) -> None:
        """The player's number is the last argument, unless `words` place it as {player}."""
        if not any("{player}" in word for word in words):
            words = [*words, "{player}"]
        for name, value in (vars(game) | {"player": side + 1, "seed": seed}).items():
            words = [word.replace(f"{{{name}}}", str(value)) for word in words]
        self._game, self._limits = game, limits
        self._process = AgentProcess(words, ANSWER, limits, seed, stop)

    def choose(self, line: Line) -> Reply:
        answer = self._process.ask("move", self._limits.time_ms)
        if answer.startswith(RESIGN):
            raise Resignation(answer)
        if answer == "None":
            raise Forfeit(Fault.NO_MOVE, "answered None")
        try:
            move = self._game.parse_move(line.present, str(int(answer)))
        except InputError as error:
            raise Forfeit(Fault.ILLEGAL, f"answered with a bad pit: {error}") from None
        return Reply(move, self._process.chatter, f"{self._process.elapsed_ms:.0f} ms")

    def observe(self, position: Pits, move: int) -> None:
        self._process.tell(f"opponent {self._game.move_text(position, move)}")

    def close(self) -> None:
        self._process.tell("quit")
        self._process.close()
