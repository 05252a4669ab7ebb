"""An engine's options as the weights that are tuned."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from plytune.engines.driver.options import Option, option_named, value_text
from plytune.engines.evaluation.evaluation import ProgramWeights
from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.support.errors import InputError, error_prefix, shorten, unknown_name

Listed = dict[str, dict[str, Any]]  # a config's [weights]
Choices = dict[str, tuple[str, ...]]  # the values of each check or combo option that is tuned


@dataclass(frozen=True, kw_only=True)
class EngineOptions(ProgramWeights):
    """An engine's options as weights. The weight of a check or a combo is the number of one of its `choices`."""

    choices: Mapping[str, tuple[str, ...]] = field(hash=False)

    def numbered(self, name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        if name not in self.choices:
            return dict(settings)
        numbered = {key: value for key, value in settings.items() if key != "choices"}
        if isinstance(numbered.get("start"), str | bool):
            start = value_text(numbered["start"])
            spellings = [value.lower() for value in self.choices[name]]
            if start.lower() not in spellings:
                raise unknown_name(f"value of {name!r}:", start, self.choices[name])
            numbered["start"] = spellings.index(start.lower())
        return numbered

    def meaning_of(self, name: str) -> str:
        meanings = ", ".join(f"{number} is {value}" for number, value in enumerate(self.choices.get(name, ())))
        return re.sub(r"[^A-Za-z0-9 .,()-]", " ", meanings)  # it becomes a comment in exported code

    def option_values(self, weights: NamedWeights) -> dict[str, Any]:
        values = dict(weights)
        for name in self.choices.keys() & values.keys():
            if values[name] not in range(len(self.choices[name])):
                raise InputError(f"the weight {name!r} is {values[name]}, but {self.meaning_of(name)}")
            values[name] = self.choices[name][int(values[name])]
        return values


def completed_weights(
    listed: Listed, choices: Choices, ask_engine: Callable[[], Mapping[str, Option]]
) -> tuple[Listed, Choices]:
    """A config's weights and choices, with what they leave out filled in from the engine's options."""
    if all({"start", "min", "max"} <= given.keys() and not _is_choice(given) for given in listed.values()):
        # A spin option takes whole numbers, however narrow its range.
        return {name: {"integer": float not in map(type, one.values())} | one for name, one in listed.items()}, choices
    options, choices = ask_engine(), dict(choices)
    complete = {}
    for name, given in listed.items():
        option = option_named(options, name)
        known: dict[str, Any] = {"min": option.min, "max": option.max, "start": option.start, "integer": True}
        if option.named_values:
            with error_prefix(f"weights.{name}: "):
                values = choices[option.name] = _choices(option, given.get("choices", choices.get(option.name)))
            start = next((n for n, value in enumerate(values) if value.lower() == option.default.lower()), 0)
            known = {"min": 0, "max": len(values) - 1, "start": start, "step": 1, "integer": True}
        elif None in known.values():  # a real number, which goes as a string
            known = {} if option.real_start is None else {"start": option.real_start}
        complete[option.name] = known | EngineOptions("", (), choices=choices).numbered(option.name, given)
    return complete, choices


def check_choices(choices: Choices) -> None:
    if not all(value.isprintable() for values in choices.values() for value in values):
        raise InputError("choices: each value must be text on one line")


def _is_choice(given: Mapping[str, Any]) -> bool:
    return "choices" in given or isinstance(given["start"], str | bool)


def _choices(option: Option, given: object) -> tuple[str, ...]:
    """The values to choose from, in the engine's spelling: those given, or else all of the option's."""
    if given is None:
        return option.named_values
    if not isinstance(given, list | tuple) or not given:
        raise InputError(f"choices is {shorten(repr(given))}, but must be a list of the option's values")
    spellings = {value.lower(): value for value in option.named_values}
    texts = list(map(value_text, given))
    for text in texts:
        if text.lower() not in spellings:
            raise unknown_name("choice", text, option.named_values)
    return tuple(dict.fromkeys(spellings[text.lower()] for text in texts))
