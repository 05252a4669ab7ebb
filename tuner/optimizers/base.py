"""What every optimizer offers. It proposes games and learns from them, but never plays or stores one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from plytune.tuner.schedule import Games, Integers
from plytune.tuner.sections import Section
from plytune.tuner.space import Genes, Space


class Generation(NamedTuple):
    candidates: Genes
    origins: list[str]  # how each came to be
    pairings: Integers  # rows of two candidates, who meet on one opening
    paired: bool = True  # two games with sides swapped, or else one


class Lesson(NamedTuple):
    elites: list[int]  # the candidates that it builds on
    converged: bool = False
    stop: bool = False


class Optimizer(ABC):
    """Given the same seed and the same results it asks for the same games, which is how a run is resumed."""

    @abstractmethod
    def ask(self) -> Generation: ...

    @abstractmethod
    def tell(self, games: Games) -> Lesson:
        """The scored games of the last `ask`, in the order of its pairings."""

    @abstractmethod
    def result(self) -> Genes:
        """Its best guess so far."""


@dataclass(frozen=True)
class OptimizerSettings(Section, ABC):
    name: str

    @property
    @abstractmethod
    def generation_games(self) -> int: ...

    @abstractmethod
    def build(self, space: Space, seed: int) -> Optimizer: ...
