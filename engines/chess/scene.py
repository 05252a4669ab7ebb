"""Chess for the web page, which replays it. A spot is a square, and moves are written as in PGN."""

from typing import Any

from plytune.engines.chess.uci import chess_module
from plytune.engines.game.history import GameHistory
from plytune.engines.game.scene import Json, Scene

SQUARES = [f"{file}{rank}" for rank in "12345678" for file in "abcdefgh"]  # by python-chess's numbers


class ChessScene(Scene):
    title = "Chess"
    sides = ("White", "Black")
    board = "chess"
    how_to_play = ""
    units = "pawns"
    score_unit = 100

    def __init__(self, rules: Any) -> None:
        super().__init__(rules)
        self.name = "chess"  # also where the rules are named for an engine's config

    def layout(self) -> Json:
        """Each square's file and rank, from 0."""
        return {name: [square % 8, square // 8] for square, name in enumerate(SQUARES)}

    def pieces(self, position: Any) -> Json:
        return {SQUARES[square]: piece.symbol() for square, piece in position.board.piece_map().items()}

    def path(self, position: Any, move: int) -> list[str]:
        """Where the piece stood and where it lands. Chess960 writes castling as if the king took its rook."""
        board, played = position.board, chess_module().chess_move(move)
        target = position.play(move).board.king(board.turn) if board.is_castling(played) else played.to_square
        return [SQUARES[played.from_square], SQUARES[target]]

    def notice(self, history: GameHistory) -> str:
        return "Check." if history.present.board.is_check() else ""

    def reason(self, history: GameHistory) -> str:
        return _ending(history.present.board)

    def position_text(self, position: Any, ply: int) -> str:
        return str(position.fen())

    def frame(self, positions: list[Any], moves: list[int], ply: int) -> Json:
        board = positions[ply].board
        check = SQUARES[board.king(board.turn)] if board.is_check() else None
        return super().frame(positions, moves, ply) | {"check": check}

    def event(self, position: Any, move: int) -> str:
        ending = _ending(position.play(move).board)
        return ending and f"{ending.capitalize()}."

    def record(self, positions: list[Any], moves: list[int]) -> Json:
        record = super().record(positions, moves)
        for listed, position, move in zip(record["moves"], positions, moves, strict=True):
            # Writing a move plays it for a moment, on a board that other requests may be reading.
            listed["name"] = position.board.copy(stack=False).san(chess_module().chess_move(move))
        return record | {"first_turn": positions[0].board.fullmove_number if positions else 1}


def _ending(board: Any) -> str:
    """The rule by which this position ends the game, if any does."""
    if board.is_checkmate():
        return "checkmate"
    if board.is_stalemate():
        return "stalemate"
    if board.is_insufficient_material():
        return "neither side can give mate"
    return "fifty moves had no capture or pawn move" if board.halfmove_clock >= 100 else ""
