"""The overview of a run. It reads a few hundred rows however long the run is, so a page can poll it every second."""

from functools import lru_cache
from typing import Any

from plytune.analysis.archive.folders import Archive, NotFound, job_state
from plytune.analysis.archive.stored_games import games_on_page
from plytune.analysis.output.figures import png
from plytune.analysis.output.sheets import json_rows
from plytune.analysis.runs.diagnosis import Finding, diagnose, outlook
from plytune.analysis.runs.heat_maps import MAX_HEAT_MAPS, caption, heat_map
from plytune.analysis.runs.history import like_checkpoints, opponents_level, read_run
from plytune.analysis.runs.learning import Learning
from plytune.engines.evaluation.tables import first_entries
from plytune.tuner.store.reader import RunReader
from plytune.tuner.store.run_folder import RunFolder
from plytune.tuner.store.schema import RoundKind
from plytune.tuner.store.state import RunState
from plytune.tuner.support.numbers import tidy_weight

RUN_ROUNDS = (RoundKind.GENERATION, RoundKind.CHECKPOINT, RoundKind.OPPONENT, RoundKind.MCTS, RoundKind.VERDICT)
PATH_POINTS = 150


def run_summary(archive: Archive, reader: RunReader) -> dict[str, Any]:
    state, config = reader.state, reader.state.settings
    return {
        "game": config.game.description(),
        **archive.rules_on_page(config.table()["game"]),
        "optimizer": config.optimizer.name,
        "state": job_state(reader, is_finished=state.score is not None),
        "games": state.games_spent,
        "budget": config.plan.games,
        "verdict": state.verdict_table(),
        "scale": config.scale.key,
        "players": config.seating.players,
        "opponent": None if config.verdict.opponent == "start" else config.verdict.opponent_name,
    }


def overview(archive: Archive, folder: RunFolder) -> dict[str, Any]:
    with RunReader(folder) as reader:
        state, config = reader.state, reader.state.settings
        progress = like_checkpoints(reader.strength(), config)
        latest = {kind: reader.latest(kind) for kind in RUN_ROUNDS}
        return run_summary(archive, reader) | {
            **games_on_page(archive, reader, config),
            "search": config.game.chooser.limit_text(config.search).removeprefix(" at "),
            "seed": str(config.plan.seed),
            "activity": _activity(reader),
            "advice": state.advice,
            "conditions": config.verdict_conditions,
            "comparison": state.score and state.score.comparison,
            "level": opponents_level(progress, config.scale),
            "evidence": state.score and state.score.evidence,
            "rounds": {
                kind.value: round_.number if round_ else 0
                for kind, round_ in latest.items()
                if round_ or kind not in (RoundKind.OPPONENT, RoundKind.MCTS)
            },
            "opponents": json_rows(reader.opponents()),
            "strength": progress.to_dict("records"),
            "checkpoint_opponent": config.verdict.checkpoint_opponent_name,
            "starts_level": config.verdict.checkpoint_opponent == "start",
            "yardstick": state.yardstick and str(state.yardstick),
            "has_report": folder.report_file.is_file(),
            **_paths(reader, state),
            **_learning(reader, state),
        }


def findings(folder: RunFolder) -> tuple[list[Finding], str]:
    """The run's diagnosis and outlook. They read the whole run, so they are cached until the run changes."""
    state = folder.state()
    return _findings(folder, (state.generations, state.verdict, *state.genes))


@lru_cache(maxsize=64)
def _findings(folder: RunFolder, cache_key: object) -> tuple[list[Finding], str]:
    history = read_run(folder)
    return diagnose(history), outlook(history)


def heat_map_image(folder: RunFolder, number: int) -> bytes:
    """The heat map of a run's table as it is now. Tables are numbered from 1."""
    state = folder.state()
    file = state.weights
    table = dict(enumerate(file.game.evaluation.tables, start=1)).get(number)
    if table is None or table.name not in file.tables:
        raise NotFound(f"the run has no values for table {number:,}")
    return png(heat_map(state.settings, table, file.tables[table.name]))


def _activity(reader: RunReader) -> str:
    last = reader.last_round()
    if last is None:
        return "starting"
    if last.kind == RoundKind.GENERATION:
        return f"generation {last.number:,}"
    return f"{last.kind}, game {reader.game_count(last.first_game, last.last_game):,} of {last.games:,}"


def _learning(reader: RunReader, state: RunState) -> dict[str, Any]:
    """A learner's losses by the games spent, and the tables of any run."""
    game, firsts = state.settings.game, first_entries(state.settings.game.evaluation.tables)
    learning = Learning(*reader.learning(every=state.generations // PATH_POINTS + 1))
    return {
        "learns": state.settings.optimizer.learns,
        "losses": learning.losses[["games_spent", "new_loss", "old_loss"]].to_dict("records"),
        "tables": [use._asdict() for use in learning.table_uses(state.settings)],
        "heat_maps": [
            {
                "table": number,
                "name": table.name,
                "caption": caption(state.settings, table),
                "generation": state.snapshot.generation,
            }
            for number, table in enumerate(game.evaluation.tables, start=1)
            if table.name in state.settings.tables
            and state.snapshot
            and state.snapshot.entries[firsts[number - 1] : firsts[number]].any()
        ][:MAX_HEAT_MAPS],
    }


def _paths(reader: RunReader, state: RunState) -> dict[str, Any]:
    """The path of each tuned weight: its result so far, by the games spent."""
    space, game = state.settings.space, state.settings.game
    meanings = {term.name: term.meaning for term in (*game.evaluation.terms, *game.evaluation.search_terms)}
    generations, results = reader.generations(every=state.generations // PATH_POINTS + 1)
    saved_at = state.weights.source["games_spent"]  # each path ends at the weights that Play and `export` give
    is_earlier = generations["games_spent"] < saved_at
    games = [0, *generations["games_spent"][is_earlier].tolist(), saved_at] if saved_at else [0]
    return {
        "path_games": games,
        "weights": [
            {
                "name": name,
                "meaning": meanings[name],
                "step": step,
                "path": list(map(tidy_weight, [start, *results[name][is_earlier], gene][: len(games)])),
            }
            for name, start, step, gene in zip(space.names, space.start, space.step.tolist(), state.genes, strict=True)
        ],
    }
