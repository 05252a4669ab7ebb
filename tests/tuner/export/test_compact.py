"""Folded and compact code must do what its source does."""

import ast
from itertools import product

import pytest

from plytune.engines.support.errors import Failure
from plytune.tuner.export.compact import compact_text, inline_numbers, strip_extras
from plytune.tuner.export.folding import fold_constants

SOURCE = '''
from operator import index
LOW, HIGH = range(-1, 1)
WIDE = HIGH + 7

def margins(state: object) -> tuple[int, int]:
    """Its docstring."""
    if not state.is_fancy:
        return 0, 0
    return 3, 4

def noted(log):
    log.append("noted")
    return 0

class Holder:
    __slots__ = ("_kept",)

    def __init__(self, first, factor=1):
        self._kept = first * factor

    @property
    def kept(self):
        return self._kept

    @kept.setter
    def kept(self, kept):
        self._kept = kept

def run(state, given):
    log, holder = [], Holder(2, factor=WIDE - LOW)
    fallback = 5
    unread = f"never {given}"
    counted = 0
    counted += 1
    ignored = noted(log)
    is_fancy = state.is_fancy

    def inner(fallback):
        return fallback if is_fancy else -fallback

    log.append(str(inner(2)))
    least, most = margins(state)
    if given and least:
        log.append("fancy")
    elif given or state.is_fancy:
        holder.kept += noted(log) + most
    squares = [index * index for index in range(3)]
    text = f"{{{holder.kept * 1000:,}}} {', '.join(log)!r} : a  b"
    return text, given or fallback, given or "", state.size or 9, squares, (given,)
'''


class State:
    def __init__(self, is_fancy):
        self.is_fancy, self.size = is_fancy, 2


@pytest.mark.parametrize(("is_fancy", "given"), list(product([False, True], [None, 0, 8])))
def test_the_result_is_the_sources(is_fancy, given):
    tree = ast.parse(SOURCE)
    strip_extras(tree)
    fold_constants(tree, {"state.is_fancy": is_fancy, "run: state.size": True})
    inline_numbers(ast.fix_missing_locations(tree))
    text, source, compact = compact_text(tree, ["run"]), {}, {}
    exec(SOURCE, source)
    exec(text, compact)
    assert compact["run"](State(is_fancy), given=given) == source["run"](State(is_fancy), given)
    assert ("'fancy'" in text) == is_fancy
    assert "never" not in text
    assert "docstring" not in text


def test_a_fact_that_is_never_read_fails_loudly():
    with pytest.raises(Failure, match=r"never reads margins: state\.size"):
        fold_constants(ast.parse(SOURCE), {"margins: state.size": 0})
