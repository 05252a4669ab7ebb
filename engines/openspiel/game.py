"""A game of OpenSpiel, with a user's features, or with patterns of its board."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from types import CodeType
from typing import Any, Self

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.game.game import AgentSource
from plytune.engines.game.rules import MatchDefaults
from plytune.engines.kernels.interface import MAX_MOVES, MAX_PLAYERS
from plytune.engines.openspiel.cells import Planes, planes_of
from plytune.engines.openspiel.plain_cells import PlainCells, plain_cells_of
from plytune.engines.openspiel.rules import Reading, spiel_functions
from plytune.engines.python.game import PythonRules, PythonSource
from plytune.engines.python.rule_functions import Functions
from plytune.engines.support.errors import InputError, Problem, import_extra, shorten, unknown_name
from plytune.engines.user.code import UserCode, load_code
from plytune.engines.user.inputs import FOLDER, Inputs
from plytune.engines.user.options import GameOptions, check_like_default
from plytune.engines.user.sources import LONE_DEFAULTS, USUAL_DEFAULTS

NO_FILE = f"{FOLDER}/game.file"  # an empty one, which stands in for a file that the config does not name
CALLERS_OF_SPIEL = spiel_functions, planes_of, plain_cells_of  # one from each file that calls it
SPIEL_FUNCTIONS = """\
import pyspiel

start = pyspiel.load_game({game!r}).new_initial_state
legal_moves = pyspiel.State.legal_actions
play = pyspiel.State.child
turn = pyspiel.State.current_player


def probability(position, outcome):
    return dict(position.chance_outcomes())[outcome]


def score(position):
    return position.returns()[0]


def result(position):
    if not position.is_terminal():
        return None
    returns = position.returns()
    if len(returns) == 2:
        return (returns[0] > returns[1]) - (returns[0] < returns[1])
    return returns if len(returns) > 2 else returns[0]
"""


class SpielRules(PythonRules):
    source: "SpielSource"

    result_rule = ""
    is_drawn_from_cells = False

    def functions_source(self) -> str:
        return SPIEL_FUNCTIONS.format(game=self.source.full_name)

    def usual_move_namer(self) -> Callable[[Any, Any], str]:
        return lambda state, action: state.action_to_string(action)

    def has_chance(self) -> bool:
        return _has_chance(_load(self.source.full_name))

    def problems(self, evaluation: Evaluation, max_plies: int) -> Iterator[Problem]:
        yield from super().problems(evaluation, max_plies)
        reading, _ = self.source.reading()
        if isinstance(reading, PlainCells) and not reading.is_exact:
            levels = ", ".join(f"{level:.3g}" for level in reading.levels)
            yield Problem(
                f"the observation of {self.label} has more values than a cell has states, so each is rounded down to "
                f"one of {shorten(levels, 200)}. To tell others apart, define cells(state) in game.file.",
                fatal=False,
            )


@dataclass(frozen=True, kw_only=True)
class SpielSource(PythonSource):
    game: str
    """The game, as `pyspiel.load_game` takes it."""
    file: str = ""
    """The Python file with the features. Tables of cells need none."""

    name = "openspiel"

    def declared_players(self, inputs: Inputs) -> int:
        return int(_load(self.full_name).num_players())

    def _defaults(self) -> MatchDefaults:
        """Outcomes add plies and multiply the search, so chance needs a higher cap and less depth."""
        usual = super()._defaults()
        if not self.files:  # a stored run has all its settings, and is read without OpenSpiel
            return usual
        if _has_chance(_load(self.full_name)):
            return usual._replace(depth=1, max_plies=LONE_DEFAULTS.max_plies)
        return usual._replace(opening_plies=USUAL_DEFAULTS.opening_plies)  # nothing else varies a lone player's games

    def _rules(self) -> PythonRules:
        return SpielRules(self)

    @property
    def code(self) -> UserCode:
        return load_code(self.file or NO_FILE, self.files, self.game_options)

    @property
    def full_name(self) -> str:
        return _with_parameters(self.game, self.game_options)

    def with_inputs(self, inputs: Inputs) -> Self:
        return super().with_inputs(inputs) if self.file else replace(self, files=((NO_FILE, b""),))

    def completed_table(self, given: dict[str, Any]) -> dict[str, Any]:
        has_board = "grid" in given or "cells" in given
        if "shape" in given or (has_board and "states" in given):
            return {"each_side": True} | given if has_board and not self.file else given
        reading = _reading(self.full_name)
        found: dict[str, Any] = {} if has_board else _board_of(reading)
        if isinstance(reading, PlainCells):
            found["phases"] = 1  # its share of zeros does not tell how far a game has gone
        return found | {"states": reading.states, "each_side": self.players > 1} | given

    def users_function(self, code: CodeType) -> str | None:
        calls_library = any(code.co_filename == one.__code__.co_filename for one in CALLERS_OF_SPIEL)
        return "OpenSpiel" if calls_library else super().users_function(code)

    def agent_source(self) -> AgentSource:
        source = super().agent_source()
        reading, each_side = self.reading()
        values = {"SPIEL_GAME": ascii(self.full_name), "READING": ascii(reading), "EACH_SIDE": ascii(each_side)}
        return source._replace(
            values={**source.values, "ADDED_RULES": "SPIEL_RULES", "OPTIONS": "{}"},
            extension=("plytune.engines.openspiel.agent", values),
            libraries={*source.libraries, "pyspiel"},
            facts={**source.facts, "game_for: ADDED_RULES": True},
        )

    @property
    def label(self) -> str:
        return re.split(r"\W", self.game)[0] or self.name

    def rule_functions(self) -> Functions:
        return spiel_functions(_load(self.full_name), *self.reading())

    def reading(self) -> tuple[Reading | None, bool]:
        """How the observation gives the cells, unless the file does, and whether each side has entries of its own."""
        table = next((table for table in self.own_tables if table.grid), None)
        if not (table and table.grid) or self.code.function("cells"):
            return None, False
        reading, grid = _reading(self.full_name), table.grid
        if isinstance(reading, Planes):
            count, shape = reading.rows * reading.columns, [reading.rows, reading.columns]
        else:  # one plane of numbers, as in 2048, may be named a grid
            count, shape = reading.cell_count, _load(self.full_name).observation_tensor_shape()
        fits = grid.cell_count == count and (grid.is_shapeless or [grid.rows, grid.columns] == shape)
        if not fits or grid.states < reading.states:
            [(key, size)] = _board_of(reading).items()
            found = f"{key} = {size} and states = {reading.states}"
            raise InputError(f"the observation of {self.label} has {found}, unlike tables.{table.name}")
        return reading, grid.each_side


def _board_of(reading: Reading) -> dict[str, Any]:
    """The key of a table that gives the size of its board."""
    return {"grid": [reading.rows, reading.columns]} if isinstance(reading, Planes) else {"cells": reading.cell_count}


@cache
def _with_parameters(text: str, options: GameOptions) -> str:
    """A game's text with these options among its parameters. They replace those that the text has."""
    if not options:
        return text
    spiel, kind = import_extra("pyspiel", "openspiel"), _load(text).get_type()
    parameters, defaults = spiel.game_parameters_from_string(text), kind.parameter_specification
    for name, value in options.by_name().items():
        if name not in defaults:
            raise InputError(f"game.options: {unknown_name(f'{kind.short_name} parameter', name, defaults)}")
        check_like_default(name, value, defaults[name])
        if isinstance(value, list):
            raise InputError(f"game.options.{name} is a list, which no game of OpenSpiel takes")
        parameters[name] = float(value) if isinstance(defaults[name], float) else value
    return str(spiel.game_parameters_to_string(parameters))


@cache
def _reading(text: str) -> Reading:
    """A grid where one holds the whole board, and otherwise plain cells."""
    with suppress(InputError):
        return planes_of(_load(text))
    return plain_cells_of(_load(text))


def _has_chance(game: Any) -> bool:
    """Chess960 begins with chance, though its type does not say so."""
    return bool(game.get_type().chance_mode.name != "DETERMINISTIC" or game.new_initial_state().is_chance_node())


@cache  # OpenSpiel warns of some games each time that it loads them
def _load(text: str) -> Any:
    spiel = import_extra("pyspiel", "openspiel")
    name = text.partition("(")[0]
    names = spiel.registered_names()
    if name not in names:
        raise InputError(shorten(str(unknown_name("OpenSpiel game", name, names)), 400))
    if name == text and not next(kind for kind in spiel.registered_games() if kind.short_name == name).default_loadable:
        raise InputError(
            f"{name} is a game only with its parameters, such as another game or a file: write {name}(...)"
        )
    try:
        game = spiel.load_game(text)
        start = game.new_initial_state()
    except (spiel.SpielError, IndexError, ValueError) as error:
        raise InputError(f"OpenSpiel cannot load {shorten(text)!r}: {shorten(str(error), 400)}") from None
    obstacle = _obstacle(game, start)
    if obstacle:
        raise InputError(f"{shorten(text)} {obstacle}. Such a game can play itself: see `plytune init function`")
    return game


def _obstacle(game: Any, start: Any) -> str:
    """Why our search cannot play a game, or "" if it can."""
    kind = game.get_type()
    if kind.dynamics.name == "MEAN_FIELD":
        return "is a mean-field game, but the search needs players who take turns"
    if kind.dynamics.name != "SEQUENTIAL":  # in turns, the later player would see what the earlier has chosen
        return "has simultaneous moves, but the search needs players who take turns"
    if kind.information.name != "PERFECT_INFORMATION":
        return "hides information, but the search sees the whole position"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "draws its own chance, but the search needs the outcomes listed"
    if game.num_players() > MAX_PLAYERS:
        return f"has {game.num_players()} players, but the search takes at most {MAX_PLAYERS}"
    most = max(game.max_chance_outcomes(), len(start.legal_actions()))
    if most > MAX_MOVES:
        return f"has {most:,} moves or outcomes in one position, but the search takes at most {MAX_MOVES:,}"
    return ""
