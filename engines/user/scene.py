"""Any game with a grid in the browser. The clicks for a move are worked out from the cells that it changes."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from plytune.engines.evaluation.grid import patterns_of, place_values
from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.game.history import GameHistory
from plytune.engines.game.scene import Json, Scene
from plytune.engines.kernels.interface import EARLIEST, phase, play
from plytune.engines.search.endings import FINISHED
from plytune.engines.search.searcher import is_decided
from plytune.engines.user.fixed_board import FixedBoard

BUTTON = "move:"  # before the text of a move that has no place of its own on the board, as the name of a spot


class GridScene(Scene):
    board = "grid"
    how_to_play = (
        "Click a marked cell, or a piece and then where it goes. A move that the board cannot show, such as a pass, "
        "has a button below it."
    )

    def __init__(self, rules: BasicRules[Any], board: FixedBoard, table: Table) -> None:
        super().__init__(rules)
        self._board = board
        self._paths = lru_cache(maxsize=4)(self._all_paths)
        self._table = table
        self._place_values = place_values(board.grid)
        self.name = f"own-{rules.label}"
        self.title = rules.label.replace("_", " ").title()
        self.sides = rules.sides

    def layout(self) -> Json:
        return {"rows": self._board.grid.rows, "columns": self._board.grid.columns}

    def pieces(self, position: Any) -> Json:
        return self._pieces(self._board.cells(position))

    def _pieces(self, cells: list[int]) -> Json:
        owners, sides = self._board.owners, list(self._board.owners.values())
        return {
            str(index): {"side": owners.get(state), "state": None if sides.count(owners.get(state, -1)) == 1 else state}
            for index, state in enumerate(cells)
            if state
        }

    def frame(self, positions: list[Any], moves: list[int], ply: int) -> Json:
        frame = super().frame(positions, moves, ply)
        if ply:
            frame["pieces"] = self._pieces(self._board.cells_after(positions[ply - 1], positions[ply]))
        return frame

    def path(self, position: Any, move: int) -> list[str]:
        return self._paths(position)[move]

    def _all_paths(self, position: Any) -> dict[int, list[str]]:
        """The cells to click for each move, or a button where another move begins with the same cells."""
        paths = {move: self._cells_to_click(position, move) for move in self.rules.moves(position)}
        clicks = {}
        for move, path in paths.items():
            is_unique = path and sum(other[: len(path)] == path for other in paths.values()) == 1
            clicks[move] = path if is_unique else [BUTTON + self.rules.move_text(position, move)]
        return clicks

    def _cells_to_click(self, position: Any, move: int) -> list[str]:
        """The cell that the mover leaves, if any, and then those that it fills, or else those that it takes over."""
        changes, owners = self._changes(position, move), self._board.owners
        left = [spot for spot, (old, new) in changes.items() if not new and owners.get(old) != 1 - position.turn]
        filled = [spot for spot, (old, _) in changes.items() if not old]
        return [*left[:1], *(filled or [spot for spot, (_, new) in changes.items() if new][:1])]

    def _changes(self, position: Any, move: int) -> dict[str, tuple[int, int]]:
        both = zip(self._board.cells(position), self._board.cells_after(position, play(position, move)), strict=True)
        return {str(index): (old, new) for index, (old, new) in enumerate(both) if old != new}

    def touched(self, position: Any, move: int) -> list[str]:
        return [spot for spot in self._changes(position, move) if spot not in self.path(position, move)]

    def spot_values(self, position: Any, weights: NamedWeights, value_of: Callable[[Any], float]) -> dict[str, float]:
        """A user's position cannot be changed, so this counts only what the grid's patterns lose without a cell."""
        grid, table = self._board.grid, self._table
        values = weights.get(table.name)
        if not (values and self.rules.moves(position)):
            return {}
        seen = self._board.seen(position)
        early = phase(position) / EARLIEST
        entries = [
            grid.first_entry_of(position.turn, number)
            + sum(seen[cell] * grid.states**at for at, cell in enumerate(cells))
            for number, cells in enumerate(patterns_of(grid))
        ]

        def entry_value(entry: int) -> float:
            both = values[entry * table.phases : (entry + 1) * table.phases]
            return float(early * both[0] + (1 - early) * both[-1])

        found = {}
        for spot, cell in enumerate(self._board.places(position)):
            if seen[cell]:
                changed = ((entries[pattern], step * seen[cell]) for pattern, step in self._place_values[cell])
                lost = sum(entry_value(entry) - entry_value(entry - step) for entry, step in changed)
                found[str(spot)] = -lost if position.turn else lost
        return found

    def notice(self, history: GameHistory) -> str:
        moves = self.rules.moves(history.present)
        return f"The only move is {self.rules.move_text(history.present, moves[0])}." if len(moves) == 1 else ""

    def reason(self, history: GameHistory) -> str:
        return "the game is over by its rules" if history.ending == FINISHED else "a draw rule ended the game"

    def _describe_value(self, value: float, unit: float) -> str:
        return super()._describe_value(value, unit) if is_decided(value) else f"I value the position at {value:+.0f}."
