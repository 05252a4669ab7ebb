"""Files of labelled positions for the benchmark of `fit`, which are quick to make."""

import random
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import chess

from plytune.engines.chess.board import material
from plytune.engines.registry import make_game
from plytune.tuner.formats.labelled.positions import Tally
from plytune.tuner.learning.stored_games import stored_batches
from plytune.tuner.store.folder import Folder

FIRST_PLY, LAST_PLY = 14, 46  # so that a position has about 30 features, as one from Stockfish's games has
DECIDING_LEAD = 1200


def save_chess_lines(path: Path, count: int) -> Path:
    """Lines `FEN | score | result`, with quiet positions in the order of their games."""
    rng = random.Random(1)
    games = (_chess_game(rng) for _ in range(count))
    with path.open("w") as file:
        file.writelines(islice(chain.from_iterable(games), count))
    return path


def save_kalah_lines(path: Path, match: Path, count: int) -> Path:
    """Lines with the positions of a match's games, after their openings."""
    rules = make_game("kalah").rules
    games = (game for batch in stored_batches(Folder(match), rules) for game in batch.read(rules, Tally()))
    lines = (
        f"{rules.position_text(position)} | 0 | {game.result}\n"
        for game in games
        for position in game.variation.positions[game.first_ply : -1]
    )
    path.write_text("".join(islice(lines, count)))
    return path


def _chess_game(rng: random.Random) -> Iterator[str]:
    """A game that takes what it can and else moves at random, and then its mirror image, with a result of its own.

    The score is the lead in material, and the result is drawn from the last score.
    """
    board, quiet, score = chess.Board(), [], 0
    board.castling_rights = 0
    while board.ply() < LAST_PLY and abs(score) < DECIDING_LEAD:
        captures = list(board.generate_legal_captures())
        moves = captures or _moves_of_a_piece(board, rng)
        if not moves:
            break
        if board.ply() >= FIRST_PLY and not (captures or board.is_check() or _may_promote(board)):
            score = material(board)
            quiet.append((board.board_fen().split("/"), "w" if board.turn else "b", score))
        board.push(rng.choice(moves))
    for direction in (1, -1):
        result = sum(rng.random() < 1 / (1 + 10 ** (-score / 400)) for _ in range(2)) / 2
        for ranks, turn, lead in quiet:
            yield f"{'/'.join([rank[::direction] for rank in ranks])} {turn} - - 0 1 | {lead} | {result}\n"


def _moves_of_a_piece(board: chess.Board, rng: random.Random) -> list[chess.Move]:
    """Those of one piece that can move, which are quicker to find than all."""
    squares = list(chess.scan_forward(board.occupied_co[board.turn]))
    while squares:
        moves = list(board.generate_legal_moves(1 << squares.pop(rng.randrange(len(squares)))))
        if moves:
            return moves
    return []


def _may_promote(board: chess.Board) -> bool:
    return bool(board.pieces_mask(chess.PAWN, board.turn) & (chess.BB_RANK_7 if board.turn else chess.BB_RANK_2))
