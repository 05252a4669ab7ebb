"""A game of OpenSpiel, with a user's features, or with patterns of its board."""

import re
from dataclasses import dataclass, replace
from functools import cache
from types import CodeType
from typing import Any, Self

from plytune.engines.game.game import AgentSource
from plytune.engines.openspiel.cells import Planes, planes_of
from plytune.engines.openspiel.rules import spiel_functions
from plytune.engines.python.game import PythonRules, PythonSource
from plytune.engines.python.rule_functions import Functions
from plytune.engines.support.errors import InputError, import_extra, shorten, unknown_name
from plytune.engines.user.code import UserCode, load_code
from plytune.engines.user.inputs import FOLDER, Inputs
from plytune.engines.user.options import GameOptions, check_like_default

NO_FILE = f"{FOLDER}/game.file"  # an empty one, which stands in for a file that the config does not name
SPIEL_FUNCTIONS = """\
import pyspiel

start = pyspiel.load_game({game!r}).new_initial_state
legal_moves = pyspiel.State.legal_actions
play = pyspiel.State.child
turn = pyspiel.State.current_player


def result(position):
    if not position.is_terminal():
        return None
    first, second = position.returns()
    return (first > second) - (first < second)
"""


class SpielRules(PythonRules):
    source: "SpielSource"

    result_rule = ""
    is_drawn_from_cells = False

    def functions_source(self) -> str:
        return SPIEL_FUNCTIONS.format(game=self.source.full_name)


@dataclass(frozen=True, kw_only=True)
class SpielSource(PythonSource):
    game: str
    """The game, as `pyspiel.load_game` takes it."""
    file: str = ""
    """The Python file with the features. A board game with a grid needs none."""

    name = "openspiel"

    def declared_players(self, inputs: Inputs) -> None:
        return None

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
        planes = _planes(self.full_name)
        board = {} if has_board else {"grid": [planes.rows, planes.columns]}
        return board | {"states": len(planes.used) + 1, "each_side": True} | given

    def users_function(self, code: CodeType) -> str | None:
        calls_library = code.co_filename in (spiel_functions.__code__.co_filename, planes_of.__code__.co_filename)
        return "OpenSpiel" if calls_library else super().users_function(code)

    def agent_source(self) -> AgentSource:
        source = super().agent_source()
        planes, each_side = self._board()
        values = {"SPIEL_GAME": ascii(self.full_name), "PLANES": ascii(planes), "EACH_SIDE": ascii(each_side)}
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
        return spiel_functions(_load(self.full_name), *self._board())

    def _board(self) -> tuple[Planes | None, bool]:
        """The planes that give the cells, unless the file does, and whether each side has entries of its own."""
        table = next((table for table in self.own_tables if table.grid), None)
        if not (table and table.grid) or self.code.function("cells"):
            return None, False
        planes, grid = _planes(self.full_name), table.grid
        size = (1, planes.rows * planes.columns) if grid.is_shapeless else (planes.rows, planes.columns)
        if (grid.rows, grid.columns) != size or grid.states <= len(planes.used):
            found = f"grid = {[planes.rows, planes.columns]} and states = {len(planes.used) + 1}"
            raise InputError(f"the observation of {self.label} has {found}, unlike tables.{table.name}")
        return planes, grid.each_side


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
def _planes(text: str) -> Planes:
    return planes_of(_load(text))


@cache  # OpenSpiel warns of some games each time that it loads them
def _load(text: str) -> Any:
    spiel = import_extra("pyspiel", "openspiel")
    name = text.partition("(")[0]
    names = spiel.registered_names()
    if name not in names:
        raise InputError(shorten(str(unknown_name("OpenSpiel game", name, names)), 400))
    try:
        game = spiel.load_game(text)
        start = game.new_initial_state()
    except (spiel.SpielError, IndexError, ValueError) as error:
        raise InputError(f"OpenSpiel cannot load {shorten(text)!r}: {shorten(str(error), 400)}") from None
    kind, kinds = game.get_type(), spiel.GameType
    for supported, reason in (
        (game.num_players() == 2, f"has {game.num_players()} players"),
        (kind.dynamics == kinds.Dynamics.SEQUENTIAL, "has simultaneous moves"),
        (kind.chance_mode == kinds.ChanceMode.DETERMINISTIC, "has chance"),
        (not start.is_chance_node(), "begins with chance"),  # as Chess960 does, whose type does not say so
        (kind.information == kinds.Information.PERFECT_INFORMATION, "hides information"),
    ):
        if not supported:
            raise InputError(
                f"{shorten(text)} {reason}, but the search needs two players who take turns, see all, and roll no dice"
            )
    return game
