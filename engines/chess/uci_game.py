"""The game `uci`: chess, with the options of one engine as the weights."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from plytune.engines.chess.game import CHESS_DEFAULTS, ChessSource
from plytune.engines.chess.uci_engine import Option, engine_options, option_named, value_text
from plytune.engines.chess.uci_player import EngineOptions, UciProgram
from plytune.engines.game.game import Game
from plytune.engines.support.errors import InputError, error_prefix, shorten, unknown_name
from plytune.engines.user.inputs import Inputs

Listed = dict[str, dict[str, Any]]  # a config's [weights]


@dataclass(frozen=True, kw_only=True)
class UciSource(ChessSource):
    engine: str | tuple[str, ...]
    """The program, or a list of it and its arguments. It starts in its own folder."""
    choices: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """The values of each check or combo option that is tuned. Its weight is the number of one of them, from 0."""

    name = "uci"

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
        options = engine_options(self.engine)
        choices = dict(self.choices)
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
                known = {"start": float(option.default)} if re.fullmatch(r"-?[0-9]*\.?[0-9]+", option.default) else {}
            complete[option.name] = known | EngineOptions(self.label, (), choices=choices).numbered(option.name, given)
        return replace(self, choices=choices), complete

    def composed(self) -> Game:
        tuned = EngineOptions(self.label, self.own_terms, choices=self.choices)
        engine = UciProgram(self.label, tuple(self.engine), self.uci_options, self.hang_seconds, self.grace_ms, tuned)
        return Game(self, self._rules({}), tuned, engine, CHESS_DEFAULTS)

    def meaning_of(self, name: str) -> str:
        return EngineOptions(self.label, (), choices=self.choices).meaning_of(name)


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
