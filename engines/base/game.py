"""A game as the tuner sees it: named weights, and a way to play two sets of them against each other.

A game is either `Rules`, which agents play move by move, or a `MatchRunner`, which plays a whole game by itself.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, NoReturn

from plytune.engines.base.player import Chooser
from plytune.engines.base.precision import PROGRAM_PRECISION, SEARCH_PRECISION, Precision
from plytune.engines.base.transcript import END_OF_OPENING, GameLog, Tags, transcript_text
from plytune.engines.core.errors import InputError, check_range, unknown_name
from plytune.engines.core.grid import patterns_of
from plytune.engines.core.move_log import read_moves
from plytune.engines.core.tables import Table, first_entries, packed, padded, unpacked
from plytune.engines.core.terms import NamedWeights, Term
from plytune.engines.core.weights import ENTRY_BYTES, Weights, split_weights
from plytune.engines.search.searcher import SearchSettings

if TYPE_CHECKING:
    from plytune.engines.base.endgames import Endgames
    from plytune.engines.base.notation import Notation, OpeningReader
    from plytune.engines.base.protocol import AgentProtocol
    from plytune.engines.base.rules import BuiltInGame, Rules

Ranges = Mapping[str, tuple[float, float]]  # each weight's min and max
TABLES_KEPT = 16  # in their other form, since a player's are converted again for each move in the browser


def table_bytes(table: Table, values: Sequence[float] | str | None) -> bytes:
    if values is None:
        return padded(b"", [table])
    return packed_table(table, values if isinstance(values, str) else tuple(values))


@lru_cache(maxsize=TABLES_KEPT)
def packed_table(table: Table, values: Sequence[float] | str) -> bytes:
    """A table's entries. An exported agent has its values as text, which Python loads far sooner than a long list."""
    return packed(table, list(map(float, values.split())) if isinstance(values, str) else values)


unpacked_table = lru_cache(maxsize=TABLES_KEPT)(unpacked)


class MatchDefaults(NamedTuple):
    depth: int
    max_plies: int
    opening_plies: int
    opening_margin: int  # an opening is level if the referee's view of it is within this
    referee_weights: NamedWeights
    referee_margin: int
    tiebreak_weights: NamedWeights
    tiebreak_margin: int
    study_depth: int = 4  # the deepest search at which a study of thousands of games ends in a minute or so
    nodes: int = 0  # if not 0, the limit for a move in place of the depth


class Problem(NamedTuple):
    """An error or warning that `plytune check` has found."""

    text: str
    fatal: bool = True  # or else a warning


def raise_faults(problems: Iterable[Problem]) -> None:
    """Raise InputError with the problems that are more than warnings, if there are any."""
    faults = [problem.text for problem in problems if problem.fatal]
    if faults:
        raise InputError("\n".join(faults))


class TableBoard(NamedTuple):
    """How a table lies on a board, for a heat map. Cells are numbered row by row, as the player to move sees them."""

    rows: int
    columns: int
    titles: Sequence[str]  # of the maps: one for each state but 0 of a pattern's cells, or for each first index
    patterns: Sequence[Sequence[int]] = ()  # the cells of each pattern, if its entries are the fillings of patterns
    places: Sequence[int] = ()  # or else the cell of each last index


class AgentSource(NamedTuple):
    """What an exported agent is made from. Values are Python expressions that replace those of a module's constants."""

    module: str
    values: Mapping[str, str]
    can_resign: bool = False
    extension: tuple[str, Mapping[str, str]] | None = None  # a module, with its values, that runs before the first


@dataclass(frozen=True)
class Game(ABC):
    """The base of all games. The fields of a subclass are the options in a config's [game]."""

    sides: ClassVar[tuple[str, str]] = ("First", "Second")
    compiled: ClassVar[bool] = False  # whether its rules are kernels
    has_own_player: ClassVar[bool] = True  # whether weights make a player, or only other programs play it
    searched: ClassVar[bool] = False  # whether our own search plays it, as tables and a learner need
    needs_check: ClassVar[bool] = False  # whether test games come before every run
    precision: ClassVar[Precision] = SEARCH_PRECISION  # of its weights
    repeatable: ClassVar[bool] = True  # whether a game that is played again must go the same way
    transcript_suffix: ClassVar[str] = "txt"
    variety_advice: ClassVar[str] = ""  # how to keep games from repeating, where more openings would not help

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def terms(self) -> tuple[Term, ...]:
        """The terms in the order of their weights. For our search, NOISE comes last."""

    @property
    @abstractmethod
    def defaults(self) -> MatchDefaults: ...

    @abstractmethod
    def rules(self) -> "Rules[Any]":
        """The game as rules that can be followed move by move. Raises InputError if it has none."""

    @property
    def tables(self) -> tuple[Table, ...]:
        """The tables that its evaluation can look up, in the order of their entries."""
        return ()

    @property
    def own_tables(self) -> tuple[Table, ...]:
        """Those of its tables that a config declares."""
        return ()

    @property
    def search_terms(self) -> tuple[Term, ...]:
        """The margins and thresholds of our selective search, with their start values for this game."""
        return ()

    @property
    def label(self) -> str:
        """The name that reports give it."""
        return self.name

    @property
    def signature_games(self) -> tuple[int, int, int] | None:
        """The pairs, plies and nodes per move of the games that give its signature. None if we do not search it."""
        return None

    def options(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in fields(self) if not option.metadata}

    def built_in(self) -> "BuiltInGame[Any] | None":
        """The built-in game with the same rules, if there is one. Using it runs no code of a user's."""
        return None

    def shares_rules_with(self, other: "Game") -> bool:
        """Whether this game can replay the other's games. Two games of a user's are taken at the user's word."""
        return self.built_in() == other.built_in()

    def description(self) -> str:
        """Its label and the options of its rules, for a sentence."""
        rules = self.built_in()
        options = ", ".join(f"{key} {value}" for key, value in rules.options().items()) if rules else ""
        return f"{self.label} ({options})" if options else self.label

    def opening_kind(self) -> str:
        """What tuning and a verdict never have in common, for a sentence. This may run a user's code."""
        return "openings"

    def start_weights(self) -> dict[str, float]:
        return {term.name: term.start for term in self.terms}

    def search_starts(self) -> dict[str, float]:
        return {term.name: term.start for term in self.search_terms}

    def weight_names(self) -> list[str]:
        """The names of its terms, and then of its search weights."""
        return [*self.start_weights(), *self.search_starts()]

    def trial_weights(self) -> dict[str, float]:
        """Weights that switch every term on, since the start weights may well be 0."""
        return {term.name: min(term.start + term.step, term.max) for term in self.terms}

    def tuned_file(self) -> Path | None:
        """The file with the weights of the player `tuned`, if the game ships with one."""
        rules = self.built_in()
        return file if rules and (file := rules.shipped_weights_file()).exists() else None

    def learned_file(self) -> Path | None:
        """The file with the terms and tables of the player `learned`, if the game ships with one."""
        rules = self.built_in()
        return file if rules and (file := rules.shipped_weights_file().with_stem("learned")).exists() else None

    def tuned_weights(self) -> dict[str, float]:
        if (file := self.tuned_file()) is None:
            raise InputError(
                f"{self.label} ships no tuned weights: the player 'tuned' exists only for the built-in games. "
                "Name a run folder."
            )
        tuned: dict[str, float] = json.loads(file.read_text("utf-8"))["weights"]
        return self.start_weights() | tuned

    def scaled(self, named: NamedWeights) -> Weights:
        """The weights in whole units of its precision. A search weight that is left out has its start, any other 0."""
        terms, search = self.start_weights(), self.search_starts()
        tables = {table.name: table for table in self.tables}
        for name, value in named.items():
            if name in terms or name in search:
                check_range(f"weight {name!r}", value, -self.precision.limit, self.precision.limit)
            elif name not in tables:
                raise unknown_name(f"{self.name} weight", name, [*terms, *search, *tables])
        values = [named.get(name, 0) for name in terms] + [named.get(name, start) for name, start in search.items()]
        entries = b""
        if not tables.keys().isdisjoint(named):
            entries = b"".join(table_bytes(table, named.get(name)) for name, table in tables.items())
        return split_weights([round(value * self.precision.scale) for value in values], self.term_count, entries)

    @property
    def term_count(self) -> int:
        """The number of its terms, without the noise."""
        return len(self.terms) - 1 if self.searched else len(self.terms)

    def named_terms(self, weights: Weights) -> dict[str, float]:
        """The weights of the terms by name. Whole ones become ints."""
        return dict(
            zip(self.start_weights(), map(self.precision.unscaled, (*weights.terms, weights.noise)), strict=False)
        )

    def named_tables(self, entries: bytes) -> dict[str, list[float]]:
        """The values of each table that is not all 0, from the packed entries of all."""
        named = {}
        for table, (first, end) in zip(self.tables, pairwise(first_entries(self.tables)), strict=True):
            own = entries[ENTRY_BYTES * first : ENTRY_BYTES * end]
            if any(own):
                named[table.name] = list(unpacked_table(table, own))
        return named

    @property
    def chooser(self) -> Chooser:
        """What chooses the moves of a player who has its weights."""
        return Chooser(self.label)

    def engine_at(self, path: str, options: Mapping[str, Any], inputs: Any) -> Chooser:
        """The UCI engine at `path`, with these options. `inputs` gets the hash of its file."""
        raise InputError(f"a UCI engine plays chess, not {self.label}. Name the game chess, or an engine's config")

    def endgame_tables(self) -> "Endgames | None":
        """How its endgame tables are built, if it has any."""
        rules = self.built_in()
        return rules.endgame_tables() if rules and rules is not self else None

    def problems(self, search: SearchSettings, max_plies: int, ranges: Ranges) -> Iterator[Problem]:
        """What is wrong with the game, as far as that shows without a match."""
        return iter(())

    def check_ready(self) -> None:  # noqa: B027
        """Raise InputError if it cannot be played at all. A contest asks this before its first game."""

    def table_board(self, table: Table) -> TableBoard | None:
        """How one of its tables lies on the board, if it does."""
        if grid := table.grid:
            titles = [f"a cell in state {state}" for state in range(1, grid.states)]
            return TableBoard(grid.rows, grid.columns, titles, patterns_of(grid))
        rules = self.built_in()
        return rules.table_board(table) if rules and rules is not self else None

    def has_arrays(self) -> bool:
        """Whether a user's `evaluate` reads its tables as arrays. This may run a user's code."""
        return False

    def numbered(self, name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        """A weight's settings, with the number of a choice in place of its name."""
        return dict(settings)

    def option_values(self, weights: NamedWeights) -> dict[str, Any]:
        """The weights as a program is given them, with the name of a choice in place of its number."""
        return dict(weights)

    def notation(self) -> "Notation":
        """How its moves and positions are written in books."""
        if rules := self.built_in():
            return rules.notation()
        raise InputError(
            f"books of this kind are for the built-in games and for rules in Python, not for a {self.name!r} game"
        )

    def opening_reader(self) -> "OpeningReader | None":
        """Its own reader of the games in a book, if it does not use a `notation`."""
        return None

    def protocol(self) -> "AgentProtocol":
        """How other people's agents play it. Raises InputError if they cannot."""
        raise InputError(f"there is no agent protocol for {self.name}")

    def agent_source(self) -> AgentSource:
        """Raises InputError if no agent can be exported."""
        protocol, options = self.protocol(), self.options()
        constants = {name.upper(): ascii(options[option]) for name, option in protocol.option_constants.items()}
        return AgentSource(protocol.module, constants | protocol.exported_values, protocol.can_resign)

    def users_function(self, code: CodeType) -> str | None:
        """The name under which `check` reports the time in this code, if it is the user's."""
        return None

    def logged_moves(self, log: GameLog) -> tuple[str, list[str]]:
        """A stored game's first position and its moves, as text. Runs no user code, like all reading of a run."""
        if rules := self.built_in():
            variation = rules.read_log(log, self)
            return rules.position_text(variation.start), rules.move_texts(variation)
        return "", list(map(str, read_moves(log.moves))) if self.compiled else log.text.split()

    def logged_reason(self, log: GameLog) -> str:
        """Why a stored game was forfeited, if its log says."""
        return ""

    def logged_transcript(self, log: GameLog, tags: Tags, boards: bool = False) -> str:
        """A stored game as PDN or a similar format. With `boards`, a comment after each move shows the position."""
        if rules := self.built_in():
            return rules.transcript(rules.read_log(log, self), log.opening_plies, tags, boards)
        if boards:
            raise InputError("--boards would need the game's own code, and reading a run never runs code")
        moves = self.logged_moves(log)[1]
        if log.opening_plies:
            moves.insert(log.opening_plies, f"{{{END_OF_OPENING}}}")
        return transcript_text(tags, moves)

    def running(self) -> AbstractContextManager[None]:
        """A context that must be entered while its rules are called."""
        return nullcontext()

    def running_uncompiled(self) -> AbstractContextManager[None]:
        """The same, for calling its rules as Python. An exception in a user's code then becomes an InputError."""
        return self.running()

    def close(self) -> None:  # noqa: B027
        """End any process that it keeps between games. The next game starts it again."""


@dataclass(frozen=True)
class UsersMatch(Chooser):
    """The moves are chosen inside a user's own match, which takes any weights."""

    files: tuple[str, ...] = ()

    def check(self, weights: Weights, search: SearchSettings) -> None:
        pass

    def program_files(self) -> list[str]:
        return list(self.files)


class MatchRunner(Game):
    """A user's program that plays a whole game, given two sets of weights and a seed."""

    precision = PROGRAM_PRECISION
    repeatable = False
    variety_advice = "Let the seed choose the opening, or add randomness to the play"

    @abstractmethod
    def play(self, first: NamedWeights, second: NamedWeights, seed: int) -> tuple[int, str]:
        """The result for the first player, and the game's record if there is one."""

    @property
    def chooser(self) -> Chooser:
        return UsersMatch(self.label)

    def opening_kind(self) -> str:
        return "seeds"

    def rules(self) -> NoReturn:
        raise InputError(
            f"a game of the kind {self.name!r} is played by your own program, so plytune cannot look into it. "
            "It works with check, tune, match and compare."
        )
