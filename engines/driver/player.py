"""An engine as the chooser of a player's moves."""

import filecmp
import os
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plytune.engines.driver.agent import EngineSetup, LastingAgent
from plytune.engines.driver.check import FIRST_SEARCH_MS, limit_problems, option_problems, value_problems
from plytune.engines.driver.clock import TimeControl
from plytune.engines.driver.dialect import Dialect
from plytune.engines.driver.engine import RunningEngine, SearchResult, engine_options, own_folder
from plytune.engines.driver.options import THREADS_OPTION, Option, Value, resource_words, values_in_force
from plytune.engines.driver.weights import EngineOptions
from plytune.engines.game.agent import Agent
from plytune.engines.game.player import Chooser, Seat
from plytune.engines.kernels.weights import Weights
from plytune.engines.programs.faults import Forfeit
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, Problem, Ranges, raise_faults

ENGINE_LIMITS = ("depth", "nodes", "time_ms", "clock")
SAMPLE_SEARCH = SearchSettings(depth=6, nodes=5000)  # by which two copies of one program are compared


class EngineChooser(Chooser):
    """A chooser whose settings are those of an engine."""

    limits = ENGINE_LIMITS

    def check_search(self, search: SearchSettings) -> None:
        if search.clock:
            TimeControl.parse(search.clock)
        super().check_search(search)


@dataclass(frozen=True)
class EngineProgram(EngineChooser):
    """An engine. A player's weights are the values of the options that are `tuned`."""

    dialect: Dialect
    command: tuple[str, ...]
    options: Mapping[str, Value] = field(hash=False)  # that never change
    hang_seconds: float
    grace_ms: int
    tuned: EngineOptions | None = None  # None for a `uci:` player, which has no weights
    folder: str = ""  # in which it starts, if that is not its own

    plays = True

    def new_agent(self, weights: Weights, search: SearchSettings, seat: Seat) -> Agent:
        return LastingAgent(self._setup, seat.role, self._option_values(weights), search)

    def check(self, weights: Weights, search: SearchSettings) -> None:
        raise_faults(value_problems(self._declared(), self._option_values(weights)))
        if not self.tuned:  # no other check has shown whether it plays at all
            raise_faults(self._limit_problems(weights, search))

    def check_ready(self) -> None:
        with closing(self._started()) as engine:
            raise_faults(option_problems(self.dialect, engine.options, self.options, {}))
            try:  # an engine may look for its network only now
                engine.search("startpos", SearchSettings(depth=1, time_ms=FIRST_SEARCH_MS))
            except Forfeit as forfeit:
                problem = f"{self.command[0]} does not start to play: in its first search, it {forfeit}"
                raise InputError(problem) from None

    def problems(self, search: SearchSettings, ranges: Ranges) -> Iterator[Problem]:
        assert self.tuned
        highest = self.tuned.option_values(
            {name: ranges[name][1] for name in self.tuned.choices.keys() & ranges.keys()}
        )
        found = list(option_problems(self.dialect, self._declared(), self.options, {**ranges, **highest}))
        yield from found
        if not any(problem.fatal for problem in found):
            yield from self._limit_problems(self.tuned.scaled(self.tuned.start_weights()), search)

    def _limit_problems(self, weights: Weights, search: SearchSettings) -> Iterator[Problem]:
        try:
            with closing(self._started()) as engine:
                engine.new_game(self._option_values(weights))
                yield from limit_problems(self.dialect, engine, search)
        except Forfeit as forfeit:
            yield Problem(f"in its first search, the engine {forfeit}")

    @property
    def threads(self) -> int:
        counts = [value for name, value in self.options.items() if THREADS_OPTION.fullmatch(name)]
        return max([1, *(count for count in counts if isinstance(count, int))])

    def resources(self) -> list[str]:
        return resource_words(self._declared(), self.options)

    def program_files(self) -> list[str]:
        """The files in the engine's command, and those that its options name, such as a network."""
        folder = Path(self._setup.folder)
        words = [*self.command, *(value for value in self.options.values() if isinstance(value, str))]
        return [str(folder / word) for word in words if os.path.isfile(folder / word)]  # noqa: PTH113

    def is_same_as(self, other: Chooser) -> bool:
        if not isinstance(other, EngineProgram) or self._setup_without_program() != other._setup_without_program():
            return False
        if not filecmp.cmp(self.command[0], other.command[0], shallow=False):
            return False
        # In different folders, the same program may find different files, such as its network.
        return self._setup.folder == other._setup.folder or self._sample_search() == other._sample_search()

    def _setup_without_program(self) -> tuple[object, ...]:
        """The engine's arguments, and the value of every option, whether that is given or is the engine's default."""
        return self.command[1:], values_in_force(self._declared(), self.options)

    def _sample_search(self) -> SearchResult | None:
        with closing(self._started()) as engine:
            try:
                return engine.search(self.dialect.trial_position, SAMPLE_SEARCH)
            except Forfeit:
                return None

    @property
    def _setup(self) -> EngineSetup:
        folder = self.folder or own_folder(self.command)
        return EngineSetup(self.dialect, self.command, self.options, self.hang_seconds, self.grace_ms, folder)

    def _started(self) -> RunningEngine:
        return self._setup.started()

    def _option_values(self, weights: Weights) -> dict[str, Any]:
        return self.tuned.option_values(self.tuned.named_terms(weights)) if self.tuned else {}

    def _declared(self) -> dict[str, Option]:
        return engine_options(self.dialect, self.command, self.folder)
