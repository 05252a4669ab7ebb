"""Base classes for users' games. Each only describes its game, and runs no code until it is played."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from pathlib import Path
from types import CodeType
from typing import Any, Self

from plytune.engines.base.game import Game, MatchDefaults, Problem, Ranges
from plytune.engines.base.rules import Rules
from plytune.engines.base.scene import Scene
from plytune.engines.core.interface import play
from plytune.engines.core.tables import Table
from plytune.engines.core.terms import NOISE, NamedWeights, Term
from plytune.engines.core.weights import MAX_TERMS
from plytune.engines.search.search_weights import DEFAULT_SEARCH_TERMS
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.user.code import Files, UserCode, load_code
from plytune.engines.user.fixed_board import FixedBoard
from plytune.engines.user.inputs import Inputs
from plytune.engines.user.random_games import random_games
from plytune.engines.user.result_check import TRUSTED, inverted_result
from plytune.engines.user.scene import GridScene

ANY_OPENING = 10**8  # as a margin, it rules out only those with a forced win in sight
START = "the start"  # as a position's text


@dataclass(frozen=True, kw_only=True)
class UserGame(Game):
    """A game whose weights and tables the config lists."""

    own_terms: tuple[Term, ...] = field(default=(), metadata={"internal": True})
    own_tables: tuple[Table, ...] = field(default=(), metadata={"internal": True})
    files: Files = field(default=(), repr=False, metadata={"internal": True})  # none, if read from a run's store

    needs_check = True
    max_terms = 2000

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.own_terms

    @property
    def tables(self) -> tuple[Table, ...]:
        return self.own_tables

    @property
    def reserved_names(self) -> list[str]:
        """The weights that the game has without the config listing them."""
        return []

    @property
    def defaults(self) -> MatchDefaults:
        return MatchDefaults(3, 400, 4, ANY_OPENING, {}, 0, {}, 0)

    @abstractmethod
    def with_inputs(self, inputs: Inputs) -> Self:
        """The game with the content of the files that its options name."""

    @classmethod
    def kind_for(cls, options: Mapping[str, Any]) -> "type[UserGame]":
        """The class of the game that has this name and these options."""
        return cls

    def completed(self, listed: dict[str, dict[str, Any]]) -> tuple[Self, dict[str, dict[str, Any]]]:
        """The game and a config's weights, with what the game itself knows of their starts, ranges and choices."""
        return self, listed

    def meaning_of(self, name: str) -> str:
        """What the game can say of one of the config's weights."""
        return ""

    def completed_table(self, given: dict[str, Any]) -> dict[str, Any]:
        """A table's layout, with what the game itself knows of its grid."""
        return given

    @property
    def label(self) -> str:
        """The name of its file or program, since `name` is only its kind."""
        options = self.options()
        source = options.get("file") or (options.get("engine") or options.get("command") or [""])[-1]
        return stem if re.match("[A-Za-z]", stem := Path(source).stem) else self.name


class CodeGame(UserGame):
    """A game in a user's Python file. Its option `data` lists the other files that the code reads."""

    code_option = "file"  # the option that names the Python file

    @property
    def code(self) -> UserCode:
        return load_code(getattr(self, self.code_option), self.files)

    def with_inputs(self, inputs: Inputs) -> Self:
        options, key = self.options(), self.code_option
        copies: dict[str, Any] = {key: inputs.code(f"game.{key}", options[key])}
        copies["data"] = tuple(inputs.data("game.data", path, options[key]) for path in options["data"])
        return replace(self, **copies, files=inputs.files_of(copies[key], copies["data"]))


@dataclass(frozen=True, kw_only=True)
class UserRules(CodeGame, Rules[Any]):
    """A game whose rules or terms are in a user's file, and which our own search plays."""

    data: tuple[str, ...] = ()
    """Other files that your code reads. Open them as it is loaded, or from the folder of `__file__`."""

    searched = True
    result_rule = ""  # what the function that gives the result must return, if the user wrote it
    max_terms = MAX_TERMS - 50  # leaves room for a built-in game's terms

    @property
    def search_terms(self) -> tuple[Term, ...]:
        """A name that the user has taken gets a prefix, so that both weights can be set."""
        taken = {term.name.lower() for term in self.own_terms} | {table.name.lower() for table in self.own_tables}
        offered = self._offered_search_terms()
        return tuple(term._replace(name=f"search_{term.name}") if term.name in taken else term for term in offered)

    def _offered_search_terms(self) -> tuple[Term, ...]:
        return DEFAULT_SEARCH_TERMS

    @property
    def terms(self) -> tuple[Term, ...]:
        """The user's terms, and noise. Noise is off by default: we cannot know what is small in this evaluation."""
        step = min((term.step for term in self.own_terms), default=NOISE.step)
        return (*self.own_terms, NOISE._replace(start=0, max=10 * step, step=step, optional=True))

    @property
    def reserved_names(self) -> list[str]:
        return [NOISE.name]

    @property
    def defaults(self) -> MatchDefaults:
        start = {term.name: term.start for term in self.own_terms}
        return super().defaults._replace(referee_weights=start, tiebreak_weights=start)

    def result_problems(self, start: NamedWeights) -> Iterator[Problem]:
        if self.result_rule and not getattr(self.code.module, TRUSTED, False):
            with self.running_uncompiled():
                lead = self.fixed_board().lead if self.grid_table else None
                return iter(list(inverted_result(self, start, self.result_rule, lead)))
        return iter(())

    def running(self) -> AbstractContextManager[None]:
        return self.code.running()

    def users_function(self, code: CodeType) -> str | None:
        return code.co_name if self.code.owns(code.co_filename) else None

    @property
    def grid_table(self) -> Table | None:
        return next((table for table in self.own_tables if table.grid), None)

    def cells_of(self, position: Any) -> bytes:
        """The cells of a game with a grid, row by row, as the player to move sees them."""
        raise NotImplementedError

    def fixed_board(self) -> FixedBoard:
        return _fixed_board(self)

    def scene(self) -> Scene | None:
        return GridScene(self, self.fixed_board()) if self.grid_table else None

    def parse_position(self, text: str) -> Any:
        """The position after these moves. A move may have spaces after its commas, as Python prints a tuple."""
        words = re.sub(r",\s+", ",", text.strip().removeprefix(START)).split()
        return reduce(lambda position, word: play(position, self.parse_move(position, word)), words, self.start())

    def problems(self, search: SearchSettings, max_plies: int, ranges: Ranges) -> Iterator[Problem]:
        with self.running():
            self.start()
        return iter(())


@cache
def _fixed_board(game: UserRules) -> FixedBoard:
    assert game.grid_table and game.grid_table.grid
    return FixedBoard(game.grid_table.grid, game.cells_of, random_games(game))
