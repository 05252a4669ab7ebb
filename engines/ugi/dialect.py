"""UGI as a referee speaks it."""

from dataclasses import dataclass
from typing import Any

from plytune.engines.driver.dialect import Dialect
from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.game.history import GameHistory
from plytune.engines.programs.faults import RESIGN, Fault, Forfeit, Resignation
from plytune.engines.support.errors import InputError, shorten

NO_MOVES = ("", "None", "0000", "(none)")  # as engines and modules say that they have no move


@dataclass(frozen=True)
class Ugi(Dialect):
    rules: BasicRules[Any]

    name = "ugi"
    clocks = ("p1", "p2")

    def position(self, history: GameHistory) -> str:
        moves = self.rules.moves_from_start(history)
        return " ".join(["startpos", "moves", *moves]) if moves else "startpos"

    def move(self, history: GameHistory, text: str) -> int:
        position = history.present
        try:
            return self.rules.parse_move(position, text)
        except InputError:
            if text.startswith(RESIGN):
                raise Resignation(text) from None
            if text in NO_MOVES:
                raise Forfeit(Fault.NO_MOVE, "gave no move") from None
            legal = shorten(", ".join(self.rules.move_text(position, move) for move in self.rules.moves(position)))
            raise Forfeit(Fault.ILLEGAL, f"played the illegal move {shorten(text, 40)!r}. Legal: {legal}") from None
