"""The trials of a comparison, as its store has them. Each is a round, whose summary has the trial's result."""

import json
from collections.abc import Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from plytune.engines.game.game import Game
from plytune.tuner.config.loading import change_table
from plytune.tuner.config.model import Settings
from plytune.tuner.config.parsing import merged, parse_optimizer, parse_settings
from plytune.tuner.store.schema import Json, Round, RoundKind
from plytune.tuner.store.store import Store

SHARED_KEYS = ("seed", "game", "search", "match", "referee", "verdict", "weights", "tables", "opponents")  # of a config


class TrialKey(NamedTuple):
    """All that tells a trial from the others of its comparison, so that it is recognized under any label."""

    settings: str
    games: int
    seed: int


def trial_key(trial: Mapping[str, Any]) -> TrialKey:
    """The optimizer's settings are parsed again, so that keys which are newer than the trial get their defaults."""
    table = parse_optimizer(trial["settings"]).table()
    if trial.get("vary"):
        table["vary"] = trial["vary"]
    normalized = json.loads(json.dumps(table), parse_int=float)  # 1 and 1.0 are the same setting
    return TrialKey(json.dumps(normalized, sort_keys=True), trial["games"], trial["seed"])


def trial_file_name(trial: Mapping[str, Any]) -> str:
    key = trial_key(trial)
    return f"{trial['settings']['name']}-{sha256(key.settings.encode()).hexdigest()[:10]}-{key.games}-{key.seed}.json"


def planned_trials(store: Store) -> list[Json]:
    """The trials of the last command."""
    return trials_of_plan(store.job, store.metadata("config")["seed"])


def trials_of_plan(job: Json, first_seed: int) -> list[Json]:
    """The trials go seed by seed, so that a comparison that is stopped early is still balanced."""
    return [
        {
            "optimizer": cell["label"],
            "games": cell["config"]["games"],
            "seed": seed,
            "settings": cell["config"]["optimizer"],
            "vary": cell["vary"],
        }
        for seed in range(first_seed, first_seed + job["trials"])
        for cell in job["cells"]
    ]


def finished_trials(store: Store) -> dict[TrialKey, Json]:
    trials = [round_.summary for round_ in store.finished_rounds(RoundKind.TRIAL)]
    return {trial_key(trial): trial for trial in trials if trial}


def labelled_trials(store: Store) -> tuple[list[Json], int]:
    """The finished trials in the order of the plan, and how many of the plan's are missing.

    A trial with the settings of a planned one takes its label, and any other keeps its own if that is free.
    """
    finished, plan = finished_trials(store), planned_trials(store)
    planned = [(trial_key(trial), trial["optimizer"]) for trial in plan]
    trials = [finished[key] | {"optimizer": label} for key, label in planned if key in finished]
    missing = len(planned) - len(trials)
    labels = {key.settings: label for key, label in reversed(planned)}
    taken = {(trial["optimizer"], json.dumps(trial["vary"])) for trial in plan}
    for key in sorted(finished.keys() - dict(planned).keys()):
        if key.settings not in labels:
            label, varied = finished[key]["optimizer"], json.dumps(finished[key].get("vary", {}))
            while (label, varied) in taken:
                label += " (earlier)"
            labels[key.settings] = label
            taken.add((label, varied))
        trials.append(finished[key] | {"optimizer": labels[key.settings]})
    return trials, missing


def game_of_round(settings: Settings, round_: Round) -> Game:
    """The job's game, unless the round is a trial of a sweep over the game's own options."""
    options = change_table((round_.summary or {}).get("vary", {})).get("game")
    return parse_settings(merged(settings.table(), {"game": options})).game if options else settings.game
