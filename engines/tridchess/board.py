"""A Tri-D chess position and its kinds of piece, with the functions that find its pieces and attack boards."""

from typing import NamedTuple

from plytune.engines.kernels.hashing import scramble
from plytune.engines.kernels.marks import kernel, lookup
from plytune.engines.tridchess.geometry import BOARD_SHAPE, MAIN_SQUARES
from plytune.engines.tridchess.squares import FILES, WIDTH, WINGS, Squares, area, only

WHITE, BLACK = 0, 1
SIDES = ("White", "Black")
EMPTY, BISHOP, ROOK, QUEEN, KNIGHT, KING, PAWN, UNMOVED_PAWN = range(8)
KINDS = 8  # a piece is its kind, plus this if it is Black's
LETTERS = ".BRQNKPU.brqnkpu"  # by piece

worth = lookup((0, 3, 5, 9, 3, 0, 1, 1))  # of each kind, in pawns
piece_key = lookup(scramble(1 + number) for number in range(2 * WINGS * 2 * KINDS))
last_rank = lookup((area(FILES, 9), area(FILES, 0)))
last_main_rank = lookup((area(FILES, 8), area(FILES, 1)))


class Board(NamedTuple):
    """A position. Its first eight fields are bitboards of the four binary digits of the piece on each square."""

    main_ones: int
    main_twos: int
    main_fours: int
    main_black: int
    wing_ones: int
    wing_twos: int
    wing_fours: int
    wing_black: int
    pieces_key: int
    white_boards: int  # the corners of the attack boards that White owns
    black_boards: int
    castling: int  # a bit for each of K, Q, k and q
    double_stepped: int  # the square of a pawn that has just done so
    quiet_plies: int
    move_number: int
    turn: int


@kernel
def piece_of(side: int, kind: int) -> int:
    return side * KINDS + kind


@kernel
def kind_on(board: Board, square: int) -> int:
    bit = square & WINGS - 1
    ones = board.main_ones if square < WINGS else board.wing_ones
    twos = board.main_twos if square < WINGS else board.wing_twos
    fours = board.main_fours if square < WINGS else board.wing_fours
    return ones >> bit & 1 | (twos >> bit & 1) << 1 | (fours >> bit & 1) << 2


@kernel
def toggled(board: Board, square: int, piece: int) -> Board:
    """The board with this piece put on the square, or taken off it."""
    main, wings = only(square)
    ones, twos, fours, black = -(piece & 1), -(piece >> 1 & 1), -(piece >> 2 & 1), -(piece >> 3)
    return Board(
        board.main_ones ^ main & ones,
        board.main_twos ^ main & twos,
        board.main_fours ^ main & fours,
        board.main_black ^ main & black,
        board.wing_ones ^ wings & ones,
        board.wing_twos ^ wings & twos,
        board.wing_fours ^ wings & fours,
        board.wing_black ^ wings & black,
        board.pieces_key ^ piece_key(square * 2 * KINDS + piece),
        board.white_boards,
        board.black_boards,
        board.castling,
        board.double_stepped,
        board.quiet_plies,
        board.move_number,
        board.turn,
    )


@kernel
def all_pieces(board: Board) -> Squares:
    return Squares(
        board.main_ones | board.main_twos | board.main_fours, board.wing_ones | board.wing_twos | board.wing_fours
    )


@kernel
def side_pieces(board: Board, side: int) -> Squares:
    main, wings = all_pieces(board)
    white = side - 1  # all ones for White
    return Squares(board.main_black ^ main & white, board.wing_black ^ wings & white)


@kernel
def pieces(board: Board, side: int, kind: int) -> Squares:
    """The squares of one side's pieces of a kind. PAWN includes the unmoved ones."""
    main, wings = side_pieces(board, side)
    if kind != PAWN:
        main &= board.main_ones if kind & 1 else ~board.main_ones
        wings &= board.wing_ones if kind & 1 else ~board.wing_ones
    main &= (board.main_twos if kind & 2 else ~board.main_twos) & (board.main_fours if kind & 4 else ~board.main_fours)
    wings &= (board.wing_twos if kind & 2 else ~board.wing_twos) & (board.wing_fours if kind & 4 else ~board.wing_fours)
    return Squares(main, wings)


@kernel
def existing_squares(board: Board) -> Squares:
    return Squares(MAIN_SQUARES, (board.white_boards | board.black_boards) * BOARD_SHAPE)


@kernel
def promotion_cells(board: Board, side: int) -> int:
    """The cells where pawns promote: the last rank, and the one before wherever no attack board overhangs."""
    return last_rank(side) | last_main_rank(side) & ~existing_squares(board).wings


@kernel
def controlled_boards(board: Board, side: int) -> int:
    """The corners of the boards that the side may move: its own empty ones, and any whose only piece is its own."""
    riders, own = all_pieces(board).wings, side_pieces(board, side).wings
    in_row, own_in_row, full_row = riders | riders >> 1, own | own >> 1, riders & riders >> 1
    crowded = full_row | full_row >> WIDTH | in_row & in_row >> WIDTH
    empty = (board.black_boards if side else board.white_boards) & ~(in_row | in_row >> WIDTH)
    return empty | (board.white_boards | board.black_boards) & (own_in_row | own_in_row >> WIDTH) & ~crowded


def piece_on(board: Board, square: int) -> int:
    black = (board.main_black | board.wing_black << WINGS) >> square & 1
    return piece_of(black, kind_on(board, square))
