"""Deciding which numbers of a source are the weights. Whatever is not certain is refused, with its line.

A plain definition of a weight's name is certain. Where there is a doubt, the numbers must be the weight's start
values, now or in a copy of the source that an earlier export kept.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from plytune.engines.support.errors import InputError, error_prefix, shorten
from plytune.engines.support.wording import counted
from plytune.tuner.export.source_code import Part, leaves, marked_parts
from plytune.tuner.export.source_definitions import Definition, definitions
from plytune.tuner.export.source_doubts import (
    check_phases,
    doubt_of_calls,
    doubt_of_layout,
    doubt_of_meaning,
    doubt_of_unit,
)
from plytune.tuner.export.source_numbers import Data, Literal, has_literal, read_data
from plytune.tuner.export.source_weights import Target, Targets, name_key, phase_in, phase_of

# The places of a value, its minimum and its maximum among the first three numbers of a row.
ROW_ORDERS = ((0, 1, 2), (1, 0, 2), (2, 0, 1))
SMALL_NUMBERS = range(16)  # an index or a step equals such a start value too easily by chance
VALUE_LABELS = {"value", "default", "start", "initial", "init", "val"}
LIST_NAMES = 'Name each weight before its number, or after the marker, as in "plytune begin pawn, knight"'


class Place(NamedTuple):
    """The literals that take a target's values."""

    target: Target
    literals: Sequence[Literal]
    types: Sequence[str]  # for each literal


@dataclass
class PlaceFinder:
    source: str
    language: str
    targets: Targets
    copies: Callable[[], Iterable[str]]  # gives the texts that earlier exports kept

    def places(self) -> list[Place]:
        parts = marked_parts(self.source, self.language)
        places: list[Place] = []
        branches: list[int] = []  # the lines of #else and #elif
        for part in parts:
            found = definitions(part.nodes, self.language)
            every = [one for outer, inner in found for one in (outer, *inner)]
            branches += [one.line for one in every if one.name in ("#else", "#elif")]
            outers = [outer for outer, _ in found]
            if part.listed:
                places += self.in_order(part, outers, every)
            else:
                places += self.by_name(every) or self.by_starts(part, outers, every)
        _refuse_repeats(places, branches)
        self.refuse_unplaced([part for part in parts if not part.listed], places)
        return places

    def by_name(self, every: Sequence[Definition]) -> list[Place]:
        targets = [(one, self.target_of(one)) for one in every]
        named = [(one, target) for one, target in targets if target]
        numbered = _numbered_names([one for one, _ in named])
        places = []
        for one, target in named:
            with error_prefix(f"line {one.line}: {shorten(one.name, 60)}: "):
                places.append(self.named_place(one, target, one.name in numbered))
        return places

    def target_of(self, one: Definition) -> Target | None:
        if one.value is not None and not has_literal(one.value):
            return None
        target = self.targets.named(one.name)
        phase = phase_in(one.owners)
        if target and len(target.phases) == 2 and phase is not None:  # as in MG = {"doubled": -10}
            return phase_of(target, phase)
        return target

    def named_place(self, one: Definition, target: Target, is_numbered: bool) -> Place:
        if one.value is None:
            raise InputError("it is changed here by code, and only a plain definition is replaced")
        data = read_data(one.value)
        if len(target.values) == 1 and len(data.literals) > 1 and one.form != "array":
            literals, doubt = self.value_in_row(one, data, target)
        else:
            literals = data.literals
            doubt = doubt_of_layout(data, target, self.source) or doubt_of_calls(one, data)
        check_phases(literals, target, one.owners)
        is_index = is_numbered or (one.form != "element" and one.name in self.subscripts)
        other_meaning = doubt_of_meaning(one, literals, is_index)
        if other_meaning and target.starts and all(start in SMALL_NUMBERS for start in target.starts):
            raise InputError(f"{other_meaning}. {_why_unsettled(target)}")
        doubt = doubt or other_meaning or doubt_of_unit(literals, target)
        indexes = [data.literals.index(literal) for literal in literals] if literals is not data.literals else None
        if doubt and not self.had_starts(one.name, data.literals, indexes, target.starts):
            raise InputError(f"{doubt}. {_why_unsettled(target)}")
        return Place(target, literals, [_types(one, data)] * len(literals))

    def value_in_row(self, one: Definition, data: Data, target: Target) -> tuple[list[Literal], str]:
        """The one number that is the value, where a range or a step stands beside it, and any doubt about that."""
        labelled = [literal for literal in data.literals if name_key(literal.label) in VALUE_LABELS]
        if len(labelled) == 1:
            return labelled, ""
        row = [literal for literal in data.literals if not literal.is_truth]
        numbers = [literal.value for literal in row]
        has_range = len(row) >= 3 and not any(literal.label for literal in row)
        orders = [
            (value, low, high)
            for value, low, high in (ROW_ORDERS if has_range else ())
            if numbers[low] <= numbers[value] <= numbers[high] and numbers[low] < numbers[high]
        ]
        if len(orders) > 1:  # the value lies at an end of its range
            orders = list(self.orders_of_other_rows(one).intersection(orders))
        if len(orders) != 1:
            raise InputError(
                f"it has {len(data.literals):,} numbers, but the weight has one value, and it is not certain which "
                "number that is. Give the weight a constant of its own"
            )
        value, low, high = orders[0]
        new = target.values[0]
        if not isinstance(new, str) and not numbers[low] <= new <= numbers[high]:
            raise InputError(f"its new value {new:g} lies outside its range, {row[low].text} to {row[high].text}")
        is_usual = one.form == "row" and value == 0
        return [row[value]], "" if is_usual else f"{row[value].text} may be its value, or else a step or a limit"

    def orders_of_other_rows(self, one: Definition) -> set[tuple[int, int, int]]:
        """The orders that fit every row of the same macro or list, now and in the earlier copies."""
        orders = set(ROW_ORDERS)
        for other, numbers in [*self.current, *self.earlier]:
            if (other.form, other.owners) == (one.form, one.owners) and len(numbers) >= 3:
                orders = {order for order in orders if numbers[order[1]] <= numbers[order[0]] <= numbers[order[2]]}
        return orders

    def by_starts(self, part: Part, outers: Sequence[Definition], every: Sequence[Definition]) -> list[Place]:
        """The places in a part without any names, where only start values that all differ show the order."""
        with suppress(InputError):
            places = self.in_order(part, outers, every)
            literals = [literal for place in places for literal in place.literals]
            starts = [start for place in places for start in place.target.starts or ()]
            if len(set(starts)) == len(literals) and self.had_starts("", literals, None, starts):
                return places
        self.refuse_unplaced([part], [])
        raise InputError(f"line {part.line}: no number in the marked part has a weight's name. {LIST_NAMES}")

    def in_order(self, part: Part, outers: Sequence[Definition], every: Sequence[Definition]) -> list[Place]:
        """The places in a part that has just the values that its marker lists, or else those of all the weights."""
        with error_prefix(f"line {part.line}: "):
            wanted = self.targets.listed(part.listed) if part.listed else self.targets.exported
        pieces = []
        for one in outers:
            with error_prefix(f"line {one.line}: "):
                if one.value is None:
                    raise InputError(f"{shorten(one.name, 60)} is changed here by code")
                data = read_data(one.value)
                doubt = doubt_of_calls(one, data) if data.calls else ""
                if doubt:
                    raise InputError(doubt)
                pieces.append((one, data))
        slots = [(literal, one, data) for one, data in pieces for literal in data.literals]
        count = sum(len(target.values) for target in wanted)
        if len(slots) != count:
            slots = [slot for slot in slots if not slot[0].is_truth]
        if len(slots) != count:
            raise InputError(
                f"line {part.line}: the marked part has {counted(len(slots), 'number')}, but the weights for it have "
                f"{counted(count, 'value')}. {LIST_NAMES}"
            )
        places, done = [], 0
        for target in wanted:
            own = slots[done : done + len(target.values)]
            with error_prefix(f"line {own[0][0].line}: "):
                places += self.listed_places(target, own)
            done += len(own)
        self.refuse_other_names(every, places)
        return places

    def listed_places(self, target: Target, slots: Sequence[tuple[Literal, Definition, Data]]) -> list[Place]:
        literals = [literal for literal, _, _ in slots]
        owners = {id(one): (one, data) for _, one, data in slots}
        half = len(slots) // 2
        if len(target.phases) == 2:
            phase_by_owner = {key: phase_in(one.name) for key, (one, _) in owners.items()}
            phases = [phase_by_owner[id(one)] for _, one, _ in slots]
            if phases in ([0] * half + [1] * half, [1] * half + [0] * half):  # an array for each phase
                first, second = phase_of(target, 0), phase_of(target, 1)
                if phases[0] == 1:
                    first, second = second, first
                return self.listed_places(first, slots[:half]) + self.listed_places(second, slots[half:])
        for one, _ in owners.values():
            check_phases([], target, one.name)
        check_phases(literals, target, "")
        pieces = [data for _, data in owners.values()]
        if len(pieces) == 1 and len(pieces[0].literals) == len(literals):
            doubt = doubt_of_layout(pieces[0], target, self.source)
        else:  # it is spread over several values, or shares one with other targets
            are_pairs = all(data.shape and data.shape[-1] == 2 for data in pieces)
            shape = (half, 2) if len(target.phases) == 2 and are_pairs and half > 1 else (len(literals),)
            calls = {call for data in pieces for call in data.calls}
            doubt = doubt_of_layout(Data(literals, shape, calls), target, self.source)
        if doubt:
            raise InputError(f"{target.name}: {doubt}")
        types = {key: _types(one, data) for key, (one, data) in owners.items()}
        return [Place(target, literals, [types[id(one)] for _, one, _ in slots])]

    def refuse_other_names(self, every: Sequence[Definition], places: Sequence[Place]) -> None:
        """Refuse an order that puts one weight where the source names another."""
        taken = {literal.end: place.target for place in places for literal in place.literals}
        for one in every:
            named = self.target_of(one)
            if not named:
                continue
            with error_prefix(f"line {one.line}: "):
                for literal in read_data(one.value or ()).literals:
                    given = taken.get(literal.end, named)
                    if not given.members & named.members:
                        raise InputError(f"the marker's order puts {given.name} where the source has {one.name}")

    def refuse_unplaced(self, parts: Sequence[Part], places: Sequence[Place]) -> None:
        """Refuse to leave out a changed weight that the marked parts name."""
        placed = {member for place in places for member in place.target.members}
        for token in leaves([node for part in parts for node in part.nodes]):
            target = self.targets.named(token.text) if token.kind in ("word", "string") else None
            if target and not target.members & placed and target.values != target.starts:
                raise InputError(
                    f"line {token.line}: {shorten(token.text, 60)} is named, but no number here is certainly its "
                    "value. Give it a constant of its own, or move this line out of the marked part"
                )

    def had_starts(
        self,
        name: str,
        literals: Sequence[Literal],
        indexes: Sequence[int] | None,
        starts: Sequence[float | str] | None,
    ) -> bool:
        """Whether the literals at `indexes`, or all of them, are the start values or were so in an earlier copy."""
        if not starts or (indexes is None and not any(starts)):  # zeros are everywhere, and prove nothing
            return False

        def are_starts(numbers: Sequence[float]) -> bool:
            if len(numbers) != len(literals):
                return False
            chosen = numbers if indexes is None else [numbers[index] for index in indexes]
            return all(old == start or old == _rounded(start) != 0 for old, start in zip(chosen, starts, strict=True))

        if are_starts([literal.value for literal in literals]):
            return True
        return any(are_starts(numbers) for one, numbers in self.earlier if one.name == name)

    @cached_property
    def subscripts(self) -> set[str]:
        return set(re.findall(r"(?<=[\w\]])\[\s*(\w+)\s*\]", self.source))

    @cached_property
    def current(self) -> list[tuple[Definition, list[float]]]:
        return list(_numbers_by_definition(self.source, self.language))

    @cached_property
    def earlier(self) -> list[tuple[Definition, list[float]]]:
        return [found for copy in self.copies() for found in _numbers_by_definition(copy, self.language)]


def _numbers_by_definition(source: str, language: str) -> Iterator[tuple[Definition, list[float]]]:
    """The plain numbers of each definition, and under no name those of each whole part."""
    try:
        parts = marked_parts(source, language)
    except InputError:
        return
    for part in parts:
        whole = []
        for outer, inner in definitions(part.nodes, language):
            whole += _numbers(outer)
            yield from ((one, _numbers(one)) for one in (outer, *inner) if one.name)
        yield Definition("", part.line, (), "part"), whole


def _numbers(one: Definition) -> list[float]:
    try:
        return [literal.value for literal in read_data(one.value or ()).literals]
    except InputError:
        return []


def _numbered_names(named: Sequence[Definition]) -> set[str]:
    """The defined names if their numbers count up from 0 or 1, as those of piece types do, and otherwise none."""
    numbers = [number for one in named for number in _numbers(one)[:2]]
    counts_up = len(numbers) >= 3 and numbers[0] in (0, 1) and numbers == [numbers[0] + n for n in range(len(named))]
    return {one.name for one in named} if counts_up else set()


def _rounded(start: float | str) -> float | str:
    return start if isinstance(start, str) else round(start)


def _types(one: Definition, data: Data) -> str:
    return " ".join([one.types, *(f"{call}(" for call in sorted(data.calls))])


def _why_unsettled(target: Target) -> str:
    if target.starts is None:
        return "The start value would settle it, so export the run's folder, or name its config with --game"
    return (
        "The start value does not settle it. Give the weight a plain constant, or mark just its number, "
        f'with "plytune begin {target.name}"'
    )


def _refuse_repeats(places: Sequence[Place], branches: Sequence[int]) -> None:
    """Refuse two places for one weight, unless they have the same numbers on either side of an #else."""
    by_member: dict[str, list[Place]] = {}
    for place in places:
        for member in sorted(place.target.members):
            by_member.setdefault(member, []).append(place)
    for member, own in by_member.items():
        for first, second in combinations(own, 2):
            lines = first.literals[0].line, second.literals[0].line
            are_alike = [one.value for one in first.literals] == [one.value for one in second.literals]
            if not (are_alike and any(lines[0] < branch < lines[1] for branch in branches)):
                raise InputError(
                    f"line {lines[1]}: {member} has numbers here and on line {lines[0]}. "
                    "Move the markers so that only the weight itself lies between them"
                )
