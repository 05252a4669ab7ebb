"""The parameters in the JSON configs of two other tuners: weather-factory and chess-tuning-tools."""

import ast
import re
from collections.abc import Callable
from typing import Any

from plytune.engines.support.errors import InputError, error_prefix, log, shorten
from plytune.tuner.formats.python_file import UNREADABLE
from plytune.tuner.support.files import json_object, lower_keys

Weight = dict[str, Any]
WEATHER_FACTORY_KEYS = {"value": "start", "min_value": "min", "max_value": "max", "step": "step"}
RANGE = re.compile(r"\s*(integer|real|categorical)?\s*([(\[].{0,2000})", re.IGNORECASE | re.DOTALL)
RANGES = 'a range such as "Integer(20, 180)", "Real(0.0, 1.0)" or "(1, 5)"'


def read_tuner_config(text: str) -> dict[str, Weight]:
    """Each parameter as a config's weight."""
    content = json_object(text, keep_case=True)
    ranges = lower_keys(content).get("parameter_ranges")
    if ranges is None:
        return _each(content, _weather_factory_weight)
    unused = [key for key in content if key.lower() != "parameter_ranges"]
    if unused:
        log.warning(
            "Note: only parameter_ranges is read from chess-tuning-tools' config. The engine, its options and its "
            "limits come from [game] and [search], so these keys are not used: %s",
            shorten(", ".join(unused), 400),
        )
    return _each(ranges, _range_weight)


def _each(listed: object, read: Callable[[str, object], Weight]) -> dict[str, Weight]:
    if not (isinstance(listed, dict) and listed):
        raise InputError("which lists no parameter")
    weights = {}
    for name, given in listed.items():
        if not name.strip():
            raise InputError("which has a parameter with no name")
        with error_prefix(f"{shorten(name, 40)!r} "):
            weights[name] = read(name, given)
    return weights


def _weather_factory_weight(name: str, given: object) -> Weight:
    numbers = lower_keys(given) if isinstance(given, dict) else {}
    if not all(_is_number(numbers.get(key)) for key in WEATHER_FACTORY_KEYS):
        raise InputError(
            f"must have the numbers {', '.join(WEATHER_FACTORY_KEYS)}, as in weather-factory's config.json. "
            "A config of chess-tuning-tools must have parameter_ranges"
        )
    _note_unused(name, [key for key in numbers if key not in WEATHER_FACTORY_KEYS])
    weight = {ours: numbers[theirs] for theirs, ours in WEATHER_FACTORY_KEYS.items()}
    # Some programs write 200 as 200.0, so a point means real values only with a step that is too fine for whole ones.
    bounds = weight["min"], weight["max"]
    has_point = any(isinstance(bound, float) for bound in bounds)
    is_real = any(bound % 1 for bound in bounds) or (has_point and weight["step"] < 1)
    return weight | {"integer": not is_real}


def _range_weight(name: str, given: object) -> Weight:
    """A range as scikit-optimize writes it. It is parsed, and never run."""
    kind, values = "", given
    unused: list[str] = []
    found = RANGE.fullmatch(given) if isinstance(given, str) else None
    if found:
        kind = (found[1] or "").lower()
        values, unused = _arguments(found[2].strip())
    if kind == "categorical" and isinstance(values, list) and values and isinstance(values[0], list | tuple):
        unused += map(repr, values[1:])
        values = list(values[0])
    if not isinstance(values, list) or len(values) < 2:
        raise InputError(f"is {shorten(repr(given), 60)}, but must be {RANGES}")
    if kind == "categorical" or all(isinstance(value, str | bool) for value in values):
        if any(map(_is_number, values)):
            raise InputError("is a list of numbers, but only the values of a check or a combo can be choices")
        _note_unused(name, unused)
        return {"choices": values}
    low, high, *others = values
    if not (_is_number(low) and _is_number(high)) or any(map(_is_number, others)):
        raise InputError(f"is {shorten(repr(given), 60)}, but must be {RANGES}")
    _note_unused(name, [*map(repr, others), *unused])
    if kind == "real" or (not kind and float in (type(low), type(high))):
        return {"min": float(low), "max": float(high), "integer": False}
    return {"min": low, "max": high, "integer": True}


def _note_unused(name: str, parts: list[str]) -> None:
    """A uniform prior needs no note, since that is how any range is searched."""
    unused = ", ".join(part for part in parts if part.removeprefix("prior=") != "'uniform'")
    if unused:
        advice = " Its steps are equal all through its range, so give it a fitting step." if "log-" in unused else ""
        log.warning("Note: %s of %r is not used.%s", shorten(unused), shorten(name, 40), advice)


def _arguments(text: str) -> tuple[list[Any] | None, list[str]]:
    """The values in brackets, with those named low, high or categories; and the other named ones as text."""
    try:
        call = ast.parse(f"f({text[1:-1]})", mode="eval").body
        if isinstance(call, ast.Call):
            named = {keyword.arg: keyword.value for keyword in call.keywords}
            nodes = [*call.args, *(named.pop(name) for name in ("categories", "low", "high") if name in named)]
            return list(map(ast.literal_eval, nodes)), [f"{name}={ast.unparse(node)}" for name, node in named.items()]
    except UNREADABLE:
        pass
    return None, []


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e15
