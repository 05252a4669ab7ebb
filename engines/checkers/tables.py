"""The tables of checkers. The board is turned so that the player to move goes down it, as Black does.

Squares count from 0, as the player to move sees the board. The phase is 256 * pieces / 24. The indexes are:

- `regions`: the region's row and column, each two squares from the next; then its eight dark squares as the digits of
  a number in base 3, lowest square first: 1 for the mover's man, 2 for the other's, and 0 otherwise.
- `king_squares`: for each king, 0 if it is the mover's and 1 if not; then its square.
- `material`: the mover's men, the other's men, the mover's kings and the other's. Kings are capped at 5.
- `king_pairs`: with at most 12 pieces, for each king and each enemy piece: 0, 1 or 2 if the king's side has fewer, as
  many or more pieces; 1 if the enemy piece is a king; then the two squares. The other player's kings see the board
  from their own side, and are subtracted.
"""

from plytune.engines.checkers.evaluation import ALL_PIECES
from plytune.engines.checkers.rules import BLACK, Board, square_number
from plytune.engines.evaluation.tables import Table, first_entries
from plytune.engines.kernels.interface import EARLIEST, phase, table_entries
from plytune.engines.kernels.marks import count_bits, implements, kernel, lookup, lowest_bit

SQUARES, MOST_MEN, MOST_KINGS = 32, 12, 5
ENDING_PIECES = 12
HALF_PATTERNS = 3**4  # of the four squares in half a region
REGION_PATTERNS = HALF_PATTERNS**2

TABLES = (
    Table("regions", (3, 3, REGION_PATTERNS), "the men in each of nine overlapping regions of 4 by 4", phases=2),
    Table("king_squares", (2, SQUARES), "the squares of the mover's kings, and of the other's", phases=2),
    Table(
        "material",
        (MOST_MEN + 1, MOST_MEN + 1, MOST_KINGS + 1, MOST_KINGS + 1),
        "the mover's men and the other's, then their kings, all counted together",
        phases=2,
    ),
    Table(
        "king_pairs",
        (3, 2, SQUARES, SQUARES),
        "in endings, each king with each enemy piece: the lead in pieces, the enemy's kind, and the two squares",
        phases=2,
    ),
)
REGIONS, KING_SQUARES, MATERIAL, KING_PAIRS, _ = first_entries(TABLES)

BAND_BITS = 9  # from one pair of rows to the next
HALF_REGION, HALF_SQUARES = 0b110011, (0, 1, 4, 5)  # two squares in each of two rows
in_base_three = lookup(sum(3**digit for digit, bit in enumerate(HALF_SQUARES) if bits >> bit & 1) for bits in range(64))
reversed_band = lookup(int(f"{bits:08b}"[::-1], 2) for bits in range(256))
square_index = lookup(square_number(bit) - 1 for bit in range(4 * BAND_BITS))


@kernel
def turned(pieces: int) -> int:
    """The pieces as seen from the other side of the board."""
    result = 0
    for band in range(4):
        result = result << BAND_BITS | reversed_band(pieces >> BAND_BITS * band & 255)
    return result


@kernel
def half_pattern(own: int, other: int, shift: int) -> int:
    return in_base_three(own >> shift & HALF_REGION) + 2 * in_base_three(other >> shift & HALF_REGION)


@kernel
def add_regions(own_men: int, other_men: int, entries: list[int]) -> int:
    for column in range(3):
        upper = half_pattern(own_men, other_men, column)
        for row in range(3):
            lower = half_pattern(own_men, other_men, BAND_BITS * (row + 1) + column)
            region = 3 * row + column
            entries[region] = REGIONS + region * REGION_PATTERNS + upper + HALF_PATTERNS * lower
            upper = lower
    return 9


@kernel
def add_squares(first: int, pieces: int, sign: int, entries: list[int], end: int) -> int:
    """Append an entry for each piece, counted from `first`. A `sign` of -1 marks them as subtracted."""
    while pieces:
        entries[end] = first + square_index(lowest_bit(pieces)) ^ sign
        end += 1
        pieces &= pieces - 1
    return end


@kernel
def add_king_pairs(own: int, other: int, kings: int, sign: int, entries: list[int], end: int) -> int:
    surplus = count_bits(own) - count_bits(other)
    first = KING_PAIRS + (1 + (surplus > 0) - (surplus < 0)) * 2 * SQUARES * SQUARES
    own_kings = own & kings
    while own_kings:
        with_men = first + square_index(lowest_bit(own_kings)) * SQUARES
        end = add_squares(with_men, other & ~kings, sign, entries, end)
        end = add_squares(with_men + SQUARES * SQUARES, other & kings, sign, entries, end)
        own_kings &= own_kings - 1
    return end


@implements(table_entries, Board)
def checkers_entries(board: Board, entries: list[int]) -> int:
    own, other, kings = board.black, board.white, board.kings
    if board.turn != BLACK:
        own, other, kings = turned(board.white), turned(board.black), turned(board.kings)
    end = add_regions(own & ~kings, other & ~kings, entries)

    men = min(count_bits(own & ~kings), MOST_MEN) * (MOST_MEN + 1) + min(count_bits(other & ~kings), MOST_MEN)
    crowned = min(count_bits(own & kings), MOST_KINGS) * (MOST_KINGS + 1) + min(count_bits(other & kings), MOST_KINGS)
    entries[end] = MATERIAL + men * (MOST_KINGS + 1) ** 2 + crowned
    end += 1
    if kings:
        end = add_squares(KING_SQUARES, own & kings, 0, entries, end)
        end = add_squares(KING_SQUARES + SQUARES, other & kings, 0, entries, end)
        if count_bits(own | other) <= ENDING_PIECES:  # both sides use this table, each from its own side of the board
            end = add_king_pairs(own, other, kings, 0, entries, end)
            end = add_king_pairs(turned(other), turned(own), turned(kings), -1, entries, end)
    return end


@implements(phase, Board)
def checkers_phase(board: Board) -> int:
    return EARLIEST * min(count_bits(board.black | board.white), ALL_PIECES) // ALL_PIECES
