"""A checkers agent's record of repetitions and the draw clock, since the states that it is given have no history."""

from plytune.engines.checkers.rules import DRAW_PLIES, Board
from plytune.engines.kernels.interface import list_moves, play


class GameMemory:
    def __init__(self, first: Board) -> None:
        self.boards = [first]  # since the last capture or man's move, before which nothing can recur
        self.drawn = False  # by a third repetition

    def follow(self, board: Board) -> bool:
        """Advance to `board` and return True if it is one move on, or the same, as when one agent plays both sides."""
        if self.drawn:
            return False  # the next game may well start from the very position that was repeated
        latest = self.boards[-1]
        for move in list_moves(latest):
            if same_position(play(latest, move), board):
                self.add_move(move)
                return True
        return same_position(latest, board)

    def add_move(self, move: int) -> None:
        board = play(self.boards[-1], move)
        self.boards = [*self.boards, board] if board.quiet_plies else [board]
        self.drawn |= sum(same_position(board, earlier) for earlier in self.boards) >= 3

    @property
    def present(self) -> Board:
        """The latest board. A draw clock that has run out starts again, since otherwise every move would be a draw."""
        latest = self.boards[-1]
        return latest._replace(quiet_plies=latest.quiet_plies % DRAW_PLIES)

    @property
    def earlier(self) -> list[Board]:
        return self.boards[-1 - self.present.quiet_plies : -1]


def same_position(one: Board, other: Board) -> bool:
    return (one.black, one.white, one.kings, one.turn) == (other.black, other.white, other.kings, other.turn)
