"""A chess evaluation with material and piece-square tables. Each function gets a python-chess board."""

import chess

FULL_PHASE = 24
# Each square's row and column, with a side's own last rank as row 0, so that a table reads like a diagram.
PLACES = {
    chess.WHITE: [divmod(chess.square_mirror(square), 8) for square in chess.SQUARES],
    chess.BLACK: [divmod(square, 8) for square in chess.SQUARES],
}


def features(board: chess.Board) -> dict[str, int]:
    """Each is White's amount less Black's. The config gives each a weight."""
    white, black = board.occupied_co[chess.WHITE], board.occupied_co[chess.BLACK]

    def lead(pieces: chess.Bitboard) -> int:
        return (pieces & white).bit_count() - (pieces & black).bit_count()

    return {
        "pawn": lead(board.pawns),
        "knight": lead(board.knights),
        "bishop": lead(board.bishops),
        "rook": lead(board.rooks),
        "queen": lead(board.queens),
        "bishop_pair": ((board.bishops & white).bit_count() > 1) - ((board.bishops & black).bit_count() > 1),
        "tempo": 1 if board.turn == chess.WHITE else -1,
    }


def tables(board: chess.Board) -> dict[str, list[tuple[int, int]]]:
    """Each piece's place. Tables are for the player to move, and a minus before a name counts against that player."""
    pieces = {
        "pawn_squares": board.pawns,
        "knight_squares": board.knights,
        "bishop_squares": board.bishops,
        "rook_squares": board.rooks,
        "queen_squares": board.queens,
        "king_squares": board.kings,
    }
    found = {}
    for sign, color in (("", board.turn), ("-", not board.turn)):
        own, places = board.occupied_co[color], PLACES[color]
        for name, squares in pieces.items():
            if squares & own:
                found[sign + name] = [places[square] for square in chess.scan_reversed(squares & own)]
    return found


def phase(board: chess.Board) -> float:
    """1 with all the pieces on the board, and 0 with only kings and pawns."""
    left = (board.knights | board.bishops).bit_count() + 2 * board.rooks.bit_count() + 4 * board.queens.bit_count()
    return min(1, left / FULL_PHASE)
