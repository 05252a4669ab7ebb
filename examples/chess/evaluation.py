"""A chess evaluation with material and piece-square tables. Each function gets a python-chess board."""

import chess

PHASE = {chess.KNIGHT: 1, chess.BISHOP: 1, chess.ROOK: 2, chess.QUEEN: 4}
FULL_PHASE = 24


def features(board: chess.Board) -> dict[str, int]:
    """Each is White's amount less Black's. The config gives each a weight."""

    def count(piece: chess.PieceType, color: chess.Color) -> int:
        return board.pieces_mask(piece, color).bit_count()

    amounts = {chess.piece_name(piece): count(piece, chess.WHITE) - count(piece, chess.BLACK) for piece in range(1, 6)}
    amounts["bishop_pair"] = (count(chess.BISHOP, chess.WHITE) > 1) - (count(chess.BISHOP, chess.BLACK) > 1)
    return amounts | {"tempo": 1 if board.turn == chess.WHITE else -1}


def tables(board: chess.Board) -> dict[str, list[tuple[int, int]]]:
    """Each piece's row and column, with its own side's last rank as row 0, so that a table reads like a diagram.

    Tables are for the player to move, and a minus before a name makes its entries count against that player.
    """
    found = {}
    for color in chess.COLORS:
        sign, flip = "" if color == board.turn else "-", 56 if color == chess.WHITE else 0
        for piece in chess.PIECE_TYPES:
            squares = chess.scan_forward(board.pieces_mask(piece, color))
            found[f"{sign}{chess.piece_name(piece)}_squares"] = [divmod(square ^ flip, 8) for square in squares]
    return found


def phase(board: chess.Board) -> float:
    """1 with all the pieces on the board, and 0 with only kings and pawns."""
    masks = board.knights, board.bishops, board.rooks, board.queens
    return min(1, sum(share * mask.bit_count() for share, mask in zip(PHASE.values(), masks, strict=True)) / FULL_PHASE)
