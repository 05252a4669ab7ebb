"""Which moves are legal, and which of them the search should try first."""

from plytune.engines.kernels.interface import (
    legal_moves,
    material_gain,
    more_tactical_moves,
    move_priority,
    play,
    tactical_moves,
)
from plytune.engines.kernels.marks import highest_bit, implements, kernel, lookup, lowest_bit
from plytune.engines.tridchess.attacks import army_of, attackers, in_check, king_reach, pawn_reach, reach, shield_cells
from plytune.engines.tridchess.board import (
    BISHOP,
    EMPTY,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    UNMOVED_PAWN,
    Board,
    all_pieces,
    controlled_boards,
    existing_squares,
    kind_on,
    last_main_rank,
    last_rank,
    pieces,
    promotion_cells,
    side_pieces,
    worth,
)
from plytune.engines.tridchess.geometry import BOARD_SHAPE, cell_of, pins_ahead
from plytune.engines.tridchess.rules import (
    BOARD_MOVE,
    CASTLING,
    CASTLINGS,
    EN_PASSANT,
    ORDINARY,
    castling_rook,
    pack_move,
    uncovered_pawn,
    unpack_move,
)
from plytune.engines.tridchess.squares import (
    ALL_CELLS,
    FILES,
    HEIGHT,
    NO_SQUARE,
    WINGS,
    Squares,
    ahead,
    area,
    beside,
    cells_of,
    only,
    take_square,
    within,
    without,
)

PAWN_WEIGHT = 100
far_half = lookup((area(FILES, *range(HEIGHT // 2, HEIGHT)), area(FILES, *range(HEIGHT // 2))))
castling_move = lookup(pack_move(king, target, EMPTY, CASTLING) for king, _, target in CASTLINGS)


@kernel
def any_square(squares: Squares) -> bool:
    return squares.main | squares.wings != 0


@kernel
def add_moves(origin: int, targets: Squares, move_type: int, moves: list[int], end: int) -> int:
    while any_square(targets):
        target, targets = take_square(targets)
        moves[end] = pack_move(origin, target, EMPTY, move_type)
        end += 1
    return end


@kernel
def add_promotions(origin: int, target: int, move_type: int, moves: list[int], end: int) -> int:
    for kind in range(BISHOP, KNIGHT + 1):
        moves[end] = pack_move(origin, target, kind, move_type)
        end += 1
    return end


@kernel
def drop_illegal(board: Board, moves: list[int], first: int, end: int) -> int:
    """Drop the moves from `first` on that leave the king in check. It is slow, so use it only where in doubt."""
    kept = first
    for index in range(first, end):
        if not in_check(play(board, moves[index]), board.turn):
            moves[kept] = moves[index]
            kept += 1
    return kept


@kernel
def add_pawn_moves(board: Board, origin: int, occupied: int, step_cells: int, moves: list[int], end: int) -> int:
    """Append a pawn's captures, and its steps that end in `step_cells`."""
    side, cell = board.turn, 1 << cell_of(origin)
    forward = ahead(cell, side)
    if kind_on(board, origin) == UNMOVED_PAWN:
        forward |= ahead(forward & ~occupied, side)
    steps = within(without(existing_squares(board), all_pieces(board)), forward & step_cells)
    captures = within(side_pieces(board, 1 - side), pawn_reach(cell, side))
    targets = Squares(steps.main | captures.main, steps.wings | captures.wings)
    promoting = within(targets, promotion_cells(board, side))
    end = add_moves(origin, without(targets, promoting), ORDINARY, moves, end)
    while any_square(promoting):
        target, promoting = take_square(promoting)
        end = add_promotions(origin, target, ORDINARY, moves, end)
    return end


@kernel
def add_en_passant(board: Board, moves: list[int], end: int) -> int:
    victim = 1 << cell_of(board.double_stepped)
    pawns = within(pieces(board, board.turn, PAWN), beside(victim))
    while any_square(pawns):
        origin, pawns = take_square(pawns)
        end = add_moves(origin, within(existing_squares(board), ahead(victim, board.turn)), EN_PASSANT, moves, end)
    return end


@kernel
def add_piece_moves(board: Board, landing: Squares, step_cells: int, moves: list[int], end: int) -> int:
    """Append the legal moves onto `landing`, except castling. Pawns make any capture, and steps into `step_cells`."""
    side = board.turn
    enemy = army_of(board, 1 - side)
    occupied = cells_of(all_pieces(board))
    king_square = take_square(pieces(board, side, KING))[0]
    king, pawns = cell_of(king_square), pieces(board, side, PAWN)
    unsafe_cells = -1 if attackers(enemy, 1 - side, king, occupied) else shield_cells(enemy, king, occupied)

    # Most pawns have nothing to do when only captures are wanted.
    active = ahead(step_cells, 1 - side) | pawn_reach(cells_of(side_pieces(board, 1 - side)), 1 - side)
    movers = without(without(side_pieces(board, side), only(king_square)), within(pawns, ~active))
    while any_square(movers):
        origin, movers = take_square(movers)
        first = end
        kind, cell = kind_on(board, origin), cell_of(origin)
        if kind >= PAWN:
            end = add_pawn_moves(board, origin, occupied, step_cells, moves, end)
        else:
            end = add_moves(origin, within(landing, reach(kind, cell, occupied)), ORDINARY, moves, end)
        if end > first and unsafe_cells >> cell & 1:
            end = drop_illegal(board, moves, first, end)

    if board.double_stepped != NO_SQUARE:
        end = drop_illegal(board, moves, end, add_en_passant(board, moves, end))

    vacated = cells_of(without(all_pieces(board), only(king_square)))
    steps = king_reach(king) & cells_of(landing)
    while steps:
        cell = highest_bit(steps)
        steps ^= 1 << cell
        if not attackers(enemy, 1 - side, cell, vacated):
            end = add_moves(king_square, within(landing, 1 << cell), ORDINARY, moves, end)
    return end


@kernel
def add_castling(board: Board, moves: list[int], end: int) -> int:
    for right in range(2 * board.turn, 2 * board.turn + 2):
        target = unpack_move(castling_move(right))[1]
        if board.castling >> right & 1 and (target == castling_rook(target) or kind_on(board, target) == EMPTY):
            moves[end] = castling_move(right)
            end += 1
    return end


@kernel
def add_board_moves(board: Board, checked: bool, moves: list[int], end: int) -> int:
    side, corners = board.turn, controlled_boards(board, board.turn)
    while corners:
        first = end
        corner = lowest_bit(corners)
        corners &= corners - 1
        passenger = all_pieces(board).wings & BOARD_SHAPE << corner
        pins = pins_ahead(2 * corner + side) | (0 if passenger else pins_ahead(2 * corner + 1 - side))
        pins &= ~(board.white_boards | board.black_boards)
        pawn_seat = (passenger & pieces(board, side, PAWN).wings) >> corner
        while pins:
            pin = lowest_bit(pins)
            pins &= pins - 1
            if pawn_seat << pin & last_rank(side):
                end = add_promotions(WINGS + corner, WINGS + pin, BOARD_MOVE, moves, end)
            else:
                moves[end] = pack_move(WINGS + corner, WINGS + pin, EMPTY, BOARD_MOVE)
                end += 1
        if checked or passenger or uncovered_pawn(board, corner)[0] != NO_SQUARE:
            end = drop_illegal(board, moves, first, end)
    return end


@implements(legal_moves, Board)
def tridchess_moves(board: Board, moves: list[int], end: int) -> int:
    checked = in_check(board, board.turn)
    landing = without(existing_squares(board), side_pieces(board, board.turn))
    end = add_piece_moves(board, landing, ALL_CELLS, moves, end)
    if board.castling and board.move_number > 1 and not checked:
        end = drop_illegal(board, moves, end, add_castling(board, moves, end))
    return add_board_moves(board, checked, moves, end)


@kernel
def is_promising(board: Board, move: int) -> bool:
    """Whether a capture or promotion may gain: it makes a queen, or gives no more than it takes, or is unanswered."""
    origin, target, promotion, move_type = unpack_move(move)
    if promotion != EMPTY or move_type == EN_PASSANT:
        return promotion == QUEEN or move_type == EN_PASSANT
    if worth(kind_on(board, target)) >= worth(kind_on(board, origin)):
        return True
    enemy = 1 - board.turn
    vacated = cells_of(without(all_pieces(board), only(origin)))
    return not attackers(army_of(board, enemy), enemy, cell_of(target), vacated)


@implements(tactical_moves, Board)
def tridchess_tactical_moves(board: Board, moves: list[int], end: int) -> int:
    enemies, last_cells = side_pieces(board, 1 - board.turn), promotion_cells(board, board.turn)
    for index in range(end, add_piece_moves(board, enemies, last_cells, moves, end)):
        if is_promising(board, moves[index]):
            moves[end] = moves[index]
            end += 1
    return end


@implements(more_tactical_moves, Board)
def promoting_board_moves(board: Board, moves: list[int], end: int) -> int:
    """Append the boards' moves that make a queen: of a pawn that rides along, or of one that is uncovered."""
    pawns, last_ranks = pieces(board, board.turn, PAWN), last_main_rank(board.turn)
    if not (pawns.main & last_ranks or pawns.wings & far_half(board.turn)):
        return end
    for index in range(end, add_board_moves(board, False, moves, end)):
        origin, _, promotion, _ = unpack_move(moves[index])
        pawn, side = uncovered_pawn(board, origin - WINGS)
        if promotion == QUEEN or (pawn != NO_SQUARE and side == board.turn):
            moves[end] = moves[index]
            end += 1
    return end


@implements(material_gain, Board)
def tridchess_material_gain(board: Board, move: int) -> int:
    _, target, promotion, move_type = unpack_move(move)
    if move_type == BOARD_MOVE:
        return PAWN_WEIGHT * worth(QUEEN)
    return PAWN_WEIGHT * (worth(PAWN if move_type == EN_PASSANT else kind_on(board, target)) + worth(promotion))


@implements(move_priority, Board)
def tridchess_move_priority(board: Board, move: int) -> int:
    """The greatest gain comes first, then the least valuable attacker. A losing capture counts as quiet."""
    origin, target, promotion, move_type = unpack_move(move)
    victim = kind_on(board, target) if move_type == ORDINARY else PAWN if move_type == EN_PASSANT else EMPTY
    if (victim == EMPTY and promotion != QUEEN) or not is_promising(board, move):
        return 0
    return 10 * (worth(victim) + worth(promotion)) - worth(kind_on(board, origin))
