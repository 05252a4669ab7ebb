"""The callback by which a long task reports its progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Status(NamedTuple):
    activity: str
    done: int
    total: int  # 0 if it is not known
    played: int  # how many of `done` were played just now, and not read from a store
    unit: str = "games"
    note: str = ""  # such as the score so far


Progress = Callable[[Status], None]


def silent(status: Status) -> None:
    pass


activities = ["working"]


@contextmanager
def doing(activity: str) -> Iterator[None]:
    """Name work that has nothing to count, for the line that shows when it takes long."""
    activities.append(activity)
    try:
        yield
    finally:
        activities.remove(activity)
