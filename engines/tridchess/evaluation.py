"""The evaluation of Tri-D chess: White's terms minus Black's.

Terms about attacks and pawns work on cells, so two pieces of one kind in the same cell count once.
"""

from plytune.engines.evaluation.terms import NOISE, Term, any_weight
from plytune.engines.kernels.interface import evaluate
from plytune.engines.kernels.marks import count_bits, implements, kernel, lookup, lowest_bit
from plytune.engines.tridchess.attacks import Army, army_of, king_reach, pawn_reach, reach
from plytune.engines.tridchess.board import (
    BISHOP,
    BLACK,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    Board,
    all_pieces,
    controlled_boards,
    existing_squares,
    pieces,
    side_pieces,
    worth,
)
from plytune.engines.tridchess.geometry import PINS, level_bits
from plytune.engines.tridchess.squares import (
    CELLS,
    FILES,
    HEIGHT,
    WIDTH,
    Squares,
    ahead,
    area,
    beside,
    cells_of,
    count_squares,
    without,
)

TERMS = (
    Term("pawn", 100, 50, 200, 8, "pawns"),
    Term("rook", 500, 300, 800, 20, "rooks"),
    Term("knight", 300, 200, 600, 15, "knights"),
    Term("bishop", 300, 200, 600, 15, "bishops"),
    Term("queen", 900, 600, 1500, 30, "queens"),
    Term("attack_board", 0, -40, 80, 5, "attack boards that the side controls"),
    Term("development", 0, -40, 60, 4, "knights, bishops, rooks and queens that have left their home level"),
    Term("board_placement", 0, -40, 60, 5, "controlled boards on pins 2 to 5, beside the middle of the field"),
    Term("riders", 0, -40, 60, 5, "pieces and pawns on boards at pins 2 to 5"),
    Term("middle_material", 0, -15, 15, 1, "the material on level N, in pawns at the ordinary 1, 3, 3, 5 and 9"),
    Term("centre", 0, -30, 50, 4, "pawns, knights and bishops on files b and c, ranks 3 to 6"),
    Term("knight_mobility", 0, -10, 30, 2, "cells that knights can go to and no enemy pawn attacks"),
    Term("bishop_mobility", 0, -10, 30, 2, "the same for bishops"),
    Term("rook_mobility", 0, -10, 30, 2, "the same for rooks"),
    Term("queen_mobility", 0, -10, 20, 1, "the same for queens"),
    Term("threats", 0, -20, 80, 5, "enemy pieces attacked by a less valuable one"),
    Term("king_attack", 0, -10, 50, 3, "attacks by pieces on the enemy king's cell and those around it"),
    Term("king_shelter", 0, -30, 60, 4, "pawns next to their king, fading as the enemy's pieces leave"),
    Term("king_activity", 0, -20, 40, 3, "the king's nearness to the centre, growing as the enemy's pieces leave"),
    Term("pawn_advance", 0, -10, 30, 2, "ranks that the pawns have advanced"),
    Term("passed_pawn", 0, -10, 50, 3, "the same, for pawns with no enemy pawn ahead on their own or the next file"),
    Term("pawn_support", 0, -20, 40, 3, "pawns that a pawn defends"),
    Term("trade", 0, -20, 60, 4, "the lead in material, in pawns, growing as the other side's pieces leave"),
    Term("king_hunt", 0, -10, 40, 3, "a nearly bare enemy king's distance from the centre, and nearness to ours"),
    Term("tempo", 0, -20, 60, 4, "having the move"),
    NOISE,
)
# The index of each term's weight.
PAWN_COUNT, ROOK_COUNT, KNIGHT_COUNT, BISHOP_COUNT, QUEEN_COUNT = range(5)
ATTACK_BOARD, DEVELOPMENT, BOARD_PLACEMENT, RIDERS, MIDDLE_MATERIAL, CENTRE = range(5, 11)
KNIGHT_MOBILITY, BISHOP_MOBILITY, ROOK_MOBILITY, QUEEN_MOBILITY, THREATS, KING_ATTACK = range(11, 17)
KING_SHELTER, KING_ACTIVITY, PAWN_ADVANCE, PASSED_PAWN, PAWN_SUPPORT = range(17, 22)
TRADE, KING_HUNT, TEMPO = range(22, len(TERMS) - 1)

FULL_FORCE = 31  # what a side's knights, bishops, rooks and queen are worth at the start, in pawns
NEARLY_BARE = 5  # a king with no more piece material than this can be hunted
MIDDLE_LEVEL = level_bits("N")
MIDDLE_PINS = level_bits(*(pin for pin in PINS if pin[2] in "2345"))
CENTRE_CELLS = area("bc", 3, 4, 5, 6)
MOST_CENTRAL = 6
LONGEST_WALK = WIDTH + HEIGHT - 2

home_level = lookup((level_bits("W"), level_bits("B")))
home_pins = lookup((level_bits("QL1", "KL1"), level_bits("QL6", "KL6")))
centrality = lookup(min(cell % WIDTH, ~cell % WIDTH) + min(cell // WIDTH, ~(cell // WIDTH) % HEIGHT) for cell in CELLS)
# For each side, the cells whose distance beyond its second rank has the binary digit 1, 2 and 4.
advance_digit = lookup(
    area(FILES, *(HEIGHT - 3 - steps if side else 2 + steps for steps in range(8) if steps & digit))
    for side in (WHITE, BLACK)
    for digit in (1, 2, 4)
)


@kernel
def piece_material(board: Board, side: int, squares: Squares) -> int:
    """What the side's knights, bishops, rooks and queens on these squares are worth, in pawns."""
    force = 0
    for kind in range(BISHOP, KNIGHT + 1):
        main, wings = pieces(board, side, kind)
        force += worth(kind) * count_squares(Squares(main & squares.main, wings & squares.wings))
    return force


@kernel
def material_value(board: Board, side: int, weights: list[int]) -> int:
    return (
        weights[PAWN_COUNT] * count_squares(pieces(board, side, PAWN))
        + weights[ROOK_COUNT] * count_squares(pieces(board, side, ROOK))
        + weights[KNIGHT_COUNT] * count_squares(pieces(board, side, KNIGHT))
        + weights[BISHOP_COUNT] * count_squares(pieces(board, side, BISHOP))
        + weights[QUEEN_COUNT] * count_squares(pieces(board, side, QUEEN))
    )


@kernel
def developed_pieces(board: Board, side: int) -> int:
    """How many pieces have left home: a main level for knights and bishops, the first pins for rooks and queens."""
    developed = 0
    for kind in range(BISHOP, KNIGHT + 1):
        home = Squares(0, home_pins(side)) if kind & ROOK else Squares(home_level(side), 0)
        developed += count_squares(without(pieces(board, side, kind), home))
    return developed


@kernel
def level_value(board: Board, side: int, weights: list[int]) -> int:
    """The value of the terms that depend on levels and attack boards."""
    boards = controlled_boards(board, side)
    value = weights[ATTACK_BOARD] * count_bits(boards)
    value += weights[DEVELOPMENT] * developed_pieces(board, side)
    value += weights[BOARD_PLACEMENT] * count_bits(boards & MIDDLE_PINS)
    value += weights[RIDERS] * count_bits(side_pieces(board, side).wings & MIDDLE_PINS)
    middle_pawns = count_bits(pieces(board, side, PAWN).main & MIDDLE_LEVEL)
    return value + weights[MIDDLE_MATERIAL] * (middle_pawns + piece_material(board, side, Squares(MIDDLE_LEVEL, 0)))


@kernel
def attack_counts(kind: int, cells: int, occupied: int, open_cells: int, king_zone: int) -> tuple[int, int, int]:
    """For the pieces of a kind: their mobility, their attacks on the king's zone, and all the cells they attack."""
    mobility = pressure = attacked = 0
    while cells:
        reached = reach(kind, lowest_bit(cells), occupied)
        mobility += count_bits(reached & open_cells)
        pressure += count_bits(reached & king_zone)
        attacked |= reached
        cells &= cells - 1
    return mobility, pressure, attacked


@kernel
def activity_value(board: Board, side: int, own: Army, enemy: Army, weights: list[int]) -> int:
    occupied, by_pawns = cells_of(all_pieces(board)), pawn_reach(own.pawns, side)
    landing = cells_of(without(existing_squares(board), side_pieces(board, side)))
    open_cells = landing & ~pawn_reach(enemy.pawns, 1 - side)
    zone = (enemy.king | king_reach(lowest_bit(enemy.king))) & cells_of(existing_squares(board))
    knight_moves, knight_pressure, by_knights = attack_counts(KNIGHT, own.knights, occupied, open_cells, zone)
    bishop_moves, bishop_pressure, by_bishops = attack_counts(BISHOP, own.bishops, occupied, open_cells, zone)
    rook_moves, rook_pressure, by_rooks = attack_counts(ROOK, own.rooks, occupied, open_cells, zone)
    queen_moves, queen_pressure, _ = attack_counts(QUEEN, own.queens, occupied, open_cells, zone)
    below_rook = by_pawns | by_knights | by_bishops
    threatened = (
        (enemy.knights | enemy.bishops) & by_pawns | enemy.rooks & below_rook | enemy.queens & (below_rook | by_rooks)
    )
    return (
        weights[KNIGHT_MOBILITY] * knight_moves
        + weights[BISHOP_MOBILITY] * bishop_moves
        + weights[ROOK_MOBILITY] * rook_moves
        + weights[QUEEN_MOBILITY] * queen_moves
        + weights[THREATS] * count_bits(threatened)
        + weights[KING_ATTACK] * (knight_pressure + bishop_pressure + rook_pressure + queen_pressure)
    )


@kernel
def ranks_advanced(pawns: int, side: int) -> int:
    ones, twos, fours = advance_digit(3 * side), advance_digit(3 * side + 1), advance_digit(3 * side + 2)
    return count_bits(pawns & ones) + 2 * count_bits(pawns & twos) + 4 * count_bits(pawns & fours)


@kernel
def pawn_value(side: int, own: Army, enemy: Army, weights: list[int]) -> int:
    stopped = enemy.pawns | beside(enemy.pawns)
    for _ in range(HEIGHT - 3):
        stopped |= ahead(stopped, 1 - side)
    return (
        weights[PAWN_ADVANCE] * ranks_advanced(own.pawns, side)
        + weights[PASSED_PAWN] * ranks_advanced(own.pawns & ~ahead(stopped, 1 - side), side)
        + weights[PAWN_SUPPORT] * count_bits(own.pawns & pawn_reach(own.pawns, side))
        + weights[CENTRE] * count_bits((own.pawns | own.knights | own.bishops) & CENTRE_CELLS)
    )


@kernel
def phase_value(board: Board, side: int, own: Army, enemy: Army, weights: list[int]) -> int:
    """The value of the terms that depend on how much piece material the enemy has left."""
    king, enemy_king = lowest_bit(own.king), lowest_bit(enemy.king)
    force = piece_material(board, side, all_pieces(board))
    enemy_force = piece_material(board, 1 - side, all_pieces(board))
    lead = force - enemy_force + count_squares(pieces(board, side, PAWN)) - count_squares(pieces(board, 1 - side, PAWN))
    early = weights[KING_SHELTER] * count_bits(king_reach(king) & own.pawns)
    late = weights[KING_ACTIVITY] * centrality(king) + weights[TRADE] * max(lead, 0)
    phase = min(enemy_force, FULL_FORCE)
    value = (early * phase + late * (FULL_FORCE - phase)) // FULL_FORCE
    if enemy_force <= NEARLY_BARE and force > enemy_force:
        apart = abs(king % WIDTH - enemy_king % WIDTH) + abs(king // WIDTH - enemy_king // WIDTH)
        value += weights[KING_HUNT] * (2 * (MOST_CENTRAL - centrality(enemy_king)) + LONGEST_WALK - apart)
    return value


@implements(evaluate, Board)
def tridchess_evaluate(board: Board, weights: list[int]) -> int:
    """The weighted sum of the terms. A group of terms is skipped if all its weights are 0."""
    value = material_value(board, WHITE, weights) - material_value(board, BLACK, weights)
    # Without tempo, a search of even depth ends on the opponent's gain, so both sides feel worse and repeat moves.
    value += weights[TEMPO] if board.turn == WHITE else -weights[TEMPO]
    if any_weight(weights, ATTACK_BOARD, MIDDLE_MATERIAL):
        value += level_value(board, WHITE, weights) - level_value(board, BLACK, weights)
    if any_weight(weights, CENTRE, KING_HUNT):
        white, black = army_of(board, WHITE), army_of(board, BLACK)
        value += pawn_value(WHITE, white, black, weights) - pawn_value(BLACK, black, white, weights)
        value += phase_value(board, WHITE, white, black, weights) - phase_value(board, BLACK, black, white, weights)
        if any_weight(weights, KNIGHT_MOBILITY, KING_ATTACK):
            value += activity_value(board, WHITE, white, black, weights)
            value -= activity_value(board, BLACK, black, white, weights)
    return value
