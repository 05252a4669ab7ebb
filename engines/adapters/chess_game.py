"""One game of chess between two UCI engines, under python-chess's rules."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import chess
import chess.pgn

from plytune.engines.adapters.chess_openings import board_of, material
from plytune.engines.adapters.uci_engine import Search
from plytune.engines.contestants.contestant import Fault, Forfeit
from plytune.engines.endings import ADJUDICATION, CAP, DRAW_RULE, FINISHED, FORFEIT, REPETITION
from plytune.engines.errors import shorten

Mover = Callable[[str], Search]  # is given the position as UCI writes it
RESIGN_PLIES, DRAW_PLIES, DRAW_FROM_PLY = 6, 16, 80


class Ending(NamedTuple):
    ending: int
    result: int = 0  # for White
    reason: str = ""


class ChessGame:
    def __init__(self, opening: str, max_plies: int, resign_score: int, draw_score: int) -> None:
        self.board, self.text, self.nodes = board_of(opening), opening, 0
        self._max_plies, self._resign_score, self._draw_score = max_plies, resign_score, draw_score
        self._scores: list[int | None] = []  # for White

    @property
    def material(self) -> int:
        return material(self.board)

    def play(self, white: Mover, black: Mover) -> Ending:
        while not (ending := self._by_rules() or self._by_scores()):
            sign = 1 if self.board.turn else -1
            try:
                search = (white if self.board.turn else black)(self.text)
                self.board.push(self._legal(search.move))
            except Forfeit as forfeit:
                return Ending(FORFEIT, -sign, f"{chess.COLOR_NAMES[self.board.turn]}'s engine {forfeit}")
            self.text += f" {search.move}"
            self.nodes += search.nodes
            self._scores.append(search.score and sign * search.score)
        return ending

    def random_mover(self, seed: int) -> Mover:
        chance = random.Random(seed)
        return lambda _: Search(chance.choice(sorted(move.uci() for move in self.board.legal_moves)), None, 0, 0)

    def _legal(self, text: str) -> chess.Move:
        try:
            if move := self.board.parse_uci(text):
                return move
        except ValueError:
            pass
        raise Forfeit(Fault.ILLEGAL, f"played the illegal move {shorten(text, 20)!r}")

    def _by_rules(self) -> Ending | None:
        board = self.board
        if not any(board.legal_moves):
            return Ending(FINISHED, board.is_check() * (-1 if board.turn else 1))
        if board.halfmove_clock >= 100 or board.is_insufficient_material():
            return Ending(DRAW_RULE)
        if board.halfmove_clock >= 8 and board.is_repetition(3):
            return Ending(REPETITION)
        return Ending(CAP) if len(board.move_stack) >= self._max_plies else None

    def _by_scores(self) -> Ending | None:
        """Both engines must agree, for some moves running."""
        if self._resign_score and (last := self._last_scores(RESIGN_PLIES)):
            for sign in (1, -1):
                if all(sign * score >= self._resign_score for score in last):
                    return Ending(ADJUDICATION, sign)
        if self._draw_score and self.board.ply() >= DRAW_FROM_PLY and (last := self._last_scores(DRAW_PLIES)):
            return Ending(ADJUDICATION) if max(map(abs, last)) <= self._draw_score else None
        return None

    def _last_scores(self, plies: int) -> Sequence[int]:
        known = [score for score in self._scores[-plies:] if score is not None]
        return known if len(known) == plies else ()


def pgn(record: str, tags: dict[str, str]) -> str:
    """`record` is a stored game: the position as UCI writes it, and on a second line the reason for a forfeit."""
    position, _, reason = record.partition("\n")
    game = chess.pgn.Game.from_board(board_of(position))
    game.headers.update(tags | ({"Termination": f"forfeited: {reason}".replace('"', "'")} if reason else {}))
    return f"{game.accept(chess.pgn.StringExporter())}\n"
