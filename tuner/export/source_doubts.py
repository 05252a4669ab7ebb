"""Reasons to doubt that the numbers under a weight's name are that weight. A doubt is a phrase, or "" for none."""

import re
from collections.abc import Sequence
from itertools import accumulate
from operator import mul

from plytune.engines.support.errors import InputError, shorten
from plytune.engines.support.wording import counted
from plytune.tuner.export.source_definitions import Definition
from plytune.tuner.export.source_numbers import REAL_TYPE, Data, Literal, whole_range
from plytune.tuner.export.source_weights import Target, name_words, phase_in

NOT_VALUES = re.compile(r"(?:enum|index|indice|idx|count|step|min|max|low|high|lower|upper|limit|bound|range)s?")
PLAIN_CALLS = {"s", "make_score", "new", "from", "array", "vec", "tuple", "list", "static_cast", "make_pair"}


def doubt_of_layout(data: Data, target: Target, source: str) -> str:
    """Raise InputError if the numbers cannot be the target's, and return why they may be in another order."""
    if len(data.literals) != len(target.values):
        has = counted(len(data.literals), "number")
        wanted = counted(len(target.values), "value")
        raise InputError(f"it has {has}, but {target.name} has {wanted}")
    if len(target.values) == 1:
        return ""
    is_paired = len(target.phases) == 2
    wanted_shape = (*target.shape, 2) if is_paired else target.shape
    if data.shape is None:
        raise InputError("its rows differ in length, or hold more than numbers")
    ours = set(accumulate(wanted_shape, mul))
    theirs = set(accumulate(data.shape, mul))
    if not (ours <= theirs or theirs <= ours):
        raise InputError(f"it is {_by(data.shape)}, but {target.name} is {_by(wanted_shape)}")
    if not is_paired or all(phase_in(literal.label) is not None for literal in data.literals):
        return ""
    if any(_takes_late_first(call, source) for call in data.calls):
        raise InputError("its pairs have the late value first. Name each phase by itself, with _early and _late")
    may_be_halves = len(data.shape) > 1 and data.shape[0] == 2 and not data.calls
    if data.shape[-1] != 2 or may_be_halves:
        return (
            "it is not certain which numbers are early and which late. Write pairs, as in S(0, 0), "
            "or name each phase by itself, with _early and _late"
        )
    return ""


def doubt_of_meaning(one: Definition, literals: Sequence[Literal], is_index: bool) -> str:
    """Why a name that is like a weight's may stand for something else."""
    around = name_words(f"{one.owners} {literals[0].label if len(literals) == 1 else ''}")
    for word in around:
        if NOT_VALUES.fullmatch(word):
            return f'the word "{word}" suggests that this is not the weight itself'
    if is_index and len(literals) == 1:
        return "it seems to be an index, and not a weight"
    return ""


def doubt_of_calls(one: Definition, data: Data) -> str:
    """Why the numbers may be the arguments of a computation."""
    declared_type = one.types.split()[-2:-1] if one.form == "call" else []
    calls = [*sorted(data.calls), *declared_type]
    for call in calls:
        if not _is_type(call):
            return f"its numbers are given to {shorten(call, 40)}, which may compute another value from them"
    if len(data.literals) > 1:
        return ""
    if one.form == "array":
        return "this is one element of an array"
    if data.shape is None and one.form != "row":
        return "its number is only a part of its value"
    macros = [call for call in calls if call.isupper() and len(call) > 1]
    return f"its number is given to {shorten(macros[0], 40)}, which may compute another value" if macros else ""


def doubt_of_unit(literals: Sequence[Literal], target: Target) -> str:
    if len(literals) > 1 or not target.starts:
        return ""
    old, start = literals[0].value, target.starts[0]
    if not old or not start or isinstance(start, str):
        return ""
    if {round(old / start, 6), round(start / old, 6)} & {-1, 100, 1000}:
        return f"it is {literals[0].text} and starts at {start:g}, so it seems to have another sign or unit"
    return ""


def check_phases(literals: Sequence[Literal], target: Target, owners: str) -> None:
    """Refuse an early value in a place that the source calls late, or the reverse."""
    if not target.phases:
        return
    named = [(owners, target.phases[0])] if len(target.phases) == 1 else []
    named += [(one.label, target.phases[n % len(target.phases)]) for n, one in enumerate(literals) if one.label]
    for name, phase in named:
        if phase_in(name) not in (None, phase):
            raise InputError(f"the {('early', 'late')[phase]} value of {target.name} would go to {name.strip()}")


def _takes_late_first(call: str, source: str) -> bool:
    """Whether the source declares this macro, function or type with a late value before an early one."""
    declared = re.search(rf"\b{re.escape(call)}\s*[({{]([^(){{}}]{{0,200}})[)}}]", source)
    phases = [phase_in(word) for word in name_words(declared[1])] if declared else []
    return [phase for phase in phases if phase is not None][:2] == [1, 0]


def _is_type(word: str) -> bool:
    plain = word.partition("<")[0]
    return plain[:1].isupper() or plain in PLAIN_CALLS or bool(whole_range(plain) or REAL_TYPE.search(plain))


def _by(shape: Sequence[int]) -> str:
    return " by ".join(map(str, shape))
