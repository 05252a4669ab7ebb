"""Random chess openings, each as UCI's `position` command takes it."""

import random
from functools import lru_cache

import chess

from plytune.engines.protocols.chess_rules import ChessPosition, material
from plytune.engines.search.searcher import position_key


def _opening_text(board: chess.Board) -> str:
    return " ".join([ChessPosition(board.root()).text, "moves", *(move.uci() for move in board.move_stack)])


@lru_cache(maxsize=1024)  # an opening is drawn to see that it is new, and again for each game of its pair
def random_opening(plies: int, seed: int, chess960: bool = False) -> str:
    """A level and quiet opening. Its key has the parity of the seed, so that tuning and measuring never share one."""
    rng = random.Random(seed)
    for length in range(plies, -1 if chess960 else 0, -1):
        for _ in range(200):
            board = chess.Board.from_chess960_pos(rng.randrange(960)) if chess960 else chess.Board()
            while board.ply() < length and (moves := sorted(board.legal_moves, key=chess.Move.uci)):
                board.push(rng.choice(moves))
            quiet = board.ply() == length and not board.is_check() and not any(board.generate_legal_captures())
            is_level = quiet and material(board) == 0 and any(board.legal_moves)
            if is_level and position_key(ChessPosition(board)) & 1 == seed & 1:
                return _opening_text(board)
    return "startpos moves"
