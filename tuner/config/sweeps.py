"""The settings of a sweep, as `--vary KEY=A,B,C` gives them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from plytune.engines.support.errors import InputError, shorten
from plytune.tuner.support.sections import typed_value

MAX_CELLS = 10_000


def parse_sweeps(assignments: Iterable[str]) -> dict[str, list[Any]]:
    sweeps: dict[str, list[Any]] = {}
    for assignment in assignments:
        key, _, text = (part.strip() for part in assignment.partition("="))
        values = [part.strip() for part in _parts(text)]
        if not (key and all(values)):
            raise InputError(f"--vary {shorten(assignment)!r} must be KEY=A,B,C, such as optimizer.population=8,16,32")
        sweeps.setdefault(key, []).extend(map(typed_value, values))
    return sweeps


def grid(sweeps: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    """Every combination of the values, each once."""
    axes = []
    for key, values in sweeps.items():
        is_list = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
        listed = list(values) if is_list else []
        if not listed:
            raise InputError(f"the values to vary {key} over must be a list, such as [8, 16, 32]")
        if key.strip().lower() == "seed":
            raise InputError("every setting is tried with several seeds anyway. Say how many with --trials")
        plain = [value.item() if hasattr(value, "item") else value for value in listed]  # as from np.arange
        axes.append([value for place, value in enumerate(plain) if value not in plain[:place]])
        if prod(map(len, axes)) > MAX_CELLS:
            raise InputError(f"the sweep has more than the limit of {MAX_CELLS:,} combinations")
    return [dict(zip(sweeps, values, strict=True)) for values in product(*axes)]


def _parts(text: str) -> Iterator[str]:
    """The parts between those commas that are outside quotes and brackets."""
    depth, quote, first = 0, "", 0
    for place, letter in enumerate(text):
        if quote:
            quote = "" if letter == quote else quote
        elif letter in "\"'":
            quote = letter
        elif letter in "[{]}":
            depth += 1 if letter in "[{" else -1
        elif letter == "," and not depth:
            yield text[first:place]
            first = place + 1
    yield text[first:]
