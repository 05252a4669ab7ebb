"""Chess as one UCI engine plays it, with its options as the weights. A `uci:` player is such a game too."""

import filecmp
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self, cast

from plytune.engines.base.agent import Agent
from plytune.engines.base.game import Game, Problem, Ranges
from plytune.engines.core.errors import InputError, error_prefix, import_extra, log, shorten, unknown_name
from plytune.engines.core.terms import Weights
from plytune.engines.programs.faults import Forfeit
from plytune.engines.protocols.chess_game import ChessGame, uci_agents
from plytune.engines.protocols.uci_check import (
    FIRST_SEARCH_MS,
    OUT_OF_BOOK,
    limit_problems,
    option_problems,
    value_problems,
)
from plytune.engines.protocols.uci_engine import (
    THREADS_OPTION,
    Option,
    SearchResult,
    Value,
    engine_options,
    started_engine,
    steady_options,
    value_text,
)
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.user.inputs import Inputs

Listed = dict[str, dict[str, Any]]  # a config's [weights]
SAMPLE_SEARCH = SearchSettings(depth=6, nodes=5000)  # by which two copies of one program are compared


@dataclass(frozen=True, kw_only=True)
class UciGame(ChessGame):
    engine: str | tuple[str, ...]
    """The program, or a list of it and its arguments. It starts in its own folder."""
    choices: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """The values of each check or combo option that is tuned. Its weight is the number of one of them, from 0."""
    is_guest: bool = field(default=False, metadata={"internal": True})

    name = "uci"
    has_own_player = True
    fixes: ClassVar[Mapping[str, str]] = {
        "uci-all-weights": "when a weight changes, a UCI engine is sent all of them in its own order",
        "uci-best-line": "with MultiPV, a game is adjudicated by the score of the best line",
        "uci-combo-spelling": "a combo option's value is sent in the engine's own letter case",
        "uci-book-games": "a chess book keeps its move counters, and its games need no blank line between them",
        "uci-book-sample": "a chess book of more than 100,000 games is sampled by the seed",
        "uci-chess960": "openings of Chess960 are played by its rules",
    }

    @classmethod
    def guest(cls, path: str, options: Mapping[str, Value], inputs: Inputs, host: ChessGame) -> Self:
        """An engine that plays in the host's games."""
        import_extra("chess", "uci")
        command = inputs.command("the engine", (path,), inputs.folder("the engine", "."))
        known = engine_options(command)
        given = {**host.shared_options, **options}
        fixed = {known[name.lower()].name if name.lower() in known else name: value for name, value in given.items()}
        limits: dict[str, Any] = {"hang_seconds": host.hang_seconds, "grace_ms": host.grace_ms}
        guest = cls(engine=command, uci_options=fixed, is_guest=True, **limits)
        for problem in option_problems(known, fixed, {}):
            if problem.fatal:
                raise InputError(problem.text)
        if guest.chess960 and not host.chess960:
            log.warning(
                "The openings decide what is Chess960. For random ones, set game.uci_options.UCI_Chess960=true."
            )
        return guest

    @property
    def shared_options(self) -> dict[str, Value]:
        return {}

    @property
    def threads(self) -> int:
        counts = [value for name, value in self.uci_options.items() if THREADS_OPTION.fullmatch(name)]
        return max([1, *(count for count in counts if isinstance(count, int))])

    def program_files(self) -> list[str]:
        """The files in its command, and those that its options name, such as a network."""
        folder = Path(self.engine[0]).parent
        words = [*self.engine, *(value for value in self.uci_options.values() if isinstance(value, str))]
        return [str(folder / word) for word in words if os.path.isfile(folder / word)]  # noqa: PTH113

    def is_same_program(self, other: Game) -> bool:
        if not isinstance(other, UciGame) or self._setup_without_program() != other._setup_without_program():
            return False
        own_file, other_file = Path(self.engine[0]), Path(other.engine[0])
        if not filecmp.cmp(own_file, other_file, shallow=False):
            return False
        # In different folders, the same program may find different files, such as its network.
        return own_file.parent == other_file.parent or self._sample_search() == other._sample_search()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(value.isprintable() for values in self.choices.values() for value in values):
            raise InputError("choices: each value must be text on one line")

    def with_inputs(self, inputs: Inputs) -> Self:
        command = (self.engine,) if isinstance(self.engine, str) else self.engine  # a path may hold spaces
        command = inputs.command("game.engine", command, inputs.folder("game.engine", "."))
        return replace(super().with_inputs(inputs), engine=command)

    def completed(self, listed: Listed) -> tuple[Self, Listed]:
        if all({"start", "min", "max"} <= given.keys() and not _is_choice(given) for given in listed.values()):
            # A spin option takes whole numbers, however narrow its range.
            return self, {name: {"integer": float not in map(type, one.values())} | one for name, one in listed.items()}
        options, complete, choices = engine_options(self.engine), {}, dict(self.choices)
        for name, given in listed.items():
            if (option := options.get(name.lower())) is None:
                raise unknown_name("engine option", name, [option.name for option in options.values()])
            known: dict[str, Any] = {"min": option.min, "max": option.max, "start": option.start, "integer": True}
            if option.named_values:
                with error_prefix(f"weights.{name}: "):
                    values = choices[option.name] = _choices(option, given.get("choices", choices.get(option.name)))
                start = next((n for n, value in enumerate(values) if value.lower() == option.default.lower()), 0)
                known = {"min": 0, "max": len(values) - 1, "start": start, "step": 1, "integer": True}
            elif None in known.values():  # a real number, which goes as a string
                known = {"start": float(option.default)} if re.fullmatch(r"-?[0-9]*\.?[0-9]+", option.default) else {}
            complete[option.name] = known | replace(self, choices=choices).numbered(option.name, given)
        return replace(self, choices=choices), complete

    def numbered(self, name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        if (values := self.choices.get(name)) is None:
            return dict(settings)
        numbered = {key: value for key, value in settings.items() if key != "choices"}
        if isinstance(start := numbered.get("start"), str | bool):
            if (text := value_text(start).lower()) not in (spellings := [value.lower() for value in values]):
                raise unknown_name(f"value of {name!r}:", value_text(start), values)
            numbered["start"] = spellings.index(text)
        return numbered

    def meaning_of(self, name: str) -> str:
        meanings = ", ".join(f"{number} is {value}" for number, value in enumerate(self.choices.get(name, ())))
        return re.sub(r"[^A-Za-z0-9 .,()-]", " ", meanings)  # it becomes a comment in exported code

    def option_values(self, weights: Weights) -> dict[str, Any]:
        values = dict(weights)
        for name in self.choices.keys() & values.keys():
            if values[name] not in range(len(self.choices[name])):
                raise InputError(f"the weight {name!r} is {values[name]}, but {self.meaning_of(name)}")
            values[name] = self.choices[name][int(values[name])]
        return values

    def problems(self, search: SearchSettings, max_plies: int, ranges: Ranges) -> Iterator[Problem]:
        import_extra("chess", "uci")
        highest = self.option_values({name: ranges[name][1] for name in self.choices.keys() & ranges.keys()})
        yield from (
            found := list(option_problems(engine_options(self.engine), self.uci_options, {**ranges, **highest}))
        )
        if not any(problem.fatal for problem in found):
            yield from self._limit_problems(search)

    def check_player(self, weights: Weights, search: SearchSettings) -> None:
        for problem in value_problems(engine_options(self.engine), self._sent_values(weights)):
            raise InputError(problem.text)
        if self.is_guest:  # its first search shows too whether it plays at all
            for problem in self._limit_problems(search):
                raise InputError(problem.text)

    def check_ready(self) -> None:
        with closing(started_engine(self.engine, self.uci_options, self.hang_seconds)) as engine:
            if faults := [found.text for found in option_problems(engine.options, self.uci_options, {}) if found.fatal]:
                raise InputError("\n".join(faults))
            try:  # an engine may look for its network only now
                engine.search("startpos", SearchSettings(depth=1, time_ms=FIRST_SEARCH_MS))
            except Forfeit as forfeit:
                raise InputError(
                    f"{self.engine[0]} does not start to play: in its first search, it {forfeit}"
                ) from None

    def new_agent(self, weights: Weights, search: SearchSettings, seed: int, role: int) -> Agent:
        agents = uci_agents()
        if not search.depth:
            return super().new_agent(weights, search, seed, role)
        setup = agents.EngineSetup(self.engine, self.uci_options, self.hang_seconds, self.grace_ms, self.is_guest)
        return cast(Agent, agents.UciAgent(setup, role, self._sent_values(weights), search))

    def _setup_without_program(self) -> tuple[object, ...]:
        """Its arguments, and the value of every option, whether that is given or is the engine's default."""
        options = engine_options(self.engine)
        values = {name: option.default for name, option in options.items()}
        for name, value in {**steady_options(options), **self.uci_options}.items():
            values[name.lower()] = value_text(value)
        return self.engine[1:], values

    def _sample_search(self) -> SearchResult | None:
        with closing(started_engine(self.engine, self.uci_options, self.hang_seconds)) as engine:
            try:
                return engine.search(OUT_OF_BOOK, SAMPLE_SEARCH)
            except Forfeit:
                return None

    def _sent_values(self, weights: Weights) -> dict[str, Any]:
        return self.option_values(self.named(self.scaled(weights)))

    def _limit_problems(self, search: SearchSettings) -> Iterator[Problem]:
        try:
            with closing(started_engine(self.engine, self.uci_options, self.hang_seconds)) as engine:
                engine.new_game(self._sent_values(self.start_weights()))
                yield from limit_problems(engine, search)
        except Forfeit as forfeit:
            yield Problem(f"in its first search, the engine {forfeit}")


def _is_choice(given: Mapping[str, Any]) -> bool:
    return "choices" in given or isinstance(given["start"], str | bool)


def _choices(option: Option, given: object) -> tuple[str, ...]:
    """The values to choose from, in the engine's spelling: those given, or else all of the option's."""
    if given is None:
        return option.named_values
    if not isinstance(given, list | tuple) or not given:
        raise InputError(f"choices is {shorten(repr(given))}, but must be a list of the option's values")
    spellings = {value.lower(): value for value in option.named_values}
    for text in (texts := list(map(value_text, given))):
        if text.lower() not in spellings:
            raise unknown_name("choice", text, option.named_values)
    return tuple(dict.fromkeys(spellings[text.lower()] for text in texts))
