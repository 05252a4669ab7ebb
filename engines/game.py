"""A game as the rest of plytune sees it: its terms, its notation and its usual match settings."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple

from plytune.engines.errors import InputError, check_range, shorten, unknown_name
from plytune.engines.interface import MAX_MOVES, P, legal_moves
from plytune.engines.searcher import MAX_WEIGHT, SCALE

Weights = Mapping[str, float]


class Term(NamedTuple):
    """One feature of an evaluation, with the start, range and step of its weight."""

    name: str
    start: float
    min: float
    max: float
    step: float
    meaning: str

    @property
    def is_idle_noise(self) -> bool:
        """That which we add to a user's own game, and which is off unless the config asks for it."""
        return (self.name, self.start) == (NOISE.name, 0)


NOISE = Term("noise", 4, 0, 40, 2, "a number from -1 to 1, fixed by the board and the player's seed")


class MatchDefaults(NamedTuple):
    depth: int
    max_plies: int
    opening_plies: int
    opening_margin: int  # an opening is level if the referee's view of it is within this
    referee_weights: Weights
    referee_margin: int
    tiebreak_weights: Weights
    tiebreak_margin: int


@dataclass(frozen=True)
class Game(ABC, Generic[P]):
    """The fields of a subclass are the game's options. Its kernels implement the rules in `interface`."""

    sides: ClassVar[tuple[str, str]]
    solvable: ClassVar[bool] = False  # no position can repeat, so a search can reach the end of every line
    compiled: ClassVar[bool] = True

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def terms(self) -> tuple[Term, ...]:
        """In the order that `evaluate` reads them, and NOISE last."""

    @property
    @abstractmethod
    def defaults(self) -> MatchDefaults: ...

    @abstractmethod
    def start(self) -> P: ...

    @abstractmethod
    def parse_position(self, text: str) -> P:
        """Raise InputError for any text that is malformed or impossible: compiled code checks nothing."""

    @abstractmethod
    def position_text(self, position: P) -> str: ...

    @abstractmethod
    def move_text(self, position: P, move: int) -> str: ...

    @abstractmethod
    def diagram(self, position: P) -> str: ...

    def moves(self, position: P) -> list[int]:
        moves = [0] * MAX_MOVES
        return moves[: legal_moves(position, moves, 0)]

    def parse_move(self, position: P, text: str) -> int:
        legal = {self.move_text(position, move): move for move in self.moves(position)}
        for spelling, move in legal.items():
            if spelling.lower() == text.strip().lower():
                return move
        raise InputError(
            f"{shorten(text)!r} is not a legal move in {self.position_text(position)}. "
            f"Legal: {', '.join(legal) or 'none, the game is over'}"
        )

    @property
    def label(self) -> str:
        """What a user calls it."""
        return self.name

    def options(self) -> dict[str, Any]:
        return asdict(self)

    def running(self) -> AbstractContextManager[None]:
        """What must be in force while its rules are called."""
        return nullcontext()

    def close(self) -> None:
        """End any process that it keeps between games. The next game starts it again."""

    def plain(self) -> "Game[Any] | None":
        """The shipped game with these rules, if there is one. To use it runs no code of a user's."""
        return self

    def shipped_weights_file(self) -> Path:
        return Path(inspect.getfile(type(self))).with_name("tuned.json")

    def start_weights(self) -> dict[str, float]:
        return {term.name: term.start for term in self.terms}

    def busy_weights(self) -> dict[str, float]:
        """With every term switched on, for a trial: the start weights may well be 0."""
        return {term.name: min(term.start + term.step, term.max) for term in self.terms}

    def scaled(self, weights: Weights) -> list[int]:
        """The weights as the search takes them. One that is left out counts as 0."""
        names = [term.name for term in self.terms]
        for name, weight in weights.items():
            if name not in names:
                raise unknown_name(f"{self.name} weight", name, names)
            check_range(f"weight {name!r}", weight, -MAX_WEIGHT, MAX_WEIGHT)
        return [round(weights.get(name, 0) * SCALE) for name in names]
