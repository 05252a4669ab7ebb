"""Comparing optimizers or any other settings: many small runs at equal budgets, scored on the same fresh openings.

A trial tunes exactly as `plytune tune` would with its seed, but keeps only its result. Whole trials go to the
workers, so no core waits for the end of a generation.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from plytune.engines.game.player import Player
from plytune.engines.game.transcript import GameLog
from plytune.engines.support.errors import InputError, check_range, error_prefix, log, unknown_name
from plytune.engines.user.inputs import Inputs
from plytune.tuner.checks.check import check_learnable, check_own_optimizer, check_playable, warn_of_unused_settings
from plytune.tuner.config.loading import bundled_configs, load_config, parse_changes
from plytune.tuner.config.model import MAX_GAMES, MAX_SEED, Config, Plan
from plytune.tuner.config.parsing import parse_config
from plytune.tuner.config.sweeps import grid
from plytune.tuner.config.uses import refuse_unused, refuse_unvaried
from plytune.tuner.formats.table_values import layouts
from plytune.tuner.optimizers import OPTIMIZERS
from plytune.tuner.play.arena import Arena
from plytune.tuner.play.matches import MAX_PAIRS, fresh_openings, match_schedule
from plytune.tuner.play.pool import GamePool
from plytune.tuner.play.scoring import score_of
from plytune.tuner.store.comparison import ComparisonFolder, Row, TrialKey, trial_key
from plytune.tuner.support.games import Games, Integers
from plytune.tuner.support.numbers import counted
from plytune.tuner.support.progress import Progress, Status
from plytune.tuner.support.schedule import Stream
from plytune.tuner.support.stopping import resumable
from plytune.tuner.tuning import Tuning

FEW_GENERATIONS = 3
MAX_TRIALS = 100_000
DEFAULT_OPTIMIZERS = ("auto", "ga", "spsa", "cmaes", "random")
DEFAULT_BUDGETS = (1000, 2500, 5000)


class Cell(NamedTuple):
    """One optimizer, one value of each varied setting, and one budget."""

    label: str  # of the optimizer
    varied: dict[str, Any]
    config: Config


@dataclass(frozen=True)
class Trial:
    """A cell with one seed. It goes to a worker whole, as a `Job` whose size is its number of games."""

    label: str
    varied: dict[str, Any]
    config: Config
    measuring: Config  # whose verdict's opponent and conditions score the result
    openings: Integers
    stream: Stream  # of the games that measure it

    @property
    def size(self) -> int:
        return self.config.plan.games + 2 * len(self.openings)

    @property
    def key(self) -> TrialKey:
        return trial_key(self.config.optimizer, self.varied, self.config.plan.games, self.config.plan.seed)

    def __call__(self) -> tuple[TrialKey, Row]:
        return self.key, play_trial(self)

    def pieces(self) -> list["Trial"]:
        return [self]

    def __str__(self) -> str:
        return f"the trial of {self.label} with {self.config.plan.games:,} games and seed {self.config.plan.seed}"


def with_optimizer(config: Config, text: str) -> Config:
    """`config` with another optimizer: a name, a Python file or a config's optimizer, then KEY=VALUE settings."""
    name, *assignments = re.split(r"[,\s]+(?=[\w.]+ *=(?![^{]*\}))", text.strip())
    changes = {f"optimizer.{key}": value for key, value in parse_changes(assignments).items()}
    if name.lower() in OPTIMIZERS:
        table = {"name": name}
    elif name.lower().endswith(".py"):
        table, changes = {}, {"optimizer.file": name} | changes
    elif name.lower() in bundled_configs() or Path(name).is_file():
        table = (other := load_config(name)).table()["optimizer"]
        if table.get("file"):
            changes = {"optimizer.file": other.inputs.origins[table["file"]]} | changes
    elif "," in name:
        raise InputError("give each optimizer an --optimizer of its own. After a comma comes a setting, as KEY=VALUE")
    else:
        raise unknown_name("optimizer or config", name, [*OPTIMIZERS, *bundled_configs()])
    return load_config(config.table() | {"optimizer": table}, changes, inputs=config.inputs)


def plan_trials(
    config: Config,
    labels: Sequence[str],
    budgets: Sequence[int],
    seeds: int,
    pairs: int,
    sweeps: Mapping[str, Sequence[Any]] | None = None,
    stream: Stream = Stream.COMPARISON,
) -> list[Trial]:
    """All the trials. With no labels, the config's own optimizer is the only one."""
    cells, settings = list[Cell](), grid(sweeps or {})
    refuse_unvaried(sweeps or {})
    _check_sizes(config, max(1, len(labels)) * len(budgets) * len(settings), seeds, pairs)
    for label in dict.fromkeys(labels) or [""]:
        with error_prefix(f"--optimizer {label!r}: " * bool(label)):
            base = with_optimizer(config, label) if label else config
            for varied in settings:
                with error_prefix("".join(f"with {key}={value}: " for key, value in varied.items())):
                    variant = load_config(base.table(), varied, inputs=config.inputs) if varied else base
                    refuse_unused("compare", varied, variant)
                    cells += [
                        Cell(label or variant.optimizer.name, varied, one) for one in _at_budgets(variant, budgets)
                    ]
                    check_learnable(variant)
                    check_own_optimizer(cells[-1].config)
    warn_of_unused_settings(*(cell.config for cell in cells))
    if (
        fewest := min(cell.config.plan.games // cell.config.optimizer.generation_games for cell in cells)
    ) < FEW_GENERATIONS:
        log.warning(
            "Warning: some trials get only %s, too few for methods to differ. Raise the budget.",
            counted(fewest, "generation"),
        )
    check_playable(config, max(budgets) // 2, pairs)
    return _trials(config, cells, seeds, pairs, stream)


def stored_trials(folder: ComparisonFolder) -> tuple[Config, list[Trial]]:
    """The config and the trials of the last command that wrote to the folder. Playing them may run its code."""
    if (plan := folder.plan()) is None:
        raise InputError(f"{folder.path} has no plan.json. To go on, repeat its command with --out {folder.path}")
    inputs = Inputs(folder.path)
    with error_prefix(f"the comparison in {folder.path} cannot be played: "):
        config = parse_config(folder.conditions(), inputs)
        cells = [Cell(cell["label"], cell["vary"], parse_config(cell["config"], inputs)) for cell in plan["cells"]]
    if code := [name for name in inputs.digests() if name.endswith(".py") or Path(name).is_absolute()]:
        log.warning(
            "This runs the code that the comparison names: %s", ", ".join(str(folder.path / name) for name in code)
        )
    return config, _trials(config, cells, plan["trials"], plan["pairs"], folder.stream())


def _check_sizes(config: Config, cells: int, seeds: int, pairs: int) -> None:
    check_range("--trials", seeds, 1, min(MAX_TRIALS // cells, MAX_SEED - config.plan.seed + 1))
    check_range("--pairs", pairs, 1, MAX_PAIRS)


def _at_budgets(config: Config, budgets: Sequence[int]) -> list[Config]:
    configs = []
    for budget in sorted(set(budgets)):
        check_range("--games", budget, 1, MAX_GAMES)
        configs.append(replace(config, plan=Plan(config.plan.seed, budget)))
        configs[-1].check_tunable()
    return configs


def _trials(config: Config, cells: Sequence[Cell], seeds: int, pairs: int, stream: Stream) -> list[Trial]:
    """The trials by seed, so that a comparison that is stopped early is still balanced.

    All are measured under the conditions of `config`, whatever they were tuned under, unless the game itself varies.
    """
    measuring = [config if cell.config.game == config.game else cell.config for cell in cells]
    openings = {
        arena: fresh_openings(arena, config.plan.seed, stream, 0, pairs, set())
        for arena in dict.fromkeys(one.measuring_arena for one in measuring)
    }
    return [
        Trial(
            label,
            varied,
            replace(own, plan=replace(own.plan, seed=seed)),
            scorer,
            openings[scorer.measuring_arena],
            stream,
        )
        for seed in range(config.plan.seed, config.plan.seed + seeds)
        for (label, varied, own), scorer in zip(cells, measuring, strict=True)
    ]


def play_trial(trial: Trial) -> Row:
    """Tune in this process, and return the result with its Elo against the verdict's opponent."""
    config, measuring = trial.config, trial.measuring
    tuning = Tuning(config)
    with GamePool(1) as pool:

        def fill(arena: Arena, games: Games, players: Sequence[Player]) -> list[GameLog]:
            logs = []
            for batch in pool.play(arena, players, games):  # in order, since they are played in this process
                games[batch.offset : batch.offset + len(batch.games)] = batch.games
                logs += batch.logs
            return logs

        arena = config.tuning_arena
        for asked, games in tuning.generations(config.plan.games):
            if tuning.play(asked, games, partial(fill, arena, games), overlap=False).stop:
                break
        games = match_schedule(config.plan.seed, trial.stream, 0, trial.openings)
        result = measuring.player(tuning.result_weights(), measuring.verdict_search)
        fill(measuring.measuring_arena, games, [result, measuring.opponent])
    weights = config.space.named(tuning.optimizer.result())
    found = {"games_spent": tuning.spent, "elo": score_of(games).estimate.elo, "weights": weights}
    if (entries := tuning.optimizer.result_tables()) is None:
        entries = config.space.tables.start
    if config.tables:
        found |= {
            "tables": config.game.evaluation.named_tables(entries.tobytes()),
            "layouts": layouts(config.game.evaluation.tables),
        }
    plan = {"optimizer": trial.label, "games": config.plan.games, "seed": config.plan.seed}
    return plan | found | {"settings": config.optimizer.table()} | ({"vary": trial.varied} if trial.varied else {})


def run_trials(
    config: Config, trials: Sequence[Trial], path: Path, workers: int | str, progress: Progress
) -> list[Row]:
    """Play the trials that the folder does not hold yet, and return a row for these and for all that it held."""
    folder, firsts = ComparisonFolder(path), [trial for trial in trials if trial.config.plan.seed == config.plan.seed]
    cells = [{"label": trial.label, "vary": trial.varied, "config": trial.config.table()} for trial in firsts]
    pairs = len(trials[0].openings)
    plan = {"cells": cells, "trials": len(trials) // len(firsts), "pairs": pairs}
    with (
        folder.writing(config, pairs, plan),
        resumable(path, None, workers if isinstance(workers, str) else None, "finished trials"),
        GamePool(workers) as pool,
    ):
        saved = folder.rows()
        missing = {trial.key: trial for trial in trials if trial.key not in saved}
        total, played = sum(trial.size for trial in missing.values()), 0
        progress(Status("trials", 0, total, 0))
        for key, row in pool.run_jobs(config.tuning_arena, [config.start_player], list(missing.values())):
            folder.add(key, row)
            played += missing[key].size
            progress(Status("trials", played, total, played))
    return folder.labelled_rows()[0]
