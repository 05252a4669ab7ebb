"""Chess as one UCI engine plays it, with its options as the weights."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from plytune.engines.base.game import Problem, Ranges
from plytune.engines.core.errors import InputError, error_prefix, import_extra, shorten, unknown_name
from plytune.engines.core.terms import NamedWeights
from plytune.engines.protocols.chess_game import ChessGame
from plytune.engines.protocols.uci_check import (
    option_problems,
)
from plytune.engines.protocols.uci_engine import (
    Option,
    Value,
    engine_options,
    value_text,
)
from plytune.engines.protocols.uci_player import UciProgram
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.user.inputs import Inputs

Listed = dict[str, dict[str, Any]]  # a config's [weights]


@dataclass(frozen=True, kw_only=True)
class UciGame(ChessGame):
    engine: str | tuple[str, ...]
    """The program, or a list of it and its arguments. It starts in its own folder."""
    choices: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """The values of each check or combo option that is tuned. Its weight is the number of one of them, from 0."""

    name = "uci"
    has_own_player = True

    @property
    def shared_options(self) -> dict[str, Value]:
        return {}

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(value.isprintable() for values in self.choices.values() for value in values):
            raise InputError("choices: each value must be text on one line")

    def with_inputs(self, inputs: Inputs) -> Self:
        command = (self.engine,) if isinstance(self.engine, str) else self.engine  # a path may hold spaces
        command = inputs.command("game.engine", command, inputs.folder("game.engine", "."))
        return replace(super().with_inputs(inputs), engine=command)

    def completed(self, listed: Listed) -> tuple[Self, Listed]:
        if all({"start", "min", "max"} <= given.keys() and not _is_choice(given) for given in listed.values()):
            # A spin option takes whole numbers, however narrow its range.
            return self, {name: {"integer": float not in map(type, one.values())} | one for name, one in listed.items()}
        options, complete, choices = engine_options(self.engine), {}, dict(self.choices)
        for name, given in listed.items():
            if (option := options.get(name.lower())) is None:
                raise unknown_name("engine option", name, [option.name for option in options.values()])
            known: dict[str, Any] = {"min": option.min, "max": option.max, "start": option.start, "integer": True}
            if option.named_values:
                with error_prefix(f"weights.{name}: "):
                    values = choices[option.name] = _choices(option, given.get("choices", choices.get(option.name)))
                start = next((n for n, value in enumerate(values) if value.lower() == option.default.lower()), 0)
                known = {"min": 0, "max": len(values) - 1, "start": start, "step": 1, "integer": True}
            elif None in known.values():  # a real number, which goes as a string
                known = {"start": float(option.default)} if re.fullmatch(r"-?[0-9]*\.?[0-9]+", option.default) else {}
            complete[option.name] = known | replace(self, choices=choices).numbered(option.name, given)
        return replace(self, choices=choices), complete

    def numbered(self, name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        if (values := self.choices.get(name)) is None:
            return dict(settings)
        numbered = {key: value for key, value in settings.items() if key != "choices"}
        if isinstance(start := numbered.get("start"), str | bool):
            if (text := value_text(start).lower()) not in (spellings := [value.lower() for value in values]):
                raise unknown_name(f"value of {name!r}:", value_text(start), values)
            numbered["start"] = spellings.index(text)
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

    def problems(self, search: SearchSettings, max_plies: int, ranges: Ranges) -> Iterator[Problem]:
        import_extra("chess", "uci")
        highest = self.option_values({name: ranges[name][1] for name in self.choices.keys() & ranges.keys()})
        yield from (
            found := list(option_problems(engine_options(self.engine), self.uci_options, {**ranges, **highest}))
        )
        if not any(problem.fatal for problem in found):
            yield from self.chooser.limit_problems(self.scaled(self.start_weights()), search)

    def check_ready(self) -> None:
        self.chooser.check_ready()

    @property
    def chooser(self) -> UciProgram:
        return UciProgram(self.label, tuple(self.engine), self.uci_options, self.hang_seconds, self.grace_ms, self)


def _is_choice(given: Mapping[str, Any]) -> bool:
    return "choices" in given or isinstance(given["start"], str | bool)


def _choices(option: Option, given: object) -> tuple[str, ...]:
    """The values to choose from, in the engine's spelling: those given, or else all of the option's."""
    if given is None:
        return option.named_values
    if not isinstance(given, list | tuple) or not given:
        raise InputError(f"choices is {shorten(repr(given))}, but must be a list of the option's values")
    spellings = {value.lower(): value for value in option.named_values}
    for text in (texts := list(map(value_text, given))):
        if text.lower() not in spellings:
            raise unknown_name("choice", text, option.named_values)
    return tuple(dict.fromkeys(spellings[text.lower()] for text in texts))
