"""The rules of chess, from python-chess. A move's number holds its two squares and the piece it promotes to."""

from collections import Counter
from functools import cache, cached_property
from typing import Self

import chess

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.history import GameHistory, Variation
from plytune.engines.kernels.marks import methods_are_rules
from plytune.engines.search.endings import CAP, DRAW_RULE, FINISHED, REPETITION, UNFINISHED, result_by_rules
from plytune.engines.search.searcher import NEVER

PIECE_VALUES = {chess.PAWN: 100, chess.KNIGHT: 300, chess.BISHOP: 300, chess.ROOK: 500, chess.QUEEN: 900}
KEY_PRIME = 2**62 - 57
CASTLING_BY_FILES = frozenset("ABCDEFGHabcdefgh")


@methods_are_rules
class ChessPosition:
    """A position: a python-chess board that is never changed."""

    def __init__(self, board: chess.Board) -> None:
        self.board, self.turn = board, int(board.turn == chess.BLACK)

    def fen(self) -> str:
        """In Chess960, its castling rights name the rooks' files."""
        return self.board.fen(shredder=self.board.chess960)

    @cached_property
    def text(self) -> str:
        """The position as UCI's `position` command takes it."""
        fen = self.fen()
        return "startpos" if fen == chess.STARTING_FEN else f"fen {fen}"

    def with_board(self, board: chess.Board) -> Self:
        return type(self)(board)

    def legal_moves(self, moves: list[int], end: int) -> int:
        for move in self.board.generate_legal_moves():
            moves[end] = move_number(move)
            end += 1
        return end

    def play(self, move: int) -> Self:
        board = self.board.copy(stack=False)
        board.push(chess_move(move))
        board.clear_stack()
        return self.with_board(board)

    def final_margin(self) -> int:
        return -self.board.is_check()

    def board_key(self) -> int:
        board, key = self.board, 0
        en_passant = board.ep_square if board.ep_square and board.has_legal_en_passant() else 0
        pieces = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
        for squares in (*pieces, board.occupied_co[chess.WHITE], board.castling_rights, en_passant):
            key = key * 0x9E3779B97F4A7C15F39CC0605CEDC835 % KEY_PRIME + squares
        return key % KEY_PRIME

    def evaluate(self, weights: list[int]) -> int:
        """The material alone: the weights are an engine's options, which mean nothing to us."""
        return material(self.board) * SCALE

    def reversible_plies(self) -> int:
        return self.board.halfmove_clock

    def is_drawn(self) -> bool:
        return self.board.halfmove_clock >= 100 or self.board.is_insufficient_material()


class ChessHistory(GameHistory):
    """A game of chess. It ends as any game does, but never lists all the moves, which is slow."""

    def __init__(self, start: ChessPosition, max_plies: int = NEVER) -> None:
        self.positions, self.moves, self._max_plies = [start], [], max_plies
        self.uci_text = f"{start.text} moves"
        self.clocks = [None, None]
        self._times_met: Counter[tuple[int, int]] = Counter()
        self._update_ending()

    def add(self, move: int) -> None:
        self.positions.append(self.present.play(move))
        self.moves.append(move)
        self.uci_text += f" {uci_move(move)}"
        self._update_ending()

    def _update_ending(self) -> None:
        position = self.present
        key = position.board_key(), position.turn
        self._times_met[key] += 1
        if not any(position.board.generate_legal_moves()):
            self.ending = FINISHED
        elif position.is_drawn():
            self.ending = DRAW_RULE
        elif self._times_met[key] >= 3:
            self.ending = REPETITION
        else:
            self.ending = UNFINISHED if len(self.moves) < self._max_plies else CAP
        self.result = result_by_rules(position, FINISHED) if self.ending == FINISHED else 0


def move_number(move: chess.Move) -> int:
    return move.to_square | move.from_square << 6 | (move.promotion or 0) << 12


@cache
def chess_move(number: int) -> chess.Move:
    return chess.Move(number >> 6 & 63, number & 63, number >> 12 or None)


@cache
def uci_move(number: int) -> str:
    return chess_move(number).uci()


def uci_text(variation: Variation) -> str:
    """A position and the moves from it, as UCI's `position` command takes them."""
    return " ".join([variation.start.text, "moves", *map(uci_move, variation.moves)])


def board_of(fen: str) -> chess.Board:
    """The board of a FEN, which is one of Chess960 if its castling rights name files."""
    return chess.Board(fen, chess960=not CASTLING_BY_FILES.isdisjoint("".join(fen.split()[2:3])))


def parse_uci_text(text: str) -> Variation:
    start, _, moves = text.partition(" moves")
    board = chess.Board() if start == "startpos" else board_of(start.removeprefix("fen "))
    return Variation(ChessPosition(board), tuple(move_number(chess.Move.from_uci(move)) for move in moves.split()))


def material(board: chess.Board) -> int:
    """White's lead in centipawns."""
    return sum(
        value * (board.pieces_mask(piece, chess.WHITE).bit_count() - board.pieces_mask(piece, chess.BLACK).bit_count())
        for piece, value in PIECE_VALUES.items()
    )
