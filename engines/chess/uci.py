"""The players of chess that are not our search: a UCI engine, and random moves."""

from collections.abc import Collection, Iterator, Mapping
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
STANDARD_VARIANTS = ("chess", "standard", "normal", "")


class Uci(Dialect):
    name = "uci"
    clocks = ("w", "b")
    trial_position = "startpos moves a2a3 h7h6 b1c3 g8f6 h2h3 a7a6 e2e3 d7d5"  # which is in no engine's book

    def position(self, history: Any) -> str:
        return str(history.uci_text).removesuffix(" moves")

    def move(self, history: GameHistory, text: str) -> int:
        with suppress(ValueError):
            if move := history.present.board.parse_uci(text):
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
        cls, label: str, path: str, options: Mapping[str, Value], inputs: Inputs, hang_seconds: float, grace_ms: int
    ) -> Self:
        """The engine of a `uci:` player. It is started, to check the options."""
        import_extra("chess", "uci")
        command = inputs.command("the engine", (path,), inputs.folder("the engine", "."))
        known = engine_options(UCI, command)
        fixed = {known[name.lower()].name if name.lower() in known else name: value for name, value in options.items()}
        check_printable(fixed)
        raise_faults(option_problems(UCI, known, fixed, {}))
        return cls(label, UCI, command, fixed, hang_seconds, grace_ms)

    def problems(self, search: SearchSettings, ranges: Ranges) -> Iterator[Problem]:
        import_extra("chess", "uci")
        return super().problems(search, ranges)

    def stored_keys(self) -> dict[str, Any]:
        return {} if self.tuned else {"engine": {"engine": self.command, "uci_options": self.options}}


def is_chess960(options: Mapping[str, Value]) -> bool:
    return any(name.lower() == CHESS960_OPTION and value_text(value) == "true" for name, value in options.items())


@cache
def chess_module(name: str = "board") -> ModuleType:
    """One of our modules that need python-chess, which is an optional extra."""
    import_extra("chess", "uci")
    return import_module(f"plytune.engines.chess.{name}")
