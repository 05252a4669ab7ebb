"""UGI as a referee speaks it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from plytune.engines.driver.dialect import Dialect
from plytune.engines.driver.options import Option, Value
from plytune.engines.game.history import GameHistory
from plytune.engines.programs.faults import RESIGN, Fault, Forfeit, Resignation
from plytune.engines.support.errors import InputError, shorten
from plytune.engines.ugi.rules import SharedRules

NO_MOVES = ("", "None", "0000", "(none)")  # as engines and modules say that they have no move


@dataclass(frozen=True)
class Ugi(Dialect):
    rules: SharedRules

    name = "ugi"
    clocks = ("p1", "p2")

    def variables(self) -> dict[str, str]:
        """A program in Python can import the rules, even if they do not lie beside it."""
        folders = [str(folder) for folder in (os.environ.get("PYTHONPATH"), self.rules.import_folder()) if folder]
        return {"PYTHONPATH": os.pathsep.join(folders), "PYTHONDONTWRITEBYTECODE": "1"}

    def rule_options(self, history: GameHistory, options: Mapping[str, Option], engine: str) -> dict[str, Value]:
        return {name.lower(): value for name, value in self.rules.options().items() if name.lower() in options}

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
