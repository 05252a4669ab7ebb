"""Positions of the shipped games as a user's terms read them. `turn` is 0 if the player who moved first is to move."""

from collections.abc import Callable
from typing import Any, NamedTuple

from plytune.engines.checkers.grid import Grid, state_from_board
from plytune.engines.kalah.game import Kalah
from plytune.engines.kalah.rules import Pits
from plytune.engines.tridchess.diagram import letter_on
from plytune.engines.tridchess.geometry import SQUARE_NAMED
from plytune.engines.tridchess.notation import level_labels


class CheckersView(NamedTuple):
    board: Grid  # as in the agent protocol
    turn: int


class KalahView(NamedTuple):
    pits: tuple[list[int], list[int]]  # each player's row in sowing order, so that its store follows the last
    stores: tuple[int, int]
    turn: int


class TriDView(NamedTuple):
    pieces: dict[str, str]  # by square, as in {"b2W": "P"}; capitals are White's
    boards: dict[str, str]  # the attack boards' owners by pin, as in {"QL1": "w"}
    turn: int


def checkers_view(game: object, board: Any) -> CheckersView:
    return CheckersView(state_from_board(board)[0], board.turn)


def kalah_view(game: Kalah, board: Pits) -> KalahView:
    counts, pits = game.counts(board), game.pits
    return KalahView((counts[:pits], counts[pits + 1 : -1]), (counts[pits], counts[-1]), board.turn)


def tridchess_view(game: object, board: Any) -> TriDView:
    pieces = {name: letter for name, square in SQUARE_NAMED.items() if (letter := letter_on(board, square)) != "."}
    labels = level_labels(board)
    boards = {pin: label[-1] for pin, label in labels.items() if label != pin}
    return TriDView({name: pieces[name] for name in pieces if name[2:] in labels}, boards, board.turn)


VIEWS: dict[str, Callable[[Any, Any], object]] = {
    "checkers": checkers_view,
    "kalah": kalah_view,
    "tridchess": tridchess_view,
}
