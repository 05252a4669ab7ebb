"""Planning a comparison, and making its folder or adding to an earlier one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from plytune.engines.support.errors import InputError, check_range, error_prefix, log, shorten, unknown_name
from plytune.engines.support.wording import counted
from plytune.tuner.checks.check import check_learnable, check_own_optimizer, check_playable, warn_of_unused_settings
from plytune.tuner.config.loading import bundled_configs, load_config, parse_changes
from plytune.tuner.config.model import Config, Settings
from plytune.tuner.config.plan import MAX_GAMES, MAX_SEED, Plan
from plytune.tuner.config.sweeps import grid
from plytune.tuner.config.uses import refuse_unused, refuse_unvaried
from plytune.tuner.optimizers import OPTIMIZERS
from plytune.tuner.optimizers.ga import ROLES
from plytune.tuner.play.matches import MAX_PAIRS
from plytune.tuner.store.folder import Folder, holds_job, job_metadata
from plytune.tuner.store.schema import Json
from plytune.tuner.store.signatures import present_signature, signature_of
from plytune.tuner.store.store import Store
from plytune.tuner.store.trials import SHARED_KEYS
from plytune.tuner.support.schedule import Stream
from plytune.tuner.support.sections import flattened, whole_number

FEW_GENERATIONS = 3
MAX_TRIALS = 100_000
DEFAULT_OPTIMIZERS = ("auto", "ga", "spsa", "cmaes", "random")
DEFAULT_BUDGETS = (1000, 2500, 5000)
Sweeps = Mapping[str, Sequence[Any]]

# The keys of [verdict] that a trial has no use for.
FOR_RUNS_ALONE = ("checkpoint_spacing", "checkpoints_against", "stop_when_converged", "mcts_pairs", "mcts_nodes")


class Cell(NamedTuple):
    """One optimizer, one value of each varied setting, and one budget. It gets a trial for each seed."""

    label: str  # of the optimizer
    varied: dict[str, Any]
    config: Config


def shared_changes(changes: Mapping[str, Any], sweeps: Sweeps, has_optimizers: bool, has_budgets: bool) -> Json:
    """The changes that all trials start from. Refuses one that no trial would use."""
    is_sweep = bool(sweeps) and not has_optimizers  # only a sweep has the config's own optimizer and budget
    keys = [key.strip().lower() for key in changes]
    sets_optimizer, sets_budget = any(key.startswith("optimizer") for key in keys), "games" in keys
    if (sets_budget and has_budgets) or ((sets_optimizer or sets_budget) and not is_sweep):
        raise InputError("here the budget is --games, and an optimizer's settings follow it: --optimizer ga,elites=3")
    if "optimizer.file" not in keys:
        return dict(changes)
    # A file that comes with no operator would be taken for a whole optimizer.
    operators = {key: values for key, values in sweeps.items() if key.lower().removeprefix("optimizer.") in ROLES}
    return grid(operators)[0] | dict(changes)


def plan_cells(
    config: Config, labels: Sequence[str], sweeps: Sweeps, budgets: Sequence[int], seeds: int, pairs: int
) -> list[Cell]:
    """Check a comparison, and return its cells. A sweep is by default of the config's own optimizer and budget."""
    budgets = [whole_number("games", games) for games in (*budgets, *sweeps.get("games", ()))]
    if not budgets:
        budgets = [config.plan.games] if sweeps else DEFAULT_BUDGETS
    if not labels:
        labels = [""] if sweeps else DEFAULT_OPTIMIZERS
    refuse_unvaried(sweeps)
    combinations = grid({key: values for key, values in sweeps.items() if key != "games"})
    most_seeds = MAX_TRIALS // (len(labels) * len(budgets) * len(combinations))
    check_range("--trials", seeds, 1, min(most_seeds, MAX_SEED - config.plan.seed + 1))
    check_range("--pairs", pairs, 1, MAX_PAIRS)

    cells = []
    for label in dict.fromkeys(labels):
        with error_prefix(f"--optimizer {label!r}: " if label else ""):
            base = with_optimizer(config, label) if label else config
            for varied in combinations:
                with error_prefix("".join(f"with {key}={value}: " for key, value in varied.items())):
                    cells += _cells(base, label, varied, budgets)
    warn_of_unused_settings(*(cell.config for cell in cells))
    fewest = min(cell.config.plan.games // cell.config.optimizer.generation_games for cell in cells)
    if fewest < FEW_GENERATIONS:
        message = "Warning: some trials get only %s, too few for methods to differ. Raise the budget."
        log.warning(message, counted(fewest, "generation"))
    check_playable(config, max(budgets) // 2, pairs)
    return cells


def _cells(base: Config, label: str, varied: dict[str, Any], budgets: Sequence[int]) -> list[Cell]:
    config = load_config(base.table_to_vary(), varied, inputs=base.inputs) if varied else base
    refuse_unused("compare", varied, config)
    cells = []
    for budget in sorted(set(budgets)):
        check_range("--games", budget, 1, MAX_GAMES)
        cells.append(Cell(label or config.optimizer.name, varied, config.with_plan(Plan(config.plan.seed, budget))))
    check_learnable(config)
    check_own_optimizer(cells[-1].config)
    return cells


def with_optimizer(config: Config, text: str) -> Config:
    """`config` with another optimizer: a name, a Python file or a config's optimizer, then KEY=VALUE settings."""
    name, *assignments = re.split(r"[,\s]+(?=[\w.]+ *=(?![^{]*\}))", text.strip())
    changes = {f"optimizer.{key}": value for key, value in parse_changes(assignments).items()}
    if name.lower() in OPTIMIZERS:
        table = {"name": name}
    elif name.lower().endswith(".py"):
        table, changes = {}, {"optimizer.file": name} | changes
    elif name.lower() in bundled_configs() or Path(name).is_file():
        other = load_config(name)
        table = other.table()["optimizer"]
        if table.get("file"):
            changes = {"optimizer.file": other.inputs.origins[table["file"]]} | changes
    elif "," in name:
        raise InputError("give each optimizer an --optimizer of its own. After a comma comes a setting, as KEY=VALUE")
    else:
        raise unknown_name("optimizer or config", name, [*OPTIMIZERS, *bundled_configs()])
    return load_config(config.table_to_vary() | {"optimizer": table}, changes, inputs=config.inputs)


def new_comparison(config: Config, cells: Sequence[Cell], seeds: int, pairs: int, out: Path | None) -> Folder:
    """A new folder for these trials, or the comparison at `out`, whose finished trials are then kept."""
    job = {
        "kind": "comparison",
        "stream": Stream.COMPARISON,
        "shares_openings": False,  # between seeds, as the stored trials of a migrated comparison do
        "cells": [{"label": cell.label, "vary": cell.varied, "config": cell.config.table()} for cell in cells],
        "trials": seeds,
        "pairs": pairs,
    }
    if out and holds_job(out) and Folder(out).kind() == "comparison":
        folder = Folder(out)
        _add_trials(folder, _with_stored_search(folder, config, cells), job, cells)
    else:
        folder = Folder.unused(out, f"compare-{config.game.label}")
        folder.create(config, _metadata(config, job, cells))
    return folder


def _metadata(config: Config, job: Json, cells: Sequence[Cell]) -> Json:
    metadata = job_metadata(config, job, [[config.named_opponent]])
    for cell in cells:
        if cell.config.game == config.game:
            metadata["signature"] |= signature_of(cell.config)
    return metadata


def _add_trials(folder: Folder, config: Config, job: Json, cells: Sequence[Cell]) -> None:
    """Give an earlier comparison this plan, if the trials of both can be compared."""
    metadata = _metadata(config, job, cells)
    with folder.reading() as store:
        _check_same_conditions(folder, store, config, metadata)
        _check_same_depths(folder, store, cells)
    with folder.writing() as store:
        config.inputs.copy_to(folder.path)
        for key in ("inputs", "origins", "signature"):  # a new trial may bring a new file or table
            metadata[key] = store.metadata(key, {}) | metadata[key]
        metadata["job"] |= {key: store.job[key] for key in ("stream", "shares_openings")}
        store.set_metadata(metadata | {"result": None})
        folder.write_config(config)


def _with_stored_search(folder: Folder, config: Config, cells: Sequence[Cell]) -> Config:
    """Where no player searches selectively, "auto" plays the same games as a stored `selective = false`."""
    configs = [config, *(cell.config for cell in cells)]
    searches = [one.search for one in configs]
    searches += [player.search for one in configs for player in (one.opponent, *one.pool)]
    with folder.reading() as store:
        if store.settings().search.selective or any(search.is_selective for search in searches):
            return config
    return replace(config, search=replace(config.search, selective=False))


def _check_same_conditions(folder: Folder, store: Store, config: Config, metadata: Json) -> None:
    """Refuse trials that could not be compared with the stored ones."""
    signature, inputs = store.metadata("signature"), store.metadata("inputs", {})
    then = _shared(store.settings()) | {"pairs": store.job["pairs"], "signature": signature, "inputs": inputs}
    now = _shared(config) | {"pairs": metadata["job"]["pairs"]}
    now["signature"] = present_signature(config.game, signature)
    now["inputs"] = {name: metadata["inputs"].get(name, digest) for name, digest in inputs.items()}
    old, new = dict(flattened(then)), dict(flattened(now))
    changed = [key for key in old | new if old.get(key) != new.get(key)]
    if changed:
        differences = shorten(", ".join(f"{key} (it has {old.get(key, 'none')})" for key in changed), 400)
        raise InputError(f"{folder.path} holds a comparison that differs in {differences}. Choose another --out.")


def _check_same_depths(folder: Folder, store: Store, cells: Sequence[Cell]) -> None:
    """A varied limit replaces the config's depth, and stored trials of the same name may have had both."""
    for stored, cell in product(store.job["cells"], cells):
        depth = stored["config"]["search"]["depth"]
        if stored["vary"] == cell.varied and depth != cell.config.search.depth:
            raise InputError(
                f"{folder.path} holds trials that were also limited to depth {depth}, and these would not be. "
                f"Choose another --out, or finish it with: plytune resume {folder.path}"
            )


def _shared(config: Settings) -> Json:
    shared = {key: value for key, value in config.table().items() if key in SHARED_KEYS}
    shared["verdict"] = {key: value for key, value in shared["verdict"].items() if key not in FOR_RUNS_ALONE}
    return shared
