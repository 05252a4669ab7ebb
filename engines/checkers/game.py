"""Checkers behind the game interface."""

from dataclasses import dataclass

from plytune.engines.checkers.evaluation import TERMS
from plytune.engines.checkers.notation import board_diagram, fen, move_text, parse_fen
from plytune.engines.checkers.rules import BLACK, Board, squares
from plytune.engines.game import Game, MatchDefaults

START = Board(black=squares(*range(1, 13)), white=squares(*range(21, 33)), kings=0, turn=BLACK, quiet_plies=0)


@dataclass(frozen=True)
class Checkers(Game[Board]):
    name = "checkers"
    sides = ("Black", "White")
    terms = TERMS
    defaults = MatchDefaults(
        depth=4,
        max_plies=250,
        opening_plies=8,
        opening_margin=50,
        referee_weights={"man": 100, "king": 130},
        referee_margin=50,
        tiebreak_weights={"centre": 100, "king_centre": 100},
        tiebreak_margin=100,
    )

    def start(self) -> Board:
        return START

    def parse_position(self, text: str) -> Board:
        return parse_fen(text)

    def position_text(self, position: Board) -> str:
        return fen(position)

    def move_text(self, position: Board, move: int) -> str:
        return move_text(move)

    def diagram(self, position: Board) -> str:
        return board_diagram(position)
