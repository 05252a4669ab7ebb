"""The terms of an evaluation, and the units of their weights."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from plytune.engines.kernels.marks import kernel

SCALE = 1000  # the search counts in thousandths, so that real weights give exact values
MAX_WEIGHT = 100_000

NamedWeights = Mapping[str, Any]  # a number for a term, and a list of numbers for a table


class Term(NamedTuple):
    """One feature of an evaluation, with the start, range and step of its weight."""

    name: str
    start: float
    min: float
    max: float
    step: float
    meaning: str
    optional: bool = False  # added by us to a user's game, and off unless the config asks for it


SCORE_SO_FAR = Term(
    "score_so_far",
    0,
    0,
    1000,
    0.1,
    "what a lone player's points count for. Unless it is 0, the rest of the evaluation predicts the points to come",
    optional=True,
)
NOISE = Term("noise", 4, 0, 40, 2, "a number from -1 to 1, fixed by the board and the player's seed")


@kernel
def any_weight(weights: list[int], first: int, last: int) -> bool:
    """Whether any weight from `first` to `last` is non-zero, so that its terms are worth computing."""
    found = 0
    for term in range(first, last + 1):
        found |= weights[term]
    return found != 0
