"""Checking a run against a second playing of it."""

from itertools import zip_longest

from plytune.tuner.runs.copies import changed_inputs
from plytune.tuner.runs.folder import RunFolder
from plytune.tuner.runs.store import GAME_COLUMNS, Store
from plytune.tuner.weights.file import WeightsFile

# A UCI engine's count of nodes can depend on the games that it played before.
COMPARED = ", ".join(column for column in GAME_COLUMNS if column != "nodes")


def engine_change(original: RunFolder, again: RunFolder) -> str | None:
    with original.reading() as old, again.reading() as new:
        if change := changed_inputs(old.fact("inputs", {}), new.fact("inputs", {})):
            return f"{change}, so the same seeds may give other games"
        before, now = old.fact("signature"), new.fact("signature")
    if before == now:
        return None
    return (
        f"The engine has changed: its signature was {before}, and is now {now}. "
        "Its rules, evaluation, search or openings differ, so the same seeds may give other games"
    )


def first_difference(original: RunFolder, again: RunFolder) -> str | None:
    """How the two differ, or None if the second has every candidate and game of the first, move for move."""
    with original.reading() as old, again.reading() as new:
        difference = _first_difference(old, new)
        if difference and (change := engine_change(original, again)):
            return f"{difference}. {change}"
        if difference and old.fact("config") != new.fact("config"):
            return f"{difference}. {original.config_file} has been edited since the run was played"
    if difference or not original.weights_file.exists():
        return difference
    if WeightsFile.read(original.weights_file).weights != again.standing().weights.weights:
        return f"{original.weights_file} does not hold the weights that the run gives"
    return None


def _first_difference(old: Store, new: Store) -> str | None:
    for name, query in (
        ("game", f"SELECT id, round, {COMPARED}, moves FROM games ORDER BY id"),
        ("a candidate of round", "SELECT round, slot, genes FROM candidates ORDER BY round, slot"),
    ):
        for before, now in zip_longest(old.database.execute(query), new.database.execute(query)):
            if before != now:
                return f"{name} {(before or now)[0]} differs"
    return None
