"""Comparing a run with its rerun."""

from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.store.folder import RunFolder
from plytune.tuner.store.signatures import first_change, stored_signature


def engine_change(original: RunFolder, again: RunFolder) -> str | None:
    """What changed in the input files or the engine between the two runs, or None if nothing did."""
    with original.reading() as old, again.reading() as new:
        if change := old.changed_inputs(new.metadata("inputs", {})):
            return f"{change}, so the same seeds may give other games"
        changed = first_change(*(stored_signature(store.metadata("signature")) for store in (old, new)))
    if not changed:
        return None
    before, now = changed
    return (
        f"The engine has changed: its signature was {before}, and is now {now}. "
        "Its rules, evaluation, search or openings differ, so the same seeds may give other games"
    )


def first_difference(original: RunFolder, again: RunFolder) -> str | None:
    """How the two differ, or None if the second has every candidate and game of the first, move for move."""
    with original.reading() as old, again.reading() as new:
        difference = old.first_difference(new)
        if difference and (change := engine_change(original, again)):
            return f"{difference}. {change}"
        if difference and old.metadata("config") != new.metadata("config"):
            return f"{difference}. {original.config_file} has been edited since the run was played"
    if difference or not original.weights_file.exists():
        return difference
    if WeightsFile.read(original.weights_file).with_tables != again.state().weights.with_tables:
        return f"{original.weights_file} does not hold the weights that the run gives"
    return None
