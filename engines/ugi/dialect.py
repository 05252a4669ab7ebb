"""UGI as a referee speaks it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from plytune.engines.driver.dialect import Dialect
from plytune.engines.driver.options import Option, Value
from plytune.engines.game.history import GameHistory
from plytune.engines.kernels.interface import MAX_PLAYERS
from plytune.engines.programs.faults import RESIGN, Fault, Forfeit, Resignation
from plytune.engines.support.errors import InputError, shorten
from plytune.engines.ugi.rules import SharedRules

NO_MOVES = ("", "None", "0000", "(none)")  # as engines and modules say that they have no move
CONTINUE = "continue"  # an engine with an option of this name takes the word for the position that it was last told


def position_words(line: Sequence[str], has_set_up: bool) -> str:
    """What follows `position`, for the moves of a game. Their first word may be its random set-up."""
    first, moves = (f"fen {line[0]}", line[1:]) if has_set_up else ("startpos", line)
    return " ".join([first, "moves", *moves]) if moves else first


@dataclass(frozen=True)
class Ugi(Dialect):
    rules: SharedRules

    name = "ugi"
    clocks = tuple(f"p{seat}" for seat in range(1, MAX_PLAYERS + 1))

    def variables(self) -> dict[str, str]:
        """A program in Python can import the rules, even if they do not lie beside it."""
        folders = [str(folder) for folder in (os.environ.get("PYTHONPATH"), self.rules.import_folder()) if folder]
        return {"PYTHONPATH": os.pathsep.join(folders), "PYTHONDONTWRITEBYTECODE": "1"}

    def rule_options(self, history: GameHistory, options: Mapping[str, Option], engine: str) -> dict[str, Value]:
        return {name.lower(): value for name, value in self.rules.options().items() if name.lower() in options}

    def position(self, history: GameHistory) -> str:
        line, has_set_up = self.rules.moves_from_start(history), self.rules.set_up(0) is not None
        if has_set_up:
            line[0] = self.rules.set_up_for_programs(line[0])
        return position_words(line, has_set_up)

    def later_position(self, history: GameHistory, told: int, options: Mapping[str, Option]) -> str:
        if CONTINUE not in options:
            return self.position(history)
        moves = map(self.rules.move_text, history.positions[told:], history.moves[told:])
        return " ".join([CONTINUE, "moves", *moves])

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
