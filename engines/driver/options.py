"""An engine's options: how it declares them, and how their values are written."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from plytune.engines.evaluation.precision import number_text
from plytune.engines.support.errors import InputError, unknown_name

Value = bool | int | float | str
OPTION = re.compile(r"^option name (.+?) type (\w+)(.*)$", re.MULTILINE)
REAL = re.compile(r"[-+]?(?:[0-9]{1,18}\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?", re.IGNORECASE)
THREADS_OPTION = re.compile(r"(?:number of|num|max)?[ _]?(?:threads|cores|cpus)", re.IGNORECASE)


class Option(NamedTuple):
    name: str
    type: str
    default: str
    min: int | None
    max: int | None
    choices: tuple[str, ...] = ()  # of a combo

    @property
    def start(self) -> int | None:
        return int(self.default) if re.fullmatch(r"-?[0-9]{1,18}", self.default) else None

    @property
    def real_start(self) -> float | None:
        """The default as a real number. The protocols have no type for those, so engines declare them as strings."""
        return float(self.default) if REAL.fullmatch(self.default) else None

    @property
    def named_values(self) -> tuple[str, ...]:
        """All that a check or a combo can be set to."""
        return ("false", "true") if self.type == "check" else self.choices

    def choice(self, text: str) -> str | None:
        """The choice that `text` names, in the engine's own spelling."""
        return next((choice for choice in self.choices if choice.lower() == text.lower()), None)


def declared_options(output: str) -> dict[str, Option]:
    """The options that an engine has listed, by their names in lower case, since the protocols ignore letter case."""
    lines = "\n".join(" ".join(line.split()) for line in output.split("\n"))  # any white space goes
    options = [_option(*found) for found in OPTION.findall(lines)]
    return {option.name.lower(): option for option in options}


def steady_options(options: Mapping[str, Option]) -> dict[str, Value]:
    """The options that give an engine one thread and no book of its own, where it has them."""
    steady: dict[str, Value] = {options["ownbook"].name: False} if "ownbook" in options else {}
    return steady | {
        one.name: 1 for one in options.values() if THREADS_OPTION.fullmatch(one.name) and one.type == "spin"
    }


def check_printable(options: Mapping[str, Value]) -> None:
    for name, value in options.items():
        if not f"{name}{value}".isprintable():
            raise InputError(f"{name!r} = {value!r} must be text on one line")


def option_named(options: Mapping[str, Option], name: str) -> Option:
    """One of an engine's options, in any letter case. Raises InputError if the engine has none of that name."""
    if name.lower() not in options:
        raise unknown_name("engine option", name, [option.name for option in options.values()])
    return options[name.lower()]


def values_in_force(options: Mapping[str, Option], fixed: Mapping[str, Value]) -> dict[str, str]:
    """The text of each option's value once the `fixed` ones are set, by its name in lower case."""
    values = {name: option.default for name, option in options.items()}
    return values | {name.lower(): value_text(value) for name, value in {**steady_options(options), **fixed}.items()}


def resource_words(options: Mapping[str, Option], fixed: Mapping[str, Value]) -> list[str]:
    """The engine's threads and hash as OpenBench writes them. One without an option for threads has one."""
    values = {name: text for name, text in values_in_force(options, fixed).items() if text.isdecimal()}
    threads = next((text for name, text in values.items() if THREADS_OPTION.fullmatch(name)), "1")
    return [f"Threads={threads}", *([f"Hash={values['hash']}MB"] if "hash" in values else [])]


def value_text(value: Value) -> str:
    if isinstance(value, float):
        return number_text(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _option(name: str, kind: str, rest: str) -> Option:
    def bound(word: str) -> int | None:
        found = re.search(rf" {word} +(-?[0-9]{{1,18}})\b", rest)
        return int(found[1]) if found and kind == "spin" else None

    default = re.search(r" default +(.*?)(?= min | max | var |$)", rest)
    choices = tuple(re.findall(r" var (.*?)(?= default | var |$)", rest)) if kind == "combo" else ()
    return Option(name, kind, default[1].strip() if default else "", bound("min"), bound("max"), choices)
