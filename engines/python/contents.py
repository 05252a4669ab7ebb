"""Telling whether two of a user's positions are the same, whatever they are made of."""

import pickle
from enum import Enum


def snapshot_of(value: object) -> object:
    """The content of a value. If that cannot be read, it is something that equals nothing else."""
    try:
        return content_of(value)
    except (pickle.PicklingError, TypeError, AttributeError, RecursionError):
        return object()


def content_of(value: object) -> object:
    """A copy that is equal for equal values, also if they hold arrays, or come from two copies of the rules.

    It has the names of classes, which tell apart what compares equal, such as Take(2) and Burn(2).
    """
    if isinstance(value, Enum):
        return repr(value)
    if value is None or isinstance(value, int | float | str):
        return value
    if hasattr(value, "tolist"):
        return value.tolist()
    parts: object
    if isinstance(value, tuple | list):
        parts = list(map(content_of, value))
    elif isinstance(value, dict | set | frozenset):
        parts = sorted(repr(content_of(part)) for part in (value.items() if isinstance(value, dict) else value))
    else:
        parts = content_of(vars(value)) if getattr(value, "__dict__", None) else pickle.dumps(value)
    return type(value).__name__, parts
