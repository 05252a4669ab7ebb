"""Checking one section of a config against its model, with errors that a user can act on."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from functools import cache
from numbers import Integral
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from plytune.engines.support.errors import InputError, shorten, unknown_name

T = TypeVar("T")
_TYPE_NAME = re.compile(r"str|bool|int|float|(tuple|literal)\[.*")  # pydantic names the member of a union that failed


@cache
def _adapter(model: Any) -> TypeAdapter[Any]:
    # A dataclass takes the strictness of the type around it, hence the tuple.
    return TypeAdapter(tuple[model], config=ConfigDict(strict=True, allow_inf_nan=False))


def as_table(key: str, value: object) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{key} is {shorten(repr(value))}, but must be a table of settings, such as [{key}]")
    return dict(value)


def typed_value(text: str) -> Any:
    """A value from the command line: TOML, or else a word without quotes."""
    try:
        toml = text.lower() if text.lower() in ("true", "false") else text
        return tomllib.loads(f"value = {toml}")["value"]
    except (ValueError, RecursionError):
        return text


def whole_number(name: str, value: object) -> int:
    """An integer argument of the Python API, which may be one of NumPy's, as an int."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"{name} is {shorten(repr(value))}, but must be a whole number")
    return int(value)


def spelled_as(section: Mapping[str, T], names: Iterable[str]) -> dict[str, T]:
    """The section with each key in the letter case that it has in `names`."""
    spellings = {name.lower(): name for name in names}
    return {spellings.get(key.lower(), key): value for key, value in section.items()}


def flattened(section: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each setting's dotted key, and its value as text."""
    for key, value in section.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value if isinstance(value, str) else json.dumps(value)


def parse_section(model: type[T], key: str, section: object) -> T:
    """Check a section against a dataclass. `key` names the section in messages, and is empty for the top level.

    The dataclass gives bounds in `Annotated` fields, and checks across fields in `__post_init__`.
    """
    values = as_table(key, section)
    prefix = f"{key}." if key else ""
    known = [field.name for field in fields(model) if "internal" not in field.metadata]  # type: ignore[arg-type]
    for name in values:
        if name not in known:
            raise unknown_name(f"key in [{key}]:" if key else "key", name, known)
    try:
        # Through JSON, strict checking takes a list for a tuple but still refuses "4" or true for a number.
        parsed: T = _adapter(model).validate_json(json.dumps([values], default=str))[0]  # type: ignore[arg-type]
    except ValidationError as error:
        problem = error.errors()[0]
        cause = problem.get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            raise InputError(f"{key}: {cause}" if key else str(cause)) from None
        name = ".".join(part for part in problem["loc"] if isinstance(part, str) and not _TYPE_NAME.fullmatch(part))
        if problem["type"] == "missing":
            raise InputError(f"{prefix}{name} is missing") from None
        demand = problem["msg"].replace("Input should", "must").replace("a valid ", "of type ")
        raise InputError(f"{prefix}{name} is {shorten(json.dumps(problem['input']))}, but {demand}") from None
    return parsed
