"""Talking to a UCI chess engine. A crash, a hang or an unreadable answer raises Forfeit."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from functools import lru_cache
from pathlib import Path
from threading import Event
from typing import NamedTuple

from plytune.engines.evaluation.precision import number_text
from plytune.engines.programs.faults import Forfeit, Limits
from plytune.engines.programs.process import AgentProcess
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings
from plytune.engines.support.errors import InputError, unknown_name

Value = bool | int | float | str
MATE = 100_000  # centipawns
OPTIONS_AT_ONCE = 100  # more might overflow the pipe
LONGEST_THOUGHT = 20  # times `hang_seconds`, for an engine that keeps printing and never answers
OPTION = re.compile(r"^option name (.+?) type (\w+)(.*)$", re.MULTILINE)
THREADS_OPTION = re.compile(r"(?:number of|num|max)?[ _]?(?:threads|cores|cpus)", re.IGNORECASE)
CHESS960_OPTION = "uci_chess960"
FREE_TEXT = re.compile(r"\bstring\b")
LESSER_LINE = re.compile(r"\bmultipv\s+(?![01]\b|\s)")  # about a move other than the best
BOUND = re.compile(r"\b(?:lower|upper)bound\b")  # the true score may be far from a bound
SCORE = re.compile(r"\bscore\s+(cp|mate)\s+([-+]?[0-9]{1,9})")
NODES = re.compile(r"\bnodes\s+([0-9]{1,15})")
DEPTH = re.compile(r"\bdepth\s+([0-9]{1,9})")


class Option(NamedTuple):
    name: str
    type: str
    default: str
    min: int | None
    max: int | None
    choices: tuple[str, ...] = ()  # of a combo

    @property
    def start(self) -> int | None:
        return int(self.default) if re.fullmatch(r"-?[0-9]{1,18}", self.default) else None

    @property
    def named_values(self) -> tuple[str, ...]:
        """All that a check or a combo can be set to."""
        return ("false", "true") if self.type == "check" else self.choices

    def choice(self, text: str) -> str | None:
        """The choice that `text` names, in the engine's own spelling."""
        return next((choice for choice in self.choices if choice.lower() == text.lower()), None)


class SearchResult(NamedTuple):
    move: str
    score: int | None  # the last exact one, in centipawns, for the side to move
    nodes: int
    depth: int


class UciEngine:
    def __init__(self, command: Sequence[str], hang_seconds: float) -> None:
        self._name = Path(command[0]).name
        self._patience_ms = round(hang_seconds * 1000)
        self._process = AgentProcess(
            command,
            rb"uciok|readyok|bestmove\b[^\r\n]*",
            Limits(grace_ms=0, patience_ms=0),
            seed=0,
            stop=Event(),
            folder=str(Path(command[0]).parent),  # where engines look for their files
            output_bytes=1 << 20,
        )
        self._fixed: dict[str, Value] = {}  # by their names in lower case, like the weights
        self._weights: dict[str, Value] = {}
        self._is_chess960: bool | None = None  # as we last told it
        try:
            self._process.ask("uci", max(self._patience_ms, 10_000))
        except BaseException:
            self.close()
            raise
        output = "\n".join(" ".join(line.split()) for line in self._process.output.split("\n"))  # any white space goes
        options = [_option(*found) for found in OPTION.findall(output)]
        self.options = {option.name.lower(): option for option in options}  # the protocol ignores letter case

    def set_fixed(self, fixed: Mapping[str, Value]) -> None:
        """Set the options that never change. They go once, since one such as Hash may take long.

        Unless they say otherwise, the engine gets one thread and no book of its own.
        """
        self._fixed = {name.lower(): value for name, value in {**steady_options(self.options), **fixed}.items()}
        self._send(self._fixed)
        self._ask_patiently("isready")

    def new_game(self, weights: Mapping[str, Value], chess960: bool = False) -> None:
        self._set_rules(chess960)
        values = {name.lower(): value for name, value in weights.items()}
        if values != self._weights:
            self._send(self._with_last_spin(values))
            self._weights = values
        if "clear hash" in self.options:  # some engines keep their table through ucinewgame
            self._process.tell(f"setoption name {self.options['clear hash'].name}")
        self._ask_patiently("ucinewgame\nisready")

    def search(self, position: str, limits: SearchSettings) -> SearchResult:
        """Search for as long as the engine shows signs of life."""
        return self.go(position, limits_text(limits))

    def go(self, position: str, limits: str, allowed_ms: int | None = None, is_timed: bool = False) -> SearchResult:
        question = f"position {position}\ngo {limits}"
        if allowed_ms is None:
            answer = self._ask_patiently(question, promptly=False)
        else:
            answer = self._process.ask(question, allowed_ms, promptly=is_timed)
        return self.last_search([*answer.split(), ""][1])

    @property
    def elapsed_ms(self) -> float:
        """The time that its last answer took."""
        return self._process.elapsed_ms

    def last_search(self, move: str = "") -> SearchResult:
        """The last search, as far as the engine has reported it. The last line mostly says it all."""
        score = nodes = depth = None
        for written in reversed(self._process.output.split("\n")):
            line = FREE_TEXT.split(written, 1)[0] if "string" in written else written
            score = score or (None if LESSER_LINE.search(line) or BOUND.search(line) else SCORE.search(line))
            nodes, depth = nodes or NODES.search(line), depth or DEPTH.search(line)
            if score and nodes and depth:
                break
        value = int(score[2]) if score else None
        if score and score[1] == "mate":
            value = MATE if int(score[2]) > 0 else -MATE
        return SearchResult(move, value, int(nodes[1]) if nodes else 0, int(depth[1]) if depth else 0)

    def close(self) -> None:
        self._process.tell("quit")
        self._process.close()

    def _ask_patiently(self, question: str, promptly: bool = True) -> str:
        return self._process.ask(question, LONGEST_THOUGHT * self._patience_ms, promptly, self._patience_ms)

    def _set_rules(self, chess960: bool) -> None:
        """Set UCI_Chess960, which decides how castling is written, if this game needs another value."""
        option = self.options.get(CHESS960_OPTION)
        if option is None:
            if chess960:
                raise InputError(f"{self._name} has no option UCI_Chess960, so it cannot play an opening of Chess960")
            return
        if self._is_chess960 is None:
            self._is_chess960 = value_text(self._fixed.get(CHESS960_OPTION, option.default)).lower() == "true"
        if chess960 != self._is_chess960:
            self._send({CHESS960_OPTION: chess960})
            self._is_chess960 = chess960

    def _send(self, values: Mapping[str, Value]) -> None:
        for count, (name, value) in enumerate(values.items(), start=1):
            option = option_named(self.options, name)
            text = value_text(value)
            self._process.tell(f"setoption name {option.name} value {option.choice(text) or text}")
            if count % OPTIONS_AT_ONCE == 0:
                self._ask_patiently("isready")

    def _with_last_spin(self, weights: Mapping[str, Value]) -> dict[str, Value]:
        """The weights in the engine's order, and its last spin option even if that is not one of them.

        Some engines take up new values only when that option is set, as Stockfish does with UPDATE_ON_LAST.
        """
        spins = [name for name, option in self.options.items() if option.type == "spin" and option.start is not None]
        values = {name: self._fixed.get(name, self.options[name].default) for name in spins[-1:]} | dict(weights)
        return {name: values[name] for name in self.options if name in values}


def started_engine(command: Sequence[str], fixed: Mapping[str, Value], hang_seconds: float) -> UciEngine:
    """An engine with its fixed options set. A failure so far is no player's doing, so it raises InputError."""
    with ExitStack() as on_failure:
        try:
            engine = on_failure.enter_context(closing(UciEngine(command, hang_seconds)))
            engine.set_fixed(fixed)
        except Forfeit as forfeit:
            problem = f"{command[0]} does not start, so it is not a working UCI engine: it {forfeit}"
            raise InputError(problem) from None
        on_failure.pop_all()
    return engine


def engine_options(command: Sequence[str]) -> dict[str, Option]:
    """The engine's options, by their names in lower case."""
    files = filter(Path.is_file, (Path(word) for word in command if word.startswith("/")))
    return _listed_options(tuple(command), tuple(file.stat().st_mtime_ns for file in files))


@lru_cache(maxsize=64)
def _listed_options(command: tuple[str, ...], modified: tuple[int, ...]) -> dict[str, Option]:
    """The engine is started again only when its files have changed."""
    with closing(started_engine(command, {}, hang_seconds=30)) as engine:
        return engine.options


def steady_options(options: Mapping[str, Option]) -> dict[str, Value]:
    """The options that give an engine one thread and no book of its own, where it has them."""
    steady: dict[str, Value] = {options["ownbook"].name: False} if "ownbook" in options else {}
    return steady | {
        one.name: 1 for one in options.values() if THREADS_OPTION.fullmatch(one.name) and one.type == "spin"
    }


def check_printable(options: Mapping[str, Value]) -> None:
    for name, value in options.items():
        if not f"{name}{value}".isprintable():
            raise InputError(f"{name!r} = {value!r} must be text on one line")


def option_named(options: Mapping[str, Option], name: str) -> Option:
    """One of an engine's options, in any letter case. Raises InputError if the engine has none of that name."""
    if name.lower() not in options:
        raise unknown_name("engine option", name, [option.name for option in options.values()])
    return options[name.lower()]


def values_in_force(options: Mapping[str, Option], fixed: Mapping[str, Value]) -> dict[str, str]:
    """The text of each option's value once the `fixed` ones are set, by its name in lower case."""
    values = {name: option.default for name, option in options.items()}
    return values | {name.lower(): value_text(value) for name, value in {**steady_options(options), **fixed}.items()}


def value_text(value: Value) -> str:
    if isinstance(value, float):
        return number_text(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def limits_text(limits: SearchSettings) -> str:
    given = {"depth": limits.depth % MAX_DEPTH, "nodes": limits.nodes, "movetime": round(limits.time_ms)}
    text = " ".join(f"{name} {value}" for name, value in given.items() if value)
    return text if text or limits.clock else f"depth {MAX_DEPTH}"


def _option(name: str, kind: str, rest: str) -> Option:
    def bound(word: str) -> int | None:
        found = re.search(rf" {word} +(-?[0-9]{{1,18}})\b", rest)
        return int(found[1]) if found and kind == "spin" else None

    default = re.search(r" default +(.*?)(?= min | max | var |$)", rest)
    choices = tuple(re.findall(r" var (.*?)(?= default | var |$)", rest)) if kind == "combo" else ()
    return Option(name, kind, default[1].strip() if default else "", bound("min"), bound("max"), choices)


def is_chess960(options: Mapping[str, Value]) -> bool:
    return any(name.lower() == CHESS960_OPTION and value_text(value) == "true" for name, value in options.items())
