"""The players of chess that are not our search: a UCI engine, and random moves."""

import filecmp
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Self, cast

from plytune.engines.chess.clock import TimeControl
from plytune.engines.chess.uci_check import (
    FIRST_SEARCH_MS,
    OUT_OF_BOOK,
    limit_problems,
    option_problems,
    value_problems,
)
from plytune.engines.chess.uci_engine import (
    THREADS_OPTION,
    SearchResult,
    UciEngine,
    Value,
    check_printable,
    engine_options,
    started_engine,
    value_text,
    values_in_force,
)
from plytune.engines.evaluation.evaluation import ProgramWeights
from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.game.agent import Agent
from plytune.engines.game.player import Chooser, Seat
from plytune.engines.kernels.weights import Weights
from plytune.engines.programs.faults import Forfeit
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, Problem, Ranges, import_extra, raise_faults, unknown_name
from plytune.engines.user.inputs import Inputs

SAMPLE_SEARCH = SearchSettings(depth=6, nodes=5000)  # by which two copies of one program are compared


class ChessChooser(Chooser):
    """Chess has no player of its own, but its settings are those of the engines that play it."""

    limits = ("depth", "nodes", "time_ms", "clock")

    def at_random(self) -> Chooser:
        return RandomChess(self.label)

    def check_search(self, search: SearchSettings) -> None:
        if search.clock:
            TimeControl.parse(search.clock)
        super().check_search(search)


class RandomChess(ChessChooser):
    def new_agent(self, weights: Weights, search: SearchSettings, seat: Seat) -> Agent:
        return cast(Agent, chess_module("uci_agent").RandomMover(seat.seed + seat.role))

    def check(self, weights: Weights, search: SearchSettings) -> None:
        pass


@dataclass(frozen=True, kw_only=True)
class EngineOptions(ProgramWeights):
    """An engine's options as weights. The weight of a check or a combo is the number of one of its `choices`."""

    choices: Mapping[str, tuple[str, ...]] = field(hash=False)

    def numbered(self, name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        if name not in self.choices:
            return dict(settings)
        numbered = {key: value for key, value in settings.items() if key != "choices"}
        if isinstance(numbered.get("start"), str | bool):
            start = value_text(numbered["start"])
            spellings = [value.lower() for value in self.choices[name]]
            if start.lower() not in spellings:
                raise unknown_name(f"value of {name!r}:", start, self.choices[name])
            numbered["start"] = spellings.index(start.lower())
        return numbered

    def meaning_of(self, name: str) -> str:
        meanings = ", ".join(f"{number} is {value}" for number, value in enumerate(self.choices.get(name, ())))
        return re.sub(r"[^A-Za-z0-9 .,()-]", " ", meanings)  # it becomes a comment in exported code

    def option_values(self, weights: NamedWeights) -> dict[str, Any]:
        values = dict(weights)
        for name in self.choices.keys() & values.keys():
            if values[name] not in range(len(self.choices[name])):
                raise InputError(f"the weight {name!r} is {values[name]}, but {self.meaning_of(name)}")
            values[name] = self.choices[name][int(values[name])]
        return values


@dataclass(frozen=True)
class UciProgram(ChessChooser):
    """A UCI engine. A player's weights are the values of the options that are `tuned`."""

    command: tuple[str, ...]
    options: Mapping[str, Value] = field(hash=False)  # that never change
    hang_seconds: float
    grace_ms: int
    tuned: EngineOptions | None = None  # None for a `uci:` player, which has no weights

    plays = True

    @classmethod
    def named(
        cls, label: str, path: str, options: Mapping[str, Value], inputs: Inputs, hang_seconds: float, grace_ms: int
    ) -> Self:
        """The engine of a `uci:` player. It is started, to check the options."""
        import_extra("chess", "uci")
        command = inputs.command("the engine", (path,), inputs.folder("the engine", "."))
        known = engine_options(command)
        fixed = {known[name.lower()].name if name.lower() in known else name: value for name, value in options.items()}
        check_printable(fixed)
        raise_faults(option_problems(known, fixed, {}))
        return cls(label, command, fixed, hang_seconds, grace_ms)

    def new_agent(self, weights: Weights, search: SearchSettings, seat: Seat) -> Agent:
        agents = chess_module("uci_agent")
        setup = agents.EngineSetup(self.command, self.options, self.hang_seconds, self.grace_ms)
        return cast(Agent, agents.UciAgent(setup, seat.role, self._option_values(weights), search))

    def check(self, weights: Weights, search: SearchSettings) -> None:
        raise_faults(value_problems(engine_options(self.command), self._option_values(weights)))
        if not self.tuned:  # no other check has shown whether it plays at all
            raise_faults(self._limit_problems(weights, search))

    def check_ready(self) -> None:
        with closing(self._started()) as engine:
            raise_faults(option_problems(engine.options, self.options, {}))
            try:  # an engine may look for its network only now
                engine.search("startpos", SearchSettings(depth=1, time_ms=FIRST_SEARCH_MS))
            except Forfeit as forfeit:
                problem = f"{self.command[0]} does not start to play: in its first search, it {forfeit}"
                raise InputError(problem) from None

    def problems(self, search: SearchSettings, ranges: Ranges) -> Iterator[Problem]:
        assert self.tuned
        import_extra("chess", "uci")
        highest = self.tuned.option_values(
            {name: ranges[name][1] for name in self.tuned.choices.keys() & ranges.keys()}
        )
        found = list(option_problems(engine_options(self.command), self.options, {**ranges, **highest}))
        yield from found
        if not any(problem.fatal for problem in found):
            yield from self._limit_problems(self.tuned.scaled(self.tuned.start_weights()), search)

    def _limit_problems(self, weights: Weights, search: SearchSettings) -> Iterator[Problem]:
        try:
            with closing(self._started()) as engine:
                engine.new_game(self._option_values(weights))
                yield from limit_problems(engine, search)
        except Forfeit as forfeit:
            yield Problem(f"in its first search, the engine {forfeit}")

    def stored_keys(self) -> dict[str, Any]:
        return {} if self.tuned else {"engine": {"engine": self.command, "uci_options": self.options}}

    @property
    def threads(self) -> int:
        counts = [value for name, value in self.options.items() if THREADS_OPTION.fullmatch(name)]
        return max([1, *(count for count in counts if isinstance(count, int))])

    def program_files(self) -> list[str]:
        """The files in the engine's command, and those that its options name, such as a network."""
        folder = Path(self.command[0]).parent
        words = [*self.command, *(value for value in self.options.values() if isinstance(value, str))]
        return [str(folder / word) for word in words if os.path.isfile(folder / word)]  # noqa: PTH113

    def is_same_as(self, other: Chooser) -> bool:
        if not isinstance(other, UciProgram) or self._setup_without_program() != other._setup_without_program():
            return False
        own_file, other_file = Path(self.command[0]), Path(other.command[0])
        if not filecmp.cmp(own_file, other_file, shallow=False):
            return False
        # In different folders, the same program may find different files, such as its network.
        return own_file.parent == other_file.parent or self._sample_search() == other._sample_search()

    def _setup_without_program(self) -> tuple[object, ...]:
        """The engine's arguments, and the value of every option, whether that is given or is the engine's default."""
        return self.command[1:], values_in_force(engine_options(self.command), self.options)

    def _sample_search(self) -> SearchResult | None:
        with closing(self._started()) as engine:
            try:
                return engine.search(OUT_OF_BOOK, SAMPLE_SEARCH)
            except Forfeit:
                return None

    def _started(self) -> UciEngine:
        return started_engine(self.command, self.options, self.hang_seconds)

    def _option_values(self, weights: Weights) -> dict[str, Any]:
        return self.tuned.option_values(self.tuned.named_terms(weights)) if self.tuned else {}


@cache
def chess_module(name: str = "board") -> ModuleType:
    """One of our modules that need python-chess, which is an optional extra."""
    import_extra("chess", "uci")
    return import_module(f"plytune.engines.chess.{name}")
