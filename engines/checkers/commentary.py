"""The comments of a checkers agent: a remark on how the game stands, then one on its move."""

from random import Random

from plytune.engines.checkers.notation import move_text, path
from plytune.engines.checkers.remarks import REMARKS
from plytune.engines.checkers.rules import DRAW_PLIES, START, Board, captured_by
from plytune.engines.kernels.interface import list_moves, play
from plytune.engines.search.searcher import is_decided

# Thresholds for the agent's mood, in men.
SWING = 0.7
CLEAR_LEAD = 0.6
LARGE_LEAD = 2.5


class Commentator:
    def __init__(self, seed: int, man_value: float) -> None:
        self.man_value = man_value
        self.rng = Random(seed)
        self.unsaid: dict[str, list[str]] = {}
        self.last_said: dict[str, str] = {}
        self.last_values: dict[int, float] = {}  # by side, since one agent may play both

    def forget_game(self) -> None:
        self.last_values.clear()

    def comment(self, board: Board, move: int, value: float | None) -> str:
        """The comment on `move`. `value` is for the side that plays it, or None if it did not search."""
        forced = len(list_moves(board)) == 1
        feeling = self.say(self._mood(board, value, forced))
        if value is not None and not forced:
            self.last_values[board.turn] = value
        details = {"move": move_text(move), "square": path(move)[-1], "count": captured_by(move).bit_count()}
        return f"{feeling} {self.say(kind_of_move(board, move, forced)).format(**details)}"

    def say(self, topic: str) -> str:
        """A remark on the topic. None is repeated until all the others have been made, and never twice running."""
        if not self.unsaid.get(topic):
            fresh = [remark for remark in REMARKS[topic] if remark != self.last_said.get(topic)]
            self.unsaid[topic] = self.rng.sample(fresh, len(fresh))
        self.last_said[topic] = self.unsaid[topic].pop()
        return self.last_said[topic]

    def _mood(self, board: Board, value: float | None, forced: bool) -> str:
        if value is None:
            return "guessing"
        if is_decided(value):
            return "winning" if value > 0 else "losing"
        if board == START:
            return "starting"
        # A forced move is searched only briefly, so its value is too rough to count as a swing.
        change = 0 if forced else (value - self.last_values.get(board.turn, value)) / self.man_value
        if abs(change) >= SWING:
            return "delighted" if change > 0 else "shocked"
        if board.quiet_plies >= DRAW_PLIES * 3 // 4:
            return "weary"
        men = value / self.man_value
        if abs(men) >= LARGE_LEAD:
            return "gleeful" if men > 0 else "gloomy"
        if abs(men) >= CLEAR_LEAD:
            return "pleased" if men > 0 else "worried"
        return "level"


def kind_of_move(board: Board, move: int, forced: bool) -> str:
    after, captured = play(board, move), captured_by(move)
    if captured.bit_count() > 1:
        return "multiple jump"
    if after.kings.bit_count() > (board.kings & ~captured).bit_count():
        return "crowning"
    if captured:
        return "king capture" if captured & board.kings else "capture"
    if forced:
        return "only move"
    if any(map(captured_by, list_moves(after))):
        return "offer"
    return "king step" if after.quiet_plies else "step"
