"""Tri-D chess in the browser."""

from collections import Counter

from plytune.engines.game.history import GameHistory
from plytune.engines.game.scene import Json, Scene
from plytune.engines.kernels.interface import play
from plytune.engines.search.endings import FINISHED
from plytune.engines.tridchess.attacks import in_check
from plytune.engines.tridchess.board import SIDES, Board, piece_on, toggled
from plytune.engines.tridchess.diagram import MOUNTED_PINS, TriDView, board_view
from plytune.engines.tridchess.geometry import LEVELS, SQUARE_NAMED
from plytune.engines.tridchess.notation import move_parts
from plytune.engines.tridchess.rules import DRAW_PLIES
from plytune.engines.tridchess.squares import FILES, HEIGHT

PIECE_NAMES = {"p": "pawn", "n": "knight", "b": "bishop", "r": "rook", "q": "queen", "k": "king"}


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
        taken = next(letter for letter in gone if _side_of(letter) != position.turn)
        origin, target, *_ = move_parts(move)
        where = f"on {target}" if target in before else "en passant"
        captor = PIECE_NAMES[before[origin].lower()]
        return f"{self.sides[position.turn]}'s {captor} took a {PIECE_NAMES[taken.lower()]} {where}."

    def hindrances(self, position: Board) -> dict[str, str]:
        view = board_view(position)
        movable = {move_parts(move)[0] for move in self.rules.moves(position)}
        reasons = {square: self._why_piece_stays(position, square, letter) for square, letter in view.pieces.items()}
        reasons |= {pin: self._why_board_stays(position, view, pin) for pin in view.boards}
        return {spot: reason for spot, reason in reasons.items() if spot not in movable}

    def _why_piece_stays(self, position: Board, square: str, letter: str) -> str:
        name = PIECE_NAMES[letter.lower()]
        turn = position.turn
        if _side_of(letter) != turn:
            return f"That {name} is {self.sides[1 - turn]}'s, and {self.sides[turn]} is to move."
        if name == "king":
            return "The king cannot move: each square beside it is taken by its own side, or attacked."
        if in_check(position, turn):
            return f"The {name} cannot move, since none of its moves ends the check."
        if in_check(_without(position, square), turn):
            return f"The {name} is pinned: moving it would leave the king in check."
        return f"The {name} has no move. A piece on any level blocks its way, and it needs a square to land on."

    def _why_board_stays(self, position: Board, view: TriDView, pin: str) -> str:
        riders = [letter for square, letter in view.pieces.items() if square[2:] == pin]
        turn = position.turn
        if len(riders) > 1:
            return f"An attack board can carry only one piece when it moves, and this one has {len(riders)}."
        if (_side_of(riders[0]) if riders else "wb".index(view.boards[pin])) != turn:
            owned = "its piece" if riders else "the empty board"
            return f"Only {self.sides[1 - turn]} may move this board, as the owner of {owned}."
        if in_check(position, turn):
            return "The board cannot move, since none of its moves ends the check."
        backwards = " With a piece on it, it cannot go backwards." if riders else ""
        return f"No pin that this board may go to is free, or the move would leave the king in check.{backwards}"

    def emptied(self, position: Board) -> dict[str, Board]:
        """Kings are left out, since the evaluation needs both."""
        pieces = board_view(position).pieces
        return {square: _without(position, square) for square, letter in pieces.items() if letter.lower() != "k"}

    def notice(self, history: GameHistory) -> str:
        turn = history.present.turn
        return f"{self.sides[turn]} is in check." if in_check(history.present, turn) else ""

    def reason(self, history: GameHistory) -> str:
        if history.ending == FINISHED:
            return f"{self.sides[history.present.turn]} is {'stalemated' if history.winner is None else 'checkmated'}"
        if history.present.quiet_plies < DRAW_PLIES:
            return "only the kings remain"
        return f"{DRAW_PLIES // 2} moves each passed with no capture, pawn's move or promotion"


def _side_of(letter: str) -> int:
    return int(letter.islower())


def _without(position: Board, square: str) -> Board:
    return toggled(position, SQUARE_NAMED[square], piece_on(position, SQUARE_NAMED[square]))
