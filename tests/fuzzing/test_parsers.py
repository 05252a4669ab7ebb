"""A short, seeded version of `make fuzz`."""

import random
import sys

import pytest

from fuzzing.targets import TARGETS

MUTANTS = 200
SYNTAX = '0123456789 \n\t-x.,:;/"[]{}()K'
ASCII = "".join(map(chr, range(128)))
# Unusual spaces, line ends and digits, and letters whose other case is longer or is in ASCII.
AWKWARD = "\0\r\x0c\x1c\x85\xa0\u2028\ufeff\xb2\xbd\u0663\xdf\u0130\u017f\u212a\u0301\U0001f600"
SURROGATES = range(0xD800, 0xE000)  # which no decoded text has


def any_character(chance):
    code = chance.randrange(chance.choice([0x800, 0x10000, sys.maxunicode + 1]))
    return any_character(chance) if code in SURROGATES else chr(code)


def patch(other, chance):
    """A part of another sample, some syntax, or anything."""
    begin = chance.randint(0, len(other))
    anything = chance.choice([ASCII, AWKWARD, any_character(chance)])
    return chance.choice(
        [
            other[begin : begin + chance.randint(1, 12)],
            "".join(chance.choices(SYNTAX, k=chance.randint(0, 3))),
            "".join(chance.choices(anything, k=chance.randint(0, 3))),
        ]
    )


def mutant(samples, chance):
    """A sample in which a few stretches are replaced."""
    text, other = chance.choices(samples, k=2)
    for _ in range(chance.randint(1, 3)):
        place = chance.randint(0, len(text))
        text = text[:place] + patch(other, chance) + text[place + chance.randint(0, 3) :]
    return text


@pytest.mark.parametrize("name", TARGETS)
def test_mutated_text_gives_a_clean_error_or_a_right_result(name):
    check, samples = TARGETS[name]
    chance = random.Random(1)
    for text in [*samples, *(mutant(samples, chance) for _ in range(MUTANTS))]:
        try:
            check(text)
        except Exception as error:
            error.add_note(f"With the text {text!r}")
            raise
