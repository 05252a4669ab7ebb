"""Talking to an engine. A crash, a hang or an unreadable answer raises Forfeit."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from functools import lru_cache
from pathlib import Path
from threading import Event
from typing import NamedTuple

from plytune.engines.driver.dialect import Dialect
from plytune.engines.driver.options import Option, Value, declared_options, option_named, steady_options, value_text
from plytune.engines.programs.conversation import Said, remark
from plytune.engines.programs.faults import Forfeit, Limits
from plytune.engines.programs.process import AgentProcess
from plytune.engines.programs.workspace import home_folder
from plytune.engines.search.searcher import MAX_DEPTH, SearchSettings
from plytune.engines.support.errors import InputError

HANG_SECONDS, GRACE_MS = 30, 100
ENGINE_NODES = 5000  # the usual limit. At a fixed depth, the engine that prunes less would always win
LEAST_START_MS = 10_000
OUTPUT_BYTES = 1 << 20  # enough for a list of options
OPTIONS_AT_ONCE = 100  # more might overflow the pipe
LONGEST_THOUGHT = 20  # times `hang_seconds`, for an engine that keeps printing and never answers
FREE_TEXT = re.compile(r"\bstring\b")
LESSER_LINE = re.compile(r"\bmultipv\s+(?![01]\b|\s)")  # about a move other than the best
BOUND = re.compile(r"\b(?:lower|upper)bound\b")  # the true score may be far from a bound
SCORE = re.compile(r"\bscore\s+(cp|mate)\s+([-+]?[0-9]{1,9})")
NODES = re.compile(r"\bnodes\s+([0-9]{1,15})")
DEPTH = re.compile(r"\bdepth\s+([0-9]{1,9})")


class SearchResult(NamedTuple):
    move: str
    score: int | None  # the last exact one, in centipawns, for the side to move
    nodes: int
    depth: int
    mate: int | None = None  # in place of a score: the plies to a win, or below 1 to a loss


def answers_in(dialect: Dialect) -> bytes:
    """The pattern of the lines that end a wait."""
    return dialect.name.encode() + rb"ok|readyok|bestmove\b[^\r\n]*"


class RunningEngine:
    def __init__(self, dialect: Dialect, process: AgentProcess, silence_ms: int, longest_ms: int) -> None:
        """Where no time is set, it has hung if it is silent for `silence_ms`, or has no answer after `longest_ms`."""
        self._dialect, self._process = dialect, process
        self._silence_ms, self._longest_ms = silence_ms, longest_ms
        self.options: dict[str, Option] = {}  # by their names in lower case, like the values below
        self._fixed: dict[str, Value] = {}
        self._weights: dict[str, Value] = {}
        self._rules: dict[str, Value] = {}
        self._sent: dict[str, str] = {}  # the last command that has set each option
        self._sent_earlier: list[str] = []  # those, as they were when the present game began

    def greet(self, allowed_ms: int) -> None:
        """Begin the conversation, and learn the engine's options."""
        self._process.ask(self._dialect.name, allowed_ms)
        self.options = declared_options(self.output)

    def set_fixed(self, fixed: Mapping[str, Value]) -> None:
        """Set the options that never change. They go once, since one such as Hash may take long.

        Unless they say otherwise, the engine gets one thread and no book of its own.
        """
        self._fixed = {name.lower(): value for name, value in {**steady_options(self.options), **fixed}.items()}
        self._send(self._fixed)
        self._ask_patiently("isready")

    def set_rules(self, values: Mapping[str, Value]) -> None:
        """Set those of the options that choose the rules which do not have these values yet."""
        for name, value in values.items():
            present = self._rules.get(name, self._untuned_value(name))
            if value_text(present).lower() != value_text(value).lower():
                self._send({name: value})
                self._rules[name] = value

    def new_game(self, weights: Mapping[str, Value]) -> None:
        """Set these weights, and undo any others that the last game's player had."""
        values = {name.lower(): value for name, value in weights.items()}
        if values != self._weights:
            undone = {name: self._untuned_value(name) for name in self._weights if name in self.options}
            self._send(self._with_last_spin(undone | values))
            self._weights = values
        if "clear hash" in self.options:  # some engines keep their table from game to game
            self._process.tell(f"setoption name {self.options['clear hash'].name}")
        self._ask_patiently(f"{self._dialect.name}newgame\nisready")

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
    def output(self) -> str:
        """What it has printed since the last question, apart from the answer."""
        return self._process.output

    @property
    def elapsed_ms(self) -> float:
        """The time that its last answer took."""
        return self._process.elapsed_ms

    def last_search(self, move: str = "") -> SearchResult:
        """The last search, as far as the engine has reported it. The last line mostly says it all."""
        score = nodes = depth = None
        for written in reversed(self.output.split("\n")):
            line = FREE_TEXT.split(written, 1)[0] if "string" in written else written
            score = score or (None if LESSER_LINE.search(line) or BOUND.search(line) else SCORE.search(line))
            nodes, depth = nodes or NODES.search(line), depth or DEPTH.search(line)
            if score and nodes and depth:
                break
        found = SearchResult(move, None, int(nodes[1]) if nodes else 0, int(depth[1]) if depth else 0)
        if not score:
            return found
        value = int(score[2])
        if score[1] == "cp":
            return found._replace(score=value)
        return found._replace(mate=2 * value - 1 if value > 0 else 2 * value)  # an engine counts whole moves

    def conversation(self) -> list[Said]:
        """What was said since the last call. It begins with the options that were set before that."""
        earlier, self._sent_earlier = self._sent_earlier, list(self._sent.values())
        return [*(remark(f"before this game: {line}") for line in earlier), *self._process.conversation.take()]

    def close(self) -> None:
        self._process.tell("quit")
        self._process.close()

    def _ask_patiently(self, question: str, promptly: bool = True) -> str:
        return self._process.ask(question, self._longest_ms, promptly, self._silence_ms)

    def _send(self, values: Mapping[str, Value]) -> None:
        for count, (name, value) in enumerate(values.items(), start=1):
            option = option_named(self.options, name)
            text = value_text(value)
            self._sent[option.name] = f"setoption name {option.name} value {option.choice(text) or text}"
            self._process.tell(self._sent[option.name])
            if count % OPTIONS_AT_ONCE == 0:
                self._ask_patiently("isready")

    def _with_last_spin(self, weights: Mapping[str, Value]) -> dict[str, Value]:
        """The weights in the engine's order, and its last spin option even if that is not one of them.

        Some engines take up new values only when that option is set, as Stockfish does with UPDATE_ON_LAST.
        """
        spins = [name for name, option in self.options.items() if option.type == "spin" and option.start is not None]
        values = {name: self._untuned_value(name) for name in spins[-1:]} | dict(weights)
        return {name: values[name] for name in self.options if name in values}

    def _untuned_value(self, name: str) -> Value:
        return self._fixed.get(name, self.options[name].default)


def own_folder(command: Sequence[str]) -> str:
    """Where an engine looks for its files: beside its program, or beside the script that an interpreter runs."""
    return str(home_folder(command) or Path(command[0]).parent)


def started_engine(
    dialect: Dialect,
    command: Sequence[str],
    fixed: Mapping[str, Value],
    hang_seconds: float = HANG_SECONDS,
    folder: str = "",
) -> RunningEngine:
    """An engine with its fixed options set. A failure so far is no player's doing, so it raises InputError."""
    silence_ms, limits = round(hang_seconds * 1000), Limits(grace_ms=0, patience_ms=0)
    program = command[1] if command[0] == sys.executable and command[1:] and Path(command[1]).is_file() else command[0]
    folder = folder or own_folder(command)
    environment = {**os.environ, **dialect.variables()}
    process = AgentProcess(command, answers_in(dialect), limits, 0, Event(), folder, OUTPUT_BYTES, environment)
    with ExitStack() as on_failure:
        engine = RunningEngine(dialect, process, silence_ms, LONGEST_THOUGHT * silence_ms)
        on_failure.callback(engine.close)
        try:
            engine.greet(max(silence_ms, LEAST_START_MS))
            engine.set_fixed(fixed)
        except Forfeit as forfeit:
            problem = f"{program} does not start, so it is not a working {dialect.name.upper()} engine: it {forfeit}"
            raise InputError(problem) from None
        on_failure.pop_all()
    return engine


def engine_options(dialect: Dialect, command: Sequence[str], folder: str = "") -> dict[str, Option]:
    """The engine's options, by their names in lower case."""
    files = filter(Path.is_file, (Path(word) for word in command if word.startswith("/")))
    return _listed_options(dialect, tuple(command), folder, tuple(file.stat().st_mtime_ns for file in files))


@lru_cache(maxsize=64)
def _listed_options(
    dialect: Dialect, command: tuple[str, ...], folder: str, modified: tuple[int, ...]
) -> dict[str, Option]:
    """The engine is started again only when its files have changed."""
    with closing(started_engine(dialect, command, {}, folder=folder)) as engine:
        return engine.options


def limits_text(limits: SearchSettings) -> str:
    """The limits as `go` takes them. A time below 1 ms counts as 1, since 0 would be no limit."""
    time_ms = max(1, round(limits.time_ms)) if limits.time_ms else 0
    given = {"depth": limits.depth % MAX_DEPTH, "nodes": limits.nodes, "movetime": time_ms}
    text = " ".join(f"{name} {value}" for name, value in given.items() if value)
    return text if text or limits.clock else f"depth {MAX_DEPTH}"
