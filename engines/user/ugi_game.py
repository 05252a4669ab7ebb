"""A user's game that a UGI engine plays, with the engine's options as the weights. The rules are only the referee."""

import sys
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NoReturn, Self

from plytune.engines.driver.engine import ENGINE_NODES, GRACE_MS, HANG_SECONDS, engine_options
from plytune.engines.driver.options import Value, check_printable
from plytune.engines.driver.player import EngineChooser, EngineProgram
from plytune.engines.driver.weights import EngineOptions, Listed, check_choices, completed_weights
from plytune.engines.game.agent import Agent, Reply
from plytune.engines.game.game import Game
from plytune.engines.game.history import GameHistory
from plytune.engines.game.our_search import OurSearch
from plytune.engines.game.player import Chooser, Seat
from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.interface import list_moves
from plytune.engines.kernels.weights import Weights
from plytune.engines.search.batch import random_choice
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, check_range, error_prefix
from plytune.engines.ugi.dialect import Ugi
from plytune.engines.ugi.rules import SharedRules
from plytune.engines.user.inputs import Inputs
from plytune.engines.user.sources import USUAL_DEFAULTS, SearchedSource, UserSource


@dataclass(frozen=True)
class EngineKeys:
    engine: str | tuple[str, ...]
    """A UGI engine, or a list of it and its arguments. It then plays in place of our search, and the `[weights]` are
    its options."""
    ugi_options: dict[str, Value] = field(default_factory=dict, hash=False)
    """Its fixed options."""
    choices: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """The values of each check or combo option that is tuned. Its weight is the number of one of them, from 0."""
    hang_seconds: float = HANG_SECONDS
    """An engine with no limit on time has hung if it is silent for this long."""
    grace_ms: int = GRACE_MS
    """How far the engine may overstep its time before it loses."""

    def __post_init__(self) -> None:
        if not self.engine:
            raise InputError("engine is empty, but must name a program")
        check_range("hang_seconds", self.hang_seconds, 0.1, 86_400)
        check_range("grace_ms", self.grace_ms, 0, 100_000)
        check_choices(self.choices)
        with error_prefix("ugi_options: "):
            check_printable(self.ugi_options)

    @property
    def command(self) -> tuple[str, ...]:
        """A path may hold spaces. A Python file gets our own interpreter."""
        words = (self.engine,) if isinstance(self.engine, str) else self.engine
        return (sys.executable, *words) if words[0].endswith(".py") else words


@dataclass(frozen=True, kw_only=True)
class UgiSource(UserSource):
    keys: EngineKeys
    referee: SearchedSource

    @classmethod
    def of(cls, rules: UserSource, keys: EngineKeys) -> Self:
        assert isinstance(rules, SearchedSource)
        return cls(keys=keys, referee=replace(rules, is_referee=True))

    @property
    def name(self) -> str:
        return self.referee.name

    @property
    def label(self) -> str:
        return self.referee.label

    def options(self) -> dict[str, Any]:
        return self.referee.options() | asdict(self.keys)

    def with_inputs(self, inputs: Inputs) -> Self:
        command = inputs.command("game.engine", self.keys.command, inputs.folder("game.engine", "."))
        return replace(self, keys=replace(self.keys, engine=command), referee=self.referee.with_inputs(inputs))

    def completed(self, listed: Listed) -> tuple[Self, Listed]:
        dialect, keys = Ugi(self._rules()), self.keys
        complete, choices = completed_weights(listed, keys.choices, lambda: engine_options(dialect, keys.command))
        return replace(self, keys=replace(keys, choices=choices)), complete

    def composed(self) -> Game:
        keys, rules = self.keys, self._rules()
        tuned = EngineOptions(self.label, self.own_terms, choices=keys.choices)
        engine = UgiProgram(
            self.label, Ugi(rules), keys.command, keys.ugi_options, keys.hang_seconds, keys.grace_ms, tuned
        )
        return Game(self, rules, tuned, engine, USUAL_DEFAULTS._replace(nodes=ENGINE_NODES))

    def _rules(self) -> SharedRules:
        rules = self.referee.composed().rules
        assert isinstance(rules, SharedRules)
        return rules

    def meaning_of(self, name: str) -> str:
        return EngineOptions(self.label, (), choices=self.keys.choices).meaning_of(name)

    def rules_search(self) -> OurSearch:
        return self.referee.rules_search()

    def running(self) -> AbstractContextManager[None]:
        return self.referee.running()

    def running_uncompiled(self) -> AbstractContextManager[None]:
        return self.referee.running_uncompiled()

    def agent_source(self) -> NoReturn:
        raise InputError("the agent of this game is your own engine. Export its options with --format uci")


class UgiProgram(EngineProgram):
    def at_random(self) -> Chooser:
        return RandomMoves(self.label)


class RandomMoves(EngineChooser):
    def new_agent(self, weights: Weights, search: SearchSettings, seat: Seat) -> Agent:
        return RandomMover(combine(seat.seed, seat.role))

    def check(self, weights: Weights, search: SearchSettings) -> None:
        pass


class RandomMover(Agent):
    def __init__(self, seed: int) -> None:
        self._seed = seed

    def choose(self, history: GameHistory) -> Reply:
        moves = list_moves(history.present)
        return Reply(moves[random_choice(self._seed, len(history.moves), len(moves))])
