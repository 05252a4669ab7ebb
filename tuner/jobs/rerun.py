"""Playing a folder's job again in a new folder, and comparing the two."""

import html
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from plytune.engines.support.errors import InputError
from plytune.engines.support.wording import counted
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.schema import Json, Round, RoundKind
from plytune.tuner.store.signatures import first_change, present_signature
from plytune.tuner.store.store import Store
from plytune.tuner.store.trials import finished_trials, trial_key


@dataclass(frozen=True)
class Rerun:
    """A job that was played again."""

    folder: Path
    """The folder of the rerun."""
    identical: bool
    """Whether every game and weight is the same."""
    difference: str | None
    """The first thing that differs, if any does."""
    _kind: str = field(default="run", repr=False)
    _trials_left_out: int = field(default=0, repr=False)

    def table(self) -> Json:
        """The result as the command prints it with --json."""
        return {"identical": self.identical, "difference": self.difference, "folder": str(self.folder)}

    def text(self) -> str:
        """The result as the command prints it."""
        if self.difference:
            finding = f"Different: {self.difference}"
        elif self._kind == "fit":
            finding = "Identical: every game is the same. A fit keeps no copy of its data, so it was not fitted again"
        elif self._trials_left_out:
            left_out = counted(self._trials_left_out, "trial")
            finding = f"Identical: the latest trials are the same. It leaves out {left_out} of earlier commands"
        else:
            finding = "Identical: every game and weight is the same"
        return f"{finding}.\nThe rerun is in {self.folder}"

    def __fspath__(self) -> str:
        return str(self.folder)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.text())}</pre>"


def new_rerun(original: Folder, out: str | Path | None) -> Folder:
    """A folder with the original's job, players and files, and no game yet."""
    with original.reading() as store:
        job, players = store.job, store.metadata("players")
        if not store.is_finished:
            path = original.path
            raise InputError(f"the {job['kind']} in {path} is unfinished. Finish it with: plytune resume {path}")
        if players is None:
            raise InputError(f"{original.path} cannot be played again: {store.metadata('obstacle')}")
        original.warn_about_inputs()
        config = original.playable_config(store)
        if not store.metadata("migrated"):  # whose config file may still be written as it was then
            original.check_config_file(config)
        config.inputs.add_stored(store.metadata("inputs", {}))
        signature = present_signature(config.game, store.metadata("signature"))
    folder = Folder.unused(out, f"{job['kind'].replace(' ', '-')}-{config.game.label}".removeprefix("run-"))
    metadata = {"job": job, "config": config.table(), "players": players, "signature": signature}
    folder.create(config, metadata | {"inputs": config.inputs.digests(), "origins": config.inputs.origins})
    return folder


def trials_left_out(original: Folder, again: Folder) -> int:
    """A comparison that was added to keeps only the plan of its last command, so no other trial is played again."""
    with original.reading() as old, again.reading() as new:
        return len(finished_trials(old).keys() - finished_trials(new).keys())


def engine_change(original: Folder, again: Folder) -> str | None:
    """What changed in the input files or the engine between the two, or None if nothing did."""
    with original.reading() as old, again.reading() as new:
        if change := old.changed_inputs(new.metadata("inputs", {})):
            return f"{change}, so the same seeds may give other games"
        if changed := first_change(old.metadata("signature"), new.metadata("signature")):
            return (
                f"The engine has changed: its signature was {changed[0]}, and is now {changed[1]}. "
                "Its rules, evaluation, search or openings differ, so the same seeds may give other games"
            )
        if old.metadata("migrated"):
            return "An earlier plytune made this folder, and the corrections in the changelog may change its games"
    return None


def first_difference(original: Folder, again: Folder) -> str | None:
    """How the two differ, or None if the second has every candidate and game of the first, move for move."""
    with original.reading() as old, again.reading() as new:
        difference = next(_differences(old, new), None)
    if difference:
        change = engine_change(original, again)
        return f"{difference}. {change}" if change else difference
    if original.weights_file.exists() and again.weights_file.exists():
        then, now = (WeightsFile.read(folder.weights_file).with_tables for folder in (original, again))
        if then != now:
            return f"{original.weights_file} does not hold the weights that the run gives"
    return None


def _differences(old: Store, new: Store) -> Iterator[str]:
    old_rounds = {_identity(round_): round_ for round_ in old.rounds()}
    for now in new.rounds():
        then = old_rounds.get(_identity(now))
        if then is None:
            yield f"game {now.first_game} differs"
            continue
        if then.games:  # an older trial has none
            yield from _game_differences(old, then, new, now)
        if now.kind == RoundKind.TRIAL and then.summary and now.summary:
            # An older trial has an Elo in place of its games. A game that is not for two has no Elo.
            if any(then.summary.get(key) != now.summary.get(key) for key in ("weights", "elo")):
                yield f"trial {then.number} differs"
        elif old.genes(then) != new.genes(now):
            yield f"a candidate of round {then.id} differs"


def _identity(round_: Round) -> object:
    """A comparison that was added to has its trials in another order than one that is played at once."""
    return trial_key(round_.summary) if round_.kind == RoundKind.TRIAL and round_.summary else round_.id


def _game_differences(old: Store, then: Round, new: Store, now: Round) -> Iterator[str]:
    for before, after in zip_longest(old.repeatable_games(then), new.repeatable_games(now)):
        if before != after:
            yield f"game {then.first_game + (after or before)[0]} differs"
