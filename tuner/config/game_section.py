"""A config's [game] and [weights]: a shipped game with its own terms, or an outside one with those listed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

from plytune.engines.adapters.outside_game import OutsideGame
from plytune.engines.errors import InputError, shorten, unknown_name
from plytune.engines.game import NOISE, Game, Term
from plytune.engines.registry import GAMES, make_game
from plytune.engines.searcher import MAX_WEIGHT, SCALE
from plytune.tuner.config.inputs import Inputs
from plytune.tuner.sections import Section, as_table, parse_section, spelled_as
from plytune.tuner.space import Weight, tidy

ADAPTERS = {
    "python": "python_game:PythonGame",
    "compiled": "compiled_game:CompiledGame",
    "openspiel": "spiel_game:SpielGame",
    "function": "own_match:FunctionMatch",
    "command": "own_match:CommandMatch",
    "uci": "uci_game:UciGame",
}
MAX_NAME = 100
STEPS_IN_A_RANGE = 20
RANGE_AROUND_ZERO = 100


@dataclass(frozen=True)
class OwnTerms(Section):
    terms_file: str
    data: tuple[str, ...] = ()


def parse_game(table: Mapping[str, Any], listed: Mapping[str, Any], inputs: Inputs | None = None) -> Game[Any]:
    """`listed` is the table of weights."""
    options = dict(table)
    if "name" not in options:
        raise InputError(
            f'the game is not named. Add [game] with name = "...", one of {", ".join([*GAMES, *ADAPTERS])}'
        )
    name = str(options.pop("name")).lower()
    if name in ADAPTERS:
        game: OutsideGame = parse_section(resolve_name(f"plytune.engines.adapters.{ADAPTERS[name]}"), "game", options)
        taken = [NOISE.name] * game.adds_noise
    elif name not in GAMES:
        raise unknown_name("game", name, [*GAMES, *ADAPTERS])
    elif "terms_file" in options:
        game = _extended(name, options)
        taken = [term.name for term in game.terms]
    else:
        return make_game(name, options)

    own = {name: value for name, value in spelled_as(listed, taken).items() if name not in taken}
    if not 1 <= len(own) <= game.max_terms:
        raise InputError(
            f"[weights] lists {len(own):,} weights of your own, but must list from 1 to {game.max_terms:,}, "
            "as in: centre = { start = 0, min = -100, max = 100 }"
        )
    given = {name: as_table(f"weights.{name}", value) for name, value in own.items()}
    if inputs:
        game = game.with_inputs(inputs)
        given = game.completed(given)
    return replace(game, own_terms=tuple(_own_term(name, numbers) for name, numbers in given.items()))


def parse_weights(game: Game[Any], listed: Mapping[str, Any]) -> dict[str, Weight]:
    names = [term.name for term in game.terms]
    table = spelled_as(listed, names)
    for name in table:
        if name not in names:
            raise unknown_name(f"{game.label} weight", name, names)
    return {
        term.name: _parse_weight(term, table.get(term.name, {"frozen": True} if term.is_idle_noise else {}))
        for term in game.terms
    }


def _extended(name: str, options: dict[str, Any]) -> OutsideGame:
    from plytune.engines.adapters.extended_game import ExtendedGame  # only here, since it loads every shipped game

    named = parse_section(OwnTerms, "game", {key: options.pop(key) for key in ("terms_file", "data") if key in options})
    return ExtendedGame(terms_file=named.terms_file, data=named.data, base=make_game(name, options))


def _own_term(name: str, given: Mapping[str, Any]) -> Term:
    """Fills in what the config leaves out. Anything that is not a number is refused later."""
    if not (name.isprintable() and 0 < len(name) <= MAX_NAME and name == name.strip()):
        raise InputError(f"the weight {shorten(name)!r} must have a name of 1 to {MAX_NAME} characters on one line")
    numbers = {key: value for key, value in given.items() if type(value) in (int, float) and abs(value) < 1e15}
    low, high = numbers.get("min", -MAX_WEIGHT), numbers.get("max", MAX_WEIGHT)
    start = numbers.get("start", min(max(0, low), high))
    reach = 2 * abs(start) or RANGE_AROUND_ZERO
    low, high = numbers.get("min", max(low, start - reach)), numbers.get("max", min(high, start + reach))
    if numbers.get("step", 0) > 0:
        return Term(name, start, low, high, numbers["step"], "")
    step = (high - low) / STEPS_IN_A_RANGE
    whole = given.get("integer", step >= 0.5 and all(type(number) is int for number in (start, low, high)))
    return Term(name, start, low, high, max(1, round(step)) if whole else float(max(1 / SCALE, tidy(step))), "")


def _parse_weight(term: Term, value: object) -> Weight:
    key = f"weights.{term.name}"
    given = as_table(key, value)
    numbers = {name: given.get(name, getattr(term, name)) for name in ("start", "min", "max", "step")}
    if given.get("frozen") is True and isinstance(start := numbers["start"], int | float):
        # The game's own range is no reason to refuse a weight that never moves.
        numbers |= {"min": min(term.min, start), "max": max(term.max, start)}
    whole = not any(isinstance(number, float) for number in numbers.values())
    return parse_section(Weight, key, {"integer": whole} | numbers | given)
