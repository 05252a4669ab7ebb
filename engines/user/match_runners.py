"""Games that a user's function or command plays from start to end, given two sets of weights and a seed."""

import os
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from plytune.engines.evaluation.evaluation import ProgramWeights
from plytune.engines.evaluation.precision import number_text
from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.game.game import Game
from plytune.engines.game.hidden_rules import MatchRunner, UsersMatch
from plytune.engines.programs.process import run_supervised
from plytune.engines.support.errors import InputError, check_range, shorten
from plytune.engines.user.inputs import Inputs
from plytune.engines.user.module import RESULT_RULE, USER_ERRORS
from plytune.engines.user.sources import USUAL_DEFAULTS, CodeSource, UserSource

RESULT_WORDS = {"1": 1, "+1": 1, "1-0": 1, "0": 0, "1/2-1/2": 0, "-1": -1, "0-1": -1}


@dataclass(frozen=True, kw_only=True)
class FunctionSource(CodeSource):
    file: str
    """The Python file with `play_game`."""
    data: tuple[str, ...] = ()
    """Other files that it reads."""

    name = "function"

    def composed(self) -> Game:
        return _match_game(self, ())

    def play(self, first: NamedWeights, second: NamedWeights, seed: int) -> tuple[int, str]:
        code = self.code
        play_game = code.needed("play_game(first, second, seed)")
        try:
            with code.running():
                answer = play_game(first, second, seed)
        except USER_ERRORS as error:
            raise code.blame(error, play_game) from error
        result, record = answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, "")
        word = str(result).removesuffix(".0")
        if word not in RESULT_WORDS:
            raise code.fault(play_game, f"returned {shorten(repr(answer))}, but must return {RESULT_RULE}")
        return RESULT_WORDS[word], " ".join(map(str, record)) if isinstance(record, list) else str(record)


@dataclass(frozen=True, kw_only=True)
class CommandSource(UserSource):
    command: str | tuple[str, ...]
    """The program that plays one game, or a list of it and its arguments."""
    folder: str = "."
    """Where it starts."""
    hang_seconds: float = 600
    """A game that takes longer than this has hung."""

    name = "command"

    def __post_init__(self) -> None:
        check_range("hang_seconds", self.hang_seconds, 0.1, 86_400)

    def with_inputs(self, inputs: Inputs) -> Self:
        folder = inputs.folder("game.folder", self.folder)
        return replace(self, command=inputs.command("game.command", self.command, folder), folder=folder)

    def composed(self) -> Game:
        files = (word for word in self.command if os.path.isabs(word) and os.path.isfile(word))  # noqa: PTH113, PTH117
        return _match_game(self, tuple(files))

    def play(self, first: NamedWeights, second: NamedWeights, seed: int) -> tuple[int, str]:
        lines = (f"{number_text(first[name])} {number_text(second[name])} {name}\n" for name in first)
        question = "".join([f"{seed}\n", *lines])
        program = Path(self.command[0]).name
        try:
            code, output, errors = run_supervised(self.command, question, self.folder, self.hang_seconds)
        except subprocess.TimeoutExpired:
            raise InputError(f"{program} did not end in {self.hang_seconds:g} s (game.hang_seconds)") from None
        except OSError as error:
            raise InputError(f"cannot run {program} in {self.folder}: {error.strerror}") from None
        word, _, record = (output.strip().splitlines() or [""])[-1].strip().partition(" ")
        if code == 0 and word in RESULT_WORDS:
            return RESULT_WORDS[word], record
        problem = (
            f"ended with exit code {code}" if code else f"printed {shorten(word)!r} last, but must print {RESULT_RULE}"
        )
        last_errors = "".join(f"\n    {shorten(line)}" for line in errors.strip().splitlines()[-5:])
        raise InputError(f"{program} {problem}{last_errors}")


def _match_game(source: FunctionSource | CommandSource, files: tuple[str, ...]) -> Game:
    label = source.label
    runner = MatchRunner(label, source.name, source.play)
    return Game(source, runner, ProgramWeights(label, source.own_terms), UsersMatch(label, files), USUAL_DEFAULTS)
