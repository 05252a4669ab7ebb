"""The public types of an optimizer of your own. docs/guides/research.md has an example."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Space:
    """The weights that are tuned. Each array has a value for each of the `names`."""

    names: list[str]
    """The weights' names."""
    start: NDArray[np.float64]
    """Where tuning starts."""
    min: NDArray[np.float64]
    """The least values."""
    max: NDArray[np.float64]
    """The greatest values."""
    step: NDArray[np.float64]
    """Changes that are just large enough to matter."""
    integer: NDArray[np.bool_]
    """Whether each value is rounded before it is played."""


class Optimizer(ABC):
    """A method that proposes weights and learns from their scores. The same seed and scores must give the same run."""

    def __init__(self, space: Space, seed: int) -> None:
        self.space, self.seed = space, seed

    @abstractmethod
    def ask(self, count: int) -> ArrayLike:
        """Return `count` candidates, each a row with a value for every weight, within its range."""

    @abstractmethod
    def tell(self, candidates: NDArray[np.float64], scores: NDArray[np.float64]) -> None:
        """Take the candidates as they were played, and each one's share of the points, or its mean score if alone."""

    @abstractmethod
    def result(self) -> ArrayLike:
        """Return the best estimate so far, as one row. It is asked for after each generation."""
