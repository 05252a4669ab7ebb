import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plytune.engines.support.errors import InputError
from plytune.tuner.stats.elo import estimate
from plytune.tuner.stats.sprt import Sprt

pentanomials = st.lists(st.integers(0, 10**6) | st.just(0), min_size=5, max_size=5).filter(any)


def test_a_small_gain_as_fishtest_gives_it():
    counts = [310, 2380, 4420, 2530, 360]
    found = estimate(counts)
    assert (found.elo, found.elo_low, found.elo_high) == pytest.approx((4.343171, 1.377886, 7.309089), abs=1e-5)
    assert Sprt(0, 5).llr_logistic(counts) == pytest.approx(4.024995, abs=1e-5)
    assert (Sprt(0, 5).decision(counts), Sprt(0, 5).decision(counts[::-1])) == ("H1", "H0")


@settings(max_examples=100, deadline=None, derandomize=True)
@given(pentanomials, st.integers(-1000, 999), st.integers(1, 400))
def test_the_sequential_test_is_always_finite(counts, low, width):
    test = Sprt(low, min(1000, low + width), "logistic")
    assert math.isfinite(test.llr_logistic(counts))
    assert math.isfinite(test.llr_normalized(counts) or 0)


def test_bounds_are_normalized_elo_as_in_a_public_openbench_test():
    assert Sprt.parse("0,3").llr([559, 3841, 7174, 3978, 642]) == pytest.approx(2.98, abs=0.005)


def test_the_model_decides_and_is_named():
    counts = [20, 1500, 12000, 1660, 20]
    assert "LLR 3.82" in Sprt.parse("0,5").text(counts)
    assert "accept H1: +5 normalized Elo" in Sprt.parse("0,5").text(counts)
    assert "accept H0: +0 logistic Elo" in Sprt.parse("0,5", "Logistic").text(counts)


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


@pytest.mark.parametrize("text", ["0,1001", "5,5", "10,0", "nan,1", "0,inf", "5", "a,b"])
def test_impossible_bounds_are_refused(text):
    with pytest.raises(InputError):
        Sprt.parse(text)
