"""Why a move of Tri-D chess is not allowed, in words for a person who has tried it."""

from plytune.engines.kernels.interface import list_moves
from plytune.engines.tridchess.attacks import in_check, king_reach, pawn_reach, reach
from plytune.engines.tridchess.board import (
    KING,
    PAWN,
    SIDES,
    UNMOVED_PAWN,
    Board,
    all_pieces,
    kind_on,
    piece_on,
    toggled,
)
from plytune.engines.tridchess.diagram import board_view
from plytune.engines.tridchess.geometry import CORNERS, PINS, SQUARE_NAMED, cell_of, pins_ahead_of
from plytune.engines.tridchess.notation import move_parts
from plytune.engines.tridchess.rules import CASTLINGS
from plytune.engines.tridchess.squares import WIDTH, ahead, cells_of
from plytune.engines.tridchess.validation import RIGHTS

PIECE_NAMES = {"p": "pawn", "n": "knight", "b": "bishop", "r": "rook", "q": "queen", "k": "king"}
WAYS = {
    "pawn": "one square forward, or two on its first move, and captures diagonally forward",
    "knight": "two squares one way and one square across",
    "bishop": "along a diagonal",
    "rook": "along a rank or a file",
    "queen": "along a rank, a file or a diagonal",
    "king": "one square in any direction",
}
CASTLING_SQUARES = {(king, target): right for right, (king, _, target) in enumerate(CASTLINGS)}


def owner_of(letter: str) -> int:
    return int(letter.islower())


def without_piece(position: Board, square: str) -> Board:
    return toggled(position, SQUARE_NAMED[square], piece_on(position, SQUARE_NAMED[square]))


class Objections:
    """The reasons for one position. A spot is a square, or a pin for an attack board."""

    def __init__(self, position: Board) -> None:
        self._position, self._turn = position, position.turn
        self._pieces, self._boards, _ = board_view(position)
        self._legal = {tuple(move_parts(move)[:2]) for move in list_moves(position)}
        self._is_checked = in_check(position, position.turn)

    def to(self, path: list[str]) -> str:
        """The objection to a move that begins with these spots, or "" if there is none."""
        origin, *rest = path
        if origin not in self._pieces and origin not in self._boards:
            return ""
        if all(start != origin for start, _ in self._legal):
            return self._why_board_stays(origin) if origin in self._boards else self._why_piece_stays(origin)
        if not rest or rest[0] == origin or (origin, rest[0]) in self._legal:
            return ""
        if origin in self._boards:
            return self._why_not_to_pin(origin, rest[0])
        if rest[0] in SQUARE_NAMED:
            return self._why_not_to_square(origin, rest[0])
        return f"A piece must land on a square, and {rest[0]} is a pin." if rest[0] in PINS else ""

    def _name(self, square: str) -> str:
        return PIECE_NAMES[self._pieces[square].lower()]

    def _riders(self, pin: str) -> list[str]:
        return [letter for square, letter in self._pieces.items() if square[2:] == pin]

    def _why_piece_stays(self, square: str) -> str:
        name = self._name(square)
        if owner_of(self._pieces[square]) != self._turn:
            return f"That {name} is {SIDES[1 - self._turn]}'s, and {SIDES[self._turn]} is to move."
        if name == "king":
            return "The king cannot move: each square beside it is taken by its own side, or attacked."
        if self._is_checked:
            return f"The {name} cannot move, since none of its moves ends the check."
        if in_check(without_piece(self._position, square), self._turn):
            return f"The {name} is pinned: moving it would leave the king in check."
        return f"The {name} has no move. A piece on any level blocks its way, and it needs a square to land on."

    def _why_board_stays(self, pin: str) -> str:
        riders = self._riders(pin)
        if len(riders) > 1:
            return f"An attack board can carry only one piece when it moves, and this one has {len(riders)}."
        if (owner_of(riders[0]) if riders else "wb".index(self._boards[pin])) != self._turn:
            owned = "its piece" if riders else "the empty board"
            return f"Only {SIDES[1 - self._turn]} may move this board, as the owner of {owned}."
        if self._is_checked:
            return "The board cannot move, since none of its moves ends the check."
        backwards = " With a piece on it, it cannot go backwards." if riders else ""
        return f"No pin that this board may go to is free, or the move would leave the king in check.{backwards}"

    def _why_not_to_pin(self, origin: str, target: str) -> str:
        if target not in PINS:
            return "An attack board moves to an empty pin, and not to a square."
        if target in self._boards:
            return f"The pin {target} holds another attack board."
        sides = (self._turn, 1 - self._turn)
        is_ahead, is_behind = (pins_ahead_of(origin, side) >> CORNERS[target] & 1 for side in sides)
        if not (is_ahead or is_behind):
            return f"An attack board moves only to a neighbouring pin, and {target} is not next to {origin}."
        if not is_ahead and self._riders(origin):
            return "With a piece on it, an attack board cannot go backwards."
        return self._king_left_in_check()

    def _why_not_to_square(self, origin: str, target: str) -> str:
        name, squares = self._name(origin), (SQUARE_NAMED[origin], SQUARE_NAMED[target])
        kind, (start, end) = kind_on(self._position, squares[0]), map(cell_of, squares)
        if kind == KING and squares in CASTLING_SQUARES and CASTLING_SQUARES[squares] // 2 == self._turn:
            return self._why_not_castle(CASTLING_SQUARES[squares], target)
        if target in self._pieces and owner_of(self._pieces[target]) == self._turn:
            return f"{SIDES[self._turn]}'s own {self._name(target)} stands on {target}."
        if start == end:
            return "No piece may move straight up or down: it must also move as seen from above."
        if not self._reach(kind, start, occupied=0) >> end & 1:
            return f"The {name} cannot reach {target}. Seen from above, it moves {WAYS[name]}."
        if not self._reach(kind, start, cells_of(all_pieces(self._position))) >> end & 1:
            blocker = self._first_between(start, end)
            return f"The {self._name(blocker)} on {blocker} is in the way: a piece on any level blocks it."
        if kind >= PAWN and origin[0] == target[0] and target in self._pieces:
            return "A pawn cannot capture straight ahead."
        if kind >= PAWN and origin[0] != target[0] and not (target in self._pieces or self._is_en_passant(end)):
            return f"A pawn moves diagonally only to capture, and {target} is empty."
        return f"The king would be in check on {target}." if kind == KING else self._king_left_in_check()

    def _reach(self, kind: int, cell: int, occupied: int) -> int:
        """The cells to which such a piece might move or capture, if those in `occupied` block it."""
        if kind == KING:
            return king_reach(cell)
        if kind < PAWN:
            return reach(kind, cell, occupied)
        step = ahead(1 << cell, self._turn)
        double_step = ahead(step & ~occupied, self._turn) if kind == UNMOVED_PAWN else 0
        return step | double_step | pawn_reach(1 << cell, self._turn)

    def _first_between(self, start: int, end: int) -> str:
        """The square of the first piece on the line from one cell to another."""
        distance = max(abs(end // WIDTH - start // WIDTH), abs(end % WIDTH - start % WIDTH))
        step = (end - start) // distance
        standing = {cell_of(SQUARE_NAMED[square]): square for square in self._pieces}
        return next(standing[cell] for cell in range(start + step, end, step) if cell in standing)

    def _is_en_passant(self, cell: int) -> bool:
        victim = self._position.double_stepped
        return bool(victim) and ahead(1 << cell_of(victim), self._turn) == 1 << cell

    def _why_not_castle(self, right: int, target: str) -> str:
        if not self._position.castling >> right & 1:
            if RIGHTS[right].lower() == "k" and target not in self._pieces:  # it is also a plain step of the king
                return f"The king would be in check on {target}."
            return "The king can no longer castle there, since it or that rook has moved."
        if self._position.move_number == 1:
            return "Neither side may castle on its first move."
        if self._is_checked:
            return "The king cannot castle out of check."
        if RIGHTS[right].lower() == "q" and target in self._pieces:
            return f"To castle there, {target} must be empty."
        return f"The king would be in check on {target}."

    def _king_left_in_check(self) -> str:
        return "That move does not end the check." if self._is_checked else "That move would leave the king in check."
