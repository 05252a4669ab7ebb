"""The agent's side of the Kalah protocol: it reads `move`, `opponent N` and `quit`, and answers `move` with a pit."""

import io
import sys
from dataclasses import replace
from typing import Any

from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.kalah.rules import Pits
from plytune.engines.kernels.interface import final_margin, play
from plytune.engines.search.engine import Engine
from plytune.engines.search.searcher import SearchSettings, value_text
from plytune.engines.support.errors import InputError, shorten


def agent_search(depth: int, **changes: Any) -> SearchSettings:
    """Settings for the strongest play within a limit on nodes or time, and else for exact values at `depth`.

    For exact values the table only orders moves, as it may hold the values of deeper searches.
    """
    limited = bool(changes.get("nodes") or changes.get("time_ms"))
    return replace(SearchSettings(depth=depth, selective=limited, table_cutoffs=limited, table_mb=4), **changes)


class KalahAgent:
    def __init__(self, rules: BasicRules[Pits], engine: Engine[Pits], player: int, all_on_stdout: bool = False) -> None:
        """`player` is 1 or 2."""
        self.rules = rules
        self.engine = engine
        self.turn = player - 1
        self.position = rules.start()
        self.display = sys.stdout if all_on_stdout else sys.stderr
        if isinstance(self.display, io.TextIOWrapper):
            self.display.reconfigure(errors="backslashreplace")

    def run(self, name: str) -> None:
        """Obey standard input until `quit` or its end."""
        self._show(f"{name} is {self.rules.sides[self.turn]}.")
        self._show_board()
        for data in sys.stdin.buffer:
            line = data.decode("utf-8-sig", "replace").strip()
            try:
                match line.lower().split():
                    case ["quit"]:
                        return
                    case ["move"]:
                        self._move()
                    case ["opponent", pit]:
                        self._opponent_moves(pit)
                    case _:
                        raise InputError("expected move, opponent N or quit")
            except InputError as error:
                self._show(f"Ignored {shorten(line, 40)!r}: {error}")

    def _move(self) -> None:
        self._check_turn(self.turn)
        result = self.engine.think(self.position, every_move=True)
        assert result.move is not None  # the game is not over
        self._show(f"Values at depth {result.depth}:" if result.values else "Choosing at random among:")
        for move in sorted(self.rules.moves(self.position)):
            value = f": {value_text(result.values[move])}" if result.values else ""
            self._show(f"  pit {self.rules.move_text(self.position, move)}{value}")
        pit = self.rules.move_text(self.position, result.move)
        self._show(f"I choose pit {pit} ({result.statistics}).")
        print(pit, flush=True)
        self._sow(result.move)

    def _opponent_moves(self, pit: str) -> None:
        self._check_turn(1 - self.turn)
        legal = {self.rules.move_text(self.position, move): move for move in sorted(self.rules.moves(self.position))}
        if pit not in legal:
            raise InputError(f"that move is illegal. The opponent may sow {', '.join(legal)}")
        self._show(f"The opponent sows pit {pit}.")
        self._sow(legal[pit])

    def _check_turn(self, turn: int) -> None:
        if not self.rules.moves(self.position):
            raise InputError("the game is over")
        if self.position.turn != turn:
            raise InputError("it is the opponent's turn" if turn == self.turn else "it is my turn")

    def _sow(self, move: int) -> None:
        self.position = play(self.position, move)
        self._show_board()

    def _show_board(self) -> None:
        position, sides = self.position, self.rules.sides
        if self.rules.moves(position):
            standing = f"{sides[position.turn]} to move."
        elif margin := final_margin(position):
            standing = f"Game over: {sides[position.turn ^ (margin < 0)]} wins by {abs(margin)}."
        else:
            standing = "Game over: a draw."
        self._show(f"{self.rules.diagram(position)}\n{standing}\n")

    def _show(self, text: str) -> None:
        print(text, file=self.display, flush=True)
