"""A run at a glance. It reads a few hundred rows however long the run is, so it can be asked for every second."""

import json
from functools import lru_cache
from typing import Any

from plytune.analysis.archive.folders import shipped_game
from plytune.analysis.diagnosis import Finding, diagnose
from plytune.analysis.history import read_run, strength_table
from plytune.tuner.runs.folder import RunFolder
from plytune.tuner.runs.standing import Standing, standing_of
from plytune.tuner.runs.store import Store
from plytune.tuner.schedule import Stream
from plytune.tuner.space import tidy

PATH_POINTS = 150
SAMPLED_GENERATIONS = """
SELECT games_spent, summary FROM rounds
WHERE kind = 'generation' AND summary IS NOT NULL AND (:last - number) % :stride = 0 ORDER BY id
"""
LAST_ROUND = """
SELECT kind, number, games, (SELECT count(*) FROM games WHERE id >= first_game) FROM rounds ORDER BY id DESC LIMIT 1
"""


def headline(folder: RunFolder, standing: Standing) -> dict[str, Any]:
    config = standing.config
    return {
        "game": config.game.name,
        "rules": config.table()["game"],
        "playable": shipped_game(config.table()["game"]) is not None,
        "optimizer": config.optimizer.name,
        "state": "finished" if standing.score else "running" if folder.is_being_played() else "stopped",
        "games": standing.games_spent,
        "budget": config.plan.games,
        "verdict": standing.verdict_table(),
    }


def overview(folder: RunFolder) -> dict[str, Any]:
    with folder.reading() as store:
        standing = standing_of(store)
        config, strength = standing.config, strength_table(store)
        against_start = strength[(strength["kind"] == "checkpoint") | config.verdict_is_like_checkpoints]
        latest = {kind: store.latest(kind) for kind in (Stream.GENERATION, Stream.CHECKPOINT, Stream.VERDICT)}
        return headline(folder, standing) | {
            "search": config.at(config.search).removeprefix(" at "),
            "seed": str(config.plan.seed),
            "activity": _activity(store),
            "advice": standing.advice,
            "conditions": config.verdict_conditions,
            "evidence": standing.score and standing.score.evidence,
            "rounds": {kind.name.lower(): round_.number if round_ else 0 for kind, round_ in latest.items()},
            "strength": against_start.to_dict("records"),
            "has_report": folder.report_file.is_file(),
            **_paths(store, standing),
        }


def findings(folder: RunFolder) -> list[Finding]:
    """This reads the whole run, so it is done once for each state of it."""
    standing = folder.standing()
    return _findings(folder, (standing.generations, standing.verdict, *standing.genes))


@lru_cache(maxsize=64)
def _findings(folder: RunFolder, state: object) -> list[Finding]:
    return diagnose(read_run(folder))


def _activity(store: Store) -> str:
    if (row := store.database.execute(LAST_ROUND).fetchone()) is None:
        return "starting"
    kind, number, planned, played = row
    return f"generation {number:,}" if kind == "generation" else f"{kind}, game {played:,} of {planned:,}"


def _paths(store: Store, standing: Standing) -> dict[str, Any]:
    """Each tuned weight's result so far, by the games spent."""
    space, meanings = standing.config.space, {term.name: term.meaning for term in standing.config.game.terms}
    sampling = {"last": standing.generations, "stride": standing.generations // PATH_POINTS + 1}
    rows = store.database.execute(SAMPLED_GENERATIONS, sampling).fetchall()
    results = [space.start.tolist(), *(json.loads(summary)["result"] for _, summary in rows)]
    return {
        "path_games": [0, *(spent for spent, _ in rows)],
        "weights": [
            {"name": name, "meaning": meanings[name], "step": step, "path": list(map(tidy, path))}
            for name, step, path in zip(space.names, space.step.tolist(), zip(*results, strict=True), strict=True)
        ],
    }
