"""The stepwise game loop, in which any two agents meet. Only batches of compiled games have a faster one."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from plytune.engines.game.agent import Agent, Dice, Person, Reply
from plytune.engines.game.history import GameHistory
from plytune.engines.game.move_info import MoveInfo
from plytune.engines.game.rules import Rules
from plytune.engines.game.transcript import Notes
from plytune.engines.kernels.interface import Position, is_chance, seat_of
from plytune.engines.programs.faults import RESIGNATION, Fault, Forfeit, Resignation
from plytune.engines.search.endings import ADJUDICATION, CAP, FORFEIT, TIME_LOSS, UNFINISHED
from plytune.engines.support.errors import InputError
from plytune.tuner.support.files import printable


class Spectator:
    """Receives the events of a game as it is played. This base class ignores them."""

    def seated(self, agents: Sequence[Agent], position: Position) -> None:
        """The side that starts comes first. Play begins in this position."""

    def introduced(self, side: int, introduction: str) -> None:
        pass

    def moved(self, position: Position, reply: Reply) -> None:
        pass

    def gave_up(self, side: int) -> None:
        """That side has forfeited or resigned."""


class LiveGame:
    """A game in progress between two agents."""

    def __init__(self, rules: Rules[Any], line: GameHistory, spectator: Spectator | None = None) -> None:
        self.rules, self.line, self._spectator = rules, line, spectator or Spectator()
        self.infos: list[MoveInfo | None] = [None] * len(line.moves)  # of each ply
        self.values: list[int] = []  # of each agent's reply
        self.loss: Forfeit | Resignation | None = None  # if one of these ended the game
        self.introductions, self.false_claims = ["", ""], ["", ""]  # by side
        self._scores: list[float | None] = []  # for the side that starts

    def play(self, agents: Sequence[Agent], dice: Agent | None = None, seat: int = 0) -> None:
        """Play until the game is over, or a person has given no more moves.

        The first agent has this seat, and the second all the others. In a game for two, the first starts.
        """
        line, side, dice = self.line, 0, dice or Dice(0)
        self._spectator.seated(agents, line.present)
        try:
            for side, agent in enumerate(agents):
                self.introductions[side] = printable(agent.introduce())
                self._spectator.introduced(side, self.introductions[side])
            self._adjudicate()
            while not line.over:
                position, side = line.present, int(seat_of(line.present) != seat)
                mover = dice if is_chance(position) else agents[side]
                reply = mover.choose(line)
                if reply is None:
                    return
                line.add(reply.move)
                for agent in agents:
                    if agent is not mover:
                        agent.observe(position, reply.move)
                self._spectator.moved(position, reply)
                self._judge_reply(side, seat_of(position), reply)
        except (Forfeit, Resignation) as loss:
            is_late = isinstance(loss, Forfeit) and loss.fault == Fault.OVERTIME
            self.loss = loss
            line.ending = TIME_LOSS if is_late else FORFEIT
            line.result = 1 if side else -1
            self._spectator.gave_up(side)

    def notes(self) -> Notes:
        notes = Notes(tuple(self.introductions), tuple(self.false_claims))
        if self.loss is None:
            return notes
        ending = self.loss.fault.value if isinstance(self.loss, Forfeit) else RESIGNATION
        return notes._replace(ending=ending, reason=printable(str(self.loss)))

    def _judge_reply(self, side: int, seat: int, reply: Reply) -> None:
        """Note a false claim, and end the game if the agents' scores decide it."""
        line = self.line
        by_rules = None if line.ending in (UNFINISHED, CAP) else line.result
        if reply.claim and not self.false_claims[side] and reply.claim.result != by_rules:
            self.false_claims[side] = f"{reply.claim.text} at ply {len(line.moves)}"
        info = reply.info._replace(seat=seat) if reply.info else None
        self.infos.append(info)
        self.values.append(reply.value)
        self._scores.append(info.lead if info else None)
        self._adjudicate()

    def _adjudicate(self) -> None:
        line = self.line
        result = self.rules.adjudicate(line, self._scores) if line.ending in (UNFINISHED, CAP) else None
        if result is not None:
            line.ending, line.result = ADJUDICATION, result


def read_line(rules: Rules[Any], start: str | None, texts: Iterable[str]) -> GameHistory:
    """Replay the moves that a person has typed. Raises InputError at a move that is illegal, or comes after the end."""
    line = rules.new_history(rules.parse_position(start) if start else rules.start())
    extend_line(rules, line, texts)
    return line


def extend_line(rules: Rules[Any], line: GameHistory, texts: Iterable[str]) -> None:
    """Add these typed moves to a game, as `read_line` does."""
    typed = iter(texts)
    try:
        person = Person(cached_move_parser(rules), typed)
        LiveGame(rules, line).play([person, person], dice=person)
        if next(typed, None) is not None:
            raise InputError("the game is already over")
    except InputError as error:
        raise InputError(f"ply {len(line.moves) + 1}: {error}") from None


@lru_cache(maxsize=8)
def cached_move_parser(rules: Rules[Any]) -> Callable[[Any, str], int]:
    """The game's `parse_move`, for a page that sends every move of its game again with each later one."""
    return lru_cache(maxsize=20_000)(rules.parse_move)
