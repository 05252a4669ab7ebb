"""The evaluation of Kalah: the mover's terms minus the other player's."""

from plytune.engines.evaluation.terms import NOISE, Term
from plytune.engines.kalah.rules import MAX_PITS, Pits, capture_size, seeds_in, seeds_in_row, store_lead
from plytune.engines.kernels.interface import evaluate
from plytune.engines.kernels.marks import implements, kernel

TERMS = (
    Term("store", 100, 50, 200, 5, "seeds in the store"),
    *(
        Term(f"pit_{n}", 0, -80, 120, 6, f"seeds in the pit {n} from the store; nothing if the row is shorter")
        for n in range(1, MAX_PITS + 1)
    ),
    Term("row_late", 0, -60, 150, 10, "seeds in the row, growing as the stores fill"),
    Term("hoard", 0, -60, 160, 6, "seeds in pits whose sowing stays on the player's own side"),
    Term("empty_pits", 0, -150, 100, 8, "empty pits"),
    Term("tempo", 0, -200, 300, 16, "having the move"),
    Term("extra_turns", 0, -60, 250, 14, "the mover's pits whose last seed would reach the store"),
    Term("extra_turns_waiting", 0, -160, 200, 12, "the same for the player who waits"),
    Term("capture", 0, -40, 260, 10, "opposite seeds in the mover's largest capture on offer"),
    Term("capture_waiting", 0, -40, 120, 6, "the same for the player who waits"),
    NOISE,
)
STORE, PIT_1 = 0, 1
ROW_LATE, HOARD, EMPTY_PITS, TEMPO, EXTRA_TURNS, EXTRA_TURNS_WAITING, CAPTURE, CAPTURE_WAITING = range(
    PIT_1 + MAX_PITS, len(TERMS) - 1
)


@kernel
def row_value(own: int, other: int, pits: int, weights: list[int], extra_turn_weight: int, capture_weight: int) -> int:
    value = hoard = empty_pits = extra_turns = capture = 0
    for pit in range(pits):
        seeds, to_store = seeds_in(own, pit), pits - pit
        value += weights[PIT_1 + to_store - 1] * seeds
        hoard += seeds if seeds <= to_store else 0
        empty_pits += seeds == 0
        extra_turns += seeds == to_store
    if capture_weight:  # skipped if possible, since it takes half of the time
        for pit in range(pits):
            capture = max(capture, capture_size(own, other, pits, pit))
    value += weights[HOARD] * hoard + weights[EMPTY_PITS] * empty_pits
    return value + extra_turn_weight * extra_turns + capture_weight * capture


@implements(evaluate, Pits)
def kalah_evaluate(board: Pits, weights: list[int]) -> int:
    own, other, pits = board.own, board.other, board.pits
    value = weights[STORE] * store_lead(board) + weights[TEMPO]
    value += row_value(own, other, pits, weights, weights[EXTRA_TURNS], weights[CAPTURE])
    value -= row_value(other, own, pits, weights, weights[EXTRA_TURNS_WAITING], weights[CAPTURE_WAITING])

    own_row, other_row = seeds_in_row(own, pits), seeds_in_row(other, pits)
    stored = seeds_in(own, pits) + seeds_in(other, pits)
    value += int(weights[ROW_LATE] * (own_row - other_row) * stored / (stored + own_row + other_row))
    return -value if board.turn else value
