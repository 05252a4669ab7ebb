"""Building the endgame tables of checkers, backwards from the positions that are lost or decided by a capture."""

from collections.abc import Iterator
from itertools import combinations

from plytune.engines.checkers.endgames import MOST_PIECES, entry_number, first_entry, kind_bits
from plytune.engines.checkers.evaluation import around, below
from plytune.engines.checkers.rules import BLACK, BLACK_HOME_ROW, WHITE, WHITE_HOME_ROW, Board, bit_index, empty_squares
from plytune.engines.checkers.tables import SQUARES
from plytune.engines.game.endgames import Endgames
from plytune.engines.kernels.interface import MAX_MOVES, is_calm, legal_moves, play
from plytune.engines.kernels.marks import count_bits, kernel

UNDECIDED = -1  # in place of the plies until the game ends. A position that stays undecided is a draw


@kernel
def plies_of(endgames: list[int], entry: int) -> int:
    return int(endgames[2 * entry]) - 1


@kernel
def placed(occupied: int, kinds: int) -> Board:
    """The position of an entry, with Black to move."""
    bits = kind_bits(count_bits(occupied))
    white = kings = 0
    left = occupied
    while left:
        square = left & -left
        kind = kinds & (1 << bits) - 1
        white |= square if kind & 1 else 0
        kings |= 0 if kind & 2 else square
        left ^= square
        kinds >>= bits
    return Board(occupied ^ white, white, kings, BLACK, 0)


@kernel
def from_successors(board: Board, endgames: list[int], moves: list[int]) -> tuple[int, int]:
    """The plies until the game ends and those that the draw rule must allow, as far as the successors are decided."""
    win, loss = (UNDECIDED, 0), (0, 0)
    can_hold = False
    for index in range(legal_moves(board, moves, 0)):
        child = play(board, moves[index])
        entry = entry_number(child)
        plies = plies_of(endgames, entry) + 1
        quiet = 1 + (int(endgames[2 * entry + 1]) if child.quiet_plies else 0)
        if plies == 0:
            can_hold = True
        elif plies & 1 == 0:
            loss = max(loss[0], plies), max(loss[1], quiet)
        elif win[0] == UNDECIDED or (plies, quiet) < win:
            win = plies, quiet
    return win if can_hold or win[0] != UNDECIDED else loss


@kernel
def decide(board: Board, plies: int, endgames: list[int], moves: list[int]) -> None:
    """Enter the position's result, if the game ends in these plies. All quicker results must have been entered."""
    entry = entry_number(board)
    if plies_of(endgames, entry) == UNDECIDED:
        found, quiet = from_successors(board, endgames, moves)
        if found == plies:
            endgames[2 * entry], endgames[2 * entry + 1] = found + 1, quiet


@kernel
def decide_predecessors(board: Board, plies: int, endgames: list[int], moves: list[int]) -> None:
    """Take back each step of White's that may have led to this position."""
    pieces, empty = board.white, empty_squares(board)
    while pieces:
        target = pieces & -pieces
        pieces ^= target
        may_be_crowned = target & BLACK_HOME_ROW and count_bits(board.black | board.white) < MOST_PIECES
        for was_king in range(2):
            if was_king:
                origins = around(target & board.kings) & empty
            else:
                origins = below(target if may_be_crowned else target & ~board.kings) & empty
            while origins:
                origin = origins & -origins
                origins ^= origin
                kings = board.kings & ~target | origin * was_king
                decide(Board(board.black, board.white ^ target ^ origin, kings, WHITE, 0), plies + 1, endgames, moves)


@kernel
def retreat(occupancies: list[int], plies: int, endgames: list[int], moves: list[int]) -> int:
    """One pass over the positions on these sets of squares. Returns how many end in `plies` or later.

    The pass for UNDECIDED enters those with no move, and those with a capture, which leads into a finished table.
    Each later pass enters the positions that end one ply later than `plies`.
    """
    count = 0
    for occupied in occupancies:
        first = entry_number(Board(occupied, 0, occupied, BLACK, 0))
        pieces = count_bits(occupied)
        for kinds in range(1 << kind_bits(pieces) * pieces):
            if plies == UNDECIDED:
                board = placed(occupied, kinds)
                is_possible = not (board.black & WHITE_HOME_ROW | board.white & BLACK_HOME_ROW) & ~board.kings
                if is_possible and not is_calm(board):
                    found, quiet = from_successors(board, endgames, moves)
                    endgames[2 * (first + kinds)], endgames[2 * (first + kinds) + 1] = found + 1, quiet
            elif plies_of(endgames, first + kinds) == plies:
                decide_predecessors(placed(occupied, kinds), plies, endgames, moves)
            count += plies_of(endgames, first + kinds) >= plies
    return count


class CheckersEndgames(Endgames):
    unit = "pieces"
    usual_size = largest_size = MOST_PIECES
    entry_bytes = 2
    file_stem = "checkers-v1"

    def entry_count(self, size: int) -> int:
        return first_entry(size + 1)

    def fill(self, endgames: list[int], size: int) -> Iterator[int]:
        from plytune.engines.kernels.compiler import compiled, native_buffer, native_copy  # only here: it loads Numba

        bits = [1 << bit_index(square + 1) for square in range(SQUARES)]
        moves = native_buffer(MAX_MOVES)
        for pieces in range(1, size + 1):
            occupancies = native_copy(map(sum, combinations(bits, pieces)))
            first = first_entry(pieces)
            count = first_entry(pieces + 1) - first
            plies = UNDECIDED
            while compiled(retreat, Board)(occupancies, plies, endgames, moves):
                plies += 1
                yield first + count * plies // (plies + 20)  # the later passes have ever less to do
        yield self.entry_count(size)
