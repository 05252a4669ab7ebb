"""Chess openings, each as UCI's `position` command takes it: generated, or read from EPD or PGN."""

import io
import logging
import random
import re
from collections.abc import Iterator
from functools import lru_cache

import chess
import chess.pgn

from plytune.engines.adapters.outside_game import stable_hash
from plytune.engines.errors import InputError, shorten

MAX_OPENINGS = 100_000  # python-chess takes some seconds to check this many
PIECE_VALUES = {chess.PAWN: 100, chess.KNIGHT: 300, chess.BISHOP: 300, chess.ROOK: 500, chess.QUEEN: 900}
log = logging.getLogger("plytune")


def board_of(opening: str) -> chess.Board:
    start, _, moves = opening.partition(" moves")
    board = chess.Board() if start == "startpos" else chess.Board(start.removeprefix("fen "))
    for move in moves.split():
        board.push(chess.Move.from_uci(move))
    return board


def opening_key(board: chess.Board) -> int:
    return stable_hash(board.epd())


def material(board: chess.Board) -> int:
    """White's lead in centipawns."""
    return sum(
        value * (board.pieces_mask(piece, chess.WHITE).bit_count() - board.pieces_mask(piece, chess.BLACK).bit_count())
        for piece, value in PIECE_VALUES.items()
    )


@lru_cache(maxsize=2)  # a pair of games has one opening
def random_opening(plies: int, seed: int) -> str:
    """Level and quiet. Its key has the parity of the seed, so that tuning and measuring never share one."""
    chance = random.Random(seed)
    for length in range(plies, 0, -1):
        for _ in range(200):
            board = chess.Board()
            while board.ply() < length and (moves := sorted(board.legal_moves, key=chess.Move.uci)):
                board.push(chance.choice(moves))
            quiet = board.ply() == length and not board.is_check() and not any(board.generate_legal_captures())
            if quiet and material(board) == 0 and opening_key(board) & 1 == seed & 1 and any(board.legal_moves):
                return " ".join(["startpos moves", *(move.uci() for move in board.move_stack)])
    return "startpos moves"


def read_openings(text: str, plies: int) -> dict[int, str]:
    """By the keys of their positions. Of a game in PGN, the first `plies` are taken."""
    is_pgn = re.search(r"^\s*(\[|1\.)", text, re.MULTILINE)
    openings = {}
    for place, board in _pgn_boards(text, plies) if is_pgn else _epd_boards(text):
        if not board.is_valid() or board.is_game_over():
            raise InputError(f"{place}: no game can be played from {board.fen()}")
        root = board.root()
        start = "startpos" if root.fen() == chess.STARTING_FEN else f"fen {root.fen()}"
        openings[opening_key(board)] = " ".join([start, "moves", *(move.uci() for move in board.move_stack)])
    return openings


def _epd_boards(text: str) -> Iterator[tuple[str, chess.Board]]:
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()[:1] not in ("", "#")]
    if len(lines) > MAX_OPENINGS:
        log.warning(
            "Of the book's %s lines, at most %s are taken, evenly spaced.", f"{len(lines):,}", f"{MAX_OPENINGS:,}"
        )
    for number, line in lines[:: -(-len(lines) // MAX_OPENINGS) or 1]:
        words = line.replace(";", " ").split()
        counters = words[4:6] if len(words) > 5 and all(map(str.isdecimal, words[4:6])) else []
        try:
            if len(words) < 4:
                raise ValueError("it has fewer than four fields")
            yield f"line {number}", chess.Board(" ".join(words[:4] + counters))
        except ValueError as error:
            raise InputError(f"line {number}: {shorten(line)!r} is not EPD or FEN: {shorten(str(error))}") from None


class _StrictBuilder(chess.pgn.GameBuilder[chess.pgn.Game]):
    def handle_error(self, error: Exception) -> None:
        raise error


def _pgn_boards(text: str, plies: int) -> Iterator[tuple[str, chess.Board]]:
    source = io.StringIO(text)
    for number in range(1, MAX_OPENINGS + 1):
        try:
            if (game := chess.pgn.read_game(source, Visitor=_StrictBuilder)) is None:
                return
            board = game.board()
        except ValueError as error:
            raise InputError(f"game {number}: {shorten(str(error))}") from None
        for move in list(game.mainline_moves())[:plies]:
            board.push(move)
        yield f"game {number}", board
    log.warning("Only the first %s games of the book are taken.", f"{MAX_OPENINGS:,}")
