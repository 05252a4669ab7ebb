"""Checks that refuse positions that no game can reach. Compiled code relies on them, since it checks nothing."""

from plytune.engines.support.errors import InputError
from plytune.engines.tridchess.attacks import in_check
from plytune.engines.tridchess.board import (
    BISHOP,
    EMPTY,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    SIDES,
    UNMOVED_PAWN,
    Board,
    all_pieces,
    piece_of,
    piece_on,
    pieces,
    promotion_cells,
)
from plytune.engines.tridchess.geometry import CORNERS, PLACES, SQUARE_NAMED, SQUARE_NAMES, cell_of
from plytune.engines.tridchess.rules import CASTLINGS
from plytune.engines.tridchess.squares import MAIN_RANKS, NO_SQUARE, ahead, cells_of, count_squares

RIGHTS = "KQkq"
START_PAWNS = 8
START_PIECES = {QUEEN: 1, ROOK: 2, BISHOP: 2, KNIGHT: 2}
PAWN_STARTS = [
    [SQUARE_NAMED[name] for name in names.split()]
    for names in ("z1QL1 a1QL1 d1KL1 e1KL1 a2W b2W c2W d2W", "z8QL6 a8QL6 d8KL6 e8KL6 a7B b7B c7B d7B")
]


def check_possible(board: Board) -> None:
    for side in range(len(SIDES)):
        check_material(board, side)
        for square in PLACES:
            if piece_on(board, square) in (piece_of(side, PAWN), piece_of(side, UNMOVED_PAWN)):
                check_pawn(board, side, square)
    check_castling(board)
    if board.double_stepped != NO_SQUARE:
        check_double_step(board, 1 - board.turn, board.double_stepped)
    if in_check(board, 1 - board.turn):
        raise InputError(f"{SIDES[1 - board.turn]} is in check, but it is {SIDES[board.turn]}'s move")


def check_material(board: Board, side: int) -> None:
    kings, pawns = count_squares(pieces(board, side, KING)), count_squares(pieces(board, side, PAWN))
    if kings != 1:
        raise InputError(f"{SIDES[side]} has {kings} kings, but must have one")
    promoted = sum(max(0, count_squares(pieces(board, side, kind)) - count) for kind, count in START_PIECES.items())
    if pawns + promoted > START_PAWNS:
        raise InputError(
            f"{SIDES[side]} has {pawns} pawns and {promoted} promoted pieces, but at most {START_PAWNS} are possible"
        )


def may_be_unmoved(board: Board, side: int, square: int) -> bool:
    """Whether a piece on a starting square can be unmoved: it is on a main level, or on one of the side's boards."""
    level = PLACES[square][2]
    return level in MAIN_RANKS or bool((board.black_boards if side else board.white_boards) >> CORNERS[level] & 1)


def check_pawn(board: Board, side: int, square: int) -> None:
    pawn = f"{SIDES[side]}'s pawn on {SQUARE_NAMES[square]}"
    _, rank, level = PLACES[square]
    if promotion_cells(board, side) >> cell_of(square) & 1:
        raise InputError(f"{pawn} would have been promoted")
    if (9 - rank if side else rank) < (2 if level in MAIN_RANKS else 1):
        raise InputError(f"{pawn} is behind the squares where pawns start")
    unmoved = piece_on(board, square) == piece_of(side, UNMOVED_PAWN)
    if unmoved and not (square in PAWN_STARTS[side] and may_be_unmoved(board, side, square)):
        raise InputError(f"{pawn} is marked as unmoved, but must have moved or been carried there; write {'Pp'[side]}")


def check_castling(board: Board) -> None:
    for right, (king, rook, _) in enumerate(CASTLINGS):
        side = right // 2
        in_place = all(
            piece_on(board, square) == piece_of(side, kind) and may_be_unmoved(board, side, square)
            for square, kind in ((king, KING), (rook, ROOK))
        )
        if board.castling >> right & 1 and not in_place:
            raise InputError(
                f"castling right {RIGHTS[right]} needs {SIDES[side]}'s king on {SQUARE_NAMES[king]} "
                f"and a rook on {SQUARE_NAMES[rook]}, on boards that {SIDES[side]} owns"
            )


def check_double_step(board: Board, side: int, square: int) -> None:
    field = f"the en-passant square is {SQUARE_NAMES[square]}"
    if piece_on(board, square) != piece_of(side, PAWN):
        raise InputError(f"{field}, but it must hold the pawn that {SIDES[side]} has just moved")
    skipped = ahead(1 << cell_of(square), 1 - side)
    came_from_start = any(
        ahead(1 << cell_of(start), side) == skipped and may_be_unmoved(board, side, start)
        for start in PAWN_STARTS[side]
        if piece_on(board, start) == EMPTY
    )
    if not came_from_start or skipped & cells_of(all_pieces(board)):
        raise InputError(f"{field}, but no pawn can just have made a double step to it")
    if board.quiet_plies:
        raise InputError(f"{field}, so the halfmove clock must be 0, not {board.quiet_plies}")
