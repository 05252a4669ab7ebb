"""The game that a config or a weights file names: a built-in one, or a user's with the weights that are listed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pkgutil import resolve_name
from typing import Any

from plytune.engines.evaluation.precision import Precision
from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import Term
from plytune.engines.game.game import Game
from plytune.engines.registry import CHESS_WITH_TERMS, GAMES, USER_GAMES, make_game, make_rules
from plytune.engines.support.errors import InputError, shorten, unknown_name
from plytune.engines.terms.game import TermsSource
from plytune.engines.user.inputs import Inputs
from plytune.engines.user.options import GameOptions
from plytune.engines.user.players import checked_players
from plytune.engines.user.sources import UserSource
from plytune.engines.user.ugi_game import EngineKeys, UgiSource
from plytune.tuner.formats.own_tables import own_tables
from plytune.tuner.support.numbers import tidy
from plytune.tuner.support.sections import as_table, parse_section, spelled_as

MAX_NAME = 100
STEPS_IN_A_RANGE = 20
RANGE_AROUND_ZERO = 100


@dataclass(frozen=True)
class OwnTerms:
    terms_file: str
    """A Python file whose terms are added to the game's own."""
    data: tuple[str, ...] = ()
    """Other files that it reads."""


def parse_game(
    section: Mapping[str, Any],
    listed: Mapping[str, Any],
    inputs: Inputs | None = None,
    tables: Mapping[str, Any] | None = None,
) -> Game:
    """The game that [game] names. `listed` is [weights], and `tables` [tables]. With no `inputs`, no file is read."""
    options = dict(section)
    if "name" not in options:
        raise InputError(
            f'the game is not named. Add [game] with name = "...", one of {", ".join([*GAMES, *USER_GAMES])}'
        )
    name = str(options.pop("name")).lower()
    if name in GAMES and "terms_file" not in options:
        return make_game(name, options)
    given_players = options.pop("players", None)
    source = _with_players(_user_source(name, options), given_players, inputs)
    bare = source.composed()  # which has only the weights and tables that come with it
    source = replace(source, own_tables=own_tables(source, bare.evaluation, tables or {}))
    taken = list(bare.evaluation.start_weights())
    own = {name: value for name, value in spelled_as(listed, taken).items() if name not in taken}
    is_for_contests = bare.rules.speaks_ugi and bare.evaluation.values_positions  # which need only the rules
    # The weights file of a game with only tables has just the noise, as long as those are all 0.
    needs_weights = bare.chooser.plays and not (source.own_tables or (listed and not inputs) or is_for_contests)
    if (needs_weights and not own) or len(own) > source.max_terms:
        raise InputError(
            f"[weights] lists {len(own):,} weights of your own, but must list from 1 to {source.max_terms:,}, "
            "as in: centre = { start = 0, min = -100, max = 100 }. A line that begins with # is switched off."
        )
    _check_table_names(bare.evaluation.tables + source.own_tables, [*taken, *own])
    given = {name: as_table(f"weights.{name}", value) for name, value in own.items()}
    if inputs:
        source, given = source.with_inputs(inputs).completed(given)
    terms = [_own_term(name, numbers, bare.evaluation.precision) for name, numbers in given.items()]
    explained = tuple(term._replace(meaning=source.meaning_of(term.name)) for term in terms)
    return replace(source, own_terms=explained).composed()


def _user_source(name: str, options: dict[str, Any]) -> UserSource:
    if name in GAMES:
        code_options = {key: options.pop(key) for key in ("terms_file", "data") if key in options}
        named = parse_section(OwnTerms, "game", code_options)
        return TermsSource(terms_file=named.terms_file, data=named.data, rules=make_rules(name, options))
    if name not in USER_GAMES:
        raise unknown_name("game", name, [*GAMES, *USER_GAMES])
    kind = CHESS_WITH_TERMS if name == "chess" and "terms_file" in options else USER_GAMES[name]
    game_options = GameOptions.of(as_table("game.options", options.pop("options", {})))
    model: type[UserSource] = resolve_name(kind)
    has_engine = "engine" in options and model.referees_engines
    keys = {key.name: options.pop(key.name) for key in fields(EngineKeys) if has_engine and key.name in options}
    source = replace(parse_section(model, "game", options), game_options=game_options)
    if game_options and not source.takes_options:
        raise InputError(
            f"game.options cannot reach a game of the kind {name!r}. It is for python, compiled and openspiel."
        )
    return UgiSource.of(source, parse_section(EngineKeys, "game", keys)) if has_engine else source


def _with_players(source: UserSource, given: object, inputs: Inputs | None) -> UserSource:
    """The source with the number of players that the config or the game's own file gives."""
    declared = source.declared_players(inputs) if inputs else None
    if not source.takes_players:
        if declared not in (None, 2):
            raise InputError(
                f"the game's file has PLAYERS = {declared}, but a game of the kind {source.name!r} has 2. "
                'Rules of the kind "python" may have from 1 to 8, and are compiled too'
            )
        if given not in (None, 2):
            raise InputError(f"game.players is {shorten(repr(given))}, but a game of the kind {source.name!r} has 2")
        return source
    if given is None:
        return replace(source, players=declared or 2)
    players = checked_players("game.players", given)
    if declared not in (None, players):
        raise InputError(f"game.players is {players}, but the game itself has {declared}")
    return replace(source, players=players)


def _check_table_names(tables: Iterable[Table], weights: list[str]) -> None:
    """Refuse a name that a weight has too: a player holds its terms and its tables by name."""
    taken = {name.lower() for name in weights}
    for table in tables:
        _check_name("table", table.name)
        if table.name.lower() in taken:
            raise InputError(f"{table.name!r} is the name of both a table and a weight. Rename the one that is yours.")


def _check_name(kind: str, name: str) -> None:
    if not (name.isprintable() and 0 < len(name) <= MAX_NAME and name == name.strip()):
        raise InputError(f"the {kind} {shorten(name)!r} must have a name of 1 to {MAX_NAME} characters on one line")


def _own_term(name: str, given: Mapping[str, Any], precision: Precision) -> Term:
    """A user's term, with defaults for what the config leaves out. A value that is not a number is refused later."""
    _check_name("weight", name)
    numbers = {key: value for key, value in given.items() if type(value) in (int, float) and abs(value) < 1e15}
    low = numbers.get("min", -precision.limit)
    high = numbers.get("max", precision.limit)
    start = numbers.get("start", min(max(0, low), high))
    reach = 2 * abs(start) or RANGE_AROUND_ZERO
    low = numbers.get("min", max(low, start - reach))
    high = numbers.get("max", min(high, start + reach))
    if numbers.get("step", 0) > 0:
        return Term(name, start, low, high, numbers["step"], "")
    step = (high - low) / STEPS_IN_A_RANGE
    whole = given.get("integer", all(type(number) is int for number in (start, low, high)))
    step = max(1, round(step)) if whole else float(max(1 / precision.scale, tidy(step, precision.decimals)))
    return Term(name, start, low, high, step, "")
