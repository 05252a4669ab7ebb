"""A game as the tuner sees it: named weights, and a way to play two sets of them against each other.

A game is either `Rules`, which agents play move by move, or a `MatchRunner`, which plays a whole game by itself.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, NoReturn

from plytune.engines.base.precision import PROGRAM_PRECISION, SEARCH_PRECISION, Precision
from plytune.engines.base.transcript import END_OF_OPENING, GameLog, Tags, transcript_text
from plytune.engines.core.errors import InputError, check_range, unknown_name
from plytune.engines.core.grid import patterns_of
from plytune.engines.core.move_log import read_moves
from plytune.engines.core.tables import Table, first_entries, packed, unpacked, weight_row
from plytune.engines.core.terms import MAX_TERMS, Term, Weights
from plytune.engines.search.search_weights import FIRST_SEARCH_WEIGHT
from plytune.engines.search.searcher import SearchSettings

if TYPE_CHECKING:
    from plytune.engines.base.endgames import Endgames
    from plytune.engines.base.notation import Notation, OpeningReader
    from plytune.engines.base.protocol import AgentProtocol
    from plytune.engines.base.rules import BuiltInGame, Rules

Ranges = Mapping[str, tuple[float, float]]  # each weight's min and max
TABLES_KEPT = 16  # in their other form, since a player's are converted again for each game, and for each browser move


@lru_cache(maxsize=TABLES_KEPT)
def packed_table(table: Table, values: Sequence[float] | str) -> list[int]:
    """A table's entries. An exported agent has its values as text, which Python loads far sooner than a long list."""
    return packed(table, list(map(float, values.split())) if isinstance(values, str) else values)


unpacked_table = lru_cache(maxsize=TABLES_KEPT)(unpacked)


class MatchDefaults(NamedTuple):
    depth: int
    max_plies: int
    opening_plies: int
    opening_margin: int  # an opening is level if the referee's view of it is within this
    referee_weights: Weights
    referee_margin: int
    tiebreak_weights: Weights
    tiebreak_margin: int
    study_depth: int = 4  # the deepest search at which a study of thousands of games ends in a minute or so
    nodes: int = 0  # if not 0, the limit for a move in place of the depth


class Problem(NamedTuple):
    """An error or warning that `plytune check` has found."""

    text: str
    fatal: bool = True  # or else a warning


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
    limits: ClassVar[tuple[str, ...]] = ("depth", "nodes")  # the keys of [search] that can limit a move
    precision: ClassVar[Precision] = SEARCH_PRECISION  # of its weights
    repeatable: ClassVar[bool] = True  # whether a game that is played again must go the same way
    transcript_suffix: ClassVar[str] = "txt"
    variety_advice: ClassVar[str] = ""  # how to keep games from repeating, where more openings would not help
    fixes: ClassVar[Mapping[str, str]] = {}  # corrections that changed its games: a lasting name, and what now happens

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

    def limit_text(self, search: SearchSettings) -> str:
        """The search limit as the end of a sentence, such as " at depth 4"."""
        if not self.limits:
            return ""
        if search.clock:
            return f" at a clock of {search.clock}"
        if search.time_ms:
            return f" at {search.time_ms:,g} ms a move"
        return f" at {search.nodes:,} nodes a move" if search.nodes else f" at depth {search.depth}"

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

    def scaled(self, weights: Weights) -> list[int]:
        """A row of the weights in whole units of its precision, as the search takes them. One that is left out is 0."""
        names, searching, tables = self.start_weights(), self.search_starts(), {one.name: one for one in self.tables}
        for name in weights:
            if name in names or name in searching:
                check_range(f"weight {name!r}", weights[name], -self.precision.limit, self.precision.limit)
            elif name not in tables:
                raise unknown_name(f"{self.name} weight", name, [*names, *searching, *tables])
        terms, margins = (
            [round(weights.get(name, 0) * self.precision.scale) for name in one] for one in (names, searching)
        )
        if tables.keys().isdisjoint(weights):
            return terms if searching.keys().isdisjoint(weights) else weight_row(terms, margins, [])
        entries: list[int] = []
        for name, table in tables.items():
            if (values := weights.get(name)) is None:
                entries += [0] * table.size
            else:
                entries += packed_table(table, values if isinstance(values, str) else tuple(values))
        return weight_row(terms, margins, entries)

    def player_row(self, weights: Weights) -> list[int]:
        """The same for a player, whose search weights have their start values if they are left out."""
        return self.scaled({**self.search_starts(), **weights})

    def named(self, scaled: Sequence[int]) -> dict[str, Any]:
        """The reverse of `scaled`. Whole weights become ints, and a table that is all 0 is left out."""
        count, tables = len(self.terms), {}
        if len(scaled) > count:
            margins, tables = scaled[FIRST_SEARCH_WEIGHT:MAX_TERMS], self.named_tables(scaled[MAX_TERMS:-1])
            scaled = [*scaled[: count - 1], scaled[-1], *(margins if any(margins) else ())]
        return dict(zip(self.weight_names(), map(self.precision.unscaled, scaled), strict=False)) | tables

    def named_tables(self, entries: Sequence[int]) -> dict[str, list[float]]:
        """The values of each table that is not all 0, from the packed entries of all."""
        parts = zip(self.tables, pairwise(first_entries(self.tables)), strict=True)
        used = ((table, tuple(entries[first:end])) for table, (first, end) in parts if any(entries[first:end]))
        return {table.name: list(unpacked_table(table, own)) for table, own in used}

    def endgame_tables(self) -> "Endgames | None":
        """How its endgame tables are built, if it has any."""
        rules = self.built_in()
        return rules.endgame_tables() if rules and rules is not self else None

    def check_search(self, search: SearchSettings) -> None:
        """Raise InputError for settings that need what this game does not have."""
        if search.clock and "clock" not in self.limits:
            raise InputError(f"clock is for UCI engines. {self.label} is played by {' or '.join(self.limits) or 'you'}")
        if search.selective and not self.search_terms:
            raise InputError(f"selective is a setting of plytune's own search, which does not play {self.label}")
        if search.endgames:
            if (endgames := self.endgame_tables()) is None:
                raise InputError(f"endgames is {search.endgames}, but {self.label} has no endgame tables")
            check_range(f"endgames, the most {endgames.unit} in the tables,", search.endgames, 0, endgames.largest_size)

    def endgames_for(self, search: SearchSettings) -> bytes:
        """The endgame tables that these settings name. They are built if the cache does not have them."""
        self.check_search(search)
        endgames = self.endgame_tables() if search.endgames else None
        return endgames.load(search.endgames) if endgames else b""

    def problems(self, search: SearchSettings, max_plies: int, ranges: Ranges) -> Iterator[Problem]:
        """What is wrong with the game, as far as that shows without a match."""
        return iter(())

    def check_ready(self) -> None:  # noqa: B027
        """Raise InputError if it cannot be played at all. A contest asks this before its first game."""

    def check_player(self, weights: Weights, search: SearchSettings) -> None:  # noqa: B027
        """Raise InputError if it cannot be played with these weights and limits."""

    def with_engine(self, path: str, options: Mapping[str, Any], inputs: Any) -> "Game":
        """The game as the UCI engine at `path` plays it, with these options. `inputs` gets the hash of its file."""
        raise InputError(f"a UCI engine plays chess, not {self.label}. Name the game chess, or an engine's config")

    def program_files(self) -> list[str]:
        """The full paths of the files that play it but do not travel with it, such as an engine."""
        return []

    def is_same_program(self, other: "Game") -> bool:
        """Whether the other is played by the same program with the same options. This may start both."""
        return self == other

    @property
    def threads(self) -> int:
        """How many cores one game keeps busy."""
        return 1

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

    def option_values(self, weights: Weights) -> dict[str, Any]:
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
        return "", list(map(str, read_moves(log.data))) if self.compiled else log.text.split()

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


class MatchRunner(Game):
    """A user's program that plays a whole game, given two sets of weights and a seed."""

    limits = ()
    precision = PROGRAM_PRECISION
    repeatable = False
    variety_advice = "Let the seed choose the opening, or add randomness to the play"

    @abstractmethod
    def play(self, first: Weights, second: Weights, seed: int) -> tuple[int, str]:
        """The result for the first player, and the game's record if there is one."""

    def opening_kind(self) -> str:
        return "seeds"

    def rules(self) -> NoReturn:
        raise InputError(
            f"a game of the kind {self.name!r} is played by your own program, so plytune cannot look into it. "
            "It works with check, tune, match and compare."
        )
