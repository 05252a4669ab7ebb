"""The built-in game of English checkers."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from plytune.engines.checkers.books import CheckersNotation
from plytune.engines.checkers.entrant import CheckersProtocol
from plytune.engines.checkers.evaluation import TERMS
from plytune.engines.checkers.grid import SQUARE_BITS, Grid, state_from_board
from plytune.engines.checkers.notation import board_diagram, fen, move_text, parse_fen
from plytune.engines.checkers.retrograde import CheckersEndgames
from plytune.engines.checkers.rules import START, Board, square_number
from plytune.engines.checkers.scene import CheckersScene
from plytune.engines.checkers.tables import BAND_BITS, HALF_SQUARES, TABLES
from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.evaluation.search_weights import search_terms
from plytune.engines.evaluation.tables import Table
from plytune.engines.game.rules import BuiltInRules, MatchDefaults, TableBoard, TableIndex


class CheckersView(NamedTuple):
    board: Grid  # as in the agent protocol
    turn: int  # 0 if Black is to move


@dataclass(frozen=True)
class Checkers(BuiltInRules[Board]):
    name = "checkers"
    sides = ("Black", "White")
    evaluation = Evaluation(
        name,
        TERMS,
        TABLES,
        search_terms("reduction", "futility_low_margin", "history_penalty", "shallow_table", mop_up=15),
        Path(__file__).parent,
    )
    transcript_suffix = "pdn"
    defaults = MatchDefaults(
        depth=4,
        max_plies=250,
        opening_plies=8,
        opening_margin=50,
        referee_weights={"man": 100, "king": 130},
        referee_margin=50,
        tiebreak_weights={"centre": 100, "king_centre": 100},
        tiebreak_margin=100,
        selective=True,
        study_depth=6,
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

    def view(self, position: Board) -> CheckersView:
        return CheckersView(state_from_board(position)[0], position.turn)

    def notation(self) -> CheckersNotation:
        return CheckersNotation(self)

    def table_board(self, table: Table) -> TableBoard | None:
        # The board is turned, so that the mover sits below.
        cells = {bit.bit_length() - 1: 63 - 8 * row - column for (row, column), bit in SQUARE_BITS.items()}
        if table.name == "regions":
            halves = [
                [[cells[BAND_BITS * band + column + bit] for bit in HALF_SQUARES] for column in range(3)]
                for band in range(4)
            ]
            regions = [halves[row][column] + halves[row + 1][column] for row in range(3) for column in range(3)]
            return TableBoard(8, 8, ["a man of the mover, who sits below", "a man of the opponent"], regions)
        if table.name == "king_squares":
            titles = ["a king of the mover, who sits below", "a king of the opponent"]
            return TableBoard(8, 8, titles, places=[cells[bit] for bit in sorted(cells, key=square_number)])
        return None

    def table_indexes(self, table: Table) -> list[TableIndex]:
        squares = [str(square) for square in range(1, len(SQUARE_BITS) + 1)]
        return {
            "material": [TableIndex(f"{whose} {kind}") for kind in ("men", "kings") for whose in ("own", "their")],
            "king_pairs": [
                TableIndex("pieces of the king's side", ["fewer", "as many", "more"]),
                TableIndex("enemy piece", ["man", "king"]),
                TableIndex("the king's square", squares),
                TableIndex("the enemy's square", squares),
            ],
        }.get(table.name, [])

    def scene(self) -> CheckersScene:
        return CheckersScene(self)

    def endgame_tables(self) -> CheckersEndgames:
        return CheckersEndgames()

    def protocol(self) -> CheckersProtocol:
        return CheckersProtocol(self)
