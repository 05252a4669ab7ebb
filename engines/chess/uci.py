"""The players of chess that are not our search: a UCI engine, and random moves."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, Self, cast

from plytune.engines.driver.check import option_problems
from plytune.engines.driver.dialect import Dialect
from plytune.engines.driver.engine import engine_options
from plytune.engines.driver.options import Option, Value, check_printable, value_text
from plytune.engines.driver.player import EngineChooser, EngineProgram
from plytune.engines.game.agent import Agent
from plytune.engines.game.history import GameHistory
from plytune.engines.game.player import Chooser, Seat
from plytune.engines.kernels.weights import Weights
from plytune.engines.programs.faults import Fault, Forfeit
from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, Problem, Ranges, import_extra, raise_faults, shorten
from plytune.engines.user.inputs import Inputs

CHESS960_OPTION = "uci_chess960"  # which decides how castling is written
FOLDER_KEY = "dir"  # among a player's settings, as in cutechess and fastchess
STANDARD_VARIANTS = ("chess", "standard", "normal", "")


class Uci(Dialect):
    name = "uci"
    clocks = ("w", "b")
    trial_position = "startpos moves a2a3 h7h6 b1c3 g8f6 h2h3 a7a6 e2e3 d7d5"  # which is in no engine's book

    def position(self, history: Any) -> str:
        return str(history.uci_text).removesuffix(" moves")

    def move(self, history: GameHistory, text: str) -> int:
        with suppress(ValueError):
            if move := history.present.board.parse_uci(text[:4] + text[4:].lower()):  # some engines promote to "Q"
                return int(chess_module().move_number(move))
        raise Forfeit(Fault.ILLEGAL, f"played the illegal move {shorten(text, 20)!r}")

    def forfeit_reason(self, history: GameHistory, fault: str) -> str:
        return f"{'black' if history.present.turn else 'white'}'s engine {fault}"

    def rule_options(self, history: GameHistory, options: Mapping[str, Option], engine: str) -> dict[str, Value]:
        chess960 = history.present.board.chess960
        if CHESS960_OPTION in options:
            return {CHESS960_OPTION: chess960}
        if chess960:
            raise InputError(f"{engine} has no option UCI_Chess960, so it cannot play an opening of Chess960")
        return {}

    def rule_problems(self, values: Mapping[str, str], tuned: Collection[str]) -> Iterator[Problem]:
        if CHESS960_OPTION in tuned:
            yield Problem("UCI_Chess960 chooses the rules, so it cannot be tuned. Set it in [game.uci_options].")
        variant = values.get("uci_variant", "")
        if variant.lower() not in STANDARD_VARIANTS:
            yield Problem(f"UCI_Variant is {variant}, but plytune plays only standard chess and Chess960")


UCI = Uci()


class ChessChooser(EngineChooser):
    """Chess has no player of its own, but its settings are those of the engines that play it."""

    def at_random(self) -> Chooser:
        return RandomChess(self.label)


class RandomChess(ChessChooser):
    def new_agent(self, weights: Weights, search: SearchSettings, seat: Seat) -> Agent:
        return cast(Agent, chess_module("random_mover").RandomMover(seat.seed + seat.role))

    def check(self, weights: Weights, search: SearchSettings) -> None:
        pass


class UciProgram(EngineProgram, ChessChooser):
    @classmethod
    def named(
        cls,
        label: str,
        command: str | Sequence[str],
        settings: Mapping[str, Value],
        inputs: Inputs,
        hang_seconds: float,
        grace_ms: int,
    ) -> Self:
        """The engine of a `uci:` player. It is started, to check its `settings`: its options and its folder."""
        import_extra("chess", "uci")
        options, folder = dict(settings), ""
        if FOLDER_KEY in options:
            folder = inputs.folder(FOLDER_KEY, str(options.pop(FOLDER_KEY)))
        words = typed_command(command, folder, inputs) if isinstance(command, str) else _stored_command(command, inputs)
        known = engine_options(UCI, words, folder)
        fixed = {known[name.lower()].name if name.lower() in known else name: value for name, value in options.items()}
        check_printable(fixed)
        raise_faults(option_problems(UCI, known, fixed, {}))
        return cls(label, UCI, words, fixed, hang_seconds, grace_ms, folder=folder)

    def problems(self, search: SearchSettings, ranges: Ranges) -> Iterator[Problem]:
        import_extra("chess", "uci")
        return super().problems(search, ranges)

    def stored_keys(self) -> dict[str, Any]:
        settings = {**self.options, FOLDER_KEY: self.folder} if self.folder else self.options
        return {} if self.tuned else {"engine": {"engine": self.command, "uci_options": settings}}


def typed_command(text: str, folder: str, inputs: Inputs) -> tuple[str, ...]:
    """A command with full paths. Its files are looked for where it was typed, and then in the engine's `folder`."""
    here = inputs.folder("the engine", ".")
    for base in filter(None, (here, folder)):
        if os.path.isfile(os.path.join(base, os.path.expanduser(text))):  # noqa: PTH111, PTH113, PTH118
            return inputs.command("the engine", (text,), base)  # a path may hold spaces
    try:
        return inputs.command("the engine", text, here)
    except InputError:
        if not folder:
            raise
        return inputs.command("the engine", text, folder)


def _stored_command(words: Sequence[str], inputs: Inputs) -> tuple[str, ...]:
    """A command as it was when it was stored, whichever files its arguments might name by now."""
    inputs.command("the engine", (words[0],), inputs.folder("the engine", "."))
    inputs.add_stored(filter(os.path.isabs, words))
    return tuple(words)


def is_chess960(options: Mapping[str, Value]) -> bool:
    return any(name.lower() == CHESS960_OPTION and value_text(value) == "true" for name, value in options.items())


@cache
def chess_module(name: str = "board") -> ModuleType:
    """One of our modules that need python-chess, which is an optional extra."""
    import_extra("chess", "uci")
    return import_module(f"plytune.engines.chess.{name}")
