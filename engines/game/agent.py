"""Agents: each plays one side of a game, a move at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.history import GameHistory
from plytune.engines.game.move_info import MoveInfo
from plytune.engines.kernels.interface import is_chance, list_moves
from plytune.engines.kernels.move_log import NO_VALUE
from plytune.engines.programs.conversation import Said
from plytune.engines.search.batch import is_random_ply, random_choice
from plytune.engines.search.chance import random_move, roll
from plytune.engines.search.engine import Engine, SearchResult
from plytune.engines.search.searcher import FURTHEST_WIN, WIN, is_decided, value_text


class Claim(NamedTuple):
    """An agent's claim that the game is over."""

    text: str
    result: int  # 1, 0 or -1 for the side that starts the game


class Reply(NamedTuple):
    move: int  # a legal one
    comment: str = ""
    stats: str = ""
    claim: Claim | None = None
    info: MoveInfo | None = None
    value: int = NO_VALUE  # that our search found for the side to move, in thousandths


class Agent(ABC):
    """Plays a single game, and must then be closed."""

    def introduce(self) -> str:
        """Get ready to play, and say who plays. May raise Forfeit."""
        return ""

    @abstractmethod
    def choose(self, history: GameHistory) -> Reply | None:
        """A move in a game that is not over, or None to leave the game unfinished. May raise Forfeit or Resignation."""

    def observe(self, position: Any, move: int) -> None:  # noqa: B027
        """Learn that the opponent has played `move` in `position`."""

    def printed(self) -> str:
        """What its program has printed since it was last asked anything, or the end of that."""
        return ""

    def conversation(self) -> list[Said]:
        """All that was said to and by its program in this game. It is asked once, after the agent is closed."""
        return []

    def close(self) -> None:  # noqa: B027
        """Release its process, if it has one."""


class SearchAgent(Agent):
    """An agent that uses our own search. Like the compiled loop, it does not search a forced move."""

    def __init__(self, engine: Engine[Any]) -> None:
        self._engine = engine

    def choose(self, history: GameHistory) -> Reply:
        moves = list_moves(history.present)
        if len(moves) == 1:
            return Reply(moves[0], stats="the only move")
        found = self._engine.think(history.present, history.earlier)
        assert found.move is not None
        comment = f"value: {value_text(found.value)}" if found.depth else ""
        return Reply(found.move, comment, found.statistics, info=_info_of(found), value=round(found.value * SCALE))


def _info_of(found: SearchResult) -> MoveInfo:
    """A move at random has no score. Nor has a win at an unknown distance."""
    info = MoveInfo(depth=found.depth, time_ms=round(found.seconds * 1000), nodes=found.nodes)
    if found.depth and not is_decided(found.value):
        return info._replace(score=found.value)
    if found.depth and abs(found.value) * SCALE >= FURTHEST_WIN:
        plies = round(WIN / SCALE - abs(found.value))
        return info._replace(mate=plies if found.value > 0 else -plies)
    return info


class Explorer(Agent):
    """An agent that now and then plays at random in place of another, at the same plies as in the compiled loop."""

    def __init__(self, agent: Agent, seed: int, random_percent: int) -> None:
        self._agent, self._seed, self._random_percent = agent, seed, random_percent

    def introduce(self) -> str:
        return self._agent.introduce()

    def choose(self, history: GameHistory) -> Reply | None:
        reply = self._agent.choose(history)
        ply = len(history.moves)
        if reply is None or not is_random_ply(self._seed, ply, self._random_percent):
            return reply
        moves = list_moves(history.present)
        return reply._replace(move=moves[random_choice(self._seed, ply, len(moves))])


class Dice(Agent):
    """Draws the outcomes of chance, as the compiled loop does."""

    def __init__(self, seed: int, rolls: int = 0) -> None:
        self._seed, self._rolls = seed, rolls

    @classmethod
    def after(cls, history: GameHistory, seed: int) -> Self:
        """The dice for the rest of a game. A move that is taken back and played again meets the same."""
        return cls(seed, sum(map(is_chance, history.positions[:-1])))

    def choose(self, history: GameHistory) -> Reply:
        outcomes = list_moves(history.present)
        draw = roll(self._seed, self._rolls)
        self._rolls += 1
        return Reply(random_move(history.present, outcomes, 0, len(outcomes), draw))


class Person(Agent):
    """Plays the moves that a person has typed or clicked, as long as there are any."""

    def __init__(self, parse_move: Callable[[Any, str], int], texts: Iterator[str]) -> None:
        self._parse_move, self._texts = parse_move, texts

    def choose(self, history: GameHistory) -> Reply | None:
        text = next(self._texts, None)
        return None if text is None else Reply(self._parse_move(history.present, text))
