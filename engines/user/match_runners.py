"""Games that a user's function or command plays from start to end, given weights for each seat and a seed."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any, Self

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

RESULT_WORDS = {"1": 1, "+1": 1, "1-0": 1, "0": 0, "-0": 0, "1/2-1/2": 0, "-1": -1, "0-1": -1}
SECOND_SEAT_WINS = ("0 1", "0.0 1.0")  # as a result and its record, these would pass for a draw
MAX_SCORE = 10**15  # whose thousandths fit in a stored integer
SIGNATURES = {1: "play_game(weights, seed)", 2: "play_game(first, second, seed)"}


@dataclass(frozen=True, kw_only=True)
class FunctionSource(CodeSource):
    file: str
    """The Python file with `play_game`."""
    data: tuple[str, ...] = ()
    """Other files that it reads."""

    name = "function"
    takes_players = True

    def composed(self) -> Game:
        return _match_game(self, ())

    def play(self, weights: Sequence[NamedWeights], seed: int) -> tuple[list[float], str]:
        code = self.code
        play_game = code.needed(_signature(self.players))
        try:
            with code.running():
                answer = play_game(*weights, seed)
        except USER_ERRORS as error:
            raise code.blame(error, play_game) from error
        result, record = answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, "")
        numbers = _numbers(result, self.players)
        if not numbers or _is_ambiguous(result, record, self.players):
            rule = _rule(self.players, "a list", "PLAYERS = 1 in the file")
            raise code.fault(play_game, f"returned {shorten(repr(answer))}, but must return {rule}")
        return numbers, " ".join(map(str, record)) if isinstance(record, list) else str(record)


@dataclass(frozen=True, kw_only=True)
class CommandSource(UserSource):
    command: str | tuple[str, ...]
    """The program that plays one game, or a list of it and its arguments."""
    folder: str = "."
    """Where it starts."""
    hang_seconds: float = 600
    """A game that takes longer than this has hung."""

    name = "command"
    takes_players = True

    def __post_init__(self) -> None:
        check_range("hang_seconds", self.hang_seconds, 0.1, 86_400)

    def with_inputs(self, inputs: Inputs) -> Self:
        folder = inputs.folder("game.folder", self.folder)
        return replace(self, command=inputs.command("game.command", self.command, folder), folder=folder)

    def composed(self) -> Game:
        files = (word for word in self.command if os.path.isabs(word) and os.path.isfile(word))  # noqa: PTH113, PTH117
        return _match_game(self, tuple(files))

    def play(self, weights: Sequence[NamedWeights], seed: int) -> tuple[list[float], str]:
        lines = (f"{' '.join(number_text(own[name]) for own in weights)} {name}\n" for name in weights[0])
        question = "".join([f"{seed}\n", *lines])
        program = Path(self.command[0]).name
        try:
            code, output, errors = run_supervised(self.command, question, self.folder, self.hang_seconds)
        except subprocess.TimeoutExpired:
            raise InputError(f"{program} did not end in {self.hang_seconds:g} s (game.hang_seconds)") from None
        except OSError as error:
            raise InputError(f"cannot run {program} in {self.folder}: {error.strerror}") from None
        line = (output.strip().splitlines() or [""])[-1].strip()
        word, _, record = line.partition(" ")
        numbers = _numbers(_printed_result(word, self.players), self.players)
        if code == 0 and numbers and not _is_ambiguous(word, record, self.players):
            return numbers, record
        rule = _rule(self.players, "a comma-separated list", "game.players = 1")
        problem = f"ended with exit code {code}" if code else f"printed {shorten(line)!r} last, but must print {rule}"
        last_errors = "".join(f"\n    {shorten(line)}" for line in errors.strip().splitlines()[-5:])
        raise InputError(f"{program} {problem}{last_errors}")


def _signature(players: int) -> str:
    sets = ", ".join(f"weights{seat}" for seat in range(1, players + 1))
    return SIGNATURES.get(players, f"play_game({sets}, seed)")


def _printed_result(word: str, players: int) -> object:
    """A command's result as a function would return it."""
    try:
        if "," in word:
            return list(map(float, word.split(",")))
        return float(word) if players == 1 else word
    except ValueError:
        return None


def _numbers(result: object, players: int) -> list[float]:
    """A number for each seat, or none if this is no result for so many players."""
    result = result.tolist() if hasattr(result, "tolist") else result  # as NumPy's arrays and numbers have
    numbers: list[Any] = result if isinstance(result, list) else [result]
    if len(numbers) == players and all(map(_is_score, numbers)):
        return list(map(float, numbers))
    first = RESULT_WORDS.get(str(result).removesuffix(".0"))
    return [first, -first] if players == 2 and first is not None else []


def _is_ambiguous(result: object, record: object, players: int) -> bool:
    """Whether a result and its record look like the scores of two seats, which must be given as a list."""
    return players == 2 and f"{result} {record}" in SECOND_SEAT_WINS


def _is_score(number: Any) -> bool:
    return issubclass(type(number), Real) and bool(abs(number) <= MAX_SCORE)  # and so is not NaN


def _rule(players: int, a_list: str, one_player: str) -> str:
    """What a result must be, for a message."""
    if players == 1:
        return f"the score, as a number from -{MAX_SCORE:.0e} to {MAX_SCORE:.0e}"
    each = f"{a_list} of {players} numbers, one for each seat, of which the highest wins"
    return each if players > 2 else f"{RESULT_RULE}, or {each}. To maximise one player's score, set {one_player}"


def _match_game(source: FunctionSource | CommandSource, files: tuple[str, ...]) -> Game:
    label = source.label
    runner = MatchRunner(label, source.name, source.play, source.players)
    return Game(source, runner, ProgramWeights(label, source.own_terms), UsersMatch(label, files), USUAL_DEFAULTS)
