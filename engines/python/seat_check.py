"""Checks that a game's functions take a seat where they cannot do without one."""

from collections.abc import Callable
from typing import Any

from plytune.engines.python.rule_functions import RuleFunctions
from plytune.engines.support.errors import InputError
from plytune.engines.user.value_function import no_features


def check_seats(rules: RuleFunctions, has_chance: Callable[[], bool]) -> None:
    evaluation, lookups, cells = rules.evaluation, rules.lookups, rules.lookups.cells

    def fault(function: Callable[..., Any], reason: str) -> InputError:
        return rules.fault(function, f"takes no seat, {reason}. {rules.code.how_to_take_seat(function)}")

    seatless = [lookups.function] if lookups.function and not lookups.takes_seat else []
    # Two sides that have entries of their own may share one view.
    if cells and not cells.takes_seat and (rules.players > 2 or not cells.grid.each_side):
        seatless.append(cells.function)
    if rules.players == 2 and seatless and has_chance():
        raise fault(seatless[0], "so it cannot know whom it is asked for where chance is to move")
    if evaluation.function is not no_features and not evaluation.takes_seat:
        seatless.insert(0, evaluation.function)
    if rules.players > 2 and seatless:
        raise fault(seatless[0], f"but each of {rules.players} players needs its own view of a position")
