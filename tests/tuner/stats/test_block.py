"""The result as a block to paste into a commit."""

import pytest

from plytune.engines.support.errors import InputError
from plytune.tuner.stats.block import Block, PairStatistics
from plytune.tuner.stats.score import Score
from plytune.tuner.stats.sprt import Sprt

PUBLIC_TEST = [559, 3841, 7174, 3978, 642]  # of OpenBench


def lines_of(pentanomial, test=None, **score):
    text = Block(Score(pentanomial, {}, 0, **score), test).text()
    return dict(map(str.strip, line.split("|")) for line in text.splitlines())


def test_the_block_of_a_public_openbench_test():
    sides = [{"wins": 5000, "losses": 3000, "draws": 8194}, {"wins": 3303, "losses": 5000, "draws": 7891}]
    block = Block(Score(PUBLIC_TEST, {}, 0), Sprt(0, 3), sides, "8.0+0.08s Threads=1 Hash=16MB")
    assert block.text().splitlines() == [
        "Elo   | 3.25 +- 2.36 (95%)",
        "nElo  | 5.21 +- 3.78 (95%)",
        "SPRT  | 8.0+0.08s Threads=1 Hash=16MB",
        "LLR   | 2.98 (-2.94, 2.94) [0.00, 3.00]",
        "Games | N: 32388 W: 8303 L: 8000 D: 16085",
        "Penta | [559, 3841, 7174, 3978, 642]",
    ]


def test_what_is_not_known_is_left_out():
    lines = lines_of(PUBLIC_TEST)
    assert list(lines) == ["Elo", "nElo", "Games", "Penta"]
    assert lines["Games"] == "N: 32388"
    assert PairStatistics.of_counts(PUBLIC_TEST, None).table()["wins"] is None


def test_bounds_in_logistic_elo_say_so():
    assert lines_of(PUBLIC_TEST, Sprt(0, 3, "logistic"))["LLR"].endswith("[0.00, 3.00] logistic")


def test_a_lopsided_interval_is_spelled_out():
    found = Score([0, 0, 0, 3, 40], {}, 0).estimate
    assert lines_of([0, 0, 0, 3, 40])["Elo"].endswith(f"[{found.elo_low:.2f}, {found.elo_high:.2f}]")


def test_pairs_that_share_openings_count_for_less():
    repeated = lines_of([4 * count for count in PUBLIC_TEST], Sprt(0, 3), design_effect=4)
    assert repeated["Elo"] == "3.25 +- 2.36 (95%)"
    assert repeated["LLR"].startswith("2.98 ")
    assert repeated["Penta"].endswith("worth 16,194 independent pairs")


@pytest.mark.parametrize("counts", [[0, 0, 0, 0, 0], [5, -1, 3, 0, 0], [10**13, 1, 1, 1, 1]])
def test_impossible_counts_are_refused(counts):
    with pytest.raises(InputError, match=r"counts? of pairs"):
        PairStatistics.of_counts(counts, None).text()
