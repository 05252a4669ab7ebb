import math
from dataclasses import asdict, astuple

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


def test_a_small_gain_as_fishtest_gives_it():
    counts = [310, 2380, 4420, 2530, 360]
    found = estimate(counts)
    assert (found.elo, found.elo_low, found.elo_high) == pytest.approx((4.343171, 1.377886, 7.309089), abs=1e-5)
    assert Sprt(0, 5).llr_logistic(counts) == pytest.approx(4.024995, abs=1e-5)
    assert (Sprt(0, 5).decision(counts), Sprt(0, 5).decision(counts[::-1])) == ("H1", "H0")


@settings(max_examples=100, deadline=None, derandomize=True)
@given(pentanomials)
def test_swapping_the_players_mirrors_the_estimate(counts):
    found, mirrored = estimate(counts), estimate(counts[::-1])
    assert found.elo_low <= found.elo <= found.elo_high
    assert (found.elo, found.elo_low) == pytest.approx((-mirrored.elo, -mirrored.elo_high), abs=1e-6)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(pentanomials, st.integers(-1000, 999), st.integers(1, 400))
def test_the_sequential_test_is_always_finite(counts, low, width):
    test = Sprt(low, min(1000, low + width), "logistic")
    assert math.isfinite(test.llr_logistic(counts))
    assert math.isfinite(test.llr_normalized(counts) or 0)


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


def test_bounds_are_normalized_elo_as_in_a_public_openbench_test():
    assert Sprt.parse("0,3").llr([559, 3841, 7174, 3978, 642]) == pytest.approx(2.98, abs=0.005)


def test_the_model_decides_and_is_named():
    counts = [20, 1500, 12000, 1660, 20]
    assert "LLR 3.82" in Sprt.parse("0,5").text(counts)
    assert "accept H1: +5 normalized Elo" in Sprt.parse("0,5").text(counts)
    assert "accept H0: +0 logistic Elo" in Sprt.parse("0,5", "Logistic").text(counts)


def test_a_stored_test_keeps_its_model():
    assert Sprt.from_stored([0, 5]) == Sprt(0, 5, "logistic")
    assert Sprt.from_stored(astuple(Sprt(0, 5, beta=0.1))) == Sprt(0, 5, "normalized", 0.05, 0.1)


def test_the_error_rates_set_the_limits():
    assert Sprt.parse("0,5", alpha=0.05, beta=0.1).limits == pytest.approx((-2.25, 2.89), abs=0.005)
    assert Sprt.parse("0,5", alpha=0.001).decision([20, 1500, 12000, 1660, 20]) == "inconclusive"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("0,300",), "--sprt-model logistic"),
        (("0,5", "bayesian"), "normalized"),
        (("0,5", None, 0.5), "alpha"),
        (("0,5", None, None, math.nan), "beta"),
        ((None, "logistic"), "go with --sprt"),
    ],
)
def test_bad_options_of_the_test_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Sprt.parse(*arguments)


@pytest.mark.parametrize("text", ["5", "a,b", "5,0", "0,nan", "0,1e9"])
def test_bad_bounds_are_refused(text):
    with pytest.raises(InputError, match="bound"):
        Sprt.parse(text)
