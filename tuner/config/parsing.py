"""From parsed TOML to a checked config, with the game's own defaults filled in."""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any

from plytune.engines.evaluation.terms import SCORE_SO_FAR, Term
from plytune.engines.game.game import Game
from plytune.engines.search.searcher import AUTO, MAX_DEPTH, NO_LIMITS, SearchSettings
from plytune.engines.support.errors import InputError, error_prefix, unknown_name
from plytune.engines.user.inputs import Inputs
from plytune.tuner.config.model import Config, Settings, Toml
from plytune.tuner.config.opponents import load_opponent, parse_opponents
from plytune.tuner.config.plan import MatchSettings, Plan, VerdictSettings
from plytune.tuner.config.tables import load_tables, parse_tables
from plytune.tuner.formats.books.book import Openings, book_openings
from plytune.tuner.formats.game_section import parse_game
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.optimizers import OPTIMIZERS
from plytune.tuner.optimizers.base import OptimizerSettings
from plytune.tuner.optimizers.ga import ROLES
from plytune.tuner.optimizers.space import Weight
from plytune.tuner.play.referee import RefereeSettings
from plytune.tuner.support.sections import as_table, parse_section, spelled_as

PLAN_KEYS = [key.name for key in fields(Plan)]
SEARCH_TUNING_NODES = 3000
MODELS: dict[str, Any] = {
    "search": SearchSettings,
    "match": MatchSettings,
    "referee": RefereeSettings,
    "verdict": VerdictSettings,
}


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Toml:
    result = dict(base)
    for key, value in spelled_as(changes, base).items():
        are_sections = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        result[key] = merged(base[key], value) if are_sections else value
    return result


def parse_settings(toml: Mapping[str, Any]) -> Settings:
    """The checked settings of parsed TOML. No file is read, so a user's game cannot be played."""
    return _settings_for(_game_of(toml, None), toml)


def parse_config(toml: Mapping[str, Any], inputs: Inputs) -> Config:
    """The checked config of parsed TOML. The files that it names go into `inputs`, and it then names their copies."""
    settings = _settings_for(_game_of(toml, inputs), toml)
    game, seed = settings.game, settings.plan.seed
    match, openings = _with_book(game, settings.match, seed, inputs)
    tables, start_tables = load_tables(game, settings.tables, inputs, seed)
    optimizer = settings.optimizer.with_inputs(inputs)
    start = WeightsFile(game, settings.start_weights, {"player": "start"}, start_tables)
    rival = load_opponent("verdict.opponent", settings.verdict.opponent, start, settings.search, inputs)
    pool = {
        name: load_opponent(f"opponents.{name}", text, start, settings.search, inputs)
        for name, text in settings.opponents.items()
    }
    return Config(
        plan=settings.plan,
        game=game,
        search=settings.search,
        match=match,
        referee=settings.referee,
        optimizer=optimizer,
        verdict=replace(settings.verdict, opponent=rival.name),
        weights=settings.weights,
        tables=tables,
        opponents={name: player.name for name, player in pool.items()},
        inputs=inputs,
        openings=openings,
        start_tables=start_tables,
        rival=rival,
        pool=tuple(replace(player, name=name) for name, player in pool.items()),
        listed_tables=dict(toml.get("tables", {})),
    )


def _game_of(toml: Mapping[str, Any], inputs: Inputs | None) -> Game:
    _check_keys(toml)
    game, weights, tables = (as_table(key, toml.get(key, {})) for key in ("game", "weights", "tables"))
    return parse_game(game, weights, inputs, tables)


def _check_keys(toml: Mapping[str, Any]) -> None:
    known = PLAN_KEYS + [section.name for section in fields(Settings) if section.name != "plan"]
    for key in toml:
        if key not in known:
            homes = [f"{name}.{key}" for name, model in MODELS.items() if key in {part.name for part in fields(model)}]
            if homes:
                raise InputError(f"unknown key {key!r}; did you mean {' or '.join(homes)}?")
            raise unknown_name("key", key, known)


def _settings_for(game: Game, toml: Mapping[str, Any]) -> Settings:
    full = merged(_defaults(game, toml), toml)
    referee = parse_section(RefereeSettings, "referee", full["referee"])
    names = [term.name for term in game.evaluation.terms]
    search = parse_section(SearchSettings, "search", full["search"])
    opponents = parse_opponents(toml.get("opponents", {}))
    return Settings(
        plan=parse_section(Plan, "", {key: full[key] for key in PLAN_KEYS if key in full}),
        game=game,
        search=search,
        match=parse_section(MatchSettings, "match", full["match"]),
        referee=replace(
            referee,
            weights=spelled_as(referee.weights, names),
            tiebreak_weights=spelled_as(referee.tiebreak_weights, names),
        ),
        optimizer=parse_optimizer(full["optimizer"], game.rules.players, bool(opponents)),
        verdict=parse_section(VerdictSettings, "verdict", full["verdict"]),
        weights=_parse_weights(game, full.get("weights", {}), search.is_selective),
        tables=parse_tables(game, full.get("tables", {})),
        opponents=opponents,
    )


def implied_optimizer(toml: Mapping[str, Any], otherwise: str = "ga") -> str:
    """The optimizer of a section with no name. A file is a method of the user's own, unless it supplies operators."""
    return "own" if "file" in toml and toml.keys().isdisjoint(ROLES) else otherwise


def default_optimizer(config: Mapping[str, Any]) -> str:
    """The optimizer of a config that names none. Tables are learned, unless it has settings of another method."""
    section, tables = (as_table(key, config.get(key, {})) for key in ("optimizer", "tables"))
    tunes_tables = any(not as_table(f"tables.{name}", table).get("frozen") for name, table in tables.items())
    suits_learning = section.keys() <= {key.name for key in fields(OPTIMIZERS["learn"])}
    return "learn" if tunes_tables and suits_learning else implied_optimizer(section)


def parse_optimizer(toml: object, players: int = 2, has_pool: bool = False) -> OptimizerSettings:
    name = str(as_table("optimizer", toml).get("name"))
    if name not in OPTIMIZERS:
        raise unknown_name("optimizer.name", name, OPTIMIZERS)
    settings = parse_section(OPTIMIZERS[name], "optimizer", toml)
    with error_prefix("optimizer: "):
        return replace(settings, players=players, has_pool=has_pool)


def _parse_weights(game: Game, listed: Mapping[str, Any], selective: bool) -> dict[str, Weight]:
    """The weights of the game's terms, and then those of the search, if it is selective or one of them is listed."""
    names = game.evaluation.weight_names()
    toml = spelled_as(listed, names)
    for name in toml:
        if name not in names:
            raise unknown_name(f"{game.label} weight", name, names)
    terms = list(game.evaluation.terms)
    if selective or toml.keys() & game.evaluation.search_starts().keys():
        terms += [term._replace(optional=True) for term in game.evaluation.search_terms]
    return {
        term.name: _parse_weight(game, term, toml.get(term.name, {"frozen": True} if term.optional else {}))
        for term in terms
    }


def _parse_weight(game: Game, term: Term, value: object) -> Weight:
    key = f"weights.{term.name}"
    given = game.evaluation.numbered(term.name, as_table(key, value))
    numbers = {name: given.get(name, getattr(term, name)) for name in ("start", "min", "max", "step")}
    start = numbers["start"]
    if given.get("frozen") is True and isinstance(start, int | float):
        # The game's own range is no reason to refuse a weight that never moves.
        numbers |= {"min": min(term.min, start), "max": max(term.max, start)}
    whole = not any(isinstance(number, float) for number in numbers.values())
    return parse_section(Weight, key, {"integer": whole} | numbers | given)


def _with_book(game: Game, match: MatchSettings, seed: int, inputs: Inputs) -> tuple[MatchSettings, Openings | None]:
    if not match.book:
        return match, None
    saved = inputs.file("match.book", match.book)
    with error_prefix(f"match.book: {match.book}: "):
        return replace(match, book=saved), book_openings(game, inputs.files[saved], match.book_plies, seed)


def _default_limit(game: Game, search: Mapping[str, Any], weights: Mapping[str, Any]) -> Toml:
    """The limit on a move. Where searches may differ it counts work, since at one depth the larger search wins."""
    if any(map(search.get, NO_LIMITS)):
        return {"depth": MAX_DEPTH}
    listed = spelled_as(weights, game.evaluation.weight_names())
    search_weights = [
        as_table(f"weights.{name}", listed[name]) for name in game.evaluation.search_starts() if name in listed
    ]
    tunes_search = any(not weight.get("frozen") for weight in search_weights)
    nodes = SEARCH_TUNING_NODES if tunes_search else game.defaults.nodes
    if nodes and "depth" not in search:
        return {"depth": MAX_DEPTH, "nodes": nodes}
    return {"depth": game.defaults.depth}


def _defaults(game: Game, given: Mapping[str, Any]) -> Toml:
    own = game.defaults
    search, match = (as_table(name, given.get(name, {})) for name in ("search", "match"))
    limit = _default_limit(game, search, as_table("weights", given.get("weights", {})))
    defaults: Toml = {
        "search": limit | {"selective": AUTO if own.selective else False},
        "match": {key: getattr(own, key) for key in ("max_plies", "opening_plies", "opening_margin")},
        "referee": asdict(RefereeSettings.default(game)),
        "optimizer": {"name": default_optimizer(given)},
        # Tuning may do without openings, but a verdict from one position says little.
        "verdict": {"opening_plies": match.get("opening_plies") or own.opening_plies}
        | {"mcts_pairs": AUTO if own.needs_yardstick else 0},
    }
    name = as_table("optimizer", given.get("optimizer", {})).get("name", defaults["optimizer"]["name"])
    optimizer = OPTIMIZERS.get(str(name))
    if optimizer and SCORE_SO_FAR in game.evaluation.terms:
        return merged(defaults, optimizer.defaults_for_a_score)
    return defaults
