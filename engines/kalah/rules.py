"""The rules of Kalah.

A side is one integer with a byte for each pit, in sowing order from the lowest, and then a byte for its store.
So one addition sows a whole row. A move is the pit's place in the mover's row, from 0.
"""

from typing import NamedTuple

from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.interface import (
    board_key,
    final_margin,
    future_key,
    is_calm,
    legal_moves,
    margin_bounds,
    more_tactical_moves,
    move_priority,
    play,
)
from plytune.engines.kernels.marks import implements, kernel, wrapping_product

MAX_PITS = 6
MAX_SEEDS = 255  # on the whole board, so that no byte can overflow
ONE_IN_EACH = 0x01010101010101
VARIANTS = ("standard", "empty_capture")


class Pits(NamedTuple):
    own: int  # the side of the player to move
    other: int
    turn: int
    pits: int  # in a row, which is also the place of the store
    empty_capture: int  # whether a last seed is captured even opposite an empty pit


@kernel
def seeds_in(side: int, place: int) -> int:
    return side >> 8 * place & 255


@kernel
def first_places(side: int, count: int) -> int:
    return side & (1 << 8 * count) - 1


@kernel
def seeds_in_row(side: int, pits: int) -> int:
    return wrapping_product(first_places(side, pits), ONE_IN_EACH) >> 48 & 255  # the product sums the bytes


@implements(legal_moves, Pits)
def kalah_moves(board: Pits, moves: list[int], end: int) -> int:
    for pit in range(board.pits - 1, -1, -1):  # nearest the store first, which is more often best
        moves[end] = pit
        end += seeds_in(board.own, pit) > 0
    return end


@implements(play, Pits)
def kalah_play(board: Pits, pit: int) -> Pits:
    own, other, pits = board.own, board.other, board.pits
    in_hand = seeds_in(own, pit)
    own -= in_hand << 8 * pit

    # Sow along the mover's row and store, then along the other row, and round again.
    place, last = pit + 1, -1  # `last` is the mover's place that took the last seed, if any did
    while in_hand:
        sown = min(in_hand, pits + 1 - place)
        own += first_places(ONE_IN_EACH, sown) << 8 * place
        last = place + sown - 1 if sown == in_hand else -1
        passed_on = min(in_hand - sown, pits)
        other += first_places(ONE_IN_EACH, passed_on)
        in_hand -= sown + passed_on
        place = 0

    if 0 <= last < pits and seeds_in(own, last) == 1:
        opposite = pits - 1 - last
        captured = seeds_in(other, opposite)
        if captured or board.empty_capture:
            other -= captured << 8 * opposite
            own += (captured + 1 << 8 * pits) - (1 << 8 * last)

    if first_places(own, pits) == 0 or first_places(other, pits) == 0:
        own, other = swept(own, pits), swept(other, pits)
    if last == pits:
        return Pits(own, other, board.turn, pits, board.empty_capture)
    return Pits(other, own, 1 - board.turn, pits, board.empty_capture)


@kernel
def swept(side: int, pits: int) -> int:
    """The side at the end of the game, with all its seeds in its store."""
    return seeds_in(side, pits) + seeds_in_row(side, pits) << 8 * pits


@implements(final_margin, Pits)
def store_lead(board: Pits) -> int:
    return seeds_in(board.own, board.pits) - seeds_in(board.other, board.pits)


@implements(margin_bounds, Pits)
def kalah_margin_bounds(board: Pits) -> tuple[int, int]:
    in_play = seeds_in_row(board.own, board.pits) + seeds_in_row(board.other, board.pits)
    return store_lead(board) - in_play, store_lead(board) + in_play


@implements(board_key, Pits)
def kalah_key(board: Pits) -> int:
    return combine(board.own, board.other) if board.turn == 0 else combine(board.other, board.own)


@implements(future_key, Pits)
def kalah_future_key(board: Pits) -> int:
    return combine(first_places(board.own, board.pits), first_places(board.other, board.pits))


@implements(is_calm, Pits)
def kalah_is_calm(board: Pits) -> bool:
    return first_places(board.own, board.pits) != 0


@kernel
def capture_size(own: int, other: int, pits: int, pit: int) -> int:
    """The opposite seeds that sowing `pit` would capture. Pits of more than a lap never capture."""
    seeds, lap = seeds_in(own, pit), 2 * pits + 1
    went_round = pit + seeds >= lap
    last = pit + seeds - lap * went_round
    last = min(last, pits)  # all beyond the mover's row are alike
    # Written without branches: they are unpredictable, and this is most of the evaluation's work.
    captures = (seeds > 0) & (seeds <= lap) & (last < pits) & ((last == pit) | (seeds_in(own, last) == 0))
    return captures * (seeds_in(other, max(0, pits - 1 - last)) + went_round)


@implements(move_priority, Pits)
def kalah_move_priority(board: Pits, pit: int) -> int:
    """Extra turns come first, from the store outwards so that none spoils the next, then the largest capture."""
    if pit + seeds_in(board.own, pit) == board.pits:
        return MAX_SEEDS + 1 + pit
    return capture_size(board.own, board.other, board.pits, pit)


@implements(more_tactical_moves, Pits)
def extra_turns_and_captures(board: Pits, moves: list[int], end: int) -> int:
    for pit in range(board.pits - 1, -1, -1):
        moves[end] = pit
        end += kalah_move_priority(board, pit) > 0
    return end


def seed_counts(position: Pits) -> list[int]:
    """The seeds in sowing order: player 1's pits and store, then player 2's."""
    sides = (position.other, position.own) if position.turn else (position.own, position.other)
    return [seeds_in(side, place) for side in sides for place in range(position.pits + 1)]
