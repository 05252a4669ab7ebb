"""A comparison's folder of finished trials. Saved settings are parsed again, so that newer keys get their defaults."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from plytune.engines.search.searcher import SearchSettings
from plytune.engines.support.errors import InputError, error_prefix, shorten
from plytune.tuner.config.model import Config, Settings
from plytune.tuner.config.older import from_older_release
from plytune.tuner.config.parsing import parse_optimizer, parse_settings
from plytune.tuner.optimizers.base import OptimizerSettings
from plytune.tuner.play.signature import SELECTIVE, parts_used
from plytune.tuner.store.base_folder import MARKS, locked
from plytune.tuner.store.signatures import present_signature, signature_of, stored_signature
from plytune.tuner.support.files import MAX_TABLES_BYTES, json_text, read_json_object, write_whole
from plytune.tuner.support.schedule import Stream
from plytune.tuner.support.sections import flattened

FORMAT = 1
# The config keys that all trials share. The last two are left out by a config that does not use them.
SHARED = ("seed", "game", "search", "match", "referee", "verdict", "weights", "tables", "opponents")
FIELDS: dict[str, Any] = {"optimizer": str, "games": int, "seed": int}
FIELDS |= {"games_spent": int, "elo": float | int, "settings": dict}
Row = dict[str, Any]


class TrialKey(NamedTuple):
    """Everything that determines a trial's result, so that a finished trial is recognized under any label."""

    settings: str
    games: int
    seed: int


def trial_key(settings: OptimizerSettings, varied: Mapping[str, Any], games: int, seed: int) -> TrialKey:
    table = settings.table() | ({"vary": varied} if varied else {})
    normalized = json.loads(json.dumps(table), parse_int=float)  # 1 and 1.0 are the same setting
    return TrialKey(json.dumps(normalized, sort_keys=True), games, seed)


class ComparisonFolder:
    """Its plan has the `cells` of the last command: each a label, the varied settings and a whole config."""

    def __init__(self, path: Path) -> None:
        self.path, self._trials, self._record, self._plan = (
            path,
            path / "trials",
            path / MARKS["comparison"],
            path / "plan.json",
        )

    @contextmanager
    def writing(self, config: Config, pairs: int, plan: Mapping[str, Any]) -> Iterator[None]:
        """A context in which to add trials, under a lock that keeps other processes out."""
        is_vacant = self.path.is_dir() and all(path.name == ".lock" for path in self.path.iterdir())
        if self.path.exists() and not (is_vacant or self._record.is_file()):
            raise InputError(f"{self.path} already exists and is not a comparison. Choose another --out.")
        self.path.mkdir(parents=True, exist_ok=True)
        with locked(self.path):
            self._begin(config, pairs, plan)
            yield

    def _begin(self, config: Config, pairs: int, plan: Mapping[str, Any]) -> None:
        """Store the conditions, or check that the trials so far were played under the same ones."""
        tables = [cell["config"] for cell in plan["cells"]]
        parts = [
            part for table in tables for part in parts_used(SearchSettings(**table["search"]), table.get("tables", ()))
        ]
        conditions: dict[str, Any] = {"signature": signature_of(config, parts), "pairs": pairs} | _shared(config)
        conditions["inputs"] = config.inputs.digests()
        if self._record.is_file():
            if not (self.config().search.selective or SELECTIVE in conditions["signature"]):
                conditions["search"]["selective"] = False  # which here plays the same games as "auto"
            conditions["signature"] |= present_signature(config.game, stored_signature(self._saved().get("signature")))
            conditions["inputs"] = self._checked_inputs(conditions)
        heading = {"format": FORMAT, "plytune": version("plytune"), "stream": self.stream()}
        write_whole(self._record, json_text(heading | conditions))
        self._trials.mkdir(exist_ok=True)
        config.inputs.copy_to(self.path)
        write_whole(self._plan, json_text(plan))

    def stream(self) -> Stream:
        """The source of the openings on which all its trials are measured."""
        return Stream(self._saved().get("stream", Stream.MATCH)) if self._record.is_file() else Stream.COMPARISON

    def conditions(self) -> dict[str, Any]:
        """The settings that all its trials share, as a config's table."""
        saved = self._saved()
        return {key: saved[key] for key in SHARED if key in saved}

    def config(self) -> Settings:
        """The same as a config, without any of the files that it names."""
        with error_prefix(f"{self._record}: "):
            return parse_settings(from_older_release(self.conditions(), stored=True))

    def plan(self) -> dict[str, Any] | None:
        """None for a comparison from a plytune that kept no plan."""
        if not self._plan.exists():
            return None
        plan = read_json_object(self._plan, MAX_TABLES_BYTES)
        if not (isinstance(plan.get("cells"), list) and all(type(plan.get(key)) is int for key in ("trials", "pairs"))):
            raise InputError(f"{self._plan} is damaged. Repeat the command with --out {self.path} to write it again.")
        return plan

    def rows(self) -> dict[TrialKey, Row]:
        return dict(map(_read_trial, sorted(self._trials.glob("*.json"))))  # a copy of a file counts once

    def labelled_rows(self) -> tuple[list[Row], int]:
        """A row for each saved trial, in the plan's order, and how many trials of the plan are missing.

        A trial with a cell's settings takes that cell's label, and any other keeps its own if that is free.
        """
        saved, plan, first_seed = self.rows(), self.plan() or {"cells": [], "trials": 0}, self.conditions()["seed"]
        cells = [(cell, parse_optimizer(cell["config"]["optimizer"])) for cell in plan["cells"]]
        planned = [
            (trial_key(settings, cell["vary"], cell["config"]["games"], seed), cell["label"])
            for seed in range(first_seed, first_seed + plan["trials"])
            for cell, settings in cells
        ]
        rows = [saved[key] | {"optimizer": label} for key, label in planned if key in saved]
        missing, labels = len(planned) - len(rows), {key.settings: label for key, label in reversed(planned)}
        taken = {(cell["label"], json.dumps(cell["vary"])) for cell, _ in cells}
        for key in sorted(saved.keys() - dict(planned).keys()):
            if key.settings not in labels:
                label, varied = saved[key]["optimizer"], json.dumps(saved[key].get("vary", {}))
                while (label, varied) in taken:
                    label += " (earlier)"
                labels[key.settings] = label
                taken.add((label, varied))
            rows.append(saved[key] | {"optimizer": labels[key.settings]})
        return rows, missing

    def add(self, key: TrialKey, row: Row) -> None:
        digest = sha256(key.settings.encode()).hexdigest()[:10]
        write_whole(self._trials / f"{row['settings']['name']}-{digest}-{key.games}-{key.seed}.json", json_text(row))

    def _saved(self) -> dict[str, Any]:
        saved = read_json_object(self._record, MAX_TABLES_BYTES)
        if saved.get("format") != FORMAT:
            raise InputError(
                f"{self._record} has format {saved.get('format')!r}, and this plytune reads format {FORMAT}"
            )
        return saved

    def _checked_inputs(self, conditions: dict[str, Any]) -> dict[str, str]:
        """Refuse other conditions, and return the hashes of all files, since a new trial may bring a new one."""
        saved = self._saved() | _shared(self.config())
        saved["signature"] = conditions["signature"] | stored_signature(saved.get("signature"))
        inputs: dict[str, str] = conditions["inputs"] | saved.get("inputs", {})
        then = dict(flattened({key: saved.get(key, {}) for key in (*conditions, *SHARED)} | {"inputs": inputs}))
        now = dict(flattened(conditions | {"inputs": inputs | conditions["inputs"]}))
        if changed := [key for key in (then | now) if then.get(key) != now.get(key)]:
            differences = shorten(", ".join(f"{key} (it has {then.get(key, 'none')})" for key in changed), 400)
            raise InputError(f"{self.path} holds a comparison that differs in {differences}. Choose another --out.")
        return inputs


def _shared(config: Settings) -> dict[str, Any]:
    table = config.table()
    return {key: table[key] for key in SHARED if key in table}


def _read_trial(file: Path) -> tuple[TrialKey, Row]:
    row = read_json_object(file, MAX_TABLES_BYTES)
    try:
        for name, kind in FIELDS.items():
            if not isinstance(row.get(name), kind):
                raise InputError(f"it has no proper {name!r}")
        return trial_key(parse_optimizer(row["settings"]), row.get("vary", {}), row["games"], row["seed"]), row
    except InputError as error:
        raise InputError(f"{file} is not a trial: {error}. Move it out of the comparison.") from None
