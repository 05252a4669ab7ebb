"""What our search and a fit need of a chess position: a user's evaluation, and which captures are worth trying."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import chess

from plytune.engines.chess.board import PIECE_VALUES, ChessPosition, chess_move, move_number
from plytune.engines.kernels.marks import methods_are_rules
from plytune.engines.support.errors import InputError
from plytune.engines.user.lookups import Lookups
from plytune.engines.user.value_function import ValueFunction


@methods_are_rules
class SearchedPosition(ChessPosition):
    def __init__(self, board: chess.Board, evaluation: ValueFunction, lookups: Lookups) -> None:
        super().__init__(board)
        self._evaluation, self._lookups = evaluation, lookups

    def with_board(self, board: chess.Board) -> Self:
        return type(self)(board, self._evaluation, self._lookups)

    def evaluate(self, weights: list[int]) -> int:
        try:
            return self._evaluation(self.board, weights)
        except InputError as error:
            raise self._located(error) from error.__cause__

    def table_entries(self, entries: list[int]) -> int:
        found, _ = self._looked_up
        entries[: len(found)] = found
        return len(found)

    def phase(self) -> int:
        return self._looked_up[1]

    def is_calm(self) -> bool:
        return not self.board.is_check() and any(self.board.generate_legal_moves())

    def tactical_moves(self, moves: list[int], end: int) -> int:
        for move in self._gaining_moves():
            moves[end] = move_number(move)
            end += 1
        return end

    def move_priority(self, move: int) -> int:
        """The most valuable victim first, and for each the least valuable attacker."""
        made = chess_move(move)
        gain = self._value_at(made.to_square) if self.board.is_capture(made) else 0
        gain += PIECE_VALUES.get(made.promotion or 0, 0)
        return gain and 5 * gain - self._value_at(made.from_square) // 10

    def _gaining_moves(self) -> Iterator[chess.Move]:
        """The promotions to a queen, and the captures of a piece that is unguarded or worth more than its captor."""
        board = self.board
        for move in board.generate_legal_captures():
            is_guarded = board.is_attacked_by(not board.turn, move.to_square)
            is_gain = not is_guarded or self._value_at(move.to_square) > self._value_at(move.from_square)
            if is_gain and not move.promotion:
                yield move
        pawns = board.pawns & board.occupied_co[board.turn] & (chess.BB_RANK_7 if board.turn else chess.BB_RANK_2)
        if pawns:
            yield from (move for move in board.generate_legal_moves(pawns) if move.promotion == chess.QUEEN)

    def _value_at(self, square: int) -> int:
        return PIECE_VALUES.get(self.board.piece_type_at(square) or chess.PAWN, 0)  # an empty one: en passant

    @cached_property
    def _looked_up(self) -> tuple[list[int], int]:
        try:
            entries, phase = self._lookups.found(self.board, self.turn)
        except InputError as error:
            raise self._located(error) from error.__cause__
        return list(entries), phase

    def _located(self, error: InputError) -> InputError:
        return InputError(f"{error}\n  In the position {self.board.fen()}")
