import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.game import BuiltIn
from plytune.engines.kalah.game import Kalah
from plytune.engines.kalah.rules import VARIANTS, capture_size, seed_counts
from plytune.engines.kernels.interface import evaluate, play
from plytune.engines.registry import make_game
from plytune.engines.search.perft import perft
from plytune.engines.support.errors import InputError
from support import random_line, shared_rows

DEEP = 20_000_000  # nodes


def game_of(row):
    return BuiltIn(Kalah(int(row["pits"]), int(row["seeds"]), row["variant"])).composed()


def sow_seed_by_seed(game, counts, turn, pit):
    """The rules as a person follows them. Returns the counts, whose turn it is, and the opposite seeds captured."""
    counts, half = list(counts), game.rules.pits + 1
    store, skipped, place = turn * half + game.rules.pits, (1 - turn) * half + game.rules.pits, turn * half + pit
    in_hand, counts[place], captured = counts[place], 0, 0
    while in_hand:
        place = (place + 1) % len(counts)
        if place != skipped:
            counts[place] += 1
            in_hand -= 1
    opposite = 2 * game.rules.pits - place
    if (
        turn * half <= place < store
        and counts[place] == 1
        and (counts[opposite] or game.rules.variant == "empty_capture")
    ):
        captured = counts[opposite]
        counts[store] += captured + 1
        counts[place] = counts[opposite] = 0
    if not any(counts[: game.rules.pits]) or not any(counts[half:-1]):
        counts = [0] * game.rules.pits + [sum(counts[:half])] + [0] * game.rules.pits + [sum(counts[half:])]
    return counts, turn if place == store else 1 - turn, captured


def test_perft_from_the_start_matches_openspiel():
    assert [perft(make_game("kalah").rules.start(), depth) for depth in range(1, 9)] == [
        6,
        35,
        185,
        942,
        4690,
        23233,
        114430,
        563055,
    ]
    assert perft(make_game("kalah", {"variant": "empty_capture"}).rules.start(), 5) == 4685


@pytest.mark.parametrize("deep", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_perft_matches_the_outside_table(deep):
    rows = [row for row in shared_rows("games/kalah_perft.tsv") if (int(row["nodes"]) > DEEP) == deep]
    assert rows
    for row in rows:
        assert perft(game_of(row).rules.start(), int(row["depth"])) == int(row["nodes"]), row


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.integers(1, 6), st.integers(1, 21), st.sampled_from(VARIANTS), st.integers(0, 1000))
def test_sowing_a_row_at_once_equals_sowing_seed_by_seed(pits, seeds, variant, seed):
    game = BuiltIn(Kalah(pits, seeds, variant)).composed()
    for board in random_line(game, seed):
        for pit in game.rules.moves(board):
            child = play(board, pit)
            found = seed_counts(child), child.turn, capture_size(board.own, board.other, pits, pit)
            assert found == sow_seed_by_seed(game, seed_counts(board), board.turn, pit)


def test_a_position_with_an_empty_row_is_over():
    board = make_game("kalah").rules.parse_position("0 0 0 0 0 0 20 1 2 0 0 0 0 25 2")
    assert make_game("kalah").rules.moves(board) == []
    assert make_game("kalah").rules.position_text(board) == "0 0 0 0 0 0 20 0 0 0 0 0 0 28 2"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("4 4 4 0 4 4 4 0 1", "expected 15 numbers for 6 pits"),
        ("4 4 4 4 4 -4 0 4 4 4 4 4 4 0 1", "'-4' is not a count"),
        ("4 4 4 4 4 4 0 4 4 4 4 4 4 0 0", "must be 1 or 2"),
        ("4 4 4 4 4 250 0 4 4 4 4 4 4 0 1", "it has 294 seeds"),
    ],
)
def test_a_bad_position_is_refused_with_the_reason(text, reason):
    with pytest.raises(InputError, match=reason):
        make_game("kalah").rules.parse_position(text)


@pytest.mark.parametrize(
    ("term", "count"),
    [
        *[("store", 4), ("pit_1", 1 - 3), ("pit_6", 1 - 0), ("hoard", 4 - 2), ("empty_pits", 3 - 3), ("tempo", 1)],
        *[("extra_turns", 2), ("extra_turns_waiting", 0), ("capture", 9), ("capture_waiting", -2)],
        ("row_late", (4 - 14) * 16 / 34),
    ],
)
def test_each_term_counts_what_it_says(term, count):
    game = make_game("kalah")
    weights = game.evaluation.scaled({term: 34})
    assert evaluate(game.rules.parse_position("1 0 0 0 2 1 10  0 0 2 0 9 3 6  1"), weights.row()) == round(
        34 * count * SCALE
    )
    assert evaluate(game.rules.parse_position("0 0 2 0 9 3 6  1 0 0 0 2 1 10  2"), weights.row()) == -round(
        34 * count * SCALE
    )
