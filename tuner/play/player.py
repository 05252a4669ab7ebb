"""The description of a player, which may be our search, a UCI engine, someone else's program or a person."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from threading import Event
from typing import Any

from plytune.engines.base.agent import Agent, Person
from plytune.engines.base.game import Game
from plytune.engines.base.rules import Rules
from plytune.engines.core.errors import InputError, error_prefix
from plytune.engines.core.hashing import combine
from plytune.engines.core.terms import Weights
from plytune.engines.programs.faults import Limits
from plytune.engines.programs.process import PORTABLE_SEEDS
from plytune.engines.programs.workspace import NO_HOME, Home
from plytune.engines.search.searcher import MAX_DEPTH, NO_LIMITS, SearchSettings
from plytune.engines.user.inputs import Inputs
from plytune.tuner.formats.weights_file import WeightsFile


@dataclass(frozen=True)
class Player:
    name: str
    file: WeightsFile  # its game, and its weights if we or a UCI engine choose its moves
    depth: int | None = None  # None for the game's setting; 0 plays at random
    program: tuple[str, ...] = ()  # the module or command of someone else's agent
    typed: Iterator[str] | None = None  # a person's moves
    settings: Mapping[str, Any] = field(default_factory=dict)  # its own keys of [search], apart from the depth
    engine: Game | None = None  # for a `uci:` player: the game as its engine plays it
    home: Home = NO_HOME  # of someone else's agent

    @property
    def weights(self) -> Weights:
        """Its terms and its tables."""
        return self.file.with_tables

    @property
    def has_own_limit(self) -> bool:
        return self.depth is not None or any(map(self.settings.get, NO_LIMITS))

    def search(self, default: SearchSettings) -> SearchSettings:
        if self.program:
            return default
        changes = dict(self.settings)
        if self.depth is not None:
            changes["depth"] = self.depth
            if self.file.game.defaults.nodes:  # or the game's own limit would cut that depth short
                changes.setdefault("nodes", 0)
        with error_prefix(f"{self.name}: "):
            own = default.changed(changes)
            if default.limited and not (own.limited or own.depth < MAX_DEPTH):
                raise InputError("nothing limits its search. Give it a depth, nodes or time_ms.")
            return own

    def check(self, default: SearchSettings) -> None:
        """Raise InputError if it cannot play, before any long work. This may start its engine."""
        game, search = self.engine or self.file.game, self.search(default)
        with error_prefix(f"{self.name}: "):
            if search.depth and not self.program:
                if not game.has_own_player:
                    raise InputError(f"{game.label} has no player of its own. Name an engine, as in uci:./mine")
                game.check_player(self.weights, search)

    def table(self) -> dict[str, Any]:
        """All that a stored contest needs to play it again, whatever becomes of the files that it came from."""
        table: dict[str, Any] = {"name": self.name, "depth": self.depth}
        table |= {"program": self.program, "settings": self.settings}
        if self.program:
            table["home"] = self.home
        engine = self.engine and self.engine.options()
        return table | {"weights": self.file.weights, "tables": self.file.tables, "engine": engine}

    @classmethod
    def from_table(cls, table: Mapping[str, Any], game: Game, inputs: Inputs) -> "Player":
        file, stored = WeightsFile(game, table["weights"], tables=table["tables"]), table["engine"]
        engine = game.with_engine(stored["engine"][0], stored["uci_options"], inputs) if stored else None
        program, home = tuple(table["program"]), Home(*table.get("home", ()))
        return cls(table["name"], file, table["depth"], program, None, table["settings"], engine, home)

    def agent(self, seat: "Seat") -> Agent:
        """Make the agent that chooses this player's moves in one game."""
        rules = (self.engine or self.file.game).rules()
        if self.typed is not None:
            return Person(cached_move_parser(rules), self.typed)
        if not self.program:
            return rules.new_agent(self.weights, seat.search, seat.seed, seat.role)
        limits = seat.limits if self.depth is None else replace(seat.limits, max_ply=self.depth)
        seed = combine(seat.seed, seat.role) % PORTABLE_SEEDS
        return rules.protocol().new_agent(self.program, limits, seat.side, seed, seat.stop, self.home)


@dataclass(frozen=True)
class Seat:
    """What a player is told about one game: its search settings, seed, side and time limits."""

    search: SearchSettings = field(default_factory=SearchSettings)
    seed: int = 0  # the game's
    role: int = 0  # 0 for the player, 1 for the opponent
    side: int = 0  # 0 for the one who starts
    limits: Limits = field(default_factory=Limits)
    stop: Event = field(default_factory=Event)  # setting it, from any thread, ends any wait for an outside agent


@lru_cache(maxsize=8)
def cached_move_parser(rules: Rules[Any]) -> Callable[[Any, str], int]:
    """The game's `parse_move`, for a page that sends every move of its game again with each later one."""
    return lru_cache(maxsize=20_000)(rules.parse_move)
