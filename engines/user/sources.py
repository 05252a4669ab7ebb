"""The sources of users' games: the keys of [game], the files that the keys name, and the config's weights."""

import re
import sys
from abc import abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields, replace
from importlib.util import decode_source
from pathlib import Path, PurePosixPath
from types import CodeType
from typing import Any, ClassVar, Self

from plytune.engines.evaluation.evaluation import ProgramWeights, renamed_if_taken
from plytune.engines.evaluation.precision import PROGRAM_PRECISION
from plytune.engines.evaluation.search_weights import DEFAULT_SEARCH_TERMS
from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import NOISE, SCORE_SO_FAR, Term
from plytune.engines.game.game import Game, GameSource
from plytune.engines.game.hidden_rules import NoRules
from plytune.engines.game.player import Chooser
from plytune.engines.game.rules import MatchDefaults
from plytune.engines.kernels.weights import MAX_TERMS
from plytune.engines.support.errors import InputError, error_prefix
from plytune.engines.user.code import Files, load_code
from plytune.engines.user.inputs import FOLDER, Inputs, imported_modules
from plytune.engines.user.module import UserModule
from plytune.engines.user.options import GameOptions
from plytune.engines.user.players import declared_players

CONTROL_CHARACTER = re.compile(r"[^\n\t -~]")
ANY_OPENING = 10**8  # a margin that rules out only the openings with a forced win in sight
USUAL_DEFAULTS = MatchDefaults(3, 400, 4, ANY_OPENING, {}, 0, {}, 0)
LONE_DEFAULTS = USUAL_DEFAULTS._replace(depth=1, max_plies=20_000, opening_plies=0)  # the dice vary the games


@dataclass(frozen=True, kw_only=True)
class UserSource(GameSource):
    """A game whose weights and tables the config lists. The other fields of a subclass are the keys of its [game]."""

    own_terms: tuple[Term, ...] = field(default=(), metadata={"internal": True})
    own_tables: tuple[Table, ...] = field(default=(), metadata={"internal": True})
    files: Files = field(default=(), repr=False, metadata={"internal": True})  # none, if read from a run's store
    game_options: GameOptions = field(default=GameOptions(), metadata={"internal": True})
    players: int = field(default=2, metadata={"internal": True})

    max_terms = 2000
    takes_players: ClassVar[bool] = False  # whether it may have another number of players than two
    takes_options: ClassVar[bool] = False  # whether [game.options] can reach its rules
    referees_engines: ClassVar[bool] = False  # whether `engine` may name a UGI engine that plays by its rules

    def options(self) -> dict[str, Any]:
        keys = {option.name: getattr(self, option.name) for option in fields(self) if not option.metadata}
        if self.players != 2:
            keys["players"] = self.players
        return keys | {"options": self.game_options.by_name()} if self.game_options else keys

    @abstractmethod
    def with_inputs(self, inputs: Inputs) -> Self:
        """This source with the content of the files that its options name."""

    def declared_players(self, inputs: Inputs) -> int | None:
        """The number of players, if the game itself gives it. This runs no code of a user's."""
        return None

    def completed(self, listed: dict[str, dict[str, Any]]) -> tuple[Self, dict[str, dict[str, Any]]]:
        """This source and the config's weights, with the starts, ranges and choices that the game can fill in."""
        return self, listed

    def meaning_of(self, name: str) -> str:
        """What the game can say of one of the config's weights."""
        return ""

    def completed_table(self, given: dict[str, Any]) -> dict[str, Any]:
        """A table's layout, with what the game itself knows of its grid."""
        return given

    @property
    def label(self) -> str:
        """The name of the game's file or program, since `name` is only the kind of game."""
        options = self.options()
        source = options.get("file") or (options.get("engine") or options.get("command") or [""])[-1]
        stem = Path(source).stem
        return stem if re.match("[A-Za-z]", stem) else self.name


class CodeSource(UserSource):
    """A game in a user's Python file. Its option `data` lists the other files that the code reads."""

    code_option = "file"  # the option that names the Python file

    @property
    def code(self) -> UserModule:
        return load_code(getattr(self, self.code_option), self.files, self.game_options)

    def declared_players(self, inputs: Inputs) -> int | None:
        path = getattr(self, self.code_option)
        source = inputs.files[inputs.code(f"game.{self.code_option}", path)]
        with error_prefix(f"{path}: "):
            return declared_players(source)

    def with_inputs(self, inputs: Inputs) -> Self:
        options, key = self.options(), self.code_option
        copies: dict[str, Any] = {key: inputs.code(f"game.{key}", options[key])}
        copies["data"] = tuple(inputs.data("game.data", path, options[key]) for path in options["data"])
        return replace(self, **copies, files=inputs.files_of(copies[key], copies["data"]))


@dataclass(frozen=True, kw_only=True)
class SearchedSource(CodeSource):
    """A game whose rules or terms are in a user's file, and which our own search plays."""

    data: tuple[str, ...] = ()
    """Other files that your code reads. Open them as it is loaded, or from the folder of `__file__`."""
    is_referee: bool = field(default=False, metadata={"internal": True})  # then its evaluation is not used

    max_terms = MAX_TERMS - 50  # leaves room for a built-in game's terms

    def running(self) -> AbstractContextManager[None]:
        return self.code.running()

    def users_function(self, code: CodeType) -> str | None:
        return code.co_name if self.code.owns(code.co_filename) else None

    def _parameters(self) -> tuple[str, tuple[Term, ...], tuple[Table, ...], tuple[Term, ...]]:
        """The first fields of the game's Evaluation. Noise is off by default, since the weights' scale is unknown."""
        step = min((term.step for term in self.own_terms), default=NOISE.step)
        noise = NOISE._replace(start=0, max=10 * step, step=step, optional=True)
        search_terms = renamed_if_taken(DEFAULT_SEARCH_TERMS, self.own_terms, self.own_tables)
        score = (SCORE_SO_FAR,) if self.players == 1 else ()
        return self.label, (*self.own_terms, *score, noise), self.own_tables, search_terms

    def _defaults(self) -> MatchDefaults:
        """The referee judges by the start weights."""
        start = {term.name: term.start for term in self.own_terms}
        usual = LONE_DEFAULTS if self.players == 1 else USUAL_DEFAULTS
        return usual._replace(referee_weights=start, tiebreak_weights=start, needs_yardstick=True)


@dataclass(frozen=True, kw_only=True)
class DataSource(UserSource):
    """Only weights, to be fitted to a table of features."""

    name = "data"
    max_terms = 100_000

    def composed(self) -> Game:
        return Game(
            self, NoRules(self.name), ProgramWeights(self.name, self.own_terms), Chooser(self.name), USUAL_DEFAULTS
        )

    def with_inputs(self, inputs: Inputs) -> Self:
        return self

    def completed(self, listed: dict[str, dict[str, Any]]) -> tuple[Self, dict[str, dict[str, Any]]]:
        """A weight is a real number without bounds, unless the config gives it some. Its step gives four decimals."""
        limit = float(PROGRAM_PRECISION.limit)
        return self, {name: {"min": -limit, "max": limit, "step": 0.01} | given for name, given in listed.items()}


def with_code(game: Game, run: Path) -> Game:
    """A run's game with the run's copies of its files, if it has any. They are read, and not run."""
    return game.source.with_inputs(Inputs(run)).composed() if isinstance(game.source, SearchedSource) else game


def embedded_values(source: SearchedSource) -> dict[str, str]:
    """The constants of an agent that hold the game's code, terms and tables, as Python expressions."""
    if not source.files:
        raise InputError("an agent needs the game's own code. Export the run folder, or name the config with --game")
    if source.data:
        raise InputError(
            f"an agent's one file cannot hold {PurePosixPath(source.data[0]).name}. Put that data in the code"
        )
    main = PurePosixPath(getattr(source, source.code_option)).name or "game.py"
    files = _python_files(source)
    try:
        sources = [f"    {name!a}: {_text_literal(decode_source(content))},\n" for name, content in files.items()]
    except (SyntaxError, UnicodeError) as error:
        raise InputError(f"the game's code cannot be read as Python text: {error}") from None
    values = {"MAIN_FILE": main, "OWN_TERMS": source.own_terms, "OWN_TABLES": source.own_tables}
    return {name: ascii(value) for name, value in values.items()} | {"SOURCES": f"{{\n{''.join(sources)}}}"}


def imported_libraries(source: SearchedSource) -> set[str]:
    """What the game's code imports beyond its own files and the standard library."""
    files = _python_files(source)
    imported = {module for content in files.values() for module in imported_modules(content)}
    return imported - {*sys.stdlib_module_names, *(re.split("[/.]", name)[0] for name in files)}


def _python_files(source: SearchedSource) -> dict[str, bytes]:
    return {name.removeprefix(f"{FOLDER}/"): content for name, content in source.files if name.endswith(".py")}


def _text_literal(source: str) -> str:
    """A string literal in ASCII that keeps the source's lines, and that nothing in the source can end."""
    escaped = source.replace("\\", "\\\\").replace("'''", r"\'\'\'")
    escaped = CONTROL_CHARACTER.sub(lambda found: ascii(found[0])[1:-1], escaped)
    return f"'''\\\n{escaped}\n'''"
