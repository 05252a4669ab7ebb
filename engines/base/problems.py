"""What `plytune check` finds."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from plytune.engines.core.errors import InputError

Ranges = Mapping[str, tuple[float, float]]  # each weight's min and max


class Problem(NamedTuple):
    """An error or warning that `plytune check` has found."""

    text: str
    fatal: bool = True  # or else a warning


def raise_faults(problems: Iterable[Problem]) -> None:
    """Raise InputError with the problems that are more than warnings, if there are any."""
    faults = [problem.text for problem in problems if problem.fatal]
    if faults:
        raise InputError("\n".join(faults))
