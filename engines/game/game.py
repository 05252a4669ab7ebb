"""A game, as a config's [game] describes it: rules, an evaluation, and what chooses moves by that evaluation."""

import re
from abc import ABC, abstractmethod
from collections.abc import Container, Mapping, Sequence, Set
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, NamedTuple

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.game.our_search import CompiledSearch, OurSearch
from plytune.engines.game.player import Chooser
from plytune.engines.game.rules import BuiltInRules, MatchDefaults, Rules
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, Problem, Ranges


def game_title(label: str) -> str:
    """A game's name in headings. No module may be called 2048, so the file game2048.py stands for that name."""
    return re.sub("^game_?(?=[0-9]{3})", "", label)


class Trial(NamedTuple):
    """How an exported agent is tried. It is the file exported_agent.py in the present folder."""

    arguments: tuple[str, ...]  # of Python
    commands: str = ""  # on its standard input
    answers: Sequence[Container[str]] = ()  # what each line of its output may be

    @classmethod
    def of_code(cls, code: str) -> "Trial":
        """A trial that evaluates an expression among the agent's own names."""
        return cls(("-c", f"import runpy; eval({code!r}, runpy.run_path('exported_agent.py'))"))


class AgentSource(NamedTuple):
    """What an exported agent is made from. Values are Python expressions that replace those of a module's constants."""

    module: str
    values: Mapping[str, str]
    trial: Trial
    can_resign: bool = False
    extension: tuple[str, Mapping[str, str]] | None = None  # a module, with its values, that runs before the first
    libraries: Set[str] = frozenset()  # that it imports beyond the standard library
    facts: Mapping[str, Any] = {}  # as `tuner/export/folding.py` takes them. With any, our code is made compact


class GameSource(ABC):
    """The keys of a [game], with the content of the files that they name. It runs no code until its game is played."""

    own_tables: tuple[Table, ...] = ()  # those that a config declares

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def options(self) -> dict[str, Any]:
        """The keys apart from the name."""

    @abstractmethod
    def composed(self) -> "Game":
        """The game that this source describes."""

    def rules_search(self) -> OurSearch:
        """The quickest way to run a kernel that needs the rules alone. Raises InputError if they are hidden from us."""
        game = self.composed()
        if isinstance(game.chooser, OurSearch):
            return game.chooser
        game.rules.start()
        return OurSearch(game.label, game.rules, game.evaluation)

    def agent_source(self) -> AgentSource | None:
        """None if this kind of game has no agents. This may run a user's code."""
        return None

    def running(self) -> AbstractContextManager[None]:
        return nullcontext()

    def running_uncompiled(self) -> AbstractContextManager[None]:
        return self.running()

    def users_function(self, code: CodeType) -> str | None:
        """The name under which `check` reports the time in this code, if it is the user's."""
        return None


@dataclass(frozen=True)
class Game:
    source: GameSource
    rules: Rules[Any] = field(compare=False)
    evaluation: Evaluation = field(compare=False)
    chooser: Chooser = field(compare=False)  # of the players who have its weights
    defaults: MatchDefaults = field(compare=False)

    @property
    def name(self) -> str:
        """A built-in game's name, or else the kind of game, such as "python"."""
        return self.source.name

    @property
    def label(self) -> str:
        """The name that reports give the game."""
        return self.rules.label

    @property
    def is_built_in(self) -> bool:
        """Whether the game has no code, terms or tables of a user's."""
        return isinstance(self.source, BuiltIn)

    def options(self) -> dict[str, Any]:
        return self.source.options()

    def description(self) -> str:
        """The title and the options of the rules, such as "kalah (pits 6, seeds 4, variant standard)"."""
        options = ", ".join(f"{key} {value}" for key, value in self.rules.options().items())
        title = game_title(self.label)
        return f"{title} ({options})" if options else title

    def shares_rules_with(self, other: "Game") -> bool:
        """Whether this game can replay the other's games. Two games of a user's are taken at the user's word."""
        return self.rules.built_in() == other.rules.built_in()

    def new_engine(self, weights: NamedWeights, search: SearchSettings, seed: int = 1) -> Engine[Any]:
        """Our search with these weights."""
        return self.chooser.new_engine(self.evaluation.scaled(weights), search, seed)

    def problems(self, search: SearchSettings, max_plies: int, ranges: Ranges) -> list[Problem]:
        """What is wrong with the game, as far as that shows without a match."""
        found = list(self.rules.problems(self.evaluation, max_plies))
        with self.running():
            return found + list(self.chooser.problems(search, ranges))

    def check_ready(self) -> None:
        """Raise InputError if the game cannot be played at all. A contest asks this before its first game."""
        self.rules.check_ready()
        self.chooser.check_ready()

    def running(self) -> AbstractContextManager[None]:
        """A context that must be entered while the game's rules or evaluation are called."""
        return self.source.running()

    def running_uncompiled(self) -> AbstractContextManager[None]:
        """A context for calling kernels as Python. An exception in a user's code then becomes an InputError."""
        return self.source.running_uncompiled()


@dataclass(frozen=True)
class BuiltIn(GameSource):
    """A built-in game with its own evaluation."""

    rules: BuiltInRules[Any]

    @property
    def name(self) -> str:
        return self.rules.name

    def options(self) -> dict[str, Any]:
        return self.rules.options()

    def composed(self) -> Game:
        rules = self.rules
        return Game(self, rules, rules.evaluation, CompiledSearch(rules.name, rules, rules.evaluation), rules.defaults)

    def agent_source(self) -> AgentSource | None:
        try:
            protocol, options = self.rules.protocol(), self.options()
        except InputError:
            return None
        constants = {name: ascii(options[option]) for name, option in protocol.option_constants.items()}
        trial = Trial.of_code(protocol.trial)
        return AgentSource(protocol.module, constants | protocol.exported_values, trial, protocol.can_resign)
