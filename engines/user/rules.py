"""What the rules in a user's file share, whether they are plain Python or kernels."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from plytune.engines.evaluation.tables import Table
from plytune.engines.game.protocol import AgentProtocol, Starter
from plytune.engines.game.scene import Json, Scene
from plytune.engines.kernels.interface import play
from plytune.engines.kernels.weights import Weights
from plytune.engines.support.errors import Problem
from plytune.engines.ugi.entrant import UgiProtocol
from plytune.engines.ugi.rules import SharedRules
from plytune.engines.ugi.starters import python_module, python_program
from plytune.engines.user.board_layout import fixed_buttons, grid_layout
from plytune.engines.user.fixed_board import FixedBoard
from plytune.engines.user.module import UserModule
from plytune.engines.user.random_play import random_games
from plytune.engines.user.result_check import TRUSTED, inverted_result
from plytune.engines.user.scene import DiagramScene, GridScene
from plytune.engines.user.sources import SearchedSource

START = "the start"  # as a position's text


@dataclass(frozen=True)
class UserRules(SharedRules):
    source: SearchedSource

    result_rule: ClassVar[str] = ""  # what the function that gives the result must return, if the user wrote it

    @property
    def label(self) -> str:
        return self.source.label

    def options(self) -> dict[str, Any]:
        return self.source.game_options.by_name()

    @property
    def players(self) -> int:
        return self.source.players

    @property
    def code(self) -> UserModule:
        return self.source.code

    @property
    def grid_table(self) -> Table | None:
        return next((table for table in self.source.own_tables if table.grid), None)

    @property
    def has_grid(self) -> bool:
        """Whether the game's cells lie in rows and columns, so that they can be drawn."""
        return any(table.grid and not table.grid.is_shapeless for table in self.source.own_tables)

    def running(self) -> AbstractContextManager[None]:
        return self.source.running()

    def protocol(self) -> AgentProtocol:
        return UgiProtocol(self)

    @property
    def module_name(self) -> str:
        return Path(self.code.name).stem

    def modules(self) -> dict[str, ModuleType]:
        return {self.module_name: self.code.module}

    def import_folder(self) -> Path | None:
        return self.code.folder

    def starters(self) -> dict[str, Starter]:
        functions = self.functions_source()
        return {"module": python_module(functions, self.players), "program": python_program(functions, self.players)}

    @abstractmethod
    def functions_source(self) -> str:
        """Python that gives a starter the `plain_functions`, of which `play` must leave its position alone."""

    def result_problems(self, start: Weights) -> Iterator[Problem]:
        if (
            self.players != 2
            or not self.result_rule
            or self.source.is_referee
            or getattr(self.code.module, TRUSTED, False)
        ):
            return iter(())
        with self.source.running_uncompiled():
            lead = self.fixed_board().lead if self.grid_table else None
            return iter(list(inverted_result(self, start, self.result_rule, lead)))

    def scene(self) -> Scene | None:
        """Cells are drawn as the players' pieces. A lone player's are none, so its own diagram says more."""
        if self.source.is_referee:
            return None
        about = " ".join((self.code.module.__doc__ or "").strip().partition("\n\n")[0].split())
        if self.grid_table and self.has_grid and not (self.players == 1 and self.code.function("diagram")):
            return GridScene(self, about, _grid_layout(self), self.fixed_board(), self.grid_table)
        return DiagramScene(self, about, _diagram_layout(self))

    def cells_of(self, position: Any) -> bytes:
        """The cells of a game with a grid, row by row, as the player to move sees them."""
        raise NotImplementedError

    def cells_depend_on_seat(self) -> bool:
        """Whether `cells` takes a seat, and gives two seats different views of some position."""
        return False

    def fixed_board(self) -> FixedBoard:
        return _fixed_board(self)

    def parse_position(self, text: str) -> Any:
        """The position after these moves. A move may have spaces after its commas, as Python prints a tuple."""
        words = re.sub(r",\s+", ",", text.strip().removeprefix(START)).split()
        position, words = self._first_position(words)
        for word in words:
            position = play(position, self.parse_move(position, word))
        return position

    def _first_position(self, words: list[str]) -> tuple[Any, list[str]]:
        """The position from which these words begin, and those of them that are moves."""
        return self.start(), words


@cache
def _fixed_board(rules: UserRules) -> FixedBoard:
    assert rules.grid_table and rules.grid_table.grid
    return FixedBoard(rules.grid_table.grid, rules.cells_of, random_games(rules))


@cache
def _grid_layout(rules: UserRules) -> Json:
    return grid_layout(rules, rules.fixed_board(), random_games(rules))


@cache
def _diagram_layout(rules: UserRules) -> Json:
    return {"buttons": fixed_buttons(rules, random_games(rules))}
