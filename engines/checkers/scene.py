"""Checkers in the browser."""

from itertools import pairwise

from plytune.engines.checkers.commentary import Commentator
from plytune.engines.checkers.grid import SQUARE_BITS
from plytune.engines.checkers.notation import path, squares_in
from plytune.engines.checkers.remarks import REMARKS
from plytune.engines.checkers.rules import DRAW_PLIES, Board, bit_index, captured_by, sides, square_number, squares
from plytune.engines.game.history import GameHistory
from plytune.engines.game.scene import Json, LastTurn, Scene
from plytune.engines.search.endings import FINISHED, UNFINISHED


class CheckersScene(Scene):
    title = "Checkers"
    sides = ("Black", "Red")
    how_to_play = (
        "Men step diagonally forward, and kings either way. If you can jump an enemy you must, and you must go on "
        "jumping while you can. A man that reaches the far row is crowned. Whoever cannot move has lost."
    )

    def layout(self) -> Json:
        return {str(squares_in(bit)[0]): place for place, bit in SQUARE_BITS.items()}

    def pieces(self, position: Board) -> Json:
        return {
            str(square): {"side": side, "king": bool(position.kings & squares(square))}
            for side, bits in enumerate((position.black, position.white))
            for square in squares_in(bits)
        }

    def path(self, position: Board, move: int) -> list[str]:
        return list(map(str, path(move)))

    def touched(self, position: Board, move: int) -> list[str]:
        """The captured pieces, hop by hop."""
        if not captured_by(move):
            return []
        bits = map(bit_index, path(move))
        return [str(square_number((one + other) // 2)) for one, other in pairwise(bits)]

    def emptied(self, position: Board) -> dict[str, Board]:
        black, white, kings = position[:3]
        others = {str(square): ~squares(square) for square in squares_in(black | white)}
        return {spot: Board(black & kept, white & kept, kings & kept, *position[3:]) for spot, kept in others.items()}

    def notice(self, history: GameHistory) -> str:
        moves = self.rules.moves(history.present)
        if not captured_by(moves[0]):
            return ""
        *others, last = sorted({path(move)[0] for move in moves})
        jumpers = f"pieces on {', '.join(map(str, others))} and {last}" if others else f"piece on {last}"
        return f"A capture is compulsory, so only the {jumpers} may move."

    def reason(self, history: GameHistory) -> str:
        if history.ending != FINISHED:
            return f"{DRAW_PLIES // 2} moves each passed with no capture and no man's move"
        has_pieces = sides(history.present)[0]
        return f"{self.sides[history.present.turn]} has no {'legal move' if has_pieces else 'piece left'}"

    def comment(
        self, history: GameHistory, move: int, value: float, unit: float, seed: int, before: LastTurn | None
    ) -> str:
        commentator = Commentator(seed + len(history.moves), unit)
        ending = history.tail_after(move).ending
        if ending == FINISHED:
            return commentator.say("won")
        if ending != UNFINISHED:
            return super().comment(history, move, value, unit, seed, before)
        if before:
            commentator.last_values[history.present.turn] = before.value
            said = ((topic, text) for topic in REMARKS for text in REMARKS[topic] if text in before.comment)
            commentator.last_said = dict(said)
        return commentator.comment(history.present, move, value)
