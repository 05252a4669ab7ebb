"""The functions that the search needs from every game. A game implements them for its own type of position.

A position is an immutable NamedTuple of integers. A move is a whole number from 0 up, whose lowest 12 bits tell
most moves apart. Run folders store moves as these numbers, so a game's encoding must never change.
"""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from plytune.engines.kernels.marks import rule

MAX_MOVES = 1024  # in any one position
MAX_ENTRIES = 512  # of tables, that one position may look up
MAX_PLAYERS = 8
WHOLE_SHARE = 840  # of a game's points, which any number of winners can divide
NO_MOVE = -1
EARLIEST = 256  # the phase in which only the early values of tables count
ANY_GAIN = 1 << 30
NOT_IN_TABLES, NO_DISTANCE = -2, -1  # in place of the plies until a game ends


class Position(Protocol):
    @property
    def turn(self) -> int:
        """0 if the player who starts the game is to move, else 1. A player may move twice running.

        The search knows only these two sides. Where there are other seats or chance, `seen_by` says what they are.
        """


P = TypeVar("P", bound=Position)


@rule
def legal_moves(position: Position, moves: list[int], end: int) -> int:
    """Append the legal moves to `moves` at index `end`, and return the new end. A finished game has none."""
    raise NotImplementedError


@rule
def play(position: P, move: int) -> P:
    """The position after a legal move."""
    raise NotImplementedError


@rule
def final_margin(position: Position) -> int:
    """The result where no move is legal: above 0 if the player to move has won, below 0 if it has lost, else 0."""
    raise NotImplementedError


@rule
def board_key(position: Position) -> int:
    """A 63-bit hash of all that makes two positions the same, except whose turn it is."""
    raise NotImplementedError


@rule
def evaluate(position: Position, weights: list[int]) -> int:
    """The sum of each term times its weight, for the player who starts the game. The search adds the noise."""
    raise NotImplementedError


@rule
def table_entries(position: Position, entries: list[int]) -> int:
    """Write the numbers of the entries that count for the player to move into `entries`, and return how many.

    Entries are numbered through all the game's tables. `~number` stands for one that counts against that player.
    """
    return 0


@rule
def cell(position: Position, row: int, column: int) -> int:
    """The state of a cell, from 0 up, as the player to move sees it. For a user's game that has a grid."""
    raise NotImplementedError


@rule
def phase(position: Position) -> int:
    """The share of a table's early values, from 256 at the start of a game down to 0 at its end."""
    return EARLIEST


@rule
def mop_up(position: Position) -> int:
    """The mover's progress in a simple ending, which a selective search adds so that the stronger side closes in."""
    return 0


@rule
def is_calm(position: Position) -> bool:
    """Whether the evaluation can be trusted: false if the game is over, or a capture or check must be answered."""
    raise NotImplementedError


@rule
def tactical_moves(position: Position, moves: list[int], end: int) -> int:
    """Append the moves of a calm position that are worth trying beyond the depth limit, such as captures."""
    return end


@rule
def more_tactical_moves(position: Position, moves: list[int], end: int) -> int:
    """Append further such moves, which only a selective search tries."""
    return end


@rule
def material_gain(position: Position, move: int) -> int:
    """About the most that a tactical move can gain, in the units of the weights."""
    return ANY_GAIN


@rule
def move_priority(position: Position, move: int) -> int:
    """A move's priority: from 1 to 10,000 for one to try early, such as a capture, and 0 for a quiet one."""
    return 0


@rule
def reversible_plies(position: Position) -> int:
    """How many plies ago this position could have occurred before. 0 in a game that never repeats."""
    return 0


@rule
def is_drawn(position: Position) -> bool:
    """Whether a rule other than repetition has drawn the game, if there is still a legal move."""
    return False


@rule
def margin_bounds(position: Position) -> tuple[int, int]:
    """The least and the most that the final margin can still be, for the player to move."""
    return -1, 1


@rule
def future_key(position: Position) -> int:
    """A hash that is the same for positions whose final margins differ only by what the mover has already scored."""
    return board_key(position) ^ position.turn


@rule
def endgame_result(position: Position, endgames: Sequence[int], size: int) -> tuple[int, int]:
    """The mover's final margin under perfect play and the plies until then, from endgame tables of this size."""
    return 0, NOT_IN_TABLES


# Only a user's rules have chance, or another number of players than two.


@rule
def is_chance(position: Position) -> bool:
    """Whether the legal moves are outcomes, of which chance picks one. The turn is then that of who moved last."""
    return False


@rule
def outcome_weight(position: Position, move: int) -> int:
    """An outcome's probability, in proportion to the others. They sum to at most 2**30."""
    return 1


@rule
def player_count(position: Position) -> int:
    return 2


@rule
def seat_of(position: Position) -> int:
    """The seat that is to move, from 0."""
    return position.turn


@rule
def seen_by(position: P, seat: int) -> P:
    """The position for a seat's search. Among three or more, that seat is side 0, and all the others are side 1."""
    return position


@rule
def table_key(position: Position, key: int) -> int:
    """A position's key in the transposition table, which must tell apart the seats that it is seen by."""
    return key


@rule
def final_score(position: Position, seat: int) -> int:
    """In a game's last position: a lone player's score in thousandths, or else the seat's part of WHOLE_SHARE."""
    return 0


def list_moves(position: Position) -> list[int]:
    """The legal moves as a list, for code outside the kernels."""
    moves = [0] * MAX_MOVES
    return moves[: legal_moves(position, moves, 0)]
