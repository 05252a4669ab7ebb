"""A user's game in the browser, drawn from its diagram or from its cells."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from plytune.engines.evaluation.grid import patterns_of, place_values
from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.game.history import GameHistory
from plytune.engines.game.scene import Json, Scene
from plytune.engines.kernels.interface import EARLIEST, is_chance, phase, play, seat_of
from plytune.engines.search.endings import FINISHED
from plytune.engines.search.searcher import is_decided
from plytune.engines.user.fixed_board import FixedBoard

BUTTON = "move:"  # before the text of a move that has no place of its own on the board, as the name of a spot
MOST_LISTED_PLIES = 400  # a position's text is the list of its moves, which a long game does without


class UserScene(Scene):
    def __init__(self, rules: BasicRules[Any]) -> None:
        super().__init__(rules)
        self.name = f"own-{rules.label}"
        self.title = rules.label
        self.sides = rules.seat_names

    def event(self, position: Any, move: int) -> str:
        return f"Chance gives {self.rules.move_text(position, move)}." if is_chance(position) else ""

    def position_text(self, position: Any, ply: int) -> str:
        return super().position_text(position, ply) if ply <= MOST_LISTED_PLIES else ""

    def notice(self, history: GameHistory) -> str:
        moves = self.rules.moves(history.present)
        return f"The only move is {self.rules.move_text(history.present, moves[0])}." if len(moves) == 1 else ""

    def reason(self, history: GameHistory) -> str:
        return "the game is over by its rules" if history.ending == FINISHED else "a draw rule ended the game"

    def _describe_value(self, value: float, unit: float) -> str:
        return super()._describe_value(value, unit) if is_decided(value) else f"I value the position at {value:+.0f}."


class DiagramScene(UserScene):
    """Shows the text of the game's diagram, with a button for each move."""

    board = "diagram"
    how_to_play = "Each move has a button. Point at one to see what it does."

    def layout(self) -> Json:
        return {}

    def pieces(self, position: Any) -> Json:
        return {"diagram": self.rules.diagram(position)}

    def path(self, position: Any, move: int) -> list[str]:
        return [BUTTON + self.rules.move_text(position, move)]

    def state(self, history: GameHistory) -> Json:
        state, position = super().state(history), history.present
        for choice, move in zip(state["choices"], self.rules.moves(position), strict=False):
            choice["preview"] = self.rules.diagram(play(position, move))
        return state


class GridScene(UserScene):
    """Draws the game's cells. The clicks for a move are worked out from those that it changes."""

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
        seat = seat_of(position)
        left = [spot for spot, (old, new) in changes.items() if not new and owners.get(old, seat) == seat]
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
        if not (values and self.rules.moves(position)) or self.rules.players > 2:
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
