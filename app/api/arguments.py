"""Checking the arguments that the commands share."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from plytune.tuner.support.files import AnyPath, path_text
from plytune.tuner.support.sections import whole_number

Source = str | Path | Mapping[str, Any]
Changes = Mapping[str, Any] | None


def optional_path(name: str, path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path_text(name, path))


def optional_whole(name: str, number: int | None) -> int | None:
    return None if number is None else whole_number(name, number)


def listed(values: Any) -> list[Any]:
    """Several values as a list, and also a single one."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
