"""Tri-D chess in the browser."""

from collections import Counter

from plytune.engines.game.history import GameHistory
from plytune.engines.game.scene import Json, Scene
from plytune.engines.kernels.interface import play
from plytune.engines.search.endings import FINISHED
from plytune.engines.tridchess.attacks import in_check
from plytune.engines.tridchess.board import SIDES, Board
from plytune.engines.tridchess.diagram import MOUNTED_PINS, board_view
from plytune.engines.tridchess.geometry import LEVELS
from plytune.engines.tridchess.notation import move_parts
from plytune.engines.tridchess.objections import PIECE_NAMES, Objections, owner_of, without_piece
from plytune.engines.tridchess.rules import DRAW_PLIES
from plytune.engines.tridchess.squares import FILES, HEIGHT


class TriDChessScene(Scene):
    title = "Tri-D chess"
    sides = SIDES
    units = "pawns"
    how_to_play = (
        "Seen from above this is chess on one flat grid, where several squares can lie over each other. A piece moves "
        "as in chess, and lands on any level of its target. A piece on any level blocks the way. Point at a square to "
        "see what overlaps it. Instead of a piece you may move a small attack board, by its label: your own if it is "
        "empty, or any that carries just one piece, and that piece yours."
    )

    def layout(self) -> Json:
        mounts = {str(number): level for level, numbers in MOUNTED_PINS.items() for number in numbers}
        levels = [
            {"name": name, "files": files, "ranks": list(ranks), "mount": mounts.get(name[2:], name)}
            for name, (files, ranks) in LEVELS.items()
        ]
        return {"files": FILES, "ranks": HEIGHT, "levels": levels}

    def pieces(self, position: Board) -> Json:
        """The letter of the piece on each occupied square, and the owner of the attack board on each pin."""
        view = board_view(position)
        return view.pieces | view.boards

    def path(self, position: Board, move: int) -> list[str]:
        return move_parts(move)

    def event(self, position: Board, move: int) -> str:
        before, after = (board_view(board).pieces for board in (position, play(position, move)))
        if len(after) >= len(before):
            return ""
        gone = Counter(before.values()) - Counter(after.values())
        taken = next(letter for letter in gone if owner_of(letter) != position.turn)
        origin, target, *_ = move_parts(move)
        where = f"on {target}" if target in before else "en passant"
        captor = PIECE_NAMES[before[origin].lower()]
        return f"{self.sides[position.turn]}'s {captor} took a {PIECE_NAMES[taken.lower()]} {where}."

    def objection(self, position: Board, path: list[str]) -> str:
        return Objections(position).to(path)

    def emptied(self, position: Board) -> dict[str, Board]:
        """Kings are left out, since the evaluation needs both."""
        squares = [square for square, letter in board_view(position).pieces.items() if letter.lower() != "k"]
        return {square: without_piece(position, square) for square in squares}

    def notice(self, history: GameHistory) -> str:
        turn = history.present.turn
        return f"{self.sides[turn]} is in check." if in_check(history.present, turn) else ""

    def reason(self, history: GameHistory) -> str:
        if history.ending == FINISHED:
            return f"{self.sides[history.present.turn]} is {'stalemated' if history.winner is None else 'checkmated'}"
        if history.present.quiet_plies < DRAW_PLIES:
            return "only the kings remain"
        return f"{DRAW_PLIES // 2} moves each passed with no capture, pawn's move or promotion"
