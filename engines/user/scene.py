"""A user's game in the browser, drawn from its diagram or from its cells."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Any, ClassVar

from plytune.engines.evaluation.grid import patterns_of, place_values
from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.game.basic_rules import BasicRules
from plytune.engines.game.game import game_title
from plytune.engines.game.history import GameHistory
from plytune.engines.game.scene import Json, Scene
from plytune.engines.kernels.interface import EARLIEST, is_chance, phase, play
from plytune.engines.search.endings import FINISHED
from plytune.engines.search.searcher import is_decided
from plytune.engines.user.fixed_board import FixedBoard

BUTTON = "move:"  # before the text of a move that has no place of its own on the board, as the name of a spot
MOST_LISTED_PLIES = 400  # a position's text is the list of its moves, which a long game does without


class UserScene(Scene):
    how_to_move: ClassVar[str]

    def __init__(self, rules: BasicRules[Any], about: str, layout: Json) -> None:
        """`about` is the user's own description of the game."""
        super().__init__(rules)
        self.name = f"own-{rules.label}"
        self.title = game_title(rules.label)
        self.sides = rules.seat_names
        self.how_to_play = f"{about} {self.how_to_move}".strip()
        self._layout = layout

    def layout(self) -> Json:
        return self._layout

    def event(self, position: Any, move: int) -> str:
        return f"Chance gives {self.rules.move_name(position, move)}." if is_chance(position) else ""

    def position_text(self, position: Any, ply: int) -> str:
        return super().position_text(position, ply) if ply <= MOST_LISTED_PLIES else ""

    def notice(self, history: GameHistory) -> str:
        moves = self.rules.moves(history.present)
        return f"The only move is {self.rules.move_name(history.present, moves[0])}." if len(moves) == 1 else ""

    def reason(self, history: GameHistory) -> str:
        return "the game is over by its rules" if history.ending == FINISHED else "a draw rule ended the game"

    def _describe_value(self, value: float, unit: float) -> str:
        if is_decided(value):
            return super()._describe_value(value, unit)
        return f"I value the position at {value:+,.0f}." if round(value) else "I value the position at 0."


class DiagramScene(UserScene):
    """Shows the game's diagram, with a button for each move."""

    board = "diagram"
    how_to_move = "Each move has a button. Where there are many, point at one or tap it once to see what it does."

    def pieces(self, position: Any) -> Json:
        return {"diagram": self.rules.diagram(position)}

    def path(self, position: Any, move: int) -> list[str]:
        return [BUTTON + self.rules.move_text(position, move)]

    def state(self, history: GameHistory) -> Json:
        state, position = super().state(history), history.present
        if self._layout["buttons"]:
            return state
        for choice, move in zip(state["choices"], self.rules.moves(position), strict=False):
            choice["preview"] = self.rules.diagram(play(position, move))
        return state


class GridScene(UserScene):
    """Draws the game's cells. The clicks for a move are worked out from those that it changes."""

    board = "grid"
    how_to_move = (
        "Click a marked cell, or a piece and then where it goes. A move that the board cannot show, such as a pass, "
        "has a button below it."
    )

    def __init__(self, rules: BasicRules[Any], about: str, layout: Json, board: FixedBoard, table: Table) -> None:
        super().__init__(rules, about, layout)
        self._board = board
        self._paths = lru_cache(maxsize=4)(self._all_paths)
        self._table = table
        self._place_values = place_values(board.grid)

    def reason(self, history: GameHistory) -> str:
        """With the final count, unless the aim is to join two edges."""
        reason, goals = super().reason(history), self._layout["goals"]
        if goals and history.winner is not None:
            edges = "the top to the bottom" if goals[history.winner] == "rows" else "the left to the right"
            return f"a chain of stones joins {edges}"
        if self.rules.players == 1 or not self._board.owners or not history.moves:
            return reason
        counts = Counter(map(self._board.owners.get, self._board.cells_after(*history.positions[-2:])))
        listed = ", ".join(f"{name} {counts[side]}" for side, name in enumerate(self.sides))
        return f"{reason}. Pieces on the board: {listed}"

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
        cells = self._board.cells_to_click(position, play(position, move)) if self._layout["has_clicks"] else []
        return list(map(str, cells))

    def touched(self, position: Any, move: int) -> list[str]:
        changed = map(str, self._board.changes(position, play(position, move)))
        return [spot for spot in changed if spot not in self.path(position, move)]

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
