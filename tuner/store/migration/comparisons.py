"""Older comparisons, which have a JSON file for each trial and no games."""

import sqlite3
from pathlib import Path
from typing import Any

from plytune.engines.support.errors import InputError
from plytune.tuner.config.loading import change_table
from plytune.tuner.config.older import from_older_release, older_optimizer
from plytune.tuner.config.parsing import merged
from plytune.tuner.store.migration.metadata import Metadata
from plytune.tuner.store.migration.sheets import read_sheet
from plytune.tuner.store.migration.stores import add_round
from plytune.tuner.store.schema import SCHEMA, Json, Round, RoundKind
from plytune.tuner.store.trials import SHARED_KEYS, trial_key, trials_of_plan
from plytune.tuner.support.files import MAX_TABLES_BYTES, read_json_object
from plytune.tuner.support.schedule import Stream

TRIAL_FIELDS: dict[str, Any] = {
    "optimizer": str,
    "games": int,
    "seed": int,
    "games_spent": int,
    "elo": float | int,
    "settings": dict,
}
# Whatever their config said, older trials were measured against the start weights with the search of tuning.
MEASURED_AS = {"opponent": "start", "depth": 0, "opponent_weights": {}}


def migrate_comparison(source: Path, database: sqlite3.Connection) -> Metadata:
    folder, saved = source.parent, read_json_object(source, MAX_TABLES_BYTES)
    config = {key: saved[key] for key in SHARED_KEYS if key in saved}
    config["verdict"] = config["verdict"] | MEASURED_AS
    files = sorted(folder.glob("trials/*.json"))
    by_key = {trial_key(trial): trial for trial in map(_read_trial, files)}  # a copy counts once
    trials = list(by_key.values())
    if (folder / "plan.json").is_file():
        plan = read_json_object(folder / "plan.json", MAX_TABLES_BYTES)
    else:
        plan = _plan_of(folder, config, trials) | {"pairs": saved["pairs"]}
    for cell in plan["cells"]:
        cell["config"] = from_older_release(cell["config"] | {"verdict": config["verdict"]}, stored=True)

    database.executescript(SCHEMA)
    for number, trial in enumerate(trials, start=1):
        first_game = (number - 1) * 2 * plan["pairs"] + 1
        round_ = Round(number, RoundKind.TRIAL, number, trial["games_spent"], first_game, 0, trial)
        add_round(database, round_, [trial["optimizer"], "start"])
    job = {"kind": "comparison", "stream": Stream.MATCH, "shares_openings": True} | plan
    is_finished = all(trial_key(trial) in by_key for trial in trials_of_plan(plan, config["seed"]))
    metadata = {"job": job, "config": config, "signature": saved["signature"], "inputs": saved.get("inputs", {})}
    return metadata | {"players": [], "result": {} if is_finished else None}


def _read_trial(file: Path) -> Json:
    trial = read_json_object(file, MAX_TABLES_BYTES)
    for name, kind in TRIAL_FIELDS.items():
        if not isinstance(trial.get(name), kind):
            raise InputError(f"{file} is not a trial: it has no proper {name!r}. Move it out of the comparison.")
    return trial | {"settings": older_optimizer(trial["settings"])}


def _plan_of(folder: Path, config: Json, trials: list[Json]) -> Json:
    """The plan that gives these trials. The order of trials.csv says which optimizer came first."""
    sheet = folder / "trials.csv"
    labels = [row["optimizer"] for row in read_sheet(sheet)] if sheet.is_file() else []
    labels += [trial["optimizer"] for trial in trials]
    cells = {}
    for trial in sorted(trials, key=lambda trial: (labels.index(trial["optimizer"]), trial["games"])):
        varied = trial.get("vary", {})
        own = merged(config, change_table(varied)) | {"optimizer": trial["settings"], "games": trial["games"]}
        cells[trial_key(trial | {"seed": 0})] = {"label": trial["optimizer"], "vary": varied, "config": own}
    return {"cells": list(cells.values()), "trials": len({trial["seed"] for trial in trials})}
