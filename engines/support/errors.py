"""The errors that users see as a message without a traceback, the problems that checks find, and the log."""

import logging
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

log = logging.getLogger("plytune")
Ranges = Mapping[str, tuple[float, float]]  # each weight's min and max


class InputError(ValueError):
    """A mistake in a config, file, position or argument. The message names it and says what is allowed."""


class Failure(RuntimeError):
    """A failure that is not the user's mistake. The message says what happened, and what to do."""


@contextmanager
def error_prefix(prefix: str) -> Iterator[None]:
    """Begin the message of any InputError with `prefix`, which names the file, line or key at fault."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt `name`, with the nearest known one."""
    names = list(known)
    spellings = {known.lower(): known for known in names}
    nearest = get_close_matches(name.lower(), spellings, n=1)
    hint = f"; did you mean {spellings[nearest[0]]!r}?" if nearest else "."
    return InputError(f"unknown {kind} {shorten(name)!r}{hint} Allowed: {', '.join(names) or 'none'}")


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError:
        # With this very interpreter: the `pip` on the PATH may belong to another environment, which has no plytune.
        command = shlex.join([sys.executable, "-m", "pip", "install", f"plytune[{extra}]"])
        raise InputError(f"this needs the optional extra {extra!r}. Install it with: {command}") from None


def shorten(text: str, limit: int = 160) -> str:
    """`text`, cut so that a message that quotes it stays readable."""
    return text if len(text) <= limit else text[: limit - 3] + "..."


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name} is {value}, but must be from {low:,} to {high:,}")


class Problem(NamedTuple):
    """An error or warning that `plytune check` has found."""

    text: str
    fatal: bool = True  # or else a warning


def raise_faults(problems: Iterable[Problem]) -> None:
    """Raise InputError with the problems that are more than warnings, if there are any."""
    faults = [problem.text for problem in problems if problem.fatal]
    if faults:
        raise InputError("\n".join(faults))
