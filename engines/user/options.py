"""The values of a config's [game.options], which choose among the variants of a user's rules."""

import inspect
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from plytune.engines.support.errors import InputError, shorten, unknown_name
from plytune.engines.user.module import UserModule

CHANCE = "random"  # the parameter of `start` that is kept for a source of chance
NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


@dataclass(frozen=True)
class GameOptions:
    """Options as JSON. They can then be a cache's key, in which 1, 1.0 and true differ, and no code can change them."""

    text: str = "{}"

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        for name, value in given.items():
            if not name.isidentifier():
                raise InputError(f"game.options has the key {shorten(name)!r}, which no parameter can be called")
            if name == CHANCE:
                raise InputError(f"game.options.{CHANCE} has a name that is kept for chance. Choose another.")
            if not _is_plain(value):
                wanted = "a finite number, true, false, a text or a list of those"
                raise InputError(f"game.options.{name} is {shorten(repr(value))}, but must be {wanted}")
        return cls(json.dumps(dict(given), sort_keys=True))

    def __bool__(self) -> bool:
        return bool(self.by_name())

    def by_name(self) -> dict[str, Any]:
        return dict(json.loads(self.text))

    def check_fit(self, code: UserModule, takes_chance: bool = False) -> None:
        """Raise InputError unless the user's `start` takes these options, and needs no others."""
        start, given = code.needed("start()"), self.by_name()
        parameters = _parameters_of(start)
        defaults = {one.name: one.default for one in parameters if one.kind in NAMED}
        takes_any = any(one.kind is one.VAR_KEYWORD for one in parameters)
        for name, value in given.items():
            if name in defaults:
                check_like_default(name, value, defaults[name])
            elif not (defaults or takes_any):
                raise code.fault(start, f"has no parameter for game.options.{name}. Write start({name}={value!r})")
            elif not takes_any:
                raise code.fault(start, f"cannot take game.options.{name}: {unknown_name('parameter', name, defaults)}")
        missing = [
            name for name, default in defaults.items() if default is inspect.Parameter.empty and name not in given
        ]
        if CHANCE in missing:
            if not takes_chance:
                raise code.fault(start, f"has the parameter {CHANCE}, which only rules in ordinary Python are given")
            missing.remove(CHANCE)
        if missing:
            advice = f"Set game.options.{missing[0]} in the config, or give the parameter a default"
            raise code.fault(start, f"needs a value for {missing[0]}. {advice}")


def check_like_default(name: str, value: object, default: object) -> None:
    """Refuse a value of another kind than the default. Code would take the text "no" for true."""
    if isinstance(default, bool) and not isinstance(value, bool):
        raise InputError(f"game.options.{name} is {shorten(repr(value))}, but must be true or false, as its default is")
    if type(default) in (int, float) and type(value) not in (int, float):
        raise InputError(f"game.options.{name} is {shorten(repr(value))}, but must be a number, as its default is")


def _is_plain(value: object) -> bool:
    if isinstance(value, list):
        return all(map(_is_plain, value))
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, int | str)


def _parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # one that is not written in Python may not say, and is then trusted to refuse for itself
        return [inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD)]
