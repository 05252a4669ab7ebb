"""Entrants as users name them: our players, the sample opponent, checkers modules and Kalah commands."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from threading import Event
from typing import Any

from plytune.engines.adapters.outside_game import OutsideGame
from plytune.engines.checkers.game import Checkers
from plytune.engines.checkers.protocol import HIGHEST_MAX_PLY
from plytune.engines.compiled_engine import new_engine
from plytune.engines.contestants.checkers_module import CheckersModule
from plytune.engines.contestants.contestant import Contestant, Limits, OwnPlayer
from plytune.engines.contestants.kalah_command import KalahCommand
from plytune.engines.contestants.process import PORTABLE_SEEDS
from plytune.engines.contestants.samples import SAMPLES
from plytune.engines.errors import InputError, check_range, shorten, unknown_name
from plytune.engines.kalah.game import Kalah
from plytune.tuner.config.model import Config
from plytune.tuner.files import MAX_FILE_BYTES
from plytune.tuner.weights.players import NAMED_PLAYERS, Player, load_player, split_name
from plytune.tuner.weights.python_file import has_only_weights

SAMPLE = "sample"
SAMPLE_WITHOUT_PROTOCOL = "start@1"
BUILT_IN_MODULE = "plytune.engines.checkers.agent"
WEIGHTS_SUFFIXES = (".json", ".csv", ".tsv")


@dataclass(frozen=True)
class Module:
    file: str
    max_ply: int | None = None  # its own


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]


@dataclass(frozen=True)
class Entrant:
    name: str
    agent: Player | Module | Command

    def depth(self, config: Config) -> int | None:
        """Known for our own players only."""
        return self.agent.search(config.search).depth if isinstance(self.agent, Player) else None

    def seat(self, config: Config, limits: Limits, side: int, seed: int, stop: Event) -> Contestant[Any]:
        agent, game = self.agent, config.game
        if isinstance(agent, Player):
            engine = new_engine(game, agent.weights, agent.search(config.search))
            engine.seed = seed  # as the arena takes it, so that both play the same game
            engine.new_game()
            return OwnPlayer(engine)

        if isinstance(agent, Module):
            assert isinstance(game, Checkers)
            limits = limits if agent.max_ply is None else replace(limits, max_ply=agent.max_ply)
            return CheckersModule(game, agent.file, limits, seed % PORTABLE_SEEDS, stop)
        assert isinstance(game, Kalah)
        return KalahCommand(game, agent.words, side, limits, seed % PORTABLE_SEEDS, stop)


def load_entrants(texts: Sequence[str], config: Config) -> list[Entrant]:
    """Nothing is run. An entrant that is named again gets a number."""
    entrants: dict[str, Entrant] = {}
    for text in texts:
        given, source = split_name(text)
        name, number = printable(given), 1
        while name in entrants:
            number += 1
            name = f"{printable(given)} #{number}"
        entrants[name] = Entrant(name, _agent(source, config))
    return list(entrants.values())


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey or a file could not hold."""
    return "".join(letter if letter.isprintable() else " " if letter.isspace() else "?" for letter in text.rstrip())


def _agent(text: str, config: Config) -> Player | Module | Command:
    game = config.game
    if not text.strip():
        raise InputError("an entrant is empty")
    with_depth = re.fullmatch(r"(.+)@(-?[0-9]{1,9})", text)
    stem = with_depth[1] if with_depth else text
    if stem.lower() == SAMPLE:
        if with_depth:
            raise InputError(f"{text!r}: the sample opponent has a fixed depth")
        if game.name not in SAMPLES or isinstance(game, OutsideGame):
            return load_player(SAMPLE_WITHOUT_PROTOCOL, config)
    elif stem.lower() in NAMED_PLAYERS or _holds_weights(stem):
        return load_player(text, config)

    if isinstance(game, Kalah):
        if with_depth and os.path.isfile(stem):  # noqa: PTH113
            raise InputError(f"{text!r}: a Kalah agent chooses its own depth. In an exported one, edit DEPTH.")
        return _command(text)
    if isinstance(game, Checkers):
        return _module(stem, int(with_depth[2]) if with_depth else None)
    raise _unknown(text, "a weights file or a run folder: this game has no protocol for outside agents")


def _holds_weights(text: str) -> bool:
    """os.path, unlike Path, takes a long command for a file that does not exist."""
    if os.path.isfile(text) and os.access(text, os.R_OK):  # noqa: PTH113
        with Path(text).open("rb") as file:
            beginning = file.read(MAX_FILE_BYTES).decode("utf-8-sig", "replace")
        if text.endswith(".py") or os.access(text, os.X_OK):
            return text.lower().endswith(WEIGHTS_SUFFIXES) or has_only_weights(beginning)
        return text.lower().endswith(WEIGHTS_SUFFIXES) or beginning.lstrip().startswith("{")
    return os.path.isdir(text) or (text.endswith(WEIGHTS_SUFFIXES) and len(text.split()) == 1)  # noqa: PTH112


def _module(text: str, max_ply: int | None) -> Module:
    if max_ply is not None:
        check_range(f"the maxPly of {text!r}", max_ply, -1, HIGHEST_MAX_PLY)
    if text.lower() == SAMPLE:
        return Module(str(SAMPLES["checkers"]))
    if text == BUILT_IN_MODULE:
        return Module(str(files("plytune.engines.checkers") / "agent.py"), max_ply)
    if not text.endswith(".py"):
        raise _unknown(text, "a weights file, a run folder or a checkers module's .py file")
    return Module(_python_file(text), max_ply)


def _command(text: str) -> Command:
    if text.lower() == SAMPLE:  # it needs only the standard library, and starts sooner without the rest
        script = str(SAMPLES["kalah"])
        return Command((sys.executable, "-I", "-S", script, "{player}", "{pits}", "{seeds}", "{variant}"))
    try:
        program, *arguments = [text] if os.path.isfile(text) else shlex.split(text)  # noqa: PTH113
    except ValueError as error:
        raise InputError(f"cannot read the command {shorten(text)!r}: {error}") from None
    for script in arguments[:1]:
        if script.endswith(".py") and Path(program).name.startswith("python"):
            _python_file(script)
    if program.endswith(".py"):
        return Command((sys.executable, _python_file(program), *arguments))
    if program == "plytune":  # this one, whether or not it is on the PATH
        return Command((sys.executable, "-m", "plytune", *arguments))
    if shutil.which(program):
        return Command((program, *arguments))
    if os.path.isfile(program):  # noqa: PTH113
        raise InputError(f"cannot run {program}: a program must be executable, and named with its folder, as ./NAME")
    raise _unknown(program, "a weights file, a run folder, a .py file or a command that can be found")


def _python_file(text: str) -> str:
    if not (os.path.isfile(text) and os.access(text, os.R_OK)):  # noqa: PTH113
        raise InputError(f"there is no readable file {shorten(text)}")
    return str(Path(text).absolute())


def _unknown(text: str, others: str) -> InputError:
    return InputError(f"{unknown_name('entrant', text, (*NAMED_PLAYERS, SAMPLE))}, {others}")
