"""The learner's kernels: the targets of a game's positions, and the steps towards them.

They use only operations that every processor rounds alike, in a fixed order, so a run repeats on any machine.
"""

import math
from typing import Any, NamedTuple

from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.marks import kernel

TARGET, EARLY_SHARE, ENTRY_COUNT, FROZEN_VALUE, FIRST_AMOUNT = range(5)  # the columns of a position
EARLY, LATE, EARLY_SQUARES, LATE_SQUARES = range(4)  # of an entry: its values, and their sums of squared gradients
ERRORS, ERROR_SIZES = EARLY_SQUARES, LATE_SQUARES  # the sums that a learner of scores keeps there instead
VALUE, SQUARES, RATE, LOW, HIGH = range(5)  # of a term


class Model(NamedTuple):
    """The weights being learned, and the positions that they are learned from. Both of the latter are rings."""

    terms: Any
    table: Any  # a row for each entry of all the tables
    has_one_phase: Any  # of each entry. Its early and late values then take the same steps, and so stay equal
    positions: Any
    first_entries: Any  # of each position, in `entries`
    entries: Any  # its length is a power of two


@kernel
def squashed(x: float) -> float:
    """Nearly tanh, which itself differs in the last bit between maths libraries."""
    x = max(-3.0, min(x, 3.0))
    return x * (27 + x * x) / (27 + 9 * x * x)


@kernel
def fill_targets(
    values: Any, is_random: Any, game_ends: Any, results: Any, scale: float, later_share: float, targets: Any
) -> None:
    """Walk each game backwards, blending its result with its search values. All are for one view."""
    for game in range(len(results)):
        target = results[game]
        for ply in range(game_ends[game + 1] - 1, game_ends[game] - 1, -1):
            if not math.isnan(values[ply]):
                own = squashed(values[ply] / scale)
                # What follows a random move says nothing of the position before it.
                target = own if is_random[ply] else later_share * target + (1 - later_share) * own
            targets[ply] = target


@kernel
def value_of(model: Model, slot: int) -> float:
    """The evaluation of the position in this slot, for the player to move."""
    position, first = model.positions[slot], model.first_entries[slot]
    value, early, late = float(position[FROZEN_VALUE]), 0.0, 0.0
    for term in range(len(model.terms)):
        value += model.terms[term, VALUE] * position[FIRST_AMOUNT + term]
    for place in range(first, first + int(position[ENTRY_COUNT])):
        entry = model.entries[place & len(model.entries) - 1]
        index, sign = entry ^ entry >> 31, 1.0 if entry >= 0 else -1.0
        early += sign * model.table[index, EARLY]
        late += sign * model.table[index, LATE]
    return value + late + (early - late) * float(position[EARLY_SHARE])


@kernel
def mean_loss(model: Model, first: int, end: int, scale: float) -> float:
    """The mean squared error of the positions with these serial numbers."""
    loss = 0.0
    for serial in range(first, end):
        slot = serial % len(model.positions)
        error = squashed(value_of(model, slot) / scale) - model.positions[slot, TARGET]
        loss += error * error
    return loss / max(1, end - first)


@kernel
def step_terms(model: Model, slot: int, error: float) -> None:
    position = model.positions[slot]
    for term in range(len(model.terms)):
        if position[FIRST_AMOUNT + term]:
            row, gradient = model.terms[term], error * position[FIRST_AMOUNT + term]
            row[SQUARES] += gradient * gradient
            moved = row[VALUE] - row[RATE] * gradient / math.sqrt(row[SQUARES])
            row[VALUE] = max(row[LOW], min(moved, row[HIGH]))


@kernel
def take_steps(model: Model, first: int, end: int, steps: int, scale: float, table_rate: float, seed: int) -> float:
    """Step on the cross-entropy of random positions from `first` to `end`. Returns their mean squared error."""
    loss = 0.0
    for step in range(steps):
        slot = (first + combine(seed, step) % (end - first)) % len(model.positions)
        position = model.positions[slot]
        error = squashed(value_of(model, slot) / scale) - position[TARGET]
        loss += error * error

        step_terms(model, slot, error)

        by_phase = error * position[EARLY_SHARE], error * (1 - position[EARLY_SHARE])
        for place in range(model.first_entries[slot], model.first_entries[slot] + int(position[ENTRY_COUNT])):
            entry = model.entries[place & len(model.entries) - 1]
            row, rate = model.table[entry ^ entry >> 31], table_rate if entry >= 0 else -table_rate
            early, late = (error, error) if model.has_one_phase[entry ^ entry >> 31] else by_phase
            row[EARLY_SQUARES] += early * early
            row[LATE_SQUARES] += late * late
            row[EARLY] -= rate * early / math.sqrt(row[EARLY_SQUARES])
            row[LATE] -= rate * late / math.sqrt(row[LATE_SQUARES])
    return loss / max(1, steps)


@kernel
def step_entries(model: Model, slot: int, error: float, rate: float) -> None:
    """Share an error among a position's entries. Each steps as far as its errors have agreed: temporal coherence."""
    position, first = model.positions[slot], model.first_entries[slot]
    for place in range(first, first + int(position[ENTRY_COUNT])):
        entry = model.entries[place & len(model.entries) - 1]
        row, own_error = model.table[entry ^ entry >> 31], error if entry >= 0 else -error
        if math.isinf(row[ERROR_SIZES]):  # it is frozen
            continue
        step = rate * abs(row[ERRORS]) / row[ERROR_SIZES] * own_error / position[ENTRY_COUNT]
        row[ERRORS] += own_error
        row[ERROR_SIZES] += abs(own_error)
        has_one_phase = model.has_one_phase[entry ^ entry >> 31]
        row[EARLY] -= step if has_one_phase else step * position[EARLY_SHARE]
        row[LATE] -= step if has_one_phase else step * (1 - position[EARLY_SHARE])


@kernel
def walk_back(model: Model, first: int, end: int, scale: float, later_share: float, rate: float) -> float:
    """Step each position towards the value that the next one has by now, and return the mean squared error.

    A position with a target of its own takes that instead. With a rate of 0, nothing is learned.
    """
    loss = target = 0.0
    for serial in range(end - 1, first - 1, -1):
        slot = serial % len(model.positions)
        if not math.isnan(model.positions[slot, TARGET]):
            target = float(model.positions[slot, TARGET])
        error = value_of(model, slot) - target
        loss += (error / scale) * (error / scale)
        if rate:
            step_terms(model, slot, error / scale)
            step_entries(model, slot, error, rate)
        target = later_share * target + (1 - later_share) * value_of(model, slot)
    return loss / max(1, end - first)
