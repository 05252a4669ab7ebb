"""The names by which a source may know the weights and tables, and the values that each name stands for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from plytune.engines.evaluation.tables import Table
from plytune.engines.evaluation.terms import NamedWeights
from plytune.engines.support.errors import InputError, unknown_name
from plytune.tuner.formats.weights_file import WeightsFile

PHASE_WORDS = (("early", "mg"), ("late", "eg"))


class Target(NamedTuple):
    """A weight, a table, one phase of a table, or the early and late weights of one term."""

    name: str
    members: frozenset[str]  # the weights and phases of tables that it covers
    values: Sequence[float | str]  # a choice that is no number is its name
    starts: Sequence[float | str] | None
    shape: tuple[int, ...] = ()  # without the phases
    phases: tuple[int, ...] = ()  # 0 for early and 1 for late. With both, they alternate in `values`


def name_key(name: str) -> str:
    """A name as it is compared: king_value, KING_VALUE and "King Value" are the same."""
    return re.sub(r"[^a-z0-9\x80-\U0010ffff]", "", name.lower())


def name_words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def phase_in(name: str) -> int | None:
    """0 if a name speaks only of the early phase, and 1 if only of the late one."""
    words = set(name_words(name))
    is_early = bool(words & {*PHASE_WORDS[0], "opening", "midgame", "middlegame"})
    is_late = bool(words & {*PHASE_WORDS[1], "endgame"})
    return None if is_early == is_late else int(is_late)


class Targets:
    """The targets of a weights file. `starts` has the start values that are known."""

    def __init__(self, file: WeightsFile, starts: NamedWeights) -> None:
        self._prefix = name_key(file.game.label)
        options = file.game.evaluation.option_values(file.weights)
        known_starts = {name: starts[name] for name in file.weights if name in starts}
        start_options = file.game.evaluation.option_values(known_starts)
        self.weights = [_weight(name, options, start_options) for name in file.weights]
        tables = [_table(table, file, starts) for table in file.game.evaluation.tables]
        own = {name_key(target.name): target for target in [*tables, *self.weights]}
        if len(own) < len(tables) + len(self.weights):
            raise InputError(
                "two of the weights have names that differ only in signs or spaces, so they cannot be told apart"
            )
        optional = {term.name for term in file.game.evaluation.terms if term.optional}
        self.exported = [weight for weight in self.weights if weight.values[0] or weight.name not in optional]
        self.exported += [table for table in tables if table.name in file.tables]
        self._by_key = dict(_phases_of_tables(tables)) | dict(_pairs_of_weights(self.weights)) | own

    def named(self, name: str) -> Target | None:
        key = name_key(name)
        return self._by_key.get(key) or self._by_key.get(key.removeprefix(self._prefix))

    def listed(self, text: str) -> list[Target]:
        """The targets after a marker, between commas, where a..b is a run of weights."""
        found = []
        for entry in filter(str.strip, text.split(",")):
            ends = [self._listed(name, ".." in entry) for name in entry.split("..", 1)]
            if len(ends) == 2:
                ends = self.weights[self.weights.index(ends[0]) : self.weights.index(ends[1]) + 1]
            found += ends
        return found

    def _listed(self, name: str, must_be_weight: bool) -> Target:
        target = self.named(name)
        if target is None or (must_be_weight and target not in self.weights):
            raise unknown_name("weight or table", name.strip(), [one.name for one in self.exported])
        return target


def _weight(name: str, options: Mapping[str, Any], starts: Mapping[str, Any]) -> Target:
    phase = phase_in(name)
    start = [_as_number(starts[name])] if name in starts else None
    return Target(name, frozenset([name]), [_as_number(options[name])], start, (), () if phase is None else (phase,))


def _as_number(option: float | str) -> float | str:
    """The number that an engine's option stands for, or else the name of its choice."""
    if not isinstance(option, str):
        return option
    if re.fullmatch(r"-?[0-9]*\.?[0-9]+", option):
        return float(option)
    return {"false": 0, "true": 1}.get(option.lower(), option)


def _table(table: Table, file: WeightsFile, starts: NamedWeights) -> Target:
    name, shape = table.name, table.shape
    values = file.tables.get(name) or [0] * table.size * table.phases
    if table.phases == 1:
        return Target(name, frozenset([name]), values, starts.get(name), shape)
    members = frozenset(f"{name}_{words[0]}" for words in PHASE_WORDS)
    return Target(name, members, values, starts.get(name), shape, (0, 1))


def phase_of(both: Target, phase: int) -> Target:
    """One phase of a table or of a pair of weights."""
    name = next(member for member in both.members if name_key(member).endswith(PHASE_WORDS[phase]))
    starts = both.starts[phase::2] if both.starts else None
    return Target(name, frozenset([name]), both.values[phase::2], starts, both.shape, (phase,))


def _spellings(stem: str, phase: int, target: Target) -> list[tuple[str, Target]]:
    """The target under each key that joins the stem with a word for the phase."""
    return [(key, target) for word in PHASE_WORDS[phase] for key in (stem + word, word + stem)]


def _phases_of_tables(tables: Sequence[Target]) -> Iterator[tuple[str, Target]]:
    for table in tables:
        for phase in table.phases:
            yield from _spellings(name_key(table.name), phase, phase_of(table, phase))


def _pairs_of_weights(weights: Sequence[Target]) -> Iterator[tuple[str, Target]]:
    """Where there are x_early and x_late, x is both, and mg_x and the like are other names for each."""
    by_key = {name_key(weight.name): weight for weight in weights}
    for early_word, late_word in zip(*PHASE_WORDS, strict=True):
        for key, early in by_key.items():
            stem = key.removesuffix(early_word)
            late = by_key.get(stem + late_word)
            if late and stem not in ("", key):
                yield from _spellings(stem, 0, early)
                yield from _spellings(stem, 1, late)
                name = re.sub(rf"[\W_]*{early_word}\W*$", "", early.name, flags=re.IGNORECASE)
                starts = [*early.starts, *late.starts] if early.starts and late.starts else None
                members, values = early.members | late.members, [*early.values, *late.values]
                yield stem, Target(name, members, values, starts, phases=(0, 1))
