"""Each term's meaning, and the evaluation's symmetry and linearity."""

import pytest

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.kernels.interface import evaluate
from plytune.engines.registry import make_game
from plytune.engines.tridchess.board import LETTERS, piece_on
from plytune.engines.tridchess.geometry import PINS, PLACES
from plytune.engines.tridchess.notation import level_labels
from support import random_line, random_weights

from .positions import compose

GAME = make_game("tridchess")
KINGS = "Kd0KL1 kd9KL6 "
FORWARD_BOARD = "QL3w QL6b KL1w KL6b"

# For each term, a position in which White leads in it, and by how much.
LEADS = {
    "pawn": (compose(KINGS + "Ub2W Pa4W Pa4N pc6B"), 2),
    "rook": (compose(KINGS + "Rz0QL1"), 1),
    "knight": (compose(KINGS + "Nb3N"), 1),
    "bishop": (compose(KINGS + "Bb1W Bc1W"), 2),
    "queen": (compose(KINGS + "Qa0QL1"), 1),
    "attack_board": (compose(KINGS + "Nz8QL6"), 2),
    "development": (compose(KINGS + "Nb3N Bb3W Qb1W Rz0QL1 nb6B"), 2),
    "board_placement": (compose(KINGS, boards=FORWARD_BOARD), 1),
    "riders": (compose(KINGS + "Pz3QL3 Na2QL3", boards=FORWARD_BOARD), 2),
    "middle_material": (compose(KINGS + "Qa3N Rb4N Pc4N Bb3W nc6N"), 12),
    "centre": (compose(KINGS + "Pb4W Nc5N Pa4W"), 2),
    "knight_mobility": (compose(KINGS + "Nb1W pb4W"), 2),
    "bishop_mobility": (compose(KINGS + "Bb1W"), 4),
    "rook_mobility": (compose(KINGS + "Rb1W Pb3W"), 7),
    "queen_mobility": (compose(KINGS + "Qb1W Pb3W"), 11),
    "threats": (compose(KINGS + "Pb3W nc4N"), 1),
    "king_attack": (compose(KINGS + "Rc1W"), 1),
    "king_shelter": (compose(KINGS + "Ud1KL1 Ue1KL1 qa9QL6 rz9QL6 rb8B na8B nb7B bc8B bc7B"), 2),
    "king_activity": (compose("Kb4N kd9KL6"), 5),
    "pawn_advance": (compose(KINGS + "Pb6N pb6B"), 3),
    "passed_pawn": (compose(KINGS + "Pa5N Pd4N pd6B"), 3),
    "pawn_support": (compose(KINGS + "Pb3W Pc4N"), 1),
    "trade": (compose(KINGS + "Rz0QL1"), 5),
    "king_hunt": (compose("Kc7B Ra1W ke9KL6"), 22),
    "tempo": (compose(KINGS), 1),
}


def value(position, weights):
    return evaluate(position, GAME.evaluation.scaled(weights).row()) / SCALE


def mirrored(position):
    """The position turned over, with the colours swapped."""
    opposite = {"W": "B", "N": "N", "B": "W"} | {pin: f"{pin[:2]}{7 - int(pin[2])}" for pin in PINS}
    pieces = [
        f"{LETTERS[piece_on(position, square)].swapcase()}{file}{9 - rank}{opposite[level]}"
        for square, (file, rank, level) in PLACES.items()
        if piece_on(position, square)
    ]
    boards = {opposite[pin]: "wb"[label[3] == "w"] for pin, label in level_labels(position).items() if pin in PINS}
    labels = " ".join(pin + boards[pin] for pin in PINS if pin in boards)
    return compose(" ".join(pieces), boards=labels, rest=f"{'bw'[position.turn]} - - 0 20")


@pytest.mark.parametrize("term", [term.name for term in GAME.evaluation.terms[:-1]])
def test_each_term_counts_for_the_side_that_has_it(term):
    position, lead = LEADS[term]
    assert value(position, {term: 1}) == lead
    assert value(mirrored(position), {term: 1}) == -lead


@pytest.mark.parametrize("seed", range(4))
def test_swapping_the_colours_negates_the_value(seed):
    weights = random_weights(GAME, seed)
    for position in random_line(GAME, seed, plies=300)[::3]:
        assert value(mirrored(position), weights) == -value(position, weights)


def test_the_value_is_the_sum_of_its_terms_at_any_scale():
    weights = random_weights(GAME, 1)
    for position in random_line(GAME, 1, plies=300)[::15]:
        in_pawns = sum(value(position, {name: weight / 100}) for name, weight in weights.items())
        assert in_pawns == pytest.approx(value(position, weights) / 100, abs=0.01)
