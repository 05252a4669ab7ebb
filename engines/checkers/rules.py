"""The rules of English checkers, on bitboards.

Squares 1-32 lie in 35 bits, with one unused bit after every two rows. So a step down the board, the way Black
moves, always adds 4 or 5 to the bit's index, and a step off the side lands on an unused bit.

A move holds its first square in bits 0-5 and its last in bits 6-11. Above them a capture lists the direction of
each hop, two bits apiece with the last hop lowest, below a leading 1.
"""

from typing import NamedTuple

from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.interface import (
    board_key,
    final_margin,
    is_calm,
    is_drawn,
    legal_moves,
    move_priority,
    play,
    reversible_plies,
)
from plytune.engines.kernels.marks import count_bits, implements, kernel, lowest_bit, recursive_kernel

BLACK, WHITE = 0, 1
DRAW_PLIES = 80  # with no capture and no man's move


class Board(NamedTuple):
    black: int
    white: int
    kings: int
    turn: int
    quiet_plies: int


def bit_index(square: int) -> int:
    return square - 1 + (square - 1) // 8


def square_number(index: int) -> int:
    return index + 1 - index // 9


def squares(*numbers: int) -> int:
    return sum(1 << bit_index(number) for number in numbers)


ALL_SQUARES = squares(*range(1, 33))
BLACK_HOME_ROW = squares(1, 2, 3, 4)
WHITE_HOME_ROW = squares(29, 30, 31, 32)
START = Board(black=squares(*range(1, 13)), white=squares(*range(21, 33)), kings=0, turn=BLACK, quiet_plies=0)


@kernel
def offset(direction: int) -> int:
    """What a step adds to a bit's index. Directions 0 and 1 go down the board, 2 and 3 up."""
    return 4 + direction if direction < 2 else -2 - direction


@kernel
def sides(board: Board) -> tuple[int, int]:
    """The pieces of the player to move, and the other's."""
    return (board.black, board.white) if board.turn == BLACK else (board.white, board.black)


@kernel
def empty_squares(board: Board) -> int:
    return ALL_SQUARES & ~(board.black | board.white)


@kernel
def movers(board: Board) -> tuple[int, int]:
    """The mover's pieces that may go down the board, and those that may go up."""
    if board.turn == BLACK:
        return board.black, board.black & board.kings
    return board.white & board.kings, board.white


@kernel
def jumpers(down: int, up: int, enemies: int, empty: int) -> int:
    """Those of the pieces that have an enemy next to them, and an empty square behind it."""
    return (down & ((empty >> 4 & enemies) >> 4 | (empty >> 5 & enemies) >> 5)) | (
        up & ((empty << 4 & enemies) << 4 | (empty << 5 & enemies) << 5)
    )


@recursive_kernel
def add_jumps(move: int, directions: int, enemies: int, empty: int, moves: list[int], end: int) -> int:
    """Append every way to finish a capture. A man has no direction left on the far row, so crowning ends its move."""
    start, at, hops = move & 63, move >> 6 & 63, move >> 12
    first = end
    for direction in range(4):
        victim, landing = at + offset(direction), at + 2 * offset(direction)
        if directions >> direction & 1 and landing >= 0 and enemies >> victim & empty >> landing & 1:
            longer = start | landing << 6 | (hops << 2 | direction) << 12
            end = add_jumps(longer, directions, enemies ^ 1 << victim, empty, moves, end)
    if end == first:
        moves[end] = move
        end += 1
    return end


@kernel
def add_steps(pieces: int, step: int, moves: list[int], end: int) -> int:
    while pieces:
        start = lowest_bit(pieces)
        moves[end] = start | (start + step) << 6
        end += 1
        pieces &= pieces - 1
    return end


@implements(legal_moves, Board)
def checkers_moves(board: Board, moves: list[int], end: int) -> int:
    enemies, empty = sides(board)[1], empty_squares(board)
    down, up = movers(board)
    capturing = jumpers(down, up, enemies, empty)
    if not capturing:
        end = add_steps(down & empty >> 4, 4, moves, end)
        end = add_steps(down & empty >> 5, 5, moves, end)
        end = add_steps(up & empty << 4, -4, moves, end)
        return add_steps(up & empty << 5, -5, moves, end)
    while capturing:
        start = lowest_bit(capturing)
        directions = (down >> start & 1) * 0b0011 | (up >> start & 1) * 0b1100
        # A king may jump round to the square it left.
        end = add_jumps(start | start << 6 | 1 << 12, directions, enemies, empty | 1 << start, moves, end)
        capturing &= capturing - 1
    return end


@kernel
def captured_by(move: int) -> int:
    captured, at, hops = 0, move >> 6 & 63, move >> 12
    while hops > 1:
        captured |= 1 << at - offset(hops & 3)
        at -= 2 * offset(hops & 3)
        hops >>= 2
    return captured


@implements(play, Board)
def checkers_play(board: Board, move: int) -> Board:
    start, target, captured = 1 << (move & 63), 1 << (move >> 6 & 63), captured_by(move)
    is_king = board.kings & start
    # A man can only reach the home row that is not its own.
    kings = board.kings & ~(start | captured) | (target if is_king else target & (BLACK_HOME_ROW | WHITE_HOME_ROW))
    quiet_plies = board.quiet_plies + 1 if is_king and not captured else 0
    if board.turn == BLACK:
        return Board(board.black ^ start ^ target, board.white ^ captured, kings, 1 - board.turn, quiet_plies)
    return Board(board.black ^ captured, board.white ^ start ^ target, kings, 1 - board.turn, quiet_plies)


@implements(final_margin, Board)
def checkers_final_margin(board: Board) -> int:
    return -1  # a side with no move loses


@implements(board_key, Board)
def checkers_key(board: Board) -> int:
    return combine(board.black | (board.kings & 0xFFFFFFF) << 35, board.white | board.kings >> 28 << 35)


@implements(is_calm, Board)
def checkers_is_calm(board: Board) -> bool:
    empty = empty_squares(board)
    down, up = movers(board)
    can_step = down & (empty >> 4 | empty >> 5) | up & (empty << 4 | empty << 5)
    return can_step != 0 and jumpers(down, up, sides(board)[1], empty) == 0


@implements(move_priority, Board)
def checkers_move_priority(board: Board, move: int) -> int:
    """Larger captures come first, and a king counts for more than a man."""
    captured = captured_by(move)
    return 2 * count_bits(captured) + count_bits(captured & board.kings)


@implements(reversible_plies, Board)
def checkers_reversible_plies(board: Board) -> int:
    return board.quiet_plies


@implements(is_drawn, Board)
def checkers_is_drawn(board: Board) -> bool:
    return board.quiet_plies >= DRAW_PLIES
