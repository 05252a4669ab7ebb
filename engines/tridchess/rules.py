"""What a move does, and how the game ends.

A move holds its target square in bits 0-6, its origin in bits 7-13, the kind it promotes to in bits 14-16 and its
type above them. Castling names the king's squares, and a board move the corner squares of the two pins.
"""

from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.interface import board_key, final_margin, is_calm, is_drawn, play, reversible_plies
from plytune.engines.kernels.marks import implements, kernel, lookup, lowest_bit
from plytune.engines.tridchess.attacks import in_check
from plytune.engines.tridchess.board import (
    BLACK,
    EMPTY,
    KING,
    PAWN,
    QUEEN,
    ROOK,
    UNMOVED_PAWN,
    WHITE,
    Board,
    all_pieces,
    kind_on,
    last_main_rank,
    piece_of,
    pieces,
    toggled,
)
from plytune.engines.tridchess.geometry import BOARD_SHAPE, SQUARE_NAMED, cell_of
from plytune.engines.tridchess.squares import MAIN_CELLS, NO_SQUARE, WIDTH, WINGS, count_squares

ORDINARY, EN_PASSANT, CASTLING, BOARD_MOVE = range(4)
DRAW_PLIES = 100  # with no capture, pawn's move or promotion

# For each right, in the order K, Q, k, q: the king's square, the rook's, and where the king goes.
CASTLINGS = [
    [SQUARE_NAMED[name] for name in names.split()]
    for names in ("d0KL1 e0KL1 e0KL1", "d0KL1 z0QL1 a0QL1", "d9KL6 e9KL6 e9KL6", "d9KL6 z9QL6 a9QL6")
]
castling_rook = lookup({to: rook for _, rook, to in CASTLINGS}.get(square, NO_SQUARE) for square in range(2 * WINGS))
rights_tied_to = lookup(
    sum(1 << right for right, (king, rook, _) in enumerate(CASTLINGS) if square in (king, rook))
    for square in range(2 * WINGS)
)


@kernel
def pack_move(origin: int, target: int, promotion: int, move_type: int) -> int:
    return target | origin << 7 | promotion << 14 | move_type << 17


@kernel
def unpack_move(move: int) -> tuple[int, int, int, int]:
    return move >> 7 & 127, move & 127, move >> 14 & 7, move >> 17


@kernel
def relocated(board: Board, origin: int, target: int, promotion: int) -> Board:
    """The board with one of the mover's pieces moved, and promoted if `promotion` is a kind of piece."""
    kind = kind_on(board, origin)
    lifted = toggled(board, origin, piece_of(board.turn, kind))
    return toggled(lifted, target, piece_of(board.turn, promotion or min(kind, PAWN)))


@kernel
def next_turn(board: Board, pins: int, lost_rights: int, double_stepped: int, resets_clock: bool) -> Board:
    """The board with the turn passed on. `pins` has the corners that an attack board has left and reached, if any."""
    return Board(
        board.main_ones,
        board.main_twos,
        board.main_fours,
        board.main_black,
        board.wing_ones,
        board.wing_twos,
        board.wing_fours,
        board.wing_black,
        board.pieces_key,
        board.white_boards ^ pins if board.white_boards & pins else board.white_boards,
        board.black_boards ^ pins if board.black_boards & pins else board.black_boards,
        board.castling & ~lost_rights,
        double_stepped,
        0 if resets_clock else board.quiet_plies + 1,
        board.move_number + board.turn,
        1 - board.turn,
    )


@kernel
def uncovered_pawn(board: Board, corner: int) -> tuple[int, int]:
    """The square and side of the pawn that promotes if the board at `corner` leaves, or NO_SQUARE."""
    side = WHITE if corner > 2 * WIDTH else BLACK
    pawn = pieces(board, side, PAWN).main & MAIN_CELLS & last_main_rank(side) & BOARD_SHAPE << corner
    return lowest_bit(pawn) if pawn else NO_SQUARE, side


@kernel
def play_board_move(board: Board, origin: int, target: int, promotion: int) -> Board:
    corner = origin - WINGS
    lost_rights = 0
    passenger = all_pieces(board).wings & BOARD_SHAPE << corner
    if passenger:
        seat = WINGS + lowest_bit(passenger)
        board = relocated(board, seat, seat + target - origin, promotion)
        lost_rights = rights_tied_to(seat)
    pawn, side = uncovered_pawn(board, corner)
    if pawn != NO_SQUARE:
        board = toggled(toggled(board, pawn, piece_of(side, PAWN)), pawn, piece_of(side, QUEEN))
    pins = 1 << corner | 1 << target - WINGS
    return next_turn(board, pins, lost_rights, NO_SQUARE, promotion != EMPTY or pawn != NO_SQUARE)


@kernel
def play_castling(board: Board, origin: int, target: int) -> Board:
    king, rook = piece_of(board.turn, KING), piece_of(board.turn, ROOK)
    board = toggled(toggled(board, origin, king), castling_rook(target), rook)
    board = toggled(toggled(board, target, king), origin, rook)
    return next_turn(board, 0, rights_tied_to(origin), NO_SQUARE, False)


@implements(play, Board)
def tridchess_play(board: Board, move: int) -> Board:
    origin, target, promotion, move_type = unpack_move(move)
    if move_type == BOARD_MOVE:
        return play_board_move(board, origin, target, promotion)
    if move_type == CASTLING:
        return play_castling(board, origin, target)
    taken = board.double_stepped if move_type == EN_PASSANT else target
    kind, victim = kind_on(board, origin), kind_on(board, taken)
    if victim != EMPTY:
        board = toggled(board, taken, piece_of(1 - board.turn, victim))
    double_step = kind == UNMOVED_PAWN and abs(cell_of(target) - cell_of(origin)) == 2 * WIDTH
    return next_turn(
        relocated(board, origin, target, promotion),
        0,
        rights_tied_to(origin) | rights_tied_to(target),
        target if double_step else NO_SQUARE,
        kind >= PAWN or victim != EMPTY,
    )


@implements(final_margin, Board)
def tridchess_final_margin(board: Board) -> int:
    return -1 if in_check(board, board.turn) else 0


@implements(board_key, Board)
def tridchess_key(board: Board) -> int:
    boards = board.white_boards | board.black_boards << 1  # corners lie on even bits, so these interleave
    return board.pieces_key ^ combine(board.castling | board.double_stepped << 4, boards)


@implements(is_calm, Board)
def tridchess_is_calm(board: Board) -> bool:
    """A stalemate at the horizon is missed: it is rare, and finding it would cost every leaf its list of moves."""
    return not in_check(board, board.turn)


@implements(reversible_plies, Board)
def tridchess_reversible_plies(board: Board) -> int:
    return board.quiet_plies


@implements(is_drawn, Board)
def tridchess_is_drawn(board: Board) -> bool:
    return board.quiet_plies >= DRAW_PLIES or count_squares(all_pieces(board)) == 2
