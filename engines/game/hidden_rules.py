"""Games whose rules plytune never sees: a user's own match, and a table of features."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.game.player import Chooser
from plytune.engines.game.rules import Rules
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError


@dataclass(frozen=True)
class HiddenRules(Rules[Any]):
    """Rules with no positions that we could follow. Every question about a position is refused."""

    title: str

    @property
    def label(self) -> str:
        return self.title

    @abstractmethod
    def _refuse(self) -> NoReturn: ...

    def start(self) -> Any:
        self._refuse()

    def parse_position(self, text: str) -> Any:
        self._refuse()

    def position_text(self, position: Any) -> str:
        self._refuse()

    def move_text(self, position: Any, move: int) -> str:
        self._refuse()

    def diagram(self, position: Any) -> str:
        self._refuse()


class NoRules(HiddenRules):
    def check_ready(self) -> None:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise InputError("a config of the kind 'data' has no game to play. It works with fit and export.")


@dataclass(frozen=True)
class MatchRunner(HiddenRules):
    """A user's program that plays a whole game, given a set of weights for each seat, and a seed."""

    kind: str
    play: Callable[[Sequence[NamedWeights], int], tuple[list[float], str]]  # gives a number for each seat, and a record
    seats: int = 2

    variety_advice = "Let the seed choose the opening, or add randomness to the play"

    @property
    def players(self) -> int:
        return self.seats

    def opening_kind(self) -> str:
        return "seeds"

    def _refuse(self) -> NoReturn:
        raise InputError(
            f"a game of the kind {self.kind!r} is played by your own program, so plytune cannot look into it. "
            "It works with check, tune, match and compare."
        )


@dataclass(frozen=True)
class UsersMatch(Chooser):
    """The moves are chosen inside a user's own match, which takes any weights."""

    files: tuple[str, ...] = ()

    plays = True

    def check(self, weights: Weights, search: SearchSettings) -> None:
        pass

    def program_files(self) -> list[str]:
        return list(self.files)
