"""What differs between UCI and UGI, and between the games that they play."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

from plytune.engines.driver.options import Option, Value
from plytune.engines.game.history import GameHistory
from plytune.engines.support.errors import Problem


@dataclass(frozen=True)
class Dialect(ABC):
    name: ClassVar[str]  # the first command, which also begins some others, as in `uciok` and `ucinewgame`
    clocks: ClassVar[tuple[str, ...]]  # how `go` names each seat, as in `wtime` and `btime`
    trial_position: ClassVar[str] = "startpos"  # in which an engine's limits are tried

    @property
    def options_table(self) -> str:
        """Where a config has the fixed options."""
        return f"[game.{self.name}_options]"

    @abstractmethod
    def position(self, history: GameHistory) -> str:
        """The words that follow `position`."""

    def later_position(self, history: GameHistory, told: int, options: Mapping[str, Option]) -> str:
        """The words that follow `position`, for an engine that was last told the first `told` moves of this game."""
        return self.position(history)

    @abstractmethod
    def move(self, history: GameHistory, text: str) -> int:
        """The move that follows `bestmove`. Raises Forfeit if it is not legal."""

    def variables(self) -> dict[str, str]:
        """What is added to an engine's environment."""
        return {}

    def forfeit_reason(self, history: GameHistory, fault: str) -> str:
        """What a game's log says of a fault of the engine that is to move."""
        return fault

    def rule_options(self, history: GameHistory, options: Mapping[str, Option], engine: str) -> dict[str, Value]:
        """The values of those of an engine's options that choose this game's rules."""
        return {}

    def rule_problems(self, values: Mapping[str, str], tuned: Collection[str]) -> Iterator[Problem]:
        """What is wrong with the options that choose the rules. All names are in lower case."""
        return iter(())
