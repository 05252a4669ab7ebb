from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from plytune.engines.support.errors import InputError
from plytune.tuner.stats.elo import elo_of, estimate, normal_estimate
from plytune.tuner.stats.sprt import Sprt
from support import shared_rows

pentanomials = st.lists(st.integers(0, 10**6) | st.just(0), min_size=5, max_size=5).filter(any)


def test_every_figure_matches_fishtest():
    rows = shared_rows("statistics_vectors.tsv")
    assert rows
    for row in rows:
        counts, test = [int(row[f"n{cell}"]) for cell in range(5)], Sprt(float(row["elo0"]), float(row["elo1"]))
        found = asdict(estimate(counts) if sum(counts) >= 200 else normal_estimate(counts))
        found |= {"llr_logistic": test.llr_logistic(counts), "llr_normalized": test.llr_normalized(counts)}
        assert found == pytest.approx({key: float(row[key]) for key in found}, abs=1e-4, rel=1e-6), row["case"]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(pentanomials)
def test_swapping_the_players_mirrors_the_estimate(counts):
    found, mirrored = estimate(counts), estimate(counts[::-1])
    assert found.elo_low <= found.elo <= found.elo_high
    assert (found.elo, found.elo_low) == pytest.approx((-mirrored.elo, -mirrored.elo_high), abs=1e-6)


@pytest.mark.parametrize(("won", "pairs"), [(0, 2), (2, 2), (3, 10), (29, 30), (10, 200)])
def test_pairs_that_are_all_won_or_lost_get_clopper_and_pearsons_interval(won, pairs):
    found, exact = estimate([pairs - won, 0, 0, 0, won]), binomtest(won, pairs).proportion_ci()
    assert (found.elo_low, found.elo_high) == pytest.approx((elo_of(exact.low), elo_of(exact.high)))


@pytest.mark.parametrize("counts", [[0, 0, 0, 1, 1], [0, 0, 5, 0, 0], [0, 0, 0, 0, 3]])
def test_a_few_pairs_prove_nothing_by_any_figure(counts):
    found = estimate(counts)
    assert found.elo_low < -100
    assert found.nelo < found.nelo_95
    assert found.los < 0.975


def test_no_pairs_have_no_estimate():
    with pytest.raises(InputError, match="no data"):
        estimate([0, 0, 0, 0, 0])
