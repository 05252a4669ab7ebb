"""A short, seeded version of `make fuzz`."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fuzzing.targets import TARGETS


@st.composite
def mutants(draw, samples):
    """A sample in which a few stretches are replaced: by parts of another sample, by syntax or by anything."""
    text, other = draw(st.sampled_from(samples)), draw(st.sampled_from(samples))
    parts = st.integers(0, len(other)).map(lambda begin: other[begin : begin + 1 + begin % 12])
    patches = parts | st.text('0123456789 \n\t-x.,:;/"[]{}()K', max_size=3) | st.text(max_size=3)
    for place, length, patch in draw(
        st.lists(st.tuples(st.integers(0, len(text)), st.integers(0, 3), patches), max_size=3)
    ):
        text = text[:place] + patch + text[place + length :]
    return text


@pytest.mark.parametrize("name", TARGETS)
@settings(max_examples=200, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_mutated_text_gives_a_clean_error_or_a_right_result(name, data):
    TARGETS[name].check(data.draw(mutants(TARGETS[name].samples)))
