"""The built-in game of Tri-D chess."""

from dataclasses import dataclass
from pathlib import Path

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.evaluation.search_weights import search_terms
from plytune.engines.evaluation.tables import Table
from plytune.engines.game.rules import BuiltInRules, MatchDefaults, TableIndex
from plytune.engines.tridchess.board import SIDES, Board
from plytune.engines.tridchess.diagram import TriDView, board_diagram, board_view
from plytune.engines.tridchess.evaluation import TERMS
from plytune.engines.tridchess.geometry import SQUARE_NAMES
from plytune.engines.tridchess.moves import tridchess_moves  # noqa: F401  (importing it registers the rules)
from plytune.engines.tridchess.notation import TriDNotation, move_text, parse_position, position_text
from plytune.engines.tridchess.scene import TriDChessScene
from plytune.engines.tridchess.tables import RANK_GAPS, TABLES

START = parse_position(
    "W:4/4/UUUU/NBBN,N:4/4/4/4,B:nbbn/uuuu/4/4,QL1w:UU/RQ,QL6b:rq/uu,KL1w:UU/KR,KL6b:kr/uu w KQkq - 0 1"
)


@dataclass(frozen=True)
class TriDChess(BuiltInRules[Board]):
    name = "tridchess"
    sides = SIDES
    evaluation = Evaluation(
        name,
        TERMS,
        TABLES,
        search_terms("reduction", "delta_margin", "shallow_table", "more_tactics"),
        Path(__file__).parent,
    )
    defaults = MatchDefaults(
        depth=3,
        max_plies=300,
        opening_plies=6,
        opening_margin=50,
        referee_weights={"pawn": 100, "rook": 500, "knight": 300, "bishop": 300, "queen": 900},
        referee_margin=150,
        tiebreak_weights={"middle_material": 100},
        tiebreak_margin=150,
        selective=True,
    )

    def start(self) -> Board:
        return START

    def parse_position(self, text: str) -> Board:
        return parse_position(text)

    def position_text(self, position: Board) -> str:
        return position_text(position)

    def move_text(self, position: Board, move: int) -> str:
        return move_text(move)

    def diagram(self, position: Board) -> str:
        return board_diagram(position)

    def view(self, position: Board) -> TriDView:
        return board_view(position)

    def notation(self) -> TriDNotation:
        return TriDNotation(self)

    def table_indexes(self, table: Table) -> list[TableIndex]:
        piece = TableIndex("piece", ["bishop", "rook", "queen", "knight", "king", "pawn"])
        ranks_ahead = [str(gap - RANK_GAPS // 2) for gap in range(RANK_GAPS)]
        return {
            "piece_squares": [piece, TableIndex("square, as White sees it", list(SQUARE_NAMES.values()))],
            "king_distances": [
                TableIndex("king", ["its own", "the enemy's"]),
                piece,
                TableIndex("ranks ahead of that king", ranks_ahead),
                TableIndex("files away from that king"),
            ],
        }.get(table.name, [])

    def scene(self) -> TriDChessScene:
        return TriDChessScene(self)
